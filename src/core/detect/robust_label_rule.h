// Removes the labels that the classes' overlap cannot explain, at a false discovery rate.
#pragma once

#include "core/detect/rule.h"
#include "core/labels/label_model.h"

namespace svrtrim {

// A row's score is -log10 of the chance that its label is right, and its p-value the chance of that
// label where it lies. The verdict also has "p_wrong", "suggested" (a level's code) and
// "p_suggested". A row that is not judged has NaN for each.
class RobustLabelRule : public Rule {
 public:
  explicit RobustLabelRule(double level, const LabelEffort& effort = {})
      : level_(level), effort_(effort) {}

  bool reads_fit() const override { return false; }
  // Reads only the table's `variables`, `response`, `known_good` and number of rows.
  Verdict learn(const Table& table, const Vector& weights, const Runtime& runtime) override;
  Verdict judge(const Table& table, const MatrixView& fitted,
                const Runtime& runtime) const override;
  Record save() const override;
  void load(const Record& record, const Table& table) override;

 private:
  Verdict verdict_of(const Table& table, const LabelChecks& checks, const Rows& far) const;

  double level_;
  LabelEffort effort_;
  Matrix limits_;
  LabelModel model_;
};

}  // namespace svrtrim
