// A table whose cells are to be checked. Unlike a model's, it may have missing values.
#pragma once

#include <algorithm>
#include <cmath>

#include "core/data/table.h"

namespace svrtrim {

constexpr double kMissing = std::numeric_limits<double>::quiet_NaN();
constexpr Index kNoColumn = -1;

inline bool contains(const Rows& set, Index member) {
  return std::find(set.begin(), set.end(), member) != set.end();
}

struct Sheet {
  Index rows = 0;
  Variables columns;  // A missing number is NaN, and a missing label has a code below 1.
  Rows dates;         // Columns whose digits nobody typed.
  // For the variables of a regression: its response, and a further column of its fitted values.
  Index response = kNoColumn;
  Index fitted = kNoColumn;

  Index cols() const { return length(columns); }
  bool is_number(Index j) const { return !columns[j].is_factor() && j != fitted; }

  // A label is its level, counted from 0. An infinite number is just a vast one.
  double at(Index i, Index j) const {
    const Variable& column = columns[j];
    if (!column.is_factor()) return std::clamp(column.values[i], -1e150, 1e150);
    return column.codes[i] < 1 ? kMissing : as_real(column.level(i));
  }

  Vector row(Index i) const {
    return Vector::NullaryExpr(cols(), [&](Index j) { return at(i, j); });
  }
};

}  // namespace svrtrim
