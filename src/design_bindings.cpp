// The geometry of a finished linear fit, for its standard errors.
#include "convert.h"
#include "core/linear/passes.h"

using namespace svrtrim;

// Z' diag(weights) Z, where Z is (x - centre) / spread behind a column of ones if `intercept`.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericMatrix cpp_gram(const Rcpp::List& x, const Rcpp::NumericVector& centre,
                             const Rcpp::NumericVector& spread, bool intercept, SEXP weights,
                             const Rcpp::List& settings) {
  const Columns columns = as_columns(x);
  check_width(columns, centre.size());
  const StandardisedColumns features(columns, {as_view(centre), as_view(spread)});
  return to_r(
      gram(Design(features, intercept), as_weights(weights, columns.rows), as_runtime(settings)));
}

// The squared length of each row of Z transform, with Z as above.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector cpp_row_squares(const Rcpp::List& x, const Rcpp::NumericVector& centre,
                                    const Rcpp::NumericVector& spread, bool intercept,
                                    const Rcpp::NumericMatrix& transform,
                                    const Rcpp::List& settings) {
  const Columns columns = as_columns(x);
  check_width(columns, centre.size());
  check_width(columns, transform.nrow() - (intercept ? 1 : 0));
  const StandardisedColumns features(columns, {as_view(centre), as_view(spread)});
  return to_r(row_squares(Design(features, intercept), as_view(transform), as_runtime(settings)));
}
