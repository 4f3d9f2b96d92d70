// One row at a time against the model, with some of its values changed on trial.
#pragma once

#include "core/explain/sheet_model.h"

namespace svrtrim {

class RowCheck {
 public:
  explicit RowCheck(const SheetModel& model);

  void load(Index row);
  // As the last fit had it, without its wrong cells.
  void load_trusted(Index position);
  // Replaces any earlier changes.
  void change(const std::vector<std::pair<Index, double>>& changes);

  const SheetModel& model() const { return model_; }
  Index row() const { return row_; }
  double recorded(Index j) const { return recorded_[j]; }
  double value(Index j) const { return values_[j]; }
  // The value that the model counted for this cell, or NaN.
  double own(Index j) const;

  ConditionalMean conditional_mean(Index j, Index feature, const Rows& hidden);
  Predictive predictive(Index j, const Rows& hidden);
  double label_chance(Index j, const Rows& hidden);

 private:
  void load(Index row, Index position, Vector values);
  void read_codes();

  const SheetModel& model_;
  RowRegressions regressions_;
  Index row_ = 0;
  Index position_ = RowRegressions::kNewRow;
  Vector recorded_;
  Vector values_;
  Rows missing_;
  Rows hidden_;
  std::vector<int> codes_;
  Variables factors_;
};

}  // namespace svrtrim
