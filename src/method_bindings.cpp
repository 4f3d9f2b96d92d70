// What the methods of a finished fit need from the core.
#include "convert.h"
#include "core/data/sampling.h"
#include "core/simd/loops.h"

using namespace svrtrim;

// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector cpp_predict(const Rcpp::List& x, const Rcpp::List& predictor,
                                const Rcpp::List& settings) {
  const Columns columns = as_columns(x);
  const Predictor model = as_predictor(predictor);
  check_width(columns, model.kernel.type == KernelType::kLinear ? model.coefficients.size()
                                                                : model.centres.cols());
  return to_r(model.predict(columns, as_runtime(settings)));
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
