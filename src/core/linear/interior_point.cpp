#include "core/linear/interior_point.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/data/quantiles.h"
#include "core/linear/barrier.h"
#include "core/linear/settling.h"

namespace svrtrim {
namespace {

constexpr Index kMaxSteps = 300;
constexpr Index kPatience = 40;
constexpr Index kWanderingSteps = 30;
// The method runs this far past the tolerance, which takes a step or two and tells the rows on an
// edge from the rows beside one.
constexpr double kOvershoot = 1e-3;
// Responses are standardised, so this is a share of their spread.
constexpr double kSmallestScale = 1e-7;
constexpr double kDamping = 1e-9;
// As a share of the coefficients' size. Any less would turn the residuals' rounding into large
// moves of the dual values.
constexpr double kLeastDamping = 1e-12;
constexpr double kFirmDamping = 1e-6;

// The typical distance of a residual from the tube's edge.
double residual_scale(const Problem& problem, const Vector& residuals) {
  const Index count = std::min<Index>(problem.rows(), 127);
  Vector distances(count);
  for (Index k = 0; k < count; ++k) {
    const Index i = k * problem.rows() / count;
    distances[k] = std::abs(problem.excess(i, residuals[i]));
  }
  return std::max(quantile(distances, 0.5), kSmallestScale);
}

// Each intercept's total, shared out by cost. The classifier's responses are all zero, so only
// these dual values show how large its residuals can be.
Vector even_dual(const Problem& problem) {
  Eigen::Vector2d cost = Eigen::Vector2d::Zero();
  for (Index i = 0; i < problem.rows(); ++i) cost[problem.group(i)] += problem.cost[i];
  return Vector::NullaryExpr(problem.rows(), [&](Index i) {
    return problem.totals[problem.group(i)] * (problem.cost[i] / cost[problem.group(i)]);
  });
}

DualSolution follow_path(const Problem& problem, NewtonSystem& system, const Limits& limits,
                         const Runtime& runtime, double radius, double least_damping) {
  const double total_cost = problem.cost.sum();
  const double aim = kOvershoot * limits.tolerance;
  Barrier barrier(problem, problem.y - system.fitted(even_dual(problem)), runtime);
  DualSolution solution;
  double scale = 1;
  double stiffness = 0;
  std::pair<double, Index> mark{kInfinity, 0};  // The complementarity when it last halved.
  for (;; ++solution.iterations) {
    runtime.poll();
    solution.dual = barrier.dual();
    // Early steps may wander far along a direction that few rows hold, and come back.
    if (solution.iterations >= kWanderingSteps && system.position.norm() > radius) {
      return {solution.dual, {}, solution.iterations};
    }
    const Vector residuals = problem.y - system.fitted(solution.dual);
    scale = residual_scale(problem, residuals);
    const double damping =
        std::max(kDamping * scale, least_damping * std::min(system.position.lpNorm<1>(), 1.0));
    stiffness = std::max(damping / problem.cost.mean(), system.least_stiffness());
    // A wild row can make up nearly all of the objective, so accuracy is judged without it.
    const double complementarity = barrier.complementarity();
    if (complementarity < 0.5 * mark.first) mark = {complementarity, solution.iterations};
    // Rounding in the residuals stalls the steps once they are as small as it is.
    const Index idle = solution.iterations - mark.second;
    if (idle >= (complementarity <= limits.tolerance * total_cost * scale ? 6 : kPatience)) break;
    if (complementarity <= aim * total_cost * scale) {
      const Certificate reached = certify(problem, system, solution.dual);
      const double size = std::max(std::abs(reached.objective), 1e-16 * total_cost * scale);
      if (complementarity <= aim * size && reached.relative_gap() <= 10 * aim) break;
      if (complementarity <= 1e-6 * aim * size) break;
    }
    if (solution.iterations >= std::min(limits.max_iterations, kMaxSteps)) break;
    if (!barrier.step(system, residuals, stiffness)) break;
  }
  solution.certificate = certify(problem, system, solution.dual);
  // A rough solution does not tell the rows on an edge from the others.
  if (solution.iterations > 0 && limits.tolerance < 1) {
    polish(problem, system, {barrier.compliance(), scale, stiffness}, 10 * aim, solution);
  }
  return solution;
}

}  // namespace

DualSolution interior_point(const Problem& problem, NewtonSystem& system, const Limits& limits,
                            const Runtime& runtime, double radius) {
  if (!problem.loss.bounded || problem.rows() == 0) return solve_unbounded(problem, system);
  const Vector start = system.position;
  DualSolution first = follow_path(problem, system, limits, runtime, radius, kLeastDamping);
  const double gap = first.certificate.relative_gap();
  if (!(gap > limits.tolerance && gap < 1e-2) || first.iterations >= limits.max_iterations)
    return first;
  // A near miss comes of a high cost and many rows on an edge: beside them, the factorisation
  // loses the directions that only the penalty holds. Firmer damping keeps those in sight.
  const Vector reached = std::exchange(system.position, start);
  DualSolution second = follow_path(problem, system, limits, runtime, radius, kFirmDamping);
  if (second.certificate.relative_gap() < gap) return second;
  system.position = reached;
  return first;
}

}  // namespace svrtrim
