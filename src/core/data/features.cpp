#include "core/data/features.h"

#include "core/simd/loops.h"

namespace svrtrim {

void StandardisedColumns::load(RowRun run, MatrixSlice out) const {
  for (Index j = 0; j < cols(); ++j) {
    const double* column = x_.data[j];
    if (run.list == nullptr) {
      const Index next = std::min(run.first + out.rows(), rows() - out.rows());
      simd::loops().standardise(column + run.first, out.rows(), centre_[j], factors_[j],
                                column + next, out.col(j).data());
    } else {
      for (Index k = 0; k < out.rows(); ++k) {
        out(k, j) = (column[run[k]] - centre_[j]) * factors_[j];
      }
    }
  }
}

}  // namespace svrtrim
