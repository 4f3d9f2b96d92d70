#include "core/margin/soft_margin.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "core/data/quantiles.h"

namespace svrtrim {
namespace {

// Given w, each threshold has a total cost of 1 on its wrong side. Where a whole interval does,
// its middle is taken.
Eigen::Vector2d best_intercepts(const Problem& problem, const Vector& projections) {
  return {-value_at_mass(projections, without(problem.cost, problem.side.array() < 0), 1),
          value_at_mass(-projections, without(problem.cost, problem.side.array() > 0), 1)};
}

Vector by_side(const Vector& side, const Eigen::Vector2d& values) {
  return (side.array() > 0).select(values[0], Vector::Constant(side.size(), values[1]));
}

// The objective is homogeneous apart from the penalty, so the best length along a direction has a
// closed form.
std::optional<Solution> best_along(const Problem& problem, Solution start) {
  const Vector projections = start.fitted - by_side(problem.side, start.intercepts);
  start.intercepts = best_intercepts(problem, projections);
  start.fitted = projections + by_side(problem.side, start.intercepts);
  double gain = -problem.totals.dot(start.intercepts);
  for (Index i = 0; i < problem.rows(); ++i) gain -= problem.row_loss(i, -start.fitted[i]);
  if (!(gain > 0 && start.norm > 0)) return std::nullopt;
  const double factor = gain / (start.norm * start.norm);
  start.slopes *= factor;
  start.intercepts *= factor;
  start.fitted *= factor;
  return start;
}

// The solver expects residuals near 1. Here they are near the squared distance between the classes,
// which is huge if a small class lies far off. Shrinking the dual values by that changes no
// direction.
Solution solve_rescaled(Engine& engine, Problem problem, const Limits& limits, double size) {
  problem.cost /= size;
  problem.totals /= size;
  Solution solution = engine.solve(problem, limits, nullptr);
  solution.slopes *= size;
  solution.intercepts *= size;
  solution.fitted *= size;
  solution.dual *= size;
  solution.norm *= size;
  Certificate& certificate = solution.certificate;
  certificate = {certificate.objective * size * size, certificate.gap * size * size,
                 certificate.rounding * size * size};
  return solution;
}

}  // namespace

Vector Margin::decisions(const Vector& side) const {
  return solution.fitted + 0.5 * (upper() - lower()) * side;
}

Margin solve_margin(Engine& engine, const Vector& side, const Vector& weights, double k,
                    const Limits& limits, const Solution* start) {
  // At k equal to a class's whole weight there is one feasible point; this leaves an interior
  // that is wider than the rounding in a Newton step.
  const double roomy_k = std::min(k, (1 - 1e-10) * lighter_class(side, weights));
  const Problem problem{
      Vector::Zero(side.size()), weights / roomy_k, side, {}, Intercepts::kPerSide, {1, -1}};
  const std::optional<Solution> from =
      start == nullptr ? std::nullopt : best_along(problem, *start);
  Margin margin{engine.solve(problem, limits, from ? &*from : nullptr), k};
  Solution& solution = margin.solution;
  for (const double size : {1e4, 1e8, 1e12, 1e16}) {
    if (solution.certificate.relative_gap() <= limits.tolerance || !engine.dimension() ||
        solution.iterations >= limits.max_iterations) {
      break;
    }
    Solution next = solve_rescaled(engine, problem, limits, size);
    if (next.certificate.relative_gap() <= limits.tolerance) solution = std::move(next);
  }
  if (!solution.fitted.allFinite()) throw Overflow();
  solution.fitted -= by_side(side, solution.intercepts);
  solution.intercepts = best_intercepts(problem, solution.fitted);
  solution.fitted += by_side(side, solution.intercepts);
  return margin;
}

double lighter_class(const Vector& side, const Vector& weights) {
  const double positive = without(weights, side.array() < 0).sum();
  return std::min(positive, without(weights, side.array() > 0).sum());
}

}  // namespace svrtrim
