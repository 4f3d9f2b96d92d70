#include "core/model/curve.h"

#include <algorithm>
#include <cmath>

#include "core/data/quantiles.h"
#include "core/data/sampling.h"
#include "core/kernel/landmarks.h"
#include "core/linear/passes.h"

namespace svrtrim {
namespace {

constexpr Index kStartRows = 2500;
// Light enough that a few rows can earn their level its own effect.
constexpr double kStraightPenalty = 1e-3;

}  // namespace

CurveBasis::CurveBasis(const Columns& x, bool intercept, const Curve& curve,
                       const Matrix& landmarks)
    : points(x, curve.scaling),
      curved(points, curve.kernel, landmarks),
      straight(x.select(curve.straight), {pick(curve.scaling.centre, curve.straight),
                                          pick(curve.scaling.spread, curve.straight)}),
      features(straight, curved),
      design(landmarks.rows() > 0 ? static_cast<const Features&>(features) : straight, intercept) {}

CurveBasis::CurveBasis(const CurveData& data, const Curve& curve, Index rank,
                       const Runtime& runtime)
    : CurveBasis(data.x, data.intercept, curve,
                 place_landmarks(StandardisedColumns(data.x, curve.scaling), data.weights,
                                 curve.kernel, rank, runtime)) {}

Matrix CurveBasis::penalty() const {
  Matrix penalty = design.with_free_intercepts(curved.cols() > 0 ? curved.penalty() : Matrix());
  penalty.diagonal().tail(features.cols()).head(straight.cols()).setConstant(kStraightPenalty);
  return penalty;
}

Vector resistant_fit(const CurveData& data, const CurveBasis& basis, double ridge, int steps,
                     const Runtime& runtime) {
  const Rows sample = sample_rows(data.weights, kStartRows);
  const Matrix rows = gather(basis.design, sample, runtime);
  const StandardisedColumns stored(rows);
  const Vector y = pick(data.y, sample);
  const Vector weights = pick(data.weights, sample);
  const Matrix penalty = basis.penalty();
  const Smoother smoother(stored, y, penalty, runtime);
  // A supple curve would follow a wild row however little it weighed, so the fit starts stiff.
  const double stiff = std::max(ridge, 0.1 * penalty.diagonal().tail(basis.curved.cols()).mean());
  Smoothed fit = smoother.at(Vector::Zero(smoother.cols()));
  Vector misfit = fit.residual;
  for (int step = 0; step < steps; ++step) {
    const double typical = quantile(misfit.cwiseAbs(), 0.5) + 1e-9;
    Vector shares = typical / misfit.array().abs().max(typical);
    // The later steps let go of far rows altogether, which a bounded pull never does.
    if (step >= 2) shares = (2 * shares).cwiseMin(1.0).cwiseAbs2().cwiseAbs2();
    shares.array() *= weights.array();
    const double eased = std::clamp((step - 1.0) / (steps - 3.0), 0.0, 1.0);
    smoother.finish(smoother.products(shares, fit), stiff * std::pow(ridge / stiff, eased), fit);
    misfit = deleted_residuals(fit, shares);
  }
  return fit.theta;
}

Vector capped_weights(const Vector& weights, Index cols) {
  const Rows rows = positive_rows(weights);
  const double cap = std::clamp(as_real(length(rows)) / as_real(4 * cols), 2.0, 10.0);
  const Vector capped =
      presence(weights) *
      (weights.array() / quantile(pick(weights, rows), 0.5)).min(cap).max(1 / cap);
  return capped * (as_real(length(rows)) / capped.sum());
}

}  // namespace svrtrim
