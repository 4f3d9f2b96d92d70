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
  void fit(const Matrix& cells, const Runtime& runtime);

  // All that is needed for rows that were not in the fit.
  void save(Record& record) const;
  void load(const Record& record);

  const ColumnBasis& basis(Index j) const { return bases_[j]; }
  double rows() const { return rows_; }

 private:
  friend class RowRegressions;

  Rows features_of(const Rows& columns) const;
  Vector ridge() const;

  std::vector<ColumnBasis> bases_;
  Rows first_;  // Of each column's features. The intercept comes before them.
  double rows_ = 0;
  Matrix inverse_;
  Matrix filled_;  // A column for each row of the last fit.
};

// One row at a time, whose values may be changed on trial.
class RowRegressions {
 public:
  static constexpr Index kNewRow = -1;

  explicit RowRegressions(const PrecisionMatrix& precision);

  // `position` is the row's place in the fit, which then forgets it.
  void load(const Vector& values, Index position);
  void set(Index j, double value);
  // Undoes every set().
  void reset();
  // Of one of column j's features, given the columns that are neither j nor hidden.
  ConditionalMean conditional_mean(Index j, Index feature, const Rows& hidden);

 private:
  const PrecisionMatrix& precision_;
  Vector own_;  // Adding its outer product to the inverse takes the row out.
  Vector features_;
  Vector gradient_;  // That inverse times the features.
  Vector loaded_features_;
  Vector loaded_gradient_;
  Rows order_;
  std::vector<double> work_;
};

}  // namespace svrtrim
