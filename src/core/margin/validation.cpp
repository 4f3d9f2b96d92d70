#include "core/margin/validation.h"

#include <algorithm>
#include <atomic>
#include <cmath>

#include "core/data/folds.h"
#include "core/data/sampling.h"

namespace svrtrim {
namespace {

constexpr Index kMarginSearchRows = 1500;
constexpr double kShareStep = 0.75;
constexpr double kTrialTolerance = 0.1;

struct Sample {
  ColumnsCopy x;
  Vector side;
  Vector weights;  // Summing to 1.
};

// Each class is sampled on its own, so that a rare one keeps all its rows.
Sample draw(const Columns& x, const Vector& side, const Vector& weights) {
  Rows rows;
  std::vector<double> shares;
  // The first row's class comes first and is positive, so the order of the levels changes nothing.
  const double first = side[positive_rows(weights)[0]];
  for (const double sign : {first, -first}) {
    const Vector own = without(weights, side.array() != sign);
    const Rows drawn = sample_rows(own, kMarginSearchRows / 2);
    const double factor = own.sum() / pick(own, drawn).sum() / weights.sum();
    for (const Index i : drawn) {
      rows.push_back(i);
      shares.push_back(own[i] * factor);
    }
  }
  return {
      {x, rows}, first * pick(side, rows), Eigen::Map<const Vector>(shares.data(), length(shares))};
}

// As k falls to where the classes' reduced hulls touch, w vanishes and the steps have no end.
bool given_up(const Margin& margin, const Limits& limits) {
  return margin.solution.iterations >= limits.max_iterations &&
         !(margin.solution.certificate.relative_gap() <= limits.tolerance);
}

// Lowers k from near its ceiling, each fit starting from the last, until the error has turned up or
// a fit is given up.
SearchPath follow_path(const Sample& sample, const ModelSpec& model, std::optional<double> only,
                       const Limits& limits, const Runtime& runtime) {
  const Index rows = sample.side.size();
  const Rows fold_of = assign_folds(sample.weights, kSearchFolds, &sample.side);
  const Runtime inner = runtime.nested();
  const auto engine = [&](const Vector& training) {
    return make_engine(sample.x, training, model, inner);
  };
  std::vector<std::unique_ptr<Engine>> engines(kSearchFolds);
  std::vector<std::optional<Margin>> margins(kSearchFolds);
  SearchPath path;
  path.rows = rows;
  const double ceiling = lighter_class(sample.side, sample.weights);
  double share = only.value_or(0.9 * ceiling);
  for (int rising = 0; rising < 2; share *= kShareStep) {
    Vector errors = Vector::Zero(kSearchFolds);
    std::atomic<bool> hopeless{false};
    runtime.parallel(kSearchFolds, [&](Index fold) {
      if (hopeless && !path.errors.empty()) return;
      const Vector training = training_weights(sample.weights, fold_of, fold);
      const double k = std::min(share * training.sum(), lighter_class(sample.side, training));
      if (!(k > 0)) return;
      if (!engines[fold]) engines[fold] = engine(training);
      auto& margin = margins[fold];
      margin = solve_margin(*engines[fold], sample.side, training, k, limits,
                            margin ? &margin->solution : nullptr);
      if (given_up(*margin, limits)) hopeless = true;
      const Flags wrong = margin->decisions(sample.side).array() * sample.side.array() <= 0;
      errors[fold] = without(sample.weights - training, !wrong).sum();
    });
    if (hopeless && !path.errors.empty()) break;
    path.add(share, errors.sum());
    rising = path.has_risen() ? rising + 1 : 0;
    // Below half the error rate, k can no longer hold the misclassified rows.
    if (only || hopeless || share * as_real(rows) < 1 ||
        share < 0.5 * std::min(path.least(), ceiling / 2))
      break;
  }
  return path;
}

}  // namespace

ValidatedChoice cross_validate_margin(const Columns& x, const Vector& side, const Vector& weights,
                                      const ModelSpec& model, std::optional<double> share,
                                      const Limits& limits, const Runtime& runtime) {
  const Sample sample = draw(x, side, weights);
  const Index rows = sample.side.size();
  ModelSpec trial = model;
  trial.rank = 0;
  Limits rough = trial_limits(limits, rows, kTrialTolerance);
  rough.cache_mb /= runtime.threads();
  return search_paths(model, lighter_class(sample.side, sample.weights), [&](double gamma) {
    trial.kernel.gamma = gamma;
    return follow_path(sample, trial, share, rough, runtime);
  });
}

Margin solve_within_reach(Engine& engine, const Vector& side, const Vector& weights, double k,
                          const Limits& limits) {
  const Index rows = count_positive(weights);
  const Limits rough = trial_limits(limits, rows, kTrialTolerance);
  // A fit that the user's own limit cuts short says nothing about k.
  if (rows <= kMarginSearchRows || engine.dimension() ||
      rough.max_iterations > limits.max_iterations)
    return solve_margin(engine, side, weights, k, limits, nullptr);
  const double ceiling = lighter_class(side, weights);
  Margin trial = solve_margin(engine, side, weights, k, rough, nullptr);
  while (given_up(trial, rough) && k < ceiling) {
    k = std::min(k / kShareStep, k < 0.9 * ceiling ? 0.5 * (k + ceiling) : ceiling);
    if (k >= 1) k = std::min(std::ceil(k), ceiling);
    trial = solve_margin(engine, side, weights, k, rough, nullptr);
  }
  return solve_margin(engine, side, weights, k, limits, &trial.solution);
}

}  // namespace svrtrim
