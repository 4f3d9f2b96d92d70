#include "core/model/smoother.h"

#include <utility>

#include "core/linear/passes.h"
#include "core/linear/whitening.h"
#include "core/simd/products.h"

namespace svrtrim {

Smoother::Smoother(const Features& design, const Vector& y, Matrix penalty, const Runtime& runtime)
    : design_(design), y_(y), penalty_(std::move(penalty)), runtime_(runtime) {}

Smoothed Smoother::at(const Vector& theta) const {
  return {theta,
          long_vector(y_ - predict(design_, theta, runtime_)),
          long_vector(Vector::Zero(y_.size())),
          {}};
}

void Smoother::refit(const Vector& weights, Smoothed& fit) const {
  Matrix sums = products(weights, fit);
  // A hundred times what whiten() takes for nothing.
  sums.diagonal().array() += 1e-11 * weights.sum();
  finish(sums, 1, fit);
}

Matrix Smoother::products(const Vector& weights, const Smoothed& fit) const {
  return gram(design_, weights, runtime_, &fit.residual);
}

void Smoother::finish(const Matrix& products, double ridge, Smoothed& fit) const {
  const Index p = cols();
  const Whitening whitening = whiten(products.topLeftCorner(p, p) + ridge * penalty_, runtime_);
  // Fitting the residuals, not the response, also mends the last fit's rounding error.
  fit.theta += whitening.solve(products.col(p).head(p) - ridge * (penalty_ * fit.theta));
  fit.variance = row_squares(design_, whitening.transform, runtime_, &fit.theta, &fit.residual);
  fit.transform = whitening.transform;
  fit.residual = y_ - fit.residual;
  if (!all_finite(fit.residual) || !all_finite(fit.variance)) throw Overflow();
}

Vector deleted_residuals(const Smoothed& fit, const Vector& weights) {
  return long_vector(fit.residual.array() / (1 - weights.array() * fit.variance.array()).max(1e-6));
}

}  // namespace svrtrim
