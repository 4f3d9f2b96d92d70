// The one optimisation problem that every fitter reduces to:
//
//   minimise  |w|^2 / 2 + totals . intercepts + sum_i loss_i(y_i - f(x_i)),
//   loss_i(r) = max over the row's dual value b of  b r - epsilon |b| - softness b^2 / (2 cost_i),
//
// with |b| at most cost_i unless the loss is unbounded. A one-sided row's b has one sign only.
#pragma once

#include <algorithm>
#include <cmath>

#include "core/types.h"

namespace svrtrim {

struct Loss {
  double epsilon = 0;
  double softness = 0;
  bool bounded = true;

  // The size of the slope at each distance outside the tube. It has no branches, so it vectorises.
  template <typename Excess>
  auto slope(const Eigen::ArrayBase<Excess>& excess) const {
    return (excess * (softness > 0 ? 1 / softness : kSteep)).max(0.0).min(bounded ? 1 : kInfinity);
  }

  double slope(double excess) const { return slope(Eigen::Array<double, 1, 1>(excess))[0]; }

  static constexpr double kSteep = 1e300;  // Makes a step of a ramp.
};

enum class Intercepts { kNone, kShared, kPerSide };

struct Problem {
  Vector y;
  Vector cost;  // Zero leaves a row out, though it is still predicted.
  Vector side;  // Empty, or the sign (1 or -1) that each row's dual value may take.
  Loss loss;
  Intercepts intercepts = Intercepts::kShared;
  // What the dual values under each intercept sum to; the positive side comes first.
  Eigen::Vector2d totals = Eigen::Vector2d::Zero();

  Index rows() const { return y.size(); }
  bool one_sided() const { return side.size() > 0; }
  Index groups() const { return static_cast<Index>(intercepts); }
  Index group(Index i) const { return intercepts == Intercepts::kPerSide && side[i] < 0 ? 1 : 0; }

  double limit(Index i) const { return loss.bounded ? cost[i] : kInfinity; }
  double upper(Index i) const { return one_sided() && side[i] < 0 ? 0 : limit(i); }
  double lower(Index i) const { return one_sided() && side[i] > 0 ? 0 : -limit(i); }
  double curvature(Index i) const { return loss.softness / cost[i]; }

  // How far the residual lies outside the tube; negative inside it.
  double excess(Index i, double residual) const {
    return (one_sided() ? side[i] * residual : std::abs(residual)) - loss.epsilon;
  }

  // The dual value that attains the row's loss.
  double best_dual(Index i, double residual) const {
    return std::copysign(cost[i] * loss.slope(excess(i, residual)), residual);
  }

  double dual_gain(Index i, double residual, double dual) const {
    const double gain = dual * residual - loss.epsilon * std::abs(dual);
    return loss.softness > 0 && dual != 0 ? gain - 0.5 * curvature(i) * dual * dual : gain;
  }

  double row_loss(Index i, double residual) const {
    return dual_gain(i, residual, best_dual(i, residual));
  }

  // The row's share of the duality gap.
  double row_gap(Index i, double residual, double dual) const {
    return row_loss(i, residual) - dual_gain(i, residual, dual);
  }

  // How much of the row's gap an error of `noise` in its residual could explain.
  double gap_from_noise(Index i, double residual, double noise) const {
    if (loss.softness > 0) return cost[i] * noise * std::min(noise / loss.softness, 1.0);
    // Without a floor, an optimum of zero could never be certified.
    const double floor = kUnitRoundoff * (std::min(std::abs(y[i]), 1.0) + 1e-3);
    return cost[i] * (std::abs(excess(i, residual)) <= noise ? noise + floor : floor);
  }

  Problem subset(const Rows& kept) const {
    return {pick(y, kept), pick(cost, kept), one_sided() ? pick(side, kept) : Vector(),
            loss,          intercepts,       totals};
  }
};

// Proof of how close a solution is to the optimum.
struct Certificate {
  double objective = 0;
  double gap = kInfinity;
  double rounding = 0;  // The part of the gap that rounding the residuals can explain.

  Certificate& operator+=(const Certificate& part) {
    objective += part.objective;
    gap += part.gap;
    rounding += part.rounding;
    return *this;
  }

  double relative_gap() const {
    const double excess = gap - rounding;
    return excess <= 0 ? 0 : excess / std::max(std::abs(objective), gap);
  }
};

struct Solution {
  Vector slopes;  // On the engine's features; empty for an exact kernel.
  Eigen::Vector2d intercepts = Eigen::Vector2d::Zero();
  Vector fitted;  // Of every row, intercept included.
  Vector dual;
  double norm = 0;  // |w|
  Certificate certificate;
  Index iterations = 0;
  Index rank = 0;  // The number of independent features and intercepts; 0 for an exact kernel.
};

struct Limits {
  double tolerance = 0;  // On the relative duality gap.
  Index max_iterations = 0;
  double cache_mb = 0;
  bool screen = true;
};

}  // namespace svrtrim
