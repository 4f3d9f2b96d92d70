// The parts of the robust rule that the methods of a fit use.
#include "convert.h"
#include "core/tasks/residual_noise.h"

using namespace svrtrim;

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_learn_bulk(const Rcpp::List& table, SEXP weights, const Rcpp::List& settings) {
  const Table data = as_table(table);
  Record record;
  RobustDistance(data, as_weights(weights, data.rows()), as_runtime(settings)).save(record);
  return to_r(record);
}

// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector cpp_robust_distance(const Rcpp::List& x, const Rcpp::List& bulk,
                                        const Rcpp::List& settings) {
  const Columns columns = as_columns(x);
  const RobustDistance distance = RobustDistance::load(as_record(bulk), columns.cols());
  return to_r(Vector(distance.squared(columns, as_runtime(settings)).cwiseSqrt()));
}

// The mean that the detector scores each row against.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector cpp_detector_means(const Rcpp::List& table, const Rcpp::List& settings,
                                       const Rcpp::List& record) {
  const Table data = as_table(table);
  const Detector detector = Detector::load(as_record(record), data, as_model(settings));
  Vector means;
  detector.predict(data, means, as_runtime(settings));
  return to_r(Vector(detector.response.centre + detector.response.spread * means.array()));
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_learn_noise(const Rcpp::List& table, const Rcpp::NumericVector& fitted,
                           const Rcpp::NumericVector& residuals, SEXP weights, double resolution,
                           const Rcpp::List& settings) {
  const Table data = as_numeric_table(table);
  return to_r(residual_noise(data, by_row(fitted, data), by_row(residuals, data),
                             as_weights(weights, data.rows()), resolution, as_runtime(settings)));
}

// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector cpp_noise_scales(const Rcpp::List& table, const Rcpp::NumericVector& fitted,
                                     const Rcpp::List& noise, const Rcpp::List& settings) {
  const Table data = as_table(table);
  return to_r(noise_scales(as_record(noise), data, by_row(fitted, data), as_runtime(settings)));
}
