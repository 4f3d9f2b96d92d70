#include "core/kernel/low_rank.h"

#include "core/simd/loops.h"

namespace svrtrim {

void LandmarkFeatures::load(RowRun run, MatrixSlice out) const {
  Matrix block = Matrix::Zero(simd::padded(out.rows()), points_.cols());
  points_.load(run, block.topRows(out.rows()));
  Vector values(block.rows());
  for (Index j = 0; j < cols(); ++j) {
    kernel_.row(block, by_landmark_.data() + j * by_landmark_.rows(), values.data());
    out.col(j) = values.head(out.rows());
  }
}

}  // namespace svrtrim
