// Between R's lists and the core's types.
#pragma once

#include <Rcpp.h>

#include "core/detect/rule.h"
#include "core/model/regression.h"

namespace svrtrim {

// From predictor_columns(). The result points into R's own vectors.
Columns as_columns(const Rcpp::List& x);

// From core_table(). So does this.
Table as_table(const Rcpp::List& table);
// One with a numeric response.
Table as_numeric_table(const Rcpp::List& table);
Eigen::Map<const Vector> by_row(const Rcpp::NumericVector& values, const Table& table);
void check_width(const Columns& x, Index expected);

Eigen::Map<const Vector> as_view(const Rcpp::NumericVector& values);
Eigen::Map<const Matrix> as_view(const Rcpp::NumericMatrix& values);
std::optional<double> as_optional(SEXP value);
// Ones, if `weights` is NULL.
Vector as_weights(SEXP weights, Index rows);

// These read the list from core_settings().
Runtime as_runtime(const Rcpp::List& settings);
Limits as_limits(const Rcpp::List& settings);
ModelSpec as_model(const Rcpp::List& settings);
RegressionSpec as_regression(const Rcpp::List& settings);

Kernel as_kernel(const Rcpp::List& kernel);
Predictor as_predictor(const Rcpp::List& predictor);
Record as_record(const Rcpp::List& record);

Rcpp::NumericVector to_r(const Vector& values);
Rcpp::NumericMatrix to_r(const Matrix& values);
// Counted from 1.
Rcpp::IntegerVector to_r(const Rows& rows);
Rcpp::List to_r(const Predictor& predictor);
Rcpp::List to_r(const Record& record);
// The rows of each finding but the first are listed under its name.
Rcpp::List to_r(const Verdict& verdict);
// What every fit reports. The response had been divided by `spread`.
Rcpp::List to_r(const Solution& solution, double spread, const Predictor& predictor);

}  // namespace svrtrim
