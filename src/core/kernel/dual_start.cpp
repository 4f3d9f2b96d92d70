#include "core/kernel/dual_start.h"

#include <algorithm>
#include <cmath>

#include "core/data/quantiles.h"
#include "core/kernel/optimality.h"

namespace svrtrim {
namespace {

// Adds `shortfall` to the dual values of `rows`, the most willing first.
void make_up(const Problem& problem, const Rows& rows, const Vector& residual, double shortfall,
             Vector& dual) {
  const double direction = shortfall > 0 ? 1 : -1;
  Vector reluctance(length(rows));
  for (Index k = 0; k < length(rows); ++k) {
    const Index i = rows[k];
    reluctance[k] = direction > 0 ? rise_threshold(problem, i, dual[i]) - residual[i]
                                  : residual[i] - fall_threshold(problem, i, dual[i]);
  }
  const Rows order = ascending_order(reluctance);
  // The first sweep stops each row at the kink; the second is needed only if that is not enough.
  for (int sweep = 0; sweep < 2; ++sweep) {
    for (const Index k : order) {
      const Index i = rows[k];
      double stop = direction > 0 ? problem.upper(i) : problem.lower(i);
      if (sweep == 0 && direction * dual[i] < 0) stop = 0;
      if (std::abs(stop - dual[i]) >= std::abs(shortfall)) {
        dual[i] += shortfall;
        return;
      }
      shortfall -= stop - dual[i];
      dual[i] = stop;
    }
  }
}

}  // namespace

Vector feasible_dual(const Problem& problem, const Solution* start) {
  Vector dual = Vector::Zero(problem.rows());
  Vector residual = problem.y;
  if (start != nullptr) {
    residual -= start->fitted;
    for (const Index i : positive_rows(problem.cost)) {
      dual[i] = std::clamp(start->dual[i], problem.lower(i), problem.upper(i));
      // Rescaling to a new cost can leave a value a rounding error short of its bound.
      if (std::abs(dual[i]) > (1 - 1e-12) * problem.limit(i)) {
        dual[i] = std::copysign(problem.limit(i), dual[i]);
      }
    }
  }
  for (Index g = 0; g < problem.groups(); ++g) {
    const Rows rows = rows_where(
        problem.rows(), [&](Index i) { return problem.cost[i] > 0 && problem.group(i) == g; });
    const double shortfall = problem.totals[g] - pick(dual, rows).sum();
    // Making up a rounding error would only free a row that should stay at its bound.
    if (std::abs(shortfall) > 4 * kUnitRoundoff * dual.lpNorm<1>())
      make_up(problem, rows, residual, shortfall, dual);
  }
  return dual;
}

}  // namespace svrtrim
