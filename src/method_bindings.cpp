// What the methods of a finished fit need from the core.
#include "convert.h"
#include "core/data/sampling.h"
#include "core/model/sparse_engine.h"
#include "core/simd/loops.h"

using namespace svrtrim;

// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector cpp_predict(const Rcpp::List& x, const Rcpp::List& predictor,
                                const Rcpp::List& settings) {
  const Columns columns = as_columns(x);
  const Predictor model = as_predictor(predictor);
  check_width(columns, model.kernel.type == KernelType::kLinear
                           ? model.coefficients.size() - columns.levels()
                           : model.centres.cols());
  return to_r(model.predict(columns, as_runtime(settings)));
}

// [[Rcpp::export(rng = false)]]
bool cpp_all_finite(const Rcpp::List& x, const Rcpp::List& settings) {
  const Columns columns = as_columns(x);
  std::atomic<bool> finite{true};
  as_runtime(settings).parallel(length(columns.data), [&](Index j) {
    if (!simd::loops().all_finite(columns.data[j], columns.rows)) finite = false;
  });
  return finite;
}

// Whether a sparse matrix of this size has too many columns for Newton steps.
// [[Rcpp::export(rng = false)]]
bool cpp_needs_first_order(int rows, int cols) { return needs_first_order(rows, cols); }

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
