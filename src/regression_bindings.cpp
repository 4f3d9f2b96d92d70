#include "convert.h"
#include "core/data/folds.h"
#include "core/model/narrowest.h"
#include "core/tasks/cross_validation.h"
#include "core/tasks/regression_task.h"

using Rcpp::List;
using Rcpp::Named;
using Rcpp::NumericVector;
using namespace svrtrim;

namespace {

std::optional<RuleSpec> as_rule(SEXP rule) {
  if (Rf_isNull(rule) != 0) return std::nullopt;
  const List fields(rule);
  if (Rcpp::as<std::string>(fields["name"]) == "robust")
    return RobustSpec{fields["level"], Rcpp::as<std::string>(fields["tails"]) == "normal",
                      Rcpp::as<std::string>(fields["crowds"]) == "any"};
  return ThesisSpec{fields["k"], Rcpp::as<std::string>(fields["measure"]) == "distance",
                    static_cast<Index>(std::min(Rcpp::as<double>(fields["passes"]), 1e9))};
}

}  // namespace

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_regression(const Rcpp::List& table, SEXP weights, const Rcpp::List& settings,
                          SEXP rule) {
  const Runtime runtime = as_runtime(settings);
  const Table data = as_numeric_table(table);
  Regression regression({data.x, data.y(), data.precisions()}, as_regression(settings), runtime);
  Rcpp::RObject verdict;
  Rcpp::RObject detector;
  if (const auto trimmed = fit_regression(regression, data, as_weights(weights, data.rows()),
                                          as_rule(rule), runtime)) {
    verdict = to_r(trimmed->verdict);
    detector = to_r(trimmed->detector);
  }
  NumericVector fitted(Rcpp::no_init(data.rows()));
  double* values = fitted.begin();
  prefer_large_pages(values, data.rows());
  for (Index i = 0; i < data.rows(); ++i) values[i] = regression.fitted(i);
  return List::create(Named("solution") = to_r(regression.standardised_solution(),
                                               regression.spread(), regression.predictor()),
                      Named("fitted") = fitted, Named("cost") = regression.cost(),
                      Named("epsilon") = regression.epsilon(), Named("verdict") = verdict,
                      Named("detector") = detector);
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_learn_detector(const Rcpp::List& table, SEXP weights, const Rcpp::List& settings,
                              const Rcpp::List& rule) {
  const Table data = as_numeric_table(table);
  return to_r(learn_without_fit(*as_rule(rule), as_model(settings), data,
                                as_weights(weights, data.rows()), as_runtime(settings)));
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_judge_new_rows(const Rcpp::List& table, const Rcpp::NumericVector& fitted,
                              const Rcpp::List& settings, const Rcpp::List& rule,
                              const Rcpp::List& detector) {
  const Table data = as_numeric_table(table);
  return to_r(judge_new_rows(*as_rule(rule), as_model(settings), as_record(detector), data,
                             by_row(fitted, data), as_runtime(settings)));
}

// The settings that a fit would choose, without the fit.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_defaults(const Rcpp::List& x, const Rcpp::NumericVector& y, SEXP weights,
                        const Rcpp::List& settings) {
  const Runtime runtime = as_runtime(settings);
  Regression regression({as_columns(x), as_view(y)}, as_regression(settings), runtime);
  regression.prepare(as_weights(weights, y.size()));
  return List::create(Named("cost") = regression.cost(), Named("epsilon") = regression.epsilon(),
                      Named("gamma") = regression.gamma());
}

// Returns each row's held-out residual, with a column for each grid point.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_cross_validate(const Rcpp::List& table, SEXP weights, const Rcpp::List& settings,
                              SEXP rule, const Rcpp::List& grid, const Rcpp::IntegerVector& folds) {
  const Runtime runtime = as_runtime(settings);
  const Table data = as_numeric_table(table);
  if (folds.size() != data.rows()) throw std::invalid_argument("There is not one fold a row.");
  std::vector<GridPoint> points;
  for (const List point : grid)
    points.push_back({as_kernel(point["kernel"]), point["cost"], point["epsilon"]});
  Rows fold_of(folds.begin(), folds.end());
  for (Index& fold : fold_of) --fold;
  Rcpp::NumericMatrix residuals(static_cast<int>(data.rows()), static_cast<int>(grid.size()));
  Eigen::Map<Matrix> cells(residuals.begin(), data.rows(), grid.size());
  const Index unconverged = cross_validate(
      data, as_weights(weights, data.rows()), as_regression(settings), as_rule(rule), points,
      fold_of, [&](Index point, Index row, double residual) { cells(row, point) = residual; },
      runtime);
  return List::create(Named("residuals") = residuals, Named("unconverged") = as_real(unconverged));
}

// Zero for a row with no weight.
// [[Rcpp::export(rng = false)]]
Rcpp::IntegerVector cpp_folds(const Rcpp::NumericVector& weights, int folds) {
  return to_r(assign_folds(as_view(weights), folds));
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_narrowest(const Rcpp::List& x, const Rcpp::NumericVector& y, SEXP weights,
                         const Rcpp::List& settings, double largest_norm) {
  const Tube tube =
      narrowest_tube({as_columns(x), as_view(y)}, as_weights(weights, y.size()), as_model(settings),
                     largest_norm, as_limits(settings), as_runtime(settings));
  return List::create(Named("solution") = to_r(tube.solution, 1, tube.predictor),
                      Named("fitted") = to_r(tube.solution.fitted));
}
