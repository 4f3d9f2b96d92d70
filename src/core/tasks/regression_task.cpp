#include "core/tasks/regression_task.h"

#include <utility>

#include "core/detect/sequence_rule.h"
#include "core/tasks/trimming.h"

namespace svrtrim {
namespace {

// Rows with a time or a subject are judged by their neighbours.
std::unique_ptr<Rule> rule_for(const Table& table, const RuleSpec& rule, const ModelSpec& model,
                               const Regression* fit) {
  const auto* robust = std::get_if<RobustSpec>(&rule);
  const bool sequence = table.time != nullptr || (table.subject && table.subject->levels > 1);
  if (robust == nullptr || !sequence) return make_rule(rule, model, fit);
  return std::make_unique<SequenceRule>(
      TestSpec{robust->level, robust->normal_tails, robust->any_crowd});
}

}  // namespace

std::optional<Trimmed> fit_regression(Regression& regression, const Table& table, Vector weights,
                                      const std::optional<RuleSpec>& rule, const Runtime& runtime) {
  if (!rule) {
    regression.fit(weights);
    return std::nullopt;
  }
  const auto made = rule_for(table, *rule, regression.model(), &regression);
  Verdict verdict = trim(*made, regression, table, std::move(weights), runtime);
  return Trimmed{std::move(verdict), made->save()};
}

Record learn_without_fit(const RuleSpec& rule, const ModelSpec& model, const Table& table,
                         const Vector& weights, const Runtime& runtime) {
  const auto made = rule_for(table, rule, model, nullptr);
  if (made->reads_fit()) throw std::invalid_argument("This rule needs a fit.");
  made->learn(table, weights, runtime);
  return made->save();
}

Verdict judge_new_rows(const RuleSpec& rule, const ModelSpec& model, const Record& detector,
                       const Table& table, const VectorView& fitted, const Runtime& runtime) {
  const auto made = rule_for(table, rule, model, nullptr);
  made->load(detector, table);
  return made->judge(table, fitted, runtime);
}

}  // namespace svrtrim
