// The predictors as points in space, whatever their units and the order of their levels.
#pragma once

#include "core/data/record.h"
#include "core/data/table.h"
#include "core/runtime.h"

namespace svrtrim {

// A number is standardised and its tails are drawn in. A factor has a column for each of its
// common levels, so that any two of them are equally far apart.
class Coding {
 public:
  Coding() = default;
  Coding(const Variables& variables, const Rows& rows, const Runtime& runtime);
  Coding(const Record& record, const Variables& variables);
  void save(Record& record) const;

  Index cols() const { return length(sources_); }
  // Which columns are of variables whose rows crowd on a few values.
  Flags coarse_columns(const Matrix& points) const;
  // A row for each of `rows`.
  Matrix points(const Variables& variables, const Rows& rows) const;

 private:
  Rows sources_;    // Each column's variable.
  Vector centres_;  // Or, for a factor, the level's code.
  Vector spreads_;  // Zero for a factor.
};

}  // namespace svrtrim
