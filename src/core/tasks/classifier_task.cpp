#include "core/tasks/classifier_task.h"

#include <utility>

#include "core/detect/held_out_rule.h"
#include "core/detect/misclassified_rule.h"
#include "core/detect/robust_label_rule.h"
#include "core/tasks/trimming.h"

namespace svrtrim {
namespace {

std::unique_ptr<Rule> make_label_rule(const LabelRuleSpec& spec, const Classifier* classifier) {
  if (const auto* robust = std::get_if<RobustLabelSpec>(&spec)) {
    return std::make_unique<HeldOutRule>(
        std::make_unique<RobustLabelRule>(robust->level),
        std::make_unique<RobustLabelRule>(robust->level, LabelEffort::for_scores()));
  }
  return std::make_unique<MisclassifiedRule>(classifier);
}

// Gives the rule the rows' own weights, and the fit those times their classes'. What a mistake
// costs has no bearing on whether a label is wrong.
class ClassWeighted : public Fitter {
 public:
  ClassWeighted(Fitter& fitter, const Variable& response, const Vector& factors)
      : fitter_(fitter), response_(response), factors_(factors) {}

  void fit(const Vector& weights) override {
    fitter_.fit(Vector::NullaryExpr(
        weights.size(), [&](Index i) { return weights[i] * factors_[response_.level(i)]; }));
  }

 private:
  Fitter& fitter_;
  const Variable& response_;
  const Vector& factors_;
};

}  // namespace

Classified fit_classifier(const Table& table, const Vector& weights, const Vector& class_weights,
                          const ClassifierSpec& spec, const std::optional<LabelRuleSpec>& rule,
                          const Runtime& runtime) {
  Classified result;
  result.far = far_values(table, weights, value_limits(table, weights, runtime));
  const auto classifier = make_classifier(table, weights, spec, runtime);
  ClassWeighted fitter(*classifier, table.response, class_weights);
  if (rule) {
    const auto made = make_label_rule(*rule, classifier.get());
    result.verdict = trim(*made, fitter, table, weights, runtime);
    result.detector = made->save();
  } else {
    fitter.fit(weights);
  }
  runtime.poll();
  result.fits = std::move(classifier->fits);
  return result;
}

Verdict judge_new_labels(const LabelRuleSpec& rule, const Record& detector, const Table& table,
                         const MatrixView& decisions, const Runtime& runtime) {
  const auto made = make_label_rule(rule, nullptr);
  made->load(detector, table);
  return made->judge(table, decisions, runtime);
}

}  // namespace svrtrim
