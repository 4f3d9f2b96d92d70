// Ridge regression by cross-fitting: each row is predicted by a fit to the other folds. With more
// columns than rows a fit passes through every row, and only such predictions can show a wrong one.
#pragma once

#include "core/data/record.h"
#include "core/data/sparse_columns.h"

namespace svrtrim {

// What a fit says of some rows.
struct RidgePrediction {
  Vector values;     // Less the mean response.
  Vector leverages;  // The variance of each over the noise's, were the columns uncorrelated.
};

// The mean of the folds' fits, in the columns' units.
struct RidgeModel {
  Vector centre;
  Vector slopes;
  Vector errors;  // Each column's part in a leverage is its distance times this, squared.
  double offset = 0;

  RidgePrediction forecast(const Columns& x, const Runtime& runtime) const;
  void save(Record& record, const std::string& name) const;
  static RidgeModel load(const Record& record, const std::string& name, Index cols);
};

class CrossFit {
 public:
  // `order` lists the rows to learn from, and they are dealt to the folds in that order.
  CrossFit(const Columns& x, const Rows& order, const Runtime& runtime);

  struct Result {
    RidgeModel model;
    RidgePrediction held_out;
  };

  // Chooses the ridge by the held-out residuals. If `robust`, rows far off them lose their say.
  Result fit(const VectorView& y, const Vector& weights, bool robust) const;

 private:
  const Runtime& runtime_;
  const Rows& order_;
  Vector centre_;
  Vector factors_;
  SparseRows own_;  // Dense columns, less their centres.
  const SparseRows* rows_;
  std::vector<std::uint8_t> fold_of_;
};

}  // namespace svrtrim
