#include "core/model/defaults.h"

#include <algorithm>
#include <cmath>

#include "core/data/quantiles.h"
#include "core/data/sampling.h"
#include "core/model/sparse_engine.h"
#include "core/panel/levels.h"

namespace svrtrim {
namespace {

constexpr Index kPilotRows = 1500;
constexpr Index kPilotRowsPerColumn = 5;
// With more, the pilot's last steps would be a large part of the whole fit.
constexpr Index kFewPilotColumns = 100;
// A factor with more levels than this is sampled too.
constexpr Index kMostPilotLevels = 2000;

Rows pilot_rows(const Columns& x, const Vector& weights) {
  const auto size = [](Index cols) { return std::max(kPilotRows, kPilotRowsPerColumn * cols); };
  const auto cols = x.cols() + static_cast<Index>(free_levels(x).sum());
  if (x.levels() <= kMostPilotLevels) return sample_rows(weights, size(cols));
  const Variable& largest = x.factors[largest_factor(x)];
  return sample_levels(largest, positive_rows(weights),
                       size(std::max(cols - largest.levels, kMostPilotLevels / 2)));
}

// A sample would have to hold most of the rows, so a rough fit is made to all of them.
double sparse_noise(const Columns& x, const Vector& y, const Vector& weights, bool intercept,
                    const Runtime& runtime) {
  const double rows = as_real(count_positive(weights));
  ModelSpec spec;
  spec.intercept = intercept;
  const auto engine = make_engine(x, weights, spec, runtime);
  Problem pilot{y, weights * (rows / weights.sum()), {}, {}};
  if (!intercept) pilot.intercepts = Intercepts::kNone;
  const double forced = as_real(*engine->dimension() + pilot.groups()) / rows;
  if (forced >= 1) return 0;
  pilot.cost *= linear_cost(*engine, pilot);
  const Vector sizes = (y - engine->solve(pilot, {1e-2, 100}, nullptr).fitted).cwiseAbs();
  const double noise = weighted_quantile(sizes, weights, 0.5 + 0.5 * forced) / kNormalQuartile;
  return noise > 1e-9 ? noise : 0;
}

}  // namespace

double linear_noise(const Columns& x, const Vector& y, const Vector& weights, bool intercept,
                    const Runtime& runtime) {
  if (needs_first_order(x)) return sparse_noise(x, y, weights, intercept, runtime);
  const Rows rows = pilot_rows(x, weights);
  const ColumnsCopy sample(x, rows);
  Problem pilot;
  pilot.y = pick(y, rows);
  pilot.cost = pick(weights, rows);
  pilot.cost /= pilot.cost.mean();
  pilot.intercepts = intercept ? Intercepts::kShared : Intercepts::kNone;
  const Vector shares = pilot.cost;
  ModelSpec spec;
  spec.intercept = intercept;
  const auto engine = make_engine(sample, shares, spec, runtime);
  // Between the two middle rows of a level the loss is flat. With no penalty to speak of, the
  // solver ends midway, however the columns are coded.
  pilot.cost *= 1e6 * linear_cost(*engine, pilot);
  // The solver overshoots 3 to a gap of 0.003, which is still well within the sample's own error.
  const double tolerance = x.cols() > kFewPilotColumns ? 3 : 1e-4;
  const Solution fit = engine->solve(pilot, {tolerance, 100}, nullptr);
  // The fit passes through one row for each coefficient, and those say nothing about the noise.
  const double forced = as_real(*engine->dimension() + pilot.groups()) / as_real(pilot.rows());
  if (forced >= 1) return 0;
  const double noise =
      weighted_quantile((pilot.y - fit.fitted).cwiseAbs(), shares, 0.5 + 0.5 * forced) /
      kNormalQuartile;
  return noise > 1e-9 ? noise : 0;
}

double linear_cost(Engine& engine, const Problem& problem) {
  const double resistance = engine.penalty_per_unit_fit(problem);
  if (!(resistance > 0)) return 1;
  // The squared loss shrinks by a share of 1 / cost, whatever the size of the noise.
  if (!problem.loss.bounded) return 1e8 * resistance;
  // The others pull with a fixed force, which must be able to move the fit across the whole range.
  const double range = (problem.y.array().abs() * presence(problem.cost)).maxCoeff();
  return 1e3 * resistance * std::clamp(range, 1.0, 1e9);
}

double kernel_cost_ceiling(Index rows, const ModelSpec& spec) {
  return spec.rank > 0 ? 100 : std::clamp(2e5 / as_real(rows), 5.0, 100.0);
}

}  // namespace svrtrim
