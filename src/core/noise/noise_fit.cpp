#include "core/noise/noise_fit.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "core/data/quantiles.h"
#include "core/data/sampling.h"
#include "core/noise/errors.h"
#include "core/simd/functions.h"

namespace svrtrim {
namespace {

// The variance of one normal row's estimate of its log scale, from tools/constants.R.
constexpr double kNormalDispersion = 0.536;
// Rows that come in runs are worth less than their number, and would let the spread follow every
// run. No sample counts for more rows than this.
constexpr double kMostSpreadEvidence = 1000;
// Good rows are told from errors by a t a little heavier than the normal.
constexpr double kGoodDf = 15;
// The prior odds that a row is far out in the predictors by mistake.
constexpr double kStrayOdds = 0.3;

// A typical effect changes the spread by half. The fitted value is the likeliest cause, most often
// by a power; the variables share one chance, so that many idle ones add no more doubt than one.
AdditiveFit spread_fit(const Table& table, const Vector& fitted) {
  const Covariates covariates(table, fitted.data());
  const Index count = length(covariates.all) - Covariates::kFirstVariable;
  const auto prior = [](double presence, double trend, double power, double inverse) {
    // A step needs a twentieth of the rows on each side, and an end knot about one row.
    return EffectPrior{presence, trend, power, inverse, 0.45, 0.05, 1.5};
  };
  const double credit = departure_credit(as_real(table.rows()));
  const EffectPrior fit = prior(0.3 * credit, 0.3, 0.5, 0);
  const double named = table.spread ? 0.7 : 0.25 * credit;
  EffectPrior variable = prior(named / as_real(std::max<Index>(count, 1)), 0.5, 0.2, 0);
  // Along a line, a lone predictor and the fitted value are one thing.
  const bool lone = table.x.cols() == 1 && count == 1;
  if (lone && !table.spread) variable = fit;
  std::vector<EffectPrior> priors(covariates.all.size(), variable);
  priors[Covariates::kFitted] = table.spread || lone ? EffectPrior() : fit;
  // Weights are as often inverse variances as not, whatever they are called.
  priors[Covariates::kLogWeight] =
      table.spread || table.precise ? EffectPrior() : prior(0.5, 0.1, 0, 0.85);
  return {covariates.all, std::move(priors), table.rows()};
}

// The working t's equation for the log scale at squared scores, and its slope.
struct WorkingEquation {
  explicit WorkingEquation(const Array& squares) : slopes((kWorkingDf + squares).inverse()) {
    pulls = (kWorkingDf + 1) * squares * slopes;
    slopes *= 2 * kWorkingDf * pulls;
    pulls -= 1;
  }

  Array slopes;
  Array pulls;
};

// Fisher's steps in the log scale, and the variance of one.
struct ScaleSteps {
  ScaleSteps(const Array& squares, const Array& weights) : total(weights.sum() + 1e-300) {
    const WorkingEquation current(squares);
    // The floor, about half the normal value, keeps the steps short while the scales are far out.
    const double slope = std::max((weights * current.slopes).sum() / total, 0.8);
    steps = current.pulls * (1 / slope);
    dispersion = std::max((weights * steps.square()).sum() / total, kNormalDispersion);
  }

  double total;
  Array steps;
  double dispersion;
};

// Of a score in standard deviations of normal noise. The constant is within 2% from one df up.
double student_density(double score, double df) {
  const double scale = std::max(1 - 0.8 / df, kWorkingScale);
  const double scaled = score / scale;
  return std::exp(-0.25 / df - (df + 1) / 2 * std::log1p(scaled * scaled / df)) /
         (kRootTwoPi * scale);
}

}  // namespace

NoiseFit::NoiseFit(const Table& table, const Vector& fitted, const Vector& mass, const Flags& far,
                   Noise blank)
    : noise_(std::move(blank)), mass_(mass), far_(far), spread_(spread_fit(table, fitted)) {
  noise_.least_scale = std::max(noise_.least_scale, noise_.rounding);
  const Covariates covariates(table, nullptr);
  offsets_ = Array::NullaryExpr(table.rows(), [&](Index i) { return covariates.offset(i); });
  strays_ = far.select(table.y().array().unaryExpr(
                           [](double y) { return kStrayOdds * student_density(y, kWorkingDf); }),
                       0);
  assume_good(Flags::Ones(table.rows()));
}

void NoiseFit::assume_good(const Flags& good) {
  good_ = good.cast<double>();
  wrong_ = (1 - good_).transpose().replicate(kErrorForms, 1) / kErrorForms;
}

Array NoiseFit::log_scales() const {
  // A square of a scale is then still a positive number.
  return (spread_.mean() + offsets_).max(std::log(std::max(noise_.least_scale, 1e-150)));
}

Array NoiseFit::scales() const { return exp_of(log_scales()); }

// Of the residuals, for noise with these log scales.
Array NoiseFit::deviations(const Array& log_scales) const {
  return (noise_.variances(log_scales) + fit_variances_).sqrt();
}

void NoiseFit::match_level(const Array& squares, const Array& weights) {
  double shift = 0;
  for (int step = 0; step < 20; ++step) {
    const WorkingEquation at((squares * std::exp(-2 * shift)).min(1e100));
    const double change = (weights * at.pulls).sum() / (weights * at.slopes).sum();
    if (std::isnan(change)) break;
    shift += std::clamp(change, -1.0, 1.0);
    if (std::abs(change) < 0.02) break;
  }
  spread_.shift(shift);
}

double NoiseFit::fit_spread(const Array& residuals, const Array& fit_variances,
                            const Flags& informative, const Vector& fitted) {
  residuals_ = residuals;
  fit_variances_ = fit_variances;
  // Rounding is noise too, even where it happens to leave no residual.
  const double least = noise_.step * noise_.step / 12 + noise_.least_scale * noise_.least_scale;
  const Array sizes = residuals.square().min(1e200) + least;
  if (!std::exchange(started_, true)) {
    spread_.shift(weighted_quantile(0.5 * log_of(sizes) - offsets_, good_, 0.75));
  }
  const Array before = log_scales();
  // As in restricted maximum likelihood, the part of a residual that is the fit's error says
  // nothing of the row's own scale.
  const Array variances = exp_of(2 * before);
  own_ = informative.select(variances / (variances + fit_variances), 0);
  const Array weights = good_ * own_;
  const Array own_sizes = sizes * own_ * (1 / (kWorkingScale * kWorkingScale));
  const auto squares = [&] { return Array((own_sizes * exp_of(-2 * log_scales())).min(1e100)); };
  for (int sweep = 0; sweep < 2; ++sweep) {
    match_level(squares(), weights);
    const auto [total, steps, dispersion] = ScaleSteps(squares(), weights);
    const Array response = spread_.mean() + steps;
    if (sweep == 0 && !plain) spread_.place_knots(Covariates::kFitted, {fitted.data()});
    const double share = std::min(1.0, kMostSpreadEvidence / total);
    spread_.sweep(response, weights * own_ * (share / dispersion), plain, share);
    level_variance_ = kNormalDispersion / total;
  }
  const Array change = log_scales() - before;
  const Array shares = good_ * (1 / (good_.sum() + 1e-300));
  // The fit's error is in proportion to the noise.
  fit_variances_ *= std::exp(2 * (shares * change).sum());
  return std::sqrt((shares * change.square()).sum());
}

Residual NoiseFit::residual(Index i) const {
  Estimate log_scale = spread_.left_out(i);
  log_scale.mean += offsets_[i];
  return {residuals_[i], fit_variances_[i], log_scale};
}

void NoiseFit::weigh_rows() {
  // Dirichlet priors, in rows: for good ones, and for each form of error on one side. They expect
  // one row in fifteen to be wrong, and the data soon outweigh them.
  const double good_rows = 10 + mass_.dot(good_.matrix());
  const Eigen::Array3d prior(0.15, 0.05, 0.15);
  std::array<Eigen::Array3d, 2> counts = {prior, prior};
  const double df = plain ? 1e6 : std::max(1 / (1 / kGoodDf + 2 * level_variance_), 1.0);
  const auto side = [&](Index i) { return static_cast<int>(residuals_[i] > 0); };
  for (Index i = 0; i < good_.size(); ++i) counts[side(i)] += mass_[i] * wrong_.col(i);
  const Array left_out = deviations(offsets_ + Array::NullaryExpr(good_.size(), [&](Index i) {
                                      return spread_.left_out(i).mean;
                                    }));
  const Array scores = (residuals_.abs() / left_out).min(1e100);
  for (Index i = 0; i < good_.size(); ++i) {
    const double score = scores[i];
    if (score <= kNearestError && !far_[i]) {
      good_[i] = 1;
      wrong_.col(i).setZero();
      continue;
    }
    // At the odds that the other rows show.
    const Eigen::Array3d errors = (counts[side(i)] - mass_[i] * wrong_.col(i)).max(prior) *
                                  error_densities(score) / (good_rows - mass_[i] * good_[i]);
    const double wrong = errors.sum() + strays_[i] * left_out[i];
    const double good = wrong == 0 ? 1 : student_density(score, df);
    good_[i] = good / (good + wrong);
    wrong_.col(i) = errors / (good + wrong);
  }
}

Shape NoiseFit::shape() const {
  const Rows rows = positive_rows(far_.select(0, own_ - 0.01));
  if (rows.empty() || own_.sum() < 1) return {};
  // Spreading each reading over its interval keeps rounding from looking like a shape.
  const double width = std::sqrt(noise_.step * noise_.step + 12 * std::pow(noise_.least_scale, 2));
  const Array sizes = pick(deviations(spread_.mean() + offsets_), rows);
  const Vector mass = pick(mass_, rows);
  const Vector scores = Vector::NullaryExpr(length(rows), [&](Index k) {
    const double value = residuals_[rows[k]] + width * (hashed_uniform(rows[k], 8) - 0.5);
    return std::clamp(value / sizes[k], -1e100, 1e100);
  });
  Shape shape = learn_shape(scores, mass, pick(own_, rows).sum());
  shape.log_likelihood -= spread_.complexity() + mass.dot(log_of(sizes).matrix());
  // The rows that say nothing of the noise count as typical ones.
  shape.log_likelihood *= mass_.sum() / mass.sum();
  return shape;
}

Noise NoiseFit::model(const Shape& shape) const {
  Noise noise = noise_;
  noise.log_spread = spread_.model();
  noise.log_spread.level.variance = level_variance_;
  const double df = degrees_of_freedom(noise.log_spread);
  noise.normal_tails = Tails::normal().studentised(df);
  noise.tails = shape.tails().studentised(df);
  return noise;
}

Noise learn_noise(const Table& table, const Vector& fitted, const Array& residuals, Noise blank) {
  const Index rows = table.rows();
  NoiseFit fit(table, fitted, Vector::Ones(rows), Flags::Zero(rows), std::move(blank));
  const Array sizes = residuals.abs();
  fit.assume_good(sizes <= 10 * quantile(sizes, 0.5));
  for (int step = 0; step < 10; ++step) {
    const double change = fit.fit_spread(residuals, Array::Zero(rows), Flags::Ones(rows), fitted);
    fit.weigh_rows();
    if (change < 0.02) break;
  }
  return fit.model(fit.shape());
}

void learn_new_levels(Term& term, const Rows& levels, const Noise& noise,
                      std::vector<Residual>& residuals) {
  const Index rows = length(levels);
  Array squares(rows);
  Array own(rows);
  for (Index i = 0; i < rows; ++i) {
    const double variance = noise.variance(residuals[i]);
    own[i] = variance / (variance + residuals[i].fit_variance);
    squares[i] = own[i] * std::pow(residuals[i].value / kWorkingScale, 2) / variance;
  }
  const Array prior = term.variance.cwiseMax(1e-300).cwiseInverse();
  Array precisions = prior;
  Array changes = Array::Zero(prior.size());
  Array masses;
  Array responses;
  for (int step = 0; step < 4; ++step) {
    const Array by_row = pick(changes.matrix(), levels);
    const ScaleSteps found((squares * exp_of(-2 * by_row)).min(1e100), own);
    masses = own.square() / found.dispersion;
    responses = by_row + found.steps;
    precisions = prior;
    changes.setZero();
    for (Index i = 0; i < rows; ++i) {
      precisions[levels[i]] += masses[i];
      changes[levels[i]] += masses[i] * responses[i];
    }
    changes /= precisions;
  }
  for (Index i = 0; i < rows; ++i) {
    const Index level = levels[i];
    const double others = precisions[level] - masses[i];
    Estimate& log_scale = residuals[i].log_scale;
    log_scale.mean += (precisions[level] * changes[level] - masses[i] * responses[i]) / others;
    log_scale.variance = std::max(log_scale.variance + 1 / others - 1 / prior[level], 0.0);
  }
  term.mean += changes.matrix();
  term.variance = precisions.inverse();
}

}  // namespace svrtrim
