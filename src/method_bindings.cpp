// What the methods of a finished fit need from the core.
#include "convert.h"
#include "core/data/sampling.h"
#include "core/data/selection.h"
#include "core/model/sparse_engine.h"
#include "core/simd/functions.h"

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

// The number of finite `rows`, and as `quantiles` the middles of at most so many equal slices.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_number_profile(const Rcpp::NumericVector& values, int slices) {
  std::vector<double> sorted;
  sorted.reserve(values.size());
  for (const double value : values) {
    if (std::isfinite(value)) sorted.push_back(value);
  }
  const Index count = length(sorted);
  if (count == 0) return {};
  sort_items(sorted.data(), count);
  const Index size = std::clamp<Index>(slices, 1, count);
  const Vector middles = Vector::NullaryExpr(
      size, [&](Index k) { return sorted[(count * (2 * k + 1) - 1) / (2 * size)]; });
  return Rcpp::List::create(Rcpp::Named("rows") = static_cast<int>(count),
                            Rcpp::Named("quantiles") = to_r(middles));
}

// The `mass` of the weights, and the weighted `mean` and `variance`, with no copy of the values.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_moments(const Rcpp::NumericVector& values, const Rcpp::NumericVector& weights) {
  if (weights.size() != values.size()) throw std::invalid_argument("A value has no weight.");
  const double mass = as_view(weights).sum();
  const double mean = as_view(weights).dot(as_view(values)) / mass;
  const double squares = as_view(weights).dot((as_view(values).array() - mean).square().matrix());
  return Rcpp::List::create(Rcpp::Named("mass") = mass, Rcpp::Named("mean") = mean,
                            Rcpp::Named("variance") = squares / mass);
}

// which(abs(values) > factor * scales), with no vector as long. A lone scale is recycled.
// [[Rcpp::export(rng = false)]]
Rcpp::IntegerVector cpp_beyond(const Rcpp::NumericVector& values, const Rcpp::NumericVector& scales,
                               double factor = 1) {
  const auto x = as_view(values);
  const auto scale = as_view(scales);
  if (scale.size() != 1 && scale.size() != x.size()) {
    throw std::invalid_argument("A value has no scale.");
  }
  const Index step = scale.size() == 1 ? 0 : 1;
  return to_r(
      rows_where(x.size(), [&](Index i) { return std::abs(x[i]) > factor * scale[i * step]; }));
}

// The sum of two normal densities, about -`centre` and `centre`. A lone value is recycled.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector cpp_twin_density(const Rcpp::NumericVector& values, double centre,
                                     const Rcpp::NumericVector& deviations) {
  constexpr Index kBlock = 1024;
  constexpr double kNormalPeak = 0.3989422804014327;
  const Index count = std::max(values.size(), deviations.size());
  const auto part = [&](const Rcpp::NumericVector& all, Index first, Index size) -> Array {
    if (all.size() == count) return as_view(all).segment(first, size);
    return Array::Constant(size, all.at(0));
  };
  Rcpp::NumericVector densities(Rcpp::no_init(count));
  for (Index first = 0; first < count; first += kBlock) {
    const Index size = std::min(kBlock, count - first);
    const Array x = part(values, first, size);
    const Array inverse = part(deviations, first, size).inverse();
    const auto bell = [&](double at) { return exp_of(-0.5 * ((x - at) * inverse).square()); };
    Eigen::Map<Array>(densities.begin() + first, size) =
        (bell(centre) + bell(-centre)) * inverse * kNormalPeak;
  }
  return densities;
}

// Lets the tests compare the sets of loops. Returns the register width now in use.
// [[Rcpp::export(rng = false)]]
int cpp_limit_lanes(int most) {
  simd::limit_lanes(most);
  return static_cast<int>(simd::loops().lanes);
}
