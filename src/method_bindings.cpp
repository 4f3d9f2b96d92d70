// What the methods of a finished fit need from the core.
#include "convert.h"
#include "core/data/sampling.h"
#include "core/trim/noise.h"
#include "core/trim/robust_distance.h"

using namespace svrtrim;
using Rcpp::Named;

namespace {

Rcpp::List pack(const Noise& noise) {
  const Reference& reference = noise.reference;
  return Rcpp::List::create(
      Named("scale") = noise.scale, Named("along") = static_cast<int>(noise.spread.along + 1),
      Named("knots") = to_r(noise.spread.knots),
      Named("log_scales") = to_r(noise.spread.log_scales), Named("df") = reference.df,
      Named("tail_mass") = Rcpp::NumericVector{reference.tails[0].mass, reference.tails[1].mass},
      Named("tail_decay") = Rcpp::NumericVector{reference.tails[0].decay, reference.tails[1].decay},
      Named("heavy") = reference.heavy, Named("skewed") = reference.skewed,
      Named("exact") = noise.exact, Named("tied") = noise.tied);
}

}  // namespace

// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector cpp_predict(const Rcpp::List& x, const Rcpp::List& predictor,
                                const Rcpp::List& settings) {
  const Columns columns = as_columns(x);
  const Predictor model = as_predictor(predictor);
  check_width(columns, model.kernel.type == KernelType::kLinear ? model.coefficients.size()
                                                                : model.centres.cols());
  return to_r(model.predict(columns, as_runtime(settings)));
}

// How far the rows of `queries` lie from the bulk of the weighted rows of x.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_robust_distance(const Rcpp::List& x, SEXP weights, const Rcpp::List& queries,
                               const Rcpp::List& settings) {
  const Runtime runtime = as_runtime(settings);
  const Columns columns = as_columns(x);
  check_width(as_columns(queries), columns.cols());
  const RobustDistance distance(columns, as_weights(weights, columns.rows), runtime);
  return Rcpp::List::create(Rcpp::Named("distance") = to_r(
                                Vector(distance.squared(as_columns(queries), runtime).cwiseSqrt())),
                            Rcpp::Named("dimension") = as_real(distance.dimension()));
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_describe_noise(const Rcpp::List& x, const Rcpp::NumericVector& fitted,
                              const Rcpp::NumericVector& residuals, SEXP weights, double rounding) {
  return pack(describe_noise(as_columns(x), as_view(fitted), as_view(residuals),
                             as_weights(weights, fitted.size()), rounding));
}

// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector cpp_p_values(const Rcpp::NumericVector& scores, const Rcpp::List& noise) {
  const Reference reference = [&] {
    const Rcpp::NumericVector mass = noise["tail_mass"];
    const Rcpp::NumericVector decay = noise["tail_decay"];
    return Reference{noise["df"], {Tail{mass[0], decay[0]}, Tail{mass[1], decay[1]}}};
  }();
  return to_r(
      Vector(as_view(scores).unaryExpr([&](double score) { return reference.p_value(score); })));
}

// [[Rcpp::export(rng = false)]]
bool cpp_all_finite(const Rcpp::List& x, const Rcpp::List& settings) {
  const Columns columns = as_columns(x);
  std::atomic<bool> finite{true};
  as_runtime(settings).parallel(columns.cols(), [&](Index j) {
    if (!simd::loops().all_finite(columns.data[j], columns.rows)) finite = false;
  });
  return finite;
}

// [[Rcpp::export(rng = false)]]
Rcpp::IntegerVector cpp_sample(int count, int size) {
  return to_r(sample_rows(Vector::Ones(std::max(count, 0)), std::max(size, 0)));
}

// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector cpp_uniforms(int count) {
  return to_r(Vector(
      Vector::NullaryExpr(std::max(count, 0), [](Index i) { return hashed_uniform(i, 0); })));
}

// Lets the tests compare the sets of loops. Returns the register width now in use.
// [[Rcpp::export(rng = false)]]
int cpp_limit_lanes(int most) {
  simd::limit_lanes(most);
  return static_cast<int>(simd::loops().lanes);
}
