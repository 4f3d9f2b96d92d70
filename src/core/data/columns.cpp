#include "core/data/columns.h"

#include <algorithm>

#include "core/data/sparse_columns.h"

namespace svrtrim {

Columns Columns::of(const Matrix& values) {
  Columns columns{values.rows(), {}};
  for (Index j = 0; j < values.cols(); ++j) columns.data.push_back(values.col(j).data());
  return columns;
}

Index Columns::cols() const { return sparse ? sparse->cols() : length(data); }

Index Columns::levels() const {
  Index count = 0;
  for (const CodedFactor& factor : factors) count += factor.levels;
  return count;
}

Columns Columns::select(const Rows& which) const {
  if (sparse) throw std::invalid_argument("Sparse columns are only used whole.");
  Columns selected{rows, {}};
  for (const Index j : which) selected.data.push_back(data[j]);
  return selected;
}

Matrix Columns::gather(const Rows& which) const {
  Matrix values(length(which), cols());
  for (Index j = 0; j < cols(); ++j) {
    if (!sparse) values.col(j) = pick(col(j), which);
    for (Index k = 0; sparse && k < values.rows(); ++k) values(k, j) = sparse->at(which[k], j);
  }
  return values;
}

ColumnsCopy::ColumnsCopy(const Columns& x, const Rows& which)
    : values_(x.sparse ? Matrix() : x.gather(which)) {
  rows = length(which);
  data = of(values_).data;
  if (x.sparse) sparse = std::make_shared<SparseColumns>(*x.sparse, which);
  for (const CodedFactor& factor : x.factors) {
    auto& codes = codes_.emplace_back(std::max<Index>(rows, 1));
    std::transform(which.begin(), which.end(), codes.begin(),
                   [&](Index i) { return factor.codes[i]; });
    factors.push_back(factor);
    factors.back().codes = codes.data();
  }
}

}  // namespace svrtrim
