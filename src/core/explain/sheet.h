// A table whose cells are to be checked. Unlike a model's, it may have missing values.
#pragma once

#include <algorithm>
#include <cmath>

#include "core/data/table.h"

namespace svrtrim {

constexpr double kMissing = std::numeric_limits<double>::quiet_NaN();
constexpr Index kNoColumn = -1;
// Nothing is learnt from a number as large as this.
constexpr double kVast = 1e100;
// Nor from a column, or a level, with fewer values than this.
constexpr Index kFewestValues = 8;

inline bool contains(const Rows& set, Index member) {
  return std::find(set.begin(), set.end(), member) != set.end();
}

inline Rows present_rows(const VectorView& values) {
  return rows_where(values.size(), [&](Index i) { return !std::isnan(values[i]); });
}

// A missing label is a level of its own.
inline int code_of(double level, Index levels) {
  return static_cast<int>(std::isnan(level) ? as_real(levels) : level) + 1;
}

struct Sheet {
  Index rows = 0;
  Variables columns;  // A missing number is NaN, and a missing label has a code below 1.
  Rows dates;         // Columns whose digits nobody typed.
  Rows trusted;       // Columns that are never blamed.
  // For each column, null or a flag for each row: whether an exact relation vouches for the cell.
  std::vector<const int*> cleared;

  Index cols() const { return length(columns); }
  bool is_number(Index j) const { return !columns[j].is_factor(); }
  bool is_cleared(Index i, Index j) const { return cleared[j] != nullptr && cleared[j][i] == 1; }

  // A label is its level, counted from 0. An infinite number is just a vast one.
  double at(Index i, Index j) const {
    const Variable& column = columns[j];
    if (!column.is_factor()) return std::clamp(column.values[i], -kVast, kVast);
    return column.codes[i] < 1 ? kMissing : as_real(column.level(i));
  }

  Vector row(Index i) const {
    return Vector::NullaryExpr(cols(), [&](Index j) { return at(i, j); });
  }
};

}  // namespace svrtrim
