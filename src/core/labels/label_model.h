// Which labels of a factor are wrong, given the other variables, and what they should be.
#pragma once

#include "core/labels/coding.h"
#include "core/labels/discriminant_scores.h"
#include "core/labels/flip_fit.h"
#include "core/labels/ridge_scores.h"

namespace svrtrim {

// Time grows with rows * landmarks^2.
struct LabelEffort {
  Index rows = 30000;  // The model is learnt from about so many, and scores the rest.
  Index landmarks = 1000;
  bool local = true;  // Whether the kernels' scores are used.

  static constexpr Index kFewLandmarks = 150;
  // For chances that decide no removal.
  static LabelEffort quick() { return {8000, kFewLandmarks}; }
  // For variables that are scores already. A kernel could only make a stretch of them that has many
  // flips look like overlap.
  static LabelEffort for_scores() { return {LabelEffort().rows, kFewLandmarks, false}; }
};

// Each has an entry for every row of the table. A row that was not checked has NaN for its chances.
struct LabelChecks {
  Vector p_right;       // That the label is the true class, given the predictors and the label.
  Vector p_wrong;       // The rest, kept apart since either may be tiny.
  Vector p_label;       // Of that label, given the predictors.
  Rows rival;           // The likeliest true class but for the label, counted from 0.
  Vector p_rival;       // That it is the true class.
  Flags misclassified;  // Whether some other class is likelier, with or without the label.

  explicit LabelChecks(Index rows);
  bool checked(Index i) const { return !std::isnan(p_wrong[i]); }
};

class LabelModel {
 public:
  // Learns from the rows with a positive weight, and checks each by scores that never saw its
  // label. Reads only the table's `variables`, its `response`, a factor, and its number of rows.
  // A row with a class to itself is not checked, and none is if fewer than two classes are left.
  LabelChecks learn(const Table& table, const Vector& weights, const LabelEffort& effort,
                    const Runtime& runtime);

  // Checks the listed rows of another table. They may have more wrong labels than were learnt.
  LabelChecks check(const Table& table, const Rows& rows, const Runtime& runtime) const;

  bool learnt() const { return !classes_.empty(); }
  // Whether a level of the response had rows enough to learn from.
  bool knows(Index level) const { return position_[level] >= 0; }

  // "classes" lists the levels that were learnt, and "flips" holds the rates between them.
  Record save() const;
  void load(const Record& record, const Table& table);

 private:
  void set_classes(Rows classes, Index levels);
  Rows known_rows(const Table& table, const Rows& rows) const;
  Labels labels_of(const Table& table, const Rows& rows, Vector weights) const;
  FlipData fit_scores(const Matrix& points, Labels labels, Index landmarks, const Runtime& runtime);
  // Each true class's chance at these rows, by each of the rival models.
  std::vector<Matrix> chances(const Table& table, const Rows& rows, const Runtime& runtime) const;
  void record_checks(const Table& table, const Rows& rows, const std::vector<Matrix>& chances,
                     const std::vector<FlipModel>& models, LabelChecks& checks,
                     const Runtime& runtime) const;

  Rows classes_;
  Rows position_;  // Of each level among the classes, or -1.
  Coding coding_;
  RidgeScores wide_;
  RidgeScores narrow_;
  DiscriminantScores discriminants_;
  std::vector<FlipModel> models_;
};

// The largest set of the `candidates` in which a share of at most `level` is expected to be right,
// and each is likelier wrong than right. Worst first.
Rows wrong_labels(const LabelChecks& checks, const Rows& candidates, double level);

}  // namespace svrtrim
