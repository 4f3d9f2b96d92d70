#include "core/model/panel_smoother.h"

#include "core/simd/products.h"

namespace svrtrim {
namespace {

// Of a row's weight. Much less would drown a leverage of 1 in rounding where factors are redundant.
constexpr double kTraceOfRidge = 2e-8;

}  // namespace

Columns without_references(Columns x) {
  for (CodedFactor& factor : x.factors) factor.has_reference = false;
  return x;
}

void factor_least_squares(PanelSystem& system, const Vector& weights) {
  const Matrix& effects = system.column_effects();
  const double total = weights.sum();
  const double ridge = kTraceOfRidge * total / as_real(count_positive(weights));
  if (!system.factor(weights, 1e-11 * total * Matrix::Identity(effects.cols(), effects.cols()),
                     Vector::Constant(effects.rows(), ridge))) {
    throw Overflow();
  }
}

PanelSmoother::PanelSmoother(const Columns& x, const Scaling& scaling, const Vector& y,
                             const Runtime& runtime)
    : values_(x.rows, x.cols()),
      x_(without_references(beside_factors(values_, x))),
      y_(y),
      system_(x_, runtime) {
  prefer_large_pages(values_.data(), values_.size());
  StandardisedColumns(x, scaling).load({}, values_);
}

Smoothed PanelSmoother::at(const Vector& theta) const {
  return {
      theta, long_vector(y_ - panel_product(x_, theta)), long_vector(Vector::Zero(y_.size())), {}};
}

void PanelSmoother::move(const Vector& weights, Smoothed& fit) const {
  factor_least_squares(system_, weights);
  fit.theta += system_.solve(panel_sums(x_, long_vector(weights.cwiseProduct(fit.residual))));
  fit.residual = y_ - panel_product(x_, fit.theta);
  if (!all_finite(fit.residual)) throw Overflow();
}

void PanelSmoother::refit(const Vector& weights, Smoothed& fit) const {
  move(weights, fit);
  fit.variance = system_.variances();
  fit.transform = system_.transform();
  if (!all_finite(fit.variance)) throw Overflow();
}

}  // namespace svrtrim
