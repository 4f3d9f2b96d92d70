#include "core/detect/inliers.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/data/quantiles.h"
#include "core/simd/functions.h"

namespace svrtrim {
namespace {

constexpr int kMostRefits = 12;
// Changes in the log scales, and in the share of inliers, that move no score by much.
constexpr double kSettledScale = 0.02;
constexpr double kSettledShare = 0.002;
// The log of odds of 100.
constexpr double kNearlyAsLikely = 4.6;

// Fewer rows are searched sooner than a thread wakes.
constexpr Index kFewestSharedRows = 200;
// With more, each refit keeps the threads busier than two unequal searches do.
constexpr Index kMostSharedColumns = 200;

// What a refit leaves for the choice of rows.
struct Refit {
  Array log_scales;  // That gave the weights.
  Array leverages;
  Array variances;  // Of the fit without each row, in units of that row's noise.
  double change;    // In the log scales.
};

// Refits the inliers, and shows the noise model each row's residual from the fit without it.
Refit refit(const InlierSearch& search, Inliers& state) {
  Array log_scales = state.noise.log_scales();
  const Array inside = state.rows.cast<double>();
  const double typical = (inside * log_scales).sum() / inside.sum();
  state.typical_scale = std::exp(typical);
  const Array precisions = exp_of(2 * (typical - log_scales));
  const Vector weights = inside * precisions;
  search.smoother.refit(weights, state.fit);
  const Array others = (1 - weights.array() * state.fit.variance.array()).max(1e-12);
  Array residuals = state.fit.residual.array() / others;
  Array variances = state.fit.variance.array() / others;
  // Such a row keeps its residual from the start, which is all that can bring its level back in.
  state.unsupported = !search.far && Flags::Constant(inside.size(), !search.smoother.penalised()) &&
                      variances * precisions > std::pow(kUninformative, 2);
  if (state.unsupported.any()) {
    residuals = state.unsupported.select(state.fit.residual, residuals);
    variances = state.unsupported.select(0, variances);
  }
  const double change =
      state.noise.fit_spread(residuals, variances * std::pow(state.typical_scale, 2),
                             !state.unsupported, search.table.y() - state.fit.residual);
  return {std::move(log_scales), 1 - others, variances * precisions, change};
}

// Takes the rows that seem good after a refit. Returns the size of the change in both, which is
// below 1 once they have settled.
double choose_rows(const InlierSearch& search, const Refit& last, Inliers& state) {
  state.noise.weigh_rows();
  // The coefficients are integrated out, which rewards a tight fit less than its maximum would.
  state.evidence = (last.leverages * last.log_scales).sum();
  // A far row may join only if the others could have contradicted it. From a far cluster that is
  // mostly off the fit, one row near it by chance would draw in the rest.
  const Flags good = state.noise.good() > 0.5;
  const bool far_agree = 2 * (good && search.far).count() > search.far.count();
  const Flags next = good && (!search.far || last.variances < (far_agree ? kUninformative : 0));
  const double moved = as_real((next != state.rows).count()) / as_real(next.size());
  if (next.any()) state.rows = next;
  return std::max(last.change / kSettledScale, moved / kSettledShare);
}

// Errors often come in runs, and so lie together in the predictors. This is how much likelier that
// makes them than one rate everywhere does.
double clustering_gain(const InlierSearch& search, const NoiseFit& noise) {
  const Array wrong = search.far.select(0, 1 - noise.good());
  const double rate = search.mass.dot(wrong.matrix()) / search.mass.sum();
  if (wrong.sum() < 2) return 0;
  const Covariates covariates(search.table, nullptr);
  const Variables& variables = covariates.all;
  const EffectPrior prior{0.5 / as_real(length(variables) - 1), 0.3, 0, 0, 1};
  AdditiveFit logit(variables, std::vector(variables.size(), prior), wrong.size(), &noise.spread(),
                    length(variables));
  const double usual = std::log(rate / (1 - rate));
  logit.shift(usual);
  for (int step = 0; step < 4; ++step) {
    const Array chance = 1 / (1 + exp_of(-logit.mean()));
    const Array precision = (chance * (1 - chance)).max(rate / 2);
    logit.sweep(logit.mean() + (wrong - chance) / precision, precision);
  }
  const Array odds =
      Array::NullaryExpr(wrong.size(), [&](Index i) { return logit.left_out(i).mean; });
  const Vector gains = wrong * (odds - usual) - log_of(1 + exp_of(odds)) - std::log1p(-rate);
  return std::max(search.mass.dot(gains) - logit.complexity(), 0.0);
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

// Refits until nothing moves.
Inliers settle(const InlierSearch& search, Inliers state) {
  for (int step = 0; step < kMostRefits; ++step) {
    if (!(choose_rows(search, refit(search, state), state) > 1)) break;
  }
  return state;
}

// Completes the evidence for a settled account.
void weigh(const InlierSearch& search, Inliers& state) {
  state.shape = state.noise.shape();
  state.evidence += state.shape.log_likelihood;
  // Half the rows are good by assumption, however tight a smaller set may be.
  if (2 * without(search.mass, !state.rows && !search.far).sum() < as_real(state.rows.size())) {
    state.evidence -= 1e100;
  }
  state.evidence += clustering_gain(search, state.noise);
}

// A large sample would take an unsettled fit for skewed noise, so the fit and the spread go on
// until they move by a third of their sampling error. The rows stay, or a wider spread could draw
// in a crowd of errors one by one. Returns whether the sample was that large.
bool polish(const InlierSearch& search, Inliers& state) {
  const double closely = 1 / (3 * std::sqrt(as_real(state.rows.size())));
  if (closely > kSettledScale / 2) return false;
  for (int step = 0; step < kMostRefits && refit(search, state).change > closely;) ++step;
  return true;
}

// In a small sample even one gross error widens the scale enough to hide in it.
Inliers without_worst(const InlierSearch& search, Inliers state, const Noise& blank) {
  choose_rows(search, refit(search, state), state);
  const auto size = [&](Index i) {
    return state.rows[i] ? std::abs(blank.score(state.noise.residual(i))) : 0;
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

template <typename First, typename Second>
void side_by_side(const InlierSearch& search, First first, Second second) {
  if (search.table.rows() >= kFewestSharedRows && search.table.x.cols() <= kMostSharedColumns) {
    search.runtime.parallel(2, [&](Index k) { k == 0 ? first() : second(); });
  } else {
    first();
    second();
  }
}

// The better of the wide account and the one that grows from the plain one. It doubts the rows that
// a nearly as likely account leaves out.
Inliers likeliest(const InlierSearch& search, Inliers wide, Inliers plain) {
  Inliers tight = plain;
  tight.noise.plain = false;
  side_by_side(
      search, [&] { weigh(search, wide); },
      [&] {
        tight = settle(search, std::move(tight));
        weigh(search, tight);
      });
  Inliers best = merit(tight) > merit(wide) + 1e-3 ? tight : std::move(wide);
  const auto doubt = [&](const Inliers& other) {
    if (other.evidence < best.evidence - kNearlyAsLikely) return;
    best.doubted = best.doubted || (best.rows && !other.rows);
  };
  doubt(tight);
  if ((best.rows && !plain.rows && !best.doubted).any()) {
    weigh(search, plain);
    doubt(plain);
  }
  return best;
}

}  // namespace

Inliers find_inliers(const InlierSearch& search, const Vector& start, const Noise& blank) {
  const Smoothed fit = search.smoother.at(start);
  const Index rows = fit.residual.size();
  const Flags eligible = !search.far && !search.coded;
  const Vector fitted = search.table.y() - fit.residual;
  const Inliers fresh{fit,
                      {search.table, fitted, search.mass, search.far, blank},
                      eligible,
                      Flags::Zero(rows),
                      Flags::Zero(rows)};
  Inliers wide = fresh;
  Inliers plain = fresh;
  side_by_side(
      search,
      [&] {
        wide =
            settle(search, without_worst(search, begin(search, std::move(wide), eligible), blank));
      },
      [&] {
        plain.noise.plain = true;
        plain = settle(search, begin(search, std::move(plain), tight_rows(search, fit, blank)));
      });
  // Searches that end on the same rows leave nothing to weigh.
  const bool agreed = (wide.rows == plain.rows).all();
  Inliers best = agreed ? std::move(wide) : likeliest(search, std::move(wide), std::move(plain));
  if (polish(search, best) || agreed) best.shape = best.noise.shape();
  best.model = best.noise.model(best.shape);
  return best;
}

}  // namespace svrtrim
