#include "core/linear/start.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/data/quantiles.h"
#include "core/data/sampling.h"
#include "core/linear/passes.h"
#include "core/simd/products.h"

namespace svrtrim {
namespace {

constexpr int kMostReweightings = 10;
// Up to so many rows for each that would be sampled, those passes cost less than solving the
// sample.
constexpr Index kRowsPerSampled = 16;

// Steps towards Huber's fit to all rows, until the median residual stops shrinking.
Vector reweighted_start(const LinearProblem& whole, const Runtime& runtime) {
  const Problem& problem = whole.problem;
  const Index cols = whole.design.cols();
  Vector theta = Vector::Zero(cols);
  Vector residuals = problem.y;
  const Rows sample = sample_rows(problem.cost, sample_size(cols));
  double before = kInfinity;
  for (int step = 0; step < kMostReweightings; ++step) {
    const double typical = quantile(pick(residuals, sample).cwiseAbs(), 0.5) + 1e-9;
    if (!(typical < 0.9 * std::exchange(before, typical))) break;
    const Vector weights = problem.cost.array() / residuals.array().abs().max(2 * typical);
    const Matrix sums = gram(whole.design, weights, runtime, &residuals);
    const Quadratic rest = whole.regulariser_around(theta);
    Cholesky system;
    if (!system.factor(cross(whole.basis, product(sums.topLeftCorner(cols, cols), whole.basis)) +
                           rest.curvature,
                       &runtime))
      break;
    const Vector move =
        system.solve(Vector(rest.slope + cross(whole.basis, sums.col(cols).head(cols))));
    if (!move.allFinite()) break;
    theta += whole.basis * move;
    residuals = problem.y - predict(whole.design, theta, runtime);
  }
  return theta;
}

}  // namespace

Index sample_size(Index cols) {
  // Wide problems make do with fewer rows a column, since a step costs rows * cols^2.
  return std::max<Index>(std::min(75 * cols, 3000 + 10 * cols), 600);
}

Vector sampled_start(const LinearProblem& whole, const Vector& sensitivity, const Limits& limits,
                     const Runtime& runtime) {
  const Vector& cost = whole.problem.cost;
  const Vector origin = Vector::Zero(whole.design.cols());
  if (!whole.problem.loss.bounded) return origin;
  if (!whole.problem.one_sided() && cost.size() < kRowsPerSampled * sample_size(origin.size())) {
    return reweighted_start(whole, runtime);
  }
  const double rate = as_real(sample_size(origin.size())) / (2 * whole.total_cost);
  const auto chance = [&](Index i) {
    return rate * cost[i] * (1 + sensitivity[i] * sensitivity[i]);
  };
  Band sample(whole,
              rows_where(cost.size(), [&](Index i) { return hashed_uniform(i, 1) < chance(i); }),
              origin, runtime);
  for (Index k = 0; k < length(sample.rows); ++k) {
    sample.problem.cost[k] /= std::min(chance(sample.rows[k]), 1.0);
  }
  Limits rough = limits;
  rough.tolerance = 3;  // The solver overshoots to 0.003, about the sample's own error.
  sample.solve(rough, runtime);
  return sample.move.allFinite() ? Vector(whole.basis * sample.move) : origin;
}

double intercept_correction(const LinearProblem& whole, const Vector& fitted,
                            const Runtime& runtime) {
  const Problem& problem = whole.problem;
  double before = 0;
  double total_before = dual_total(problem, fitted, before, runtime);
  // Secant steps. The first guess takes the noise to be as wide as the tube, or a tenth of y.
  const double noise = std::max(problem.loss.epsilon + problem.loss.softness, 0.1);
  double shift = noise * total_before / whole.total_cost;
  for (int step = 0; step < 2; ++step) {
    const double total = dual_total(problem, fitted, shift, runtime);
    const double next = shift - total * (shift - before) / (total - total_before);
    if (!(std::abs(next) < noise)) return 0;
    before = std::exchange(shift, next);
    total_before = total;
  }
  return shift;
}

}  // namespace svrtrim
