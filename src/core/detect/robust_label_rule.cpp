#include "core/detect/robust_label_rule.h"

#include <cmath>

#include "core/labels/far_values.h"

namespace svrtrim {

Verdict RobustLabelRule::learn(const Table& table, const Vector& weights, const Runtime& runtime) {
  limits_ = value_limits(table, weights, runtime);
  const Rows far = far_values(table, weights, limits_).rows;
  Vector near = weights;
  for (const Index i : far) near[i] = 0;
  return verdict_of(table, model_.learn(table, near, effort_, runtime), far);
}

Verdict RobustLabelRule::judge(const Table& table, const MatrixView& /*fitted*/,
                               const Runtime& runtime) const {
  Vector near = Vector::Ones(table.rows());
  const Rows far = far_values(table, near, limits_).rows;
  for (const Index i : far) near[i] = 0;
  return verdict_of(table, model_.check(table, positive_rows(near), runtime), far);
}

Verdict RobustLabelRule::verdict_of(const Table& table, const LabelChecks& checks,
                                    const Rows& far) const {
  Verdict verdict(table.rows());
  Vector suggested = checks.p_wrong;
  Vector p_suggested = checks.p_right;
  Rows doubted;
  for (Index i = 0; i < table.rows(); ++i) {
    verdict.scores[i] = checks.p_wrong[i] < 0.5 ? -std::log1p(-checks.p_wrong[i]) / std::log(10.0)
                                                : -std::log10(checks.p_right[i]);
    if (!checks.checked(i)) {
      verdict.findings[i] = model_.learnt() ? Finding::kOwnClass : Finding::kTooFewRows;
    } else if (checks.misclassified[i]) {
      verdict.findings[i] = Finding::kMisclassified;
      suggested[i] = as_real(checks.rival[i] + 1);
      p_suggested[i] = checks.p_rival[i];
      if (table.known_good == nullptr || table.known_good[i] == 0) doubted.push_back(i);
    } else {
      suggested[i] = table.response.codes[i];
    }
  }
  for (const Index i : wrong_labels(checks, doubted, level_))
    verdict.findings[i] = Finding::kOutlier;
  for (const Index i : far) verdict.findings[i] = Finding::kFarValue;
  verdict.p_values = checks.p_label;
  verdict.more.set("p_wrong", checks.p_wrong);
  verdict.more.set("suggested", suggested);
  verdict.more.set("p_suggested", p_suggested);
  return verdict;
}

Record RobustLabelRule::save() const {
  Record record = model_.save();
  record.set("limits", limits_);
  return record;
}

void RobustLabelRule::load(const Record& record, const Table& table) {
  limits_ = record.matrix("limits", length(table.variables), 2);
  model_.load(record, table);
}

}  // namespace svrtrim
