#include "core/linear/settling.h"

#include <algorithm>
#include <cmath>

namespace svrtrim {
namespace {

// Puts each dual value exactly on its bound, or its row exactly on its edge, by a Newton step
// for the piece of the loss that the row is on. Rows at a bound keep their `compliance`.
Vector settle(const Problem& problem, NewtonSystem& system, Vector dual, BarrierState state) {
  auto& [compliance, scale, stiffness] = state;
  const Vector residuals = problem.y - system.fitted(dual);
  const double largest = dual.size() > 0 ? dual.cwiseAbs().maxCoeff() : 0;
  Vector pull = Vector::Zero(dual.size());
  Rows free;
  for (Index i = 0; i < dual.size(); ++i) {
    const double unit = std::min(problem.cost[i], largest) / scale;
    const double lean = dual[i] + unit * (residuals[i] - problem.curvature(i) * dual[i]);
    const double wanted =
        std::copysign(std::max(std::abs(lean) - unit * problem.loss.epsilon, 0.0), lean);
    const bool in_tube = wanted == 0 && problem.loss.epsilon > 0;
    if (problem.loss.bounded &&
        (in_tube || wanted >= problem.upper(i) || wanted <= problem.lower(i))) {
      dual[i] = std::clamp(wanted, problem.lower(i), problem.upper(i));
      continue;
    }
    free.push_back(i);
    compliance[i] = 1 / (problem.curvature(i) + stiffness);
    pull[i] = compliance[i] * (residuals[i] - std::copysign(problem.loss.epsilon, lean) -
                               problem.curvature(i) * dual[i]);
  }
  if (!system.factor(compliance)) return dual;
  const Vector shift = system.solve(pull, dual);
  system.advance(1);
  for (const Index i : free) {
    dual[i] = std::clamp(dual[i] + pull[i] - compliance[i] * shift[i], problem.lower(i),
                         problem.upper(i));
  }
  return dual;
}

}  // namespace

Certificate certify(const Problem& problem, const NewtonSystem& system, const Vector& dual) {
  const Vector fitted = system.fitted(dual);
  const double size = system.term_size(dual);
  Certificate certificate = system.certify(dual);
  for (Index i = 0; i < problem.rows(); ++i) {
    const double residual = problem.y[i] - fitted[i];
    const double noise = 8 * kUnitRoundoff * (std::abs(fitted[i]) + size);
    certificate.objective += problem.row_loss(i, residual);
    certificate.gap += problem.row_gap(i, residual, dual[i]);
    certificate.rounding += problem.gap_from_noise(i, residual, noise);
  }
  return certificate;
}

void polish(const Problem& problem, NewtonSystem& system, BarrierState state, double enough,
            DualSolution& best) {
  Vector best_position = system.position;
  Vector dual = best.dual;
  // With more rows on an edge than there are coefficients, each round mends only a part.
  for (int round = 0, misses = 0; round < 15 && misses < 4; ++round) {
    dual = settle(problem, system, dual, state);
    const Certificate certificate = certify(problem, system, dual);
    const double gap = certificate.relative_gap();
    const double best_gap = best.certificate.relative_gap();
    if (!(gap < 0.9 * best_gap)) {
      ++misses;
      // Very many rows on an edge drown the directions that only the penalty holds.
      state.stiffness *= 1e3;
    }
    if (gap <= std::max(best_gap, enough)) {
      best = {dual, certificate, best.iterations};
      best_position = system.position;
      if (gap <= enough) break;
    } else if (!(gap < std::min(1e3 * best_gap, 0.5))) {
      // The round put a row on the wrong piece of its loss.
      dual = best.dual;
      system.position = best_position;
    }
  }
  system.position = best_position;
}

void clear_inactive_duals(const Problem& problem, const Vector& fitted, Vector& dual) {
  const double largest = dual.size() > 0 ? dual.cwiseAbs().maxCoeff() : 0;
  for (Index i = 0; i < dual.size(); ++i) {
    const double depth = -problem.excess(i, problem.y[i] - fitted[i]);
    // Near an edge, a dual value far below a high cost may be real.
    const bool deep = problem.loss.epsilon > 0 && depth > 1e-3 * problem.loss.epsilon;
    const double unit = deep ? problem.cost[i] : std::min(problem.cost[i], largest);
    if (depth > 0 && std::abs(dual[i]) < 1e-6 * unit) dual[i] = 0;
  }
}

DualSolution solve_unbounded(const Problem& problem, NewtonSystem& system) {
  DualSolution solution{Vector::Zero(problem.rows()), {}, 3};
  for (Index step = 0; step < solution.iterations; ++step) {
    solution.dual = settle(problem, system, solution.dual,
                           {Vector(problem.rows()), 1, system.least_stiffness()});
  }
  solution.certificate = certify(problem, system, solution.dual);
  return solution;
}

}  // namespace svrtrim
