// The whole jobs of svr() and svr_trim(), and of judging new rows against their fits.
#pragma once

#include "core/detect/regression_rules.h"

namespace svrtrim {

struct Trimmed {
  Verdict verdict;
  Record detector;  // What the rule learnt.
};

// Leaves `regression` fitted to the rows that the rule keeps, or to all if there is no rule.
std::optional<Trimmed> fit_regression(Regression& regression, const Table& table, Vector weights,
                                      const std::optional<RuleSpec>& rule, const Runtime& runtime);

// What a rule that does not read the fit learns from these rows.
Record learn_without_fit(const RuleSpec& rule, const ModelSpec& model, const Table& table,
                         const Vector& weights, const Runtime& runtime);

Verdict judge_new_rows(const RuleSpec& rule, const ModelSpec& model, const Record& detector,
                       const Table& table, const VectorView& fitted, const Runtime& runtime);

}  // namespace svrtrim
