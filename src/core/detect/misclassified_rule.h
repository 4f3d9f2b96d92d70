// The rule of Dai, Tanaka and Watanabe: a row that the classifier gets wrong is an outlier.
#pragma once

#include "core/detect/rule.h"
#include "core/labels/label_model.h"
#include "core/margin/classifier.h"

namespace svrtrim {

// A row's score is how far it lies on the wrong side, in half-widths of the margin. Two classes'
// calibration curve says how likely a label is to be wrong. With more, wrong labels crowd into some
// pairs, so the verdict has a "p_wrong" from the label model, which has no say in the flags.
class MisclassifiedRule : public Rule {
 public:
  // `classifier` may be null if the rule is only to judge new rows.
  explicit MisclassifiedRule(const Classifier* classifier) : classifier_(classifier) {}

  bool reads_fit() const override { return true; }
  Verdict learn(const Table& table, const Vector& weights, const Runtime& runtime) override;
  // `fitted` holds a Classification's decisions, in half-widths.
  Verdict judge(const Table& table, const MatrixView& fitted,
                const Runtime& runtime) const override;
  Record save() const override;
  void load(const Record& record, const Table& table) override;

 private:
  const Classifier* classifier_;
  std::optional<LabelModel> model_;
};

}  // namespace svrtrim
