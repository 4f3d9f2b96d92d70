#include "core/detect/misclassified_rule.h"

#include "core/data/classes.h"

namespace svrtrim {
namespace {

// A row on the boundary, to within the solver's error, is on neither side.
constexpr double kResolution = 2e-6;

Verdict find_misclassified(const Table& table, const MatrixView& fitted) {
  const Index classes = table.response.levels;
  if (fitted.rows() != table.rows() || fitted.cols() != (classes == 2 ? 1 : classes)) {
    throw std::invalid_argument("The decision values do not match the rows and classes.");
  }
  Verdict verdict(table.rows());
  for (Index i = 0; i < table.rows(); ++i) {
    const Index own = table.response.level(i);
    verdict.scores[i] = classes == 2
                            ? as_real(1 - 2 * own) * fitted(i, 0)
                            : 0.5 * (fitted(i, best_rival(fitted, i, own)) - fitted(i, own));
    if (verdict.scores[i] > kResolution) verdict.findings[i] = Finding::kOutlier;
  }
  return verdict;
}

}  // namespace

Verdict MisclassifiedRule::learn(const Table& table, const Vector& weights,
                                 const Runtime& runtime) {
  const Classification& fit = classifier_->fits.back();
  Verdict verdict = find_misclassified(table, fit.decisions / fit.half_width);
  if (table.response.levels == 2) return verdict;
  verdict.more.set("p_wrong",
                   model_.emplace().learn(table, weights, LabelEffort::quick(), runtime).p_wrong);
  return verdict;
}

Verdict MisclassifiedRule::judge(const Table& table, const MatrixView& fitted,
                                 const Runtime& runtime) const {
  Verdict verdict = find_misclassified(table, fitted);
  if (!model_) return verdict;
  verdict.more.set(
      "p_wrong", model_->check(table, positive_rows(Vector::Ones(table.rows())), runtime).p_wrong);
  return verdict;
}

Record MisclassifiedRule::save() const { return model_ ? model_->save() : Record(); }

void MisclassifiedRule::load(const Record& record, const Table& table) {
  if (!record.arrays.empty()) model_.emplace().load(record, table);
}

}  // namespace svrtrim
