#include "core/margin/criterion.h"

#include <algorithm>
#include <cmath>

#include "core/model/sparse_engine.h"

namespace svrtrim {
namespace {

// Beyond some finite cost, the penalised fit solves the linear programme exactly.
constexpr double kLinearProgrammeCost = 1e9;
// The n by n form loses digits in proportion to the cost.
constexpr double kWideCost = 1e5;
constexpr double kFirstOrderCost = 1e3;
constexpr double kLargestPolynomialDimension = 1000;

Overlap least_hinge(Engine& engine, const Vector& side, const Vector& weights,
                    const Limits& limits) {
  const Index rows = count_positive(weights);
  const double mean_weight = weights.sum() / as_real(rows);
  const Index dimension = engine.dimension().value_or(rows);
  Problem problem{side, weights / mean_weight, side, {}};
  const double resistance = engine.penalty_per_unit_fit(problem);
  problem.cost *=
      (dimension > rows ? kWideCost : kLinearProgrammeCost) * (resistance > 0 ? resistance : 1);
  Limits exact = limits;
  // A loose H would give a wrong k with no sign of it, so the user's limits do not apply.
  exact.tolerance = 1e-9;
  exact.max_iterations = 1000;
  Overlap overlap{0, dimension + 1 < rows, engine.solve(problem, exact, nullptr)};
  const Array hinge = (1 - side.array() * overlap.hinge_fit->fitted.array()).max(0);
  overlap.half_hinge = 0.5 * weights.dot(hinge.matrix());
  overlap.hinge_fit->intercepts[1] = overlap.hinge_fit->intercepts[0];
  if (!std::isfinite(overlap.half_hinge)) throw Overflow();
  return overlap;
}

// A first-order solver cannot reach the linear programme, nor the margin at the very least k. A fit
// at a finite cost is itself the margin's solution where k is half the sum of its dual values over
// that cost, and this is a little above the least.
Overlap penalised_hinge(Engine& engine, const Vector& side, const Vector& weights,
                        const Limits& limits) {
  const Index rows = count_positive(weights);
  const double mean_weight = weights.sum() / as_real(rows);
  Problem problem{side, weights / mean_weight, side, {}};
  const double resistance = engine.penalty_per_unit_fit(problem);
  const double cost = kFirstOrderCost * (resistance > 0 ? resistance : 1);
  problem.cost *= cost;
  Overlap overlap{0, engine.dimension().value_or(rows) + 1 < rows, std::nullopt};
  if (!overlap.informative) return overlap;
  overlap.hinge_fit = engine.solve(problem, {1e-3, 1000, limits.cache_mb}, nullptr);
  overlap.half_hinge = 0.5 * overlap.hinge_fit->dual.lpNorm<1>() * mean_weight / cost;
  overlap.hinge_fit->intercepts[1] = overlap.hinge_fit->intercepts[0];
  return overlap;
}

// A kernel that can fit any labels fails only where one point carries both.
double conflicting_weight(const Columns& x, const Vector& side, const Vector& weights) {
  const auto precedes = [&](Index a, Index b) {
    for (const double* column : x.data) {
      if (column[a] != column[b]) return column[a] < column[b];
    }
    return false;
  };
  Rows order = positive_rows(weights);
  std::sort(order.begin(), order.end(), precedes);
  double conflict = 0;
  for (Index first = 0, last = 0; first < length(order); first = last) {
    Eigen::Vector2d by_class = Eigen::Vector2d::Zero();
    for (; last < length(order) && !precedes(order[first], order[last]); ++last) {
      by_class[side[order[last]] > 0 ? 0 : 1] += weights[order[last]];
    }
    conflict += by_class.minCoeff();
  }
  return conflict;
}

// The number of monomials, or a number above `cap`.
double polynomial_dimension(Index cols, int degree, double cap) {
  double count = 1;
  for (int d = 1; d <= degree && count <= cap; ++d) count *= as_real(cols + d) / d;
  return count;
}

}  // namespace

Overlap measure_overlap(const Columns& x, const Vector& side, const Vector& weights,
                        const ModelSpec& model, Engine* engine, const Limits& limits,
                        const Runtime& runtime) {
  if (needs_first_order(x)) return penalised_hinge(*engine, side, weights, limits);
  if (model.linear()) return least_hinge(*engine, side, weights, limits);
  const double cap = std::min(kLargestPolynomialDimension, as_real(count_positive(weights)));
  const double monomials = polynomial_dimension(x.cols(), model.kernel.degree, cap);
  if (model.kernel.type == KernelType::kRbf || monomials >= cap) {
    return {conflicting_weight(x, side, weights), false, std::nullopt};
  }
  // A polynomial kernel has finitely many features, and that many landmarks span them all.
  ModelSpec spanning = model;
  spanning.rank = static_cast<Index>(2 * monomials) + 20;
  Overlap overlap =
      least_hinge(model.rank > 0 ? *engine : *make_engine(x, weights, spanning, runtime), side,
                  weights, limits);
  if (model.rank == 0) overlap.hinge_fit.reset();
  // A polynomial that separates the classes may only have bent around the wrong labels.
  if (model.kernel.degree > 1 && overlap.half_hinge < 1e-6) overlap.informative = false;
  return overlap;
}

double smallest_k(const Overlap& overlap, const Vector& weights) {
  const double mean_weight = weights.sum() / as_real(count_positive(weights));
  const double unit = mean_weight < 1 - 1e-9 ? mean_weight : 1;
  // H / 2 is often a whole number, as with a point that carries both labels, and the computed H
  // is never below the true one by more than rounding.
  const double whole = unit * (std::floor(overlap.half_hinge / unit * (1 + 1e-11) + 1e-9) + 1);
  // Beside weights in the millions, one more unit is lost in that rounding.
  return std::max(whole, overlap.half_hinge * (1 + 1e-7));
}

}  // namespace svrtrim
