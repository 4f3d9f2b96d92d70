// The whole jobs of svc() and svc_trim(), and of judging new labels against their fits.
#pragma once

#include <variant>

#include "core/detect/rule.h"
#include "core/labels/far_values.h"
#include "core/margin/classifier.h"

namespace svrtrim {

struct MisclassifiedSpec {};

struct RobustLabelSpec {
  double level;
};

using LabelRuleSpec = std::variant<MisclassifiedSpec, RobustLabelSpec>;

struct Classified {
  std::vector<Classification> fits;  // The last is final. Any before it is to all rows.
  FarValues far;
  std::optional<Verdict> verdict;
  Record detector;  // What the rule learnt.
};

Classified fit_classifier(const Table& table, const Vector& weights, const Vector& class_weights,
                          const ClassifierSpec& spec, const std::optional<LabelRuleSpec>& rule,
                          const Runtime& runtime);

// `decisions` are the final fit's, in half-widths of its margin.
Verdict judge_new_labels(const LabelRuleSpec& rule, const Record& detector, const Table& table,
                         const MatrixView& decisions, const Runtime& runtime);

}  // namespace svrtrim
