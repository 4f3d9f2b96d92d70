#include "core/rules/inliers.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/data/quantiles.h"

namespace svrtrim {
namespace {

constexpr int kMostRefits = 12;
// Changes in the log scales, and in the share of inliers, that move no score by much.
constexpr double kSettledScale = 0.02;
constexpr double kSettledShare = 0.002;
// The log of odds of 100.
constexpr double kNearlyAsLikely = 4.6;

// Refits the inliers, and shows the noise model each row's residual from the fit without it.
// Returns the size of the change, which is below 1 once it has settled.
double refit(const InlierSearch& search, Inliers& state, bool hold_rows = false) {
  const Array scales = state.noise.scales();
  const Array inside = state.rows.cast<double>();
  state.typical_scale = std::exp((inside * scales.log()).sum() / inside.sum());
  const Array weights = inside * (state.typical_scale / scales).square();
  search.smoother.refit(weights, state.fit);
  const Array others = (1 - weights * state.fit.variance.array()).max(1e-12);
  Array residuals = state.fit.residual.array() / others;
  Array variances = state.fit.variance.array() * std::pow(state.typical_scale, 2) / others;
  // Such a row keeps its residual from the start, which is all that can bring its level back in.
  state.unsupported = !search.far && Flags::Constant(scales.size(), !search.smoother.penalised()) &&
                      variances > std::pow(kUninformative, 2) * scales.square();
  residuals = state.unsupported.select(state.fit.residual, residuals);
  variances = state.unsupported.select(0, variances);
  const double change = state.noise.fit_spread(residuals, variances, !state.unsupported,
                                               search.table.y() - state.fit.residual);
  if (hold_rows) return change / kSettledScale;
  state.noise.weigh_rows();
  // The coefficients are integrated out, which rewards a tight fit less than its maximum would.
  state.evidence = ((1 - others) * scales.log()).sum();
  // A far row may join only if the others could have contradicted it. From a far cluster that is
  // mostly off the fit, one row near it by chance would draw in the rest.
  const Flags good = state.noise.good() > 0.5;
  const bool far_agree = 2 * (good && search.far).count() > search.far.count();
  const Flags next =
      good && (!search.far || variances < (far_agree ? kUninformative : 0) * scales.square());
  const double moved = as_real((next != state.rows).count()) / as_real(next.size());
  if (next.any()) state.rows = next;
  return std::max(change / kSettledScale, moved / kSettledShare);
}

// Errors often come in runs, and so lie together in the predictors. This is how much likelier that
// makes them than one rate everywhere does.
double clustering_gain(const InlierSearch& search, const Array& good) {
  const Array wrong = search.far.select(0, 1 - good);
  const double rate = search.mass.dot(wrong.matrix()) / search.mass.sum();
  if (wrong.sum() < 2) return 0;
  const Covariates covariates(search.table, nullptr);
  const Variables& variables = covariates.all;
  const EffectPrior prior{0.5 / as_real(length(variables) - 1), 0.3, 0, 0, 1};
  AdditiveFit logit(variables, std::vector(variables.size(), prior), wrong.size());
  logit.shift(std::log(rate / (1 - rate)));
  for (int step = 0; step < 4; ++step) {
    const Array chance = 1 / (1 + (-logit.mean()).exp());
    const Array precision = (chance * (1 - chance)).max(rate / 2);
    logit.sweep(logit.mean() + (wrong - chance) / precision, precision);
  }
  double gain = -logit.complexity();
  for (Index i = 0; i < wrong.size(); ++i) {
    const double odds = logit.left_out(i).mean;
    gain += search.mass[i] * (wrong[i] * (odds - std::log(rate / (1 - rate))) -
                              std::log1p(std::exp(odds)) - std::log1p(-rate));
  }
  return std::max(gain, 0.0);
}

// Takes these rows to be good, but for the grossest.
Inliers begin(const InlierSearch& search, Inliers state, const Flags& good) {
  const Array residuals = state.fit.residual;
  state.noise.assume_good(good);
  state.noise.fit_spread(residuals, Array::Zero(good.size()), good,
                         search.table.y() - residuals.matrix());
  state.rows = good && residuals.abs() <= kGross * state.noise.scales();
  if (!state.rows.any()) state.rows = good;
  state.noise.assume_good(state.rows);
  return state;
}

// Refits until nothing moves, and weighs the evidence for the result.
Inliers settle(const InlierSearch& search, Inliers state) {
  const Index rows = state.rows.size();
  for (int step = 0; step < kMostRefits && refit(search, state) > 1;) ++step;
  const Explained explained = state.noise.finish();
  state.model = explained.noise;
  state.evidence += explained.log_likelihood;
  // Half the rows are good by assumption, however tight a smaller set may be.
  if (2 * without(search.mass, !state.rows && !search.far).sum() < as_real(rows)) {
    state.evidence -= 1e100;
  }
  state.evidence += clustering_gain(search, state.noise.good());
  return state;
}

// A large sample would take an unsettled fit for skewed noise, so the fit and the spread go on
// until they move by a third of their sampling error. The rows stay, or a wider spread could draw
// in a crowd of errors one by one.
void polish(const InlierSearch& search, Inliers& state) {
  const double closely = 1 / (3 * std::sqrt(as_real(state.rows.size())) * kSettledScale);
  if (closely > 0.5) return;
  for (int step = 0; step < kMostRefits && refit(search, state, true) > closely;) ++step;
  state.model = state.noise.finish().noise;
}

// In a small sample even one gross error widens the scale enough to hide in it.
Inliers without_worst(const InlierSearch& search, Inliers state) {
  refit(search, state);
  const auto size = [&](Index i) {
    return state.rows[i] ? std::abs(state.model.score(state.noise.residual(i))) : 0;
  };
  Index worst = 0;
  Array(Array::NullaryExpr(state.rows.size(), size)).maxCoeff(&worst);
  state.rows[worst] = state.rows.count() == 1;
  state.noise.assume_good(state.rows);
  return state;
}

// At least half the eligible rows: those near the start.
Flags tight_rows(const InlierSearch& search, const Smoothed& start, const Noise& blank) {
  const Flags eligible = !search.far && !search.coded;
  const Vector mass = without(search.mass, !eligible);
  const Array sizes = start.residual.cwiseAbs();
  // The start passes through a row for each coefficient. Of the other residuals, the lowest quarter
  // is widened little by a crowd of errors, and 5.5 times its edge holds nine normal rows in ten.
  const double forced = std::min(as_real(start.theta.size()) / as_real(sizes.size()), 0.5);
  const double limit =
      std::max({5.5 * weighted_quantile(sizes, mass, forced + (1 - forced) / 4),
                weighted_quantile(sizes, mass, (1 + forced) / 2), blank.step / 2 + blank.rounding});
  return eligible && sizes <= limit * (1 + 1e-9);
}

// Removing good rows is the worse mistake, so a crowd of errors needs more than even odds, by about
// the error in its evidence. The first error needs less, since its p-value will decide.
double merit(const Inliers& account) {
  const double left_out = as_real((!account.rows).count());
  return account.evidence - 0.8 * std::sqrt(left_out) + (left_out > 0 ? 2.5 : 0);
}

}  // namespace

Inliers find_inliers(const InlierSearch& search, const Vector& start, const Noise& blank) {
  const Smoothed fit = search.smoother.at(start);
  const Index rows = fit.residual.size();
  const Flags eligible = !search.far && !search.coded;
  const Vector fitted = search.table.y() - fit.residual;
  Inliers fresh{fit,
                {search.table, fitted, search.mass, search.far, blank},
                eligible,
                Flags::Zero(rows),
                Flags::Zero(rows),
                blank};
  const Inliers wide = settle(search, without_worst(search, begin(search, fresh, eligible)));
  fresh.noise.plain = true;
  const Inliers plain = settle(search, begin(search, fresh, tight_rows(search, fit, blank)));
  Inliers tight = plain;
  tight.noise.plain = false;
  tight = settle(search, std::move(tight));

  Inliers best = merit(tight) > merit(wide) + 1e-3 ? tight : wide;
  for (const Inliers* other : {&plain, &std::as_const(tight)}) {
    if (other->evidence < best.evidence - kNearlyAsLikely) continue;
    best.doubted = best.doubted || (best.rows && !other->rows);
  }
  polish(search, best);
  return best;
}

}  // namespace svrtrim
