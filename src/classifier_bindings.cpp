#include <algorithm>

#include "convert.h"
#include "core/tasks/classifier_task.h"

using Rcpp::List;
using Rcpp::Named;
using namespace svrtrim;

namespace {

LabelRuleSpec as_label_rule(const List& rule) {
  const auto name = Rcpp::as<std::string>(rule["name"]);
  if (name == "robust") return RobustLabelSpec{rule["level"]};
  if (name == "misclassified") return MisclassifiedSpec{};
  throw std::invalid_argument("A classifier has no such rule.");
}

Table as_class_table(const List& table) {
  Table result = as_table(table);
  if (result.response.levels < 2) throw std::invalid_argument("The response has no classes.");
  return result;
}

const char* name_of(InfluenceSource source) {
  if (source == InfluenceSource::kGiven) return "given";
  return source == InfluenceSource::kCriterion ? "criterion" : "cross-validation";
}

List pack(const std::vector<Boundary>& boundaries) {
  const auto column = [&](auto field) {
    std::vector<decltype(field(boundaries[0]))> values(boundaries.size());
    std::transform(boundaries.begin(), boundaries.end(), values.begin(), field);
    return values;
  };
  return List::create(
      Named("k") = column([](const Boundary& b) { return b.k; }),
      Named("source") = column([](const Boundary& b) { return std::string(name_of(b.source)); }),
      Named("balanced") = column([](const Boundary& b) { return b.balanced; }),
      Named("lower") = column([](const Boundary& b) { return b.lower; }),
      Named("upper") = column([](const Boundary& b) { return b.upper; }),
      Named("margin") = column([](const Boundary& b) { return 2 * b.half_width / b.norm; }));
}

List pack(const Classification& fit) {
  return List::create(
      Named("solution") = to_r(fit.solution, 1, fit.predictor),
      Named("functions") = to_r(fit.functions.save()), Named("gamma") = fit.functions.kernel.gamma,
      Named("decision") = to_r(fit.decisions), Named("half_width") = fit.half_width,
      Named("boundaries") = pack(fit.boundaries), Named("held_out") = to_r(fit.held_out.rows),
      Named("held_out_decision") = to_r(fit.held_out.scores));
}

// Ends the call with an R condition that carries the failure's numbers.
[[noreturn]] void signal(const NoMargin& failure) {
  List condition =
      List::create(Named("message") = failure.what(), Named("asked_k") = failure.asked_k,
                   Named("smallest_k") = failure.smallest_k, Named("largest_k") = failure.largest_k,
                   Named("pair") = as_real(failure.pair + 1));
  condition.attr("class") = Rcpp::CharacterVector{"svrtrim::NoMargin", "error", "condition"};
  Rcpp::Function("stop", R_BaseEnv)(condition);
  throw NoMargin(failure);
}

}  // namespace

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_classifier(const Rcpp::List& table, SEXP weights,
                          const Rcpp::NumericVector& class_weights, const Rcpp::List& settings,
                          SEXP rule) {
  const Runtime runtime = as_runtime(settings);
  const Table data = as_class_table(table);
  if (class_weights.size() != data.response.levels) {
    throw std::invalid_argument("There is not one weight a class.");
  }
  const ClassifierSpec spec{as_model(settings), as_optional(settings["influence"]),
                            as_limits(settings)};
  const auto rule_spec = Rf_isNull(rule) != 0 ? std::nullopt : std::optional(as_label_rule(rule));
  try {
    const Classified result = fit_classifier(data, as_weights(weights, data.rows()),
                                             as_view(class_weights), spec, rule_spec, runtime);
    List fits;
    for (const Classification& fit : result.fits) fits.push_back(pack(fit));
    Rcpp::RObject verdict;
    if (result.verdict) verdict = to_r(*result.verdict);
    return List::create(Named("fits") = fits, Named("verdict") = verdict,
                        Named("detector") = to_r(result.detector),
                        Named("far_rows") = to_r(result.far.rows),
                        Named("far_variables") = to_r(result.far.variables));
  } catch (const NoMargin& failure) {
    signal(failure);
  }
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_judge_new_labels(const Rcpp::List& table, const Rcpp::NumericMatrix& decisions,
                                const Rcpp::List& settings, const Rcpp::List& rule,
                                const Rcpp::List& detector) {
  return to_r(judge_new_labels(as_label_rule(rule), as_record(detector), as_class_table(table),
                               as_view(decisions), as_runtime(settings)));
}

// Each class's score or, `by_pair`, each pair's decision value.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericMatrix cpp_class_scores(const Rcpp::List& x, const Rcpp::List& functions,
                                     const Rcpp::List& kernel, int classes, bool by_pair,
                                     const Rcpp::List& settings) {
  const Columns columns = as_columns(x);
  const Runtime runtime = as_runtime(settings);
  const PairFunctions model =
      PairFunctions::load(as_record(functions), as_kernel(kernel), classes, columns.cols());
  return to_r(by_pair ? model.decisions(columns, runtime) : model.scores(columns, runtime));
}
