// Single steps of the robust rule, so that the tests can check each against its definition.
#include "convert.h"
#include "core/data/quantiles.h"
#include "core/learn/robust_start.h"
#include "core/noise/tails.h"

using namespace svrtrim;

// [[Rcpp::export(rng = false)]]
double cpp_weighted_quantile(const Rcpp::NumericVector& values, SEXP weights, double share) {
  return weighted_quantile(as_view(values), as_weights(weights, values.size()), share);
}

// [[Rcpp::export(rng = false)]]
Rcpp::IntegerVector cpp_canonical_order(const Rcpp::List& table) {
  const Table data = as_table(table);
  return to_r(canonical_order(data, Vector::Ones(data.rows())));
}

// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector cpp_robust_plane(const Rcpp::List& table, const Rcpp::List& settings) {
  const Table data = as_numeric_table(table);
  return to_r(robust_plane(data, Scaling::identity(data.x.cols()), true, Vector::Ones(data.rows()),
                           as_runtime(settings)));
}

// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector cpp_normal_p_values(const Rcpp::NumericVector& scores, double df,
                                        double scale_variance) {
  const Tails tails = Tails::normal().studentised(df);
  return to_r(Vector(
      as_view(scores).unaryExpr([&](double z) { return tails.p_value(z, scale_variance); })));
}

// [[Rcpp::export(rng = false)]]
double cpp_false_discovery_cutoff(const std::vector<double>& p_values, double level) {
  return false_discovery_cutoff(p_values, length(p_values), level);
}
