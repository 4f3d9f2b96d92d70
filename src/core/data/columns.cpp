#include "core/data/columns.h"

#include <algorithm>

namespace svrtrim {

Columns Columns::of(const Matrix& values) {
  Columns columns{values.rows(), {}};
  for (Index j = 0; j < values.cols(); ++j) columns.data.push_back(values.col(j).data());
  return columns;
}

Index Columns::cols() const { return length(data); }

Index Columns::levels() const {
  Index count = 0;
  for (const CodedFactor& factor : factors) count += factor.levels;
  return count;
}

Columns Columns::select(const Rows& which) const {
  Columns selected{rows, {}};
  for (const Index j : which) selected.data.push_back(data[j]);
  return selected;
}

Matrix Columns::gather(const Rows& which) const {
  Matrix values(length(which), cols());
  for (Index j = 0; j < cols(); ++j) values.col(j) = pick(col(j), which);
  return values;
}

ColumnsCopy::ColumnsCopy(const Columns& x, const Rows& which) : values_(x.gather(which)) {
  rows = length(which);
  data = of(values_).data;
  for (const CodedFactor& factor : x.factors) {
    auto& codes = codes_.emplace_back(std::max<Index>(rows, 1));
    std::transform(which.begin(), which.end(), codes.begin(),
                   [&](Index i) { return factor.codes[i]; });
    factors.push_back(factor);
    factors.back().codes = codes.data();
  }
}

}  // namespace svrtrim
