#include "core/data/features.h"

#include "core/data/sparse_columns.h"
#include "core/simd/loops.h"

namespace svrtrim {

void StandardisedColumns::load(RowRun run, MatrixSlice out) const {
  if (x_.sparse) {
    for (Index j = 0; j < cols(); ++j) {
      if (run.list == nullptr) {
        x_.sparse->expand(j, run.first, out.col(j));
      } else {
        for (Index k = 0; k < out.rows(); ++k) out(k, j) = x_.sparse->at(run[k], j);
      }
      out.col(j) = (out.col(j).array() - centre_[j]) * factors_[j];
    }
    return;
  }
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
