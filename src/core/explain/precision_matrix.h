// How the columns relate. One inverse of the features' cross-products holds the least-squares
// regression of any feature on any set of the other columns, so a cell can be predicted with any
// others hidden, and without its own row.
#pragma once

#include "core/explain/column_basis.h"
#include "core/runtime.h"

namespace svrtrim {

struct ConditionalMean {
  double mean = 0;
  double variance = 0;  // Of that regression's residuals.
  double leverage = 0;
};

class PrecisionMatrix {
 public:
  PrecisionMatrix() = default;
  explicit PrecisionMatrix(std::vector<ColumnBasis> bases);

  // Steps of the EM algorithm, from the last fit. `cells` has NaN where a cell is not to be used.
  void fit(const Matrix& cells, int steps, const Runtime& runtime);

  const ColumnBasis& basis(Index j) const { return bases_[j]; }
  // The share of the variance in belonging to these rows of the last fit that the columns other
  // than `hidden` explain, beyond chance.
  double distinctness(const Rows& rows, const Rows& hidden) const;

 private:
  friend class RowRelations;

  Rows features_of(const Rows& columns) const;
  Vector ridge() const;

  std::vector<ColumnBasis> bases_;
  Rows first_;  // Of each column's features. The intercept comes before them.
  double rows_ = 0;
  Matrix inverse_;
  Matrix filled_;  // A column for each row of the last fit.
};

// One row at a time, whose values may be changed on trial.
class RowRelations {
 public:
  static constexpr Index kNewRow = -1;

  explicit RowRelations(const PrecisionMatrix& relations);

  // `position` is the row's place in the fit, which then forgets it.
  void load(const Vector& values, Index position);
  void set(Index j, double value);
  // Undoes every set().
  void reset();
  // Of one of column j's features, given the columns that are neither j nor hidden.
  ConditionalMean guess(Index j, Index feature, const Rows& hidden);

 private:
  const PrecisionMatrix& relations_;
  Vector own_;  // Adding its outer product to the inverse takes the row out.
  Vector features_;
  Vector pulls_;  // That inverse times the features.
  Vector loaded_features_;
  Vector loaded_pulls_;
  Rows order_;
  std::vector<double> work_;
};

}  // namespace svrtrim
