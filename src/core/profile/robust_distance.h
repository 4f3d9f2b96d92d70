// How far each row lies from the bulk of the predictors.
#pragma once

#include "core/data/record.h"
#include "core/data/table.h"
#include "core/runtime.h"

namespace svrtrim {

// The columns in which one value fills half the rows, so that they have no robust spread.
Rows concentrated_columns(const Columns& x);

// A Mahalanobis distance in the other numeric columns. Its centre and covariance come from the
// tightest half of the rows, then from all the rows that are close to that half.
struct RobustDistance {
  Rows columns;
  Vector centre;
  Matrix transform;

  RobustDistance() = default;
  RobustDistance(const Table& table, const Vector& weights, const Runtime& runtime);

  Index dimension() const { return transform.cols(); }
  Vector squared(const Columns& x, const Runtime& runtime) const;
  void save(Record& record) const;
  static RobustDistance load(const Record& record, Index cols);
};

// The chi-squared quantile that lies `normal_score` standard deviations up (Wilson and Hilferty).
double chi_squared_cutoff(Index df, double normal_score);

}  // namespace svrtrim
