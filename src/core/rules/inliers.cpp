#include "core/rules/inliers.h"
#include "core/noise/knob.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/data/quantiles.h"
#include "core/noise/errors.h"

namespace svrtrim {
namespace {

constexpr int kMostRefits = 12;
// Changes in the log scales, and in the share of inliers, that move no score by much.
constexpr double kSettledScale = 0.02;
constexpr double kSettledShare = 0.002;
// Beyond this many standard deviations a row is wrong on any account of the noise.
constexpr double kGross = 10;

// Refits the inliers, and shows the noise model each row's residual from the fit without it.
double refit(const InlierSearch& search, Inliers& state) {
  const Array scales = state.noise.scales();
  const Array inside = state.rows.cast<double>();
  state.typical_scale = std::exp((inside * scales.log()).sum() / inside.sum());
  const Array weights = inside * (state.typical_scale / scales).square();
  search.smoother.refit(weights, state.fit);
  const Array others = (1 - weights * state.fit.variance.array()).max(1e-12);
  Array residuals = state.fit.residual.array() / others;
  Array variances = state.fit.variance.array() * std::pow(state.typical_scale, 2) / others;
  // Such a row keeps its residual from the start, which is all that can bring its level back in.
  state.unsupported = !search.far && Flags::Constant(scales.size(), !search.smoother.penalised()) && variances > std::pow(kUninformative, 2) * scales.square();
  residuals = state.unsupported.select(state.fit.residual, residuals);
  variances = state.unsupported.select(0, variances);
  const double change = state.noise.fit_spread(residuals, variances, !state.unsupported,
                                               search.table.y() - state.fit.residual);
  // The coefficients are integrated out, which rewards a tight fit less than its maximum would.
  state.noise.weigh_rows();
  state.evidence = ((1 - others) * scales.log()).sum();
  // A far row may join only if the others could have contradicted it. From a far cluster that is
  // mostly off the fit, one row near it by chance would draw in the rest.
  const Flags good = state.noise.good() > 0.5;
  const bool far_agree = 2 * (good && search.far).count() > search.far.count();
  const Flags next = good && (!search.far || variances < (far_agree ? kUninformative : 0) * scales.square());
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
    gain += search.mass[i] * (wrong[i] * (odds - std::log(rate / (1 - rate))) - std::log1p(std::exp(odds)) - std::log1p(-rate));
  }
  return std::max(gain, 0.0);
}

Inliers begin(const InlierSearch& search, Inliers state, const Flags& good) {
  const Array residuals = state.fit.residual;
  state.noise.assume_good(good);
  state.noise.fit_spread(residuals, Array::Zero(good.size()), good, search.table.y() - residuals.matrix());
  state.rows = good && residuals.abs() <= kGross * state.noise.scales();
  if (!state.rows.any()) state.rows = good;
  state.noise.assume_good(state.rows);
  return state;
}

Inliers settle(const InlierSearch& search, Inliers state) {
  const Index rows = state.rows.size();
  const Flags good = state.rows;
  for (int step = 0; step < kMostRefits && refit(search, state) > 1;) ++step;
  const Explained explained = state.noise.finish();
  state.model = explained.noise;
  state.evidence += explained.log_likelihood;
  if (2 * without(search.mass, !state.rows && !search.far).sum() < as_real(rows)) {
    state.evidence -= 1e100;
  }
  const double gain = KNOB(GAIN, 1) * clustering_gain(search, state.noise.good()); state.evidence += gain; if (KNOB(DEBUG, 0) > 0) printf("gain %.1f ", gain);
  if (KNOB(DEBUG, 0) > 0) printf("start %d of %d -> %d inliers, scale %g, evidence %.2f\n", int(good.count()), int(rows), int(state.rows.count()), state.typical_scale, state.evidence);
  return state;
}

}  // namespace

Inliers find_inliers(const InlierSearch& search, const Vector& start, const Noise& blank) {
  const Smoothed fit = search.smoother.at(start);
  const Index rows = fit.residual.size();
  const Flags eligible = !search.far && !search.coded;
  const Vector mass = without(search.mass, !eligible);
  const Array sizes = fit.residual.cwiseAbs();
  // The start passes through a row for each coefficient. Of the others' residuals, the lowest
  // quarter gives a scale that a crowd of errors widens little.
  const double forced = std::min(as_real(start.size()) / as_real(rows), 0.5);
  const double scale = weighted_quantile(sizes, mass, forced + (1 - forced) / 4) / 0.3186;
  const double limit = std::max({KNOB(CORE, 1.75) * scale, blank.step / 2 + blank.rounding,
                                 weighted_quantile(sizes, mass, (1 + forced) / 2)});
  Inliers fresh{fit,
                      {search.table, search.table.y() - fit.residual, search.mass, search.far, blank},
                      eligible,
                      Flags::Zero(rows), Flags::Zero(rows), blank};
  Inliers wide = begin(search, fresh, eligible);
  refit(search, wide);
  // In a small sample even one gross error widens the scale enough to hide in it.
  Index worst = 0;
  Array::NullaryExpr(rows, [&](Index i) { return wide.rows[i] ? std::abs(blank.score(wide.noise.residual(i))) : 0; }).maxCoeff(&worst);
  wide.rows[worst] = wide.rows.count() == 1;
  wide.noise.assume_good(wide.rows);
  wide = settle(search, std::move(wide));
  fresh.noise.constant = true;
  Inliers tight = settle(search, begin(search, fresh, eligible && sizes <= limit * (1 + 1e-9)));
  const Flags constant_rows = tight.rows;
  const double constant_evidence = tight.evidence;
  tight.noise.constant = false;
  tight = settle(search, std::move(tight));
  // Removing good rows is the worse mistake, so a crowd needs more than even odds. One row does not:
  // its p-value will decide.
  const auto merit = [](const Inliers& account) {
    const double left_out = as_real((!account.rows).count());
    return account.evidence - KNOB(MARGIN, 0.8) * std::sqrt(left_out) + (left_out > 0 ? KNOB(FIRST, 2.5) : 0);
  };
  Inliers& best = merit(tight) > merit(wide) + 1e-3 ? tight : wide;
  if (tight.evidence > best.evidence - KNOB(CLOSE, 4.6)) best.doubted = best.rows && !tight.rows;
  if (constant_evidence > best.evidence - KNOB(CLOSE, 4.6)) best.doubted = best.doubted || (best.rows && !constant_rows);
  return std::move(best);
}

}  // namespace svrtrim
