// What the standard errors of a fit with coded factors need from the core.
#include "convert.h"
#include "core/model/panel_smoother.h"

using Rcpp::Named;
using namespace svrtrim;

// Least squares of each column of `values` on the coded factors alone, and the intercept.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_absorb(const Rcpp::List& x, const Rcpp::NumericMatrix& values, SEXP weights,
                      bool leverage, const Rcpp::List& settings) {
  const Columns factors = without_references(factors_of(as_columns(x)));
  if (factors.factors.empty() || values.nrow() != factors.rows) {
    throw std::invalid_argument("There is no coded factor with one level a row.");
  }
  const Runtime runtime = as_runtime(settings);
  const Vector row_weights = as_weights(weights, factors.rows);
  PanelSystem system(factors, runtime);
  factor_least_squares(system, row_weights);
  Rcpp::NumericMatrix residuals = Rcpp::clone(values);
  Eigen::Map<Matrix> left(residuals.begin(), values.nrow(), values.ncol());
  Matrix effects = Matrix::Zero(factors.levels(), values.ncol());
  runtime.parallel(left.cols(), [&](Index j) {
    // The second step mends the first one's ridge and tolerance.
    for (int step = 0; step < 2; ++step) {
      runtime.poll();
      const Vector move = system.solve(level_sums(factors, row_weights.cwiseProduct(left.col(j))));
      effects.col(j) += move;
      left.col(j) -= panel_product(factors, move);
    }
  });
  return Rcpp::List::create(Named("residuals") = residuals, Named("effects") = to_r(effects),
                            Named("rank") = as_real(level_rank(factors, row_weights)),
                            Named("variance") = to_r(leverage ? system.variances() : Vector()));
}
