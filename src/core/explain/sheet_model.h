// What a good row of a sheet is like: how its columns relate, and each one's noise.
#pragma once

#include <functional>

#include "core/explain/column_noise.h"
#include "core/runtime.h"

namespace svrtrim {

class SheetModel {
 public:
  // Makes a first model of the rows in `sample`, without their far values.
  SheetModel(const Sheet& sheet, Rows sample, const Runtime& runtime);

  // Learns again, without the cells that are `wrong`. Those that are also `explained` are left out
  // of the tails too. Each has a row for each of the sample's.
  using Cells = Eigen::Array<bool, Eigen::Dynamic, Eigen::Dynamic>;
  void refit(const Cells& wrong, const Cells& explained, const Runtime& runtime);

  // Chooses the scales and features again, and forgets the relations. refit() must follow.
  void choose_bases(const Cells& wrong, const Runtime& runtime);

  const Sheet& sheet() const { return sheet_; }
  const Rows& sample() const { return sample_; }
  // Whether column j holds numbers, and enough of them to judge.
  bool judges(Index j) const { return judged_[j]; }
  const ColumnNoise& noise(Index j) const { return noise_[j]; }

 private:
  friend class RowCheck;

  Cells far_cells(const Runtime& runtime) const;
  void distrust(const Cells& wrong);
  void keep_true_zeros(Cells& far, const Runtime& runtime);

  void learn_column(Index j, const std::vector<ConditionalMean>& guesses, const Flags& explained);

  const Sheet& sheet_;
  Rows sample_;
  std::vector<std::pair<Index, Index>>
      positions_;  // Each row of the sample with its place, sorted.
  Matrix cells_;
  Matrix trusted_;  // The same, with NaN for the wrong ones.
  Rows factors_;
  Flags judged_;
  PrecisionMatrix relations_;
  Rows targets_;  // For each column, the scale on which it is judged.
  std::vector<ColumnNoise> noise_;
};

// A regression's fitted value for a row with other values, or NaN if it is not known.
using Refit = std::function<double(Index row, const Vector& values)>;

// One row at a time against the model, with some of its values changed on trial.
class RowCheck {
 public:
  explicit RowCheck(const SheetModel& model, Refit refit = nullptr);

  void load(Index row);
  // As the last fit had it, without its wrong cells.
  void load_trusted(Index position);
  // Replaces any earlier changes.
  void change(const std::vector<std::pair<Index, double>>& changes);

  const SheetModel& model() const { return model_; }
  Index row() const { return row_; }
  double recorded(Index j) const { return recorded_[j]; }
  double value(Index j) const { return values_[j]; }
  bool learnt_from() const { return position_ != RowRelations::kNewRow; }
  // The value that the model counted for this cell, or NaN.
  double own(Index j) const;

  // A regression's predictors are judged without its response, unless it is to be `consulted`.
  ConditionalMean guess(Index j, Index feature, const Rows& hidden, bool consulted = false);
  Predictive forecast(Index j, const Rows& hidden, bool consulted = false);
  double label_chance(Index j, const Rows& hidden);

 private:
  void load(Index row, Index position, Vector values);
  void read_codes();

  const SheetModel& model_;
  Refit refit_;
  RowRelations relations_;
  Index row_ = 0;
  Index position_ = RowRelations::kNewRow;
  Vector recorded_;
  Vector values_;
  Rows missing_;
  Rows hidden_;
  std::vector<int> codes_;
  Variables factors_;
};

}  // namespace svrtrim
