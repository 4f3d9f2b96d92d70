// What a good row of a sheet is like: how its columns relate, and each one's noise.
#pragma once

#include <optional>

#include "core/explain/column_noise.h"
#include "core/runtime.h"

namespace svrtrim {

class SheetModel {
 public:
  // Makes a first model of the rows in `sample`, without their far values.
  SheetModel(const Sheet& sheet, Rows sample, const Runtime& runtime);
  // From save(), for other rows of the same columns.
  SheetModel(const Sheet& sheet, const std::vector<Record>& records);

  // A record for each column, and one for their precision matrix. They hold no row.
  std::vector<Record> save() const;

  // Learns again, without the cells that are `wrong`. Those that are also `explained` are left out
  // of the tails too. Each has a row for each of the sample's.
  using Cells = Eigen::Array<bool, Eigen::Dynamic, Eigen::Dynamic>;
  void refit(const Cells& wrong, const Cells& explained, bool rough, const Runtime& runtime);

  // Chooses the scales and features again. refit() must follow.
  void choose_bases(const Cells& wrong, const Runtime& runtime);

  const Sheet& sheet() const { return sheet_; }
  const Rows& sample() const { return sample_; }
  double rows_learnt() const { return precision_.rows(); }
  // Whether column j holds numbers, and enough of them to judge.
  bool judges(Index j) const { return noise_[j].has_value(); }
  // Whether the numbers explain most of the variance in having this level of factor j.
  bool foretells(Index j, double level) const {
    return levels_[j](static_cast<Index>(level), 1) > 0;
  }
  const ColumnNoise& noise(Index j) const { return *noise_[j]; }

 private:
  friend class RowCheck;

  // What a column's spread may follow, in the form that Covariates has, but with no rows.
  Variables spread_covariates() const;
  void learn_levels(Index j);
  Cells without_groups(Cells wrong) const;
  void distrust(const Cells& wrong);
  void learn_column(Index j, const std::vector<ConditionalMean>& means, const Flags& explained,
                    bool rough);

  const Sheet& sheet_;
  Rows factors_;
  PrecisionMatrix precision_;
  Rows targets_;  // For each column, the scale on which it is judged.
  std::vector<std::optional<ColumnNoise>> noise_;
  std::vector<Matrix> levels_;  // For each level of a factor: its share, and 1 if it is foretold.

  Rows sample_;
  std::vector<std::pair<Index, Index>> positions_;  // Each of its rows with its place, sorted.
  Matrix cells_;
  Matrix trusted_;  // The same, with NaN for the wrong ones.
};

}  // namespace svrtrim
