#include "core/noise/spread_fit.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/data/quantiles.h"
#include "core/data/sampling.h"
#include "core/noise/shape.h"
#include "core/priors.h"
#include "core/simd/functions.h"

namespace svrtrim {
namespace {

// The fitted value is the likeliest cause, most often by a power. The variables share one chance,
// so that many idle ones add no more doubt than one.
AdditiveFit spread_effects(const Table& table, const Vector& fitted) {
  const Covariates covariates(table, fitted.data());
  const Index count =
      std::count_if(covariates.all.begin() + Covariates::kFirstVariable, covariates.all.end(),
                    [](const Variable& v) { return v.values != nullptr || v.is_factor(); });
  const auto effect = [](double presence, double trend, double power, double inverse) {
    // A step needs a notable share of the rows on each side, and an end knot about one row.
    return EffectPrior{presence, trend, power, inverse, prior::kSpreadEffect, prior::kNotableShare,
                       1.5};
  };
  const double chance = prior::kUnevenSpread * prior::shrinkage(as_real(table.rows()));
  const EffectPrior fit = effect(chance, 0.25, 0.5, 0);
  const double named = table.spread ? 1 - prior::kUnevenSpread : chance;
  // Along a line, a lone predictor and the fitted value are one thing.
  const bool lone = table.x.cols() == 1 && count == 1 && !table.spread;
  std::vector<EffectPrior> priors(
      covariates.all.size(),
      lone ? fit : effect(named / as_real(std::max<Index>(count, 1)), 0.5, 0.25, 0));
  priors[Covariates::kFitted] = table.spread || lone ? EffectPrior() : fit;
  // Weights are as often inverse variances as not, whatever they are called.
  priors[Covariates::kLogWeight] =
      table.spread || table.precise ? EffectPrior() : effect(0.5, 0, 0, 0.9);
  return {covariates.all, std::move(priors), table.rows()};
}

constexpr double kUniformVariance = 1.0 / 12;

double rounding_variance(const Noise& noise) {
  return kUniformVariance * noise.step * noise.step + noise.least_scale * noise.least_scale;
}

// The working t's equation for the log scale at squared scores, and its slope.
struct WorkingEquation {
  explicit WorkingEquation(const Array& squares) : slopes((kWorkingDf + squares).inverse()) {
    gradients = (kWorkingDf + 1) * squares * slopes;
    slopes *= 2 * kWorkingDf * gradients;
    gradients -= 1;
  }

  Array slopes;
  Array gradients;
};

// Fisher's steps in the log scale, and the variance of one.
struct ScaleSteps {
  ScaleSteps(const Array& squares, const Array& weights) : total(weights.sum() + 1e-300) {
    const WorkingEquation current(squares);
    // The floor, about half the normal value, keeps the steps short while the scales are far out.
    const double slope = std::max((weights * current.slopes).sum() / total, 0.8);
    steps = current.gradients * (1 / slope);
    dispersion = std::max((weights * steps.square()).sum() / total, kNormalDispersion);
  }

  double total;
  Array steps;
  double dispersion;
};

}  // namespace

SpreadFit::SpreadFit(const Table& table, const Vector& fitted, Noise resolution)
    : noise_(std::move(resolution)), effects_(spread_effects(table, fitted)) {
  noise_.least_scale = std::max(noise_.least_scale, noise_.rounding);
  const Covariates covariates(table, nullptr);
  offsets_ = Array::NullaryExpr(table.rows(), [&](Index i) { return covariates.offset(i); });
}

Array SpreadFit::log_scales() const {
  // A square of a scale is then still a positive number.
  return (effects_.mean() + offsets_).max(std::log(std::max(noise_.least_scale, 1e-150)));
}

void SpreadFit::match_level(const Array& squares) {
  double shift = 0;
  for (int step = 0; step < kMostSteps; ++step) {
    const WorkingEquation at((squares * std::exp(-2 * shift)).min(1e100));
    const double change = (weights_ * at.gradients).sum() / (weights_ * at.slopes).sum();
    if (std::isnan(change)) break;
    shift += std::clamp(change, -1.0, 1.0);
    if (std::abs(change) < kSettledScale / 2) break;
  }
  effects_.shift(shift);
}

double SpreadFit::update(const Array& residuals, const Array& fit_variances, const Flags& counted,
                         const Vector& fitted) {
  const bool first = residuals_.size() == 0;
  residuals_ = residuals;
  fit_variances_ = fit_variances;
  // Rounding is noise too, even where it happens to leave no residual.
  const Array sizes = residuals.square().min(1e200) + rounding_variance(noise_);
  const Array shares = counted.cast<double>() / (as_real(counted.count()) + 1e-300);
  if (first) effects_.shift(weighted_quantile(0.5 * log_of(sizes) - offsets_, shares, 0.75));
  const Array before = log_scales();
  // As in restricted maximum likelihood, the part of a residual that is the fit's error says
  // nothing of the row's own scale.
  const Array variances = exp_of(2 * before);
  own_ = variances / (variances + fit_variances);
  weights_ = counted.select(own_, 0);
  const Array own_sizes = sizes * own_ * (1 / (kWorkingScale * kWorkingScale));
  const auto squares = [&] { return Array((own_sizes * exp_of(-2 * log_scales())).min(1e100)); };
  match_level(squares());
  const auto [total, steps, dispersion] = ScaleSteps(squares(), weights_);
  const Array response = effects_.mean() + steps;
  effects_.place_knots(Covariates::kFitted, {fitted.data()});
  const double share = std::min(1.0, prior::kMostEvidence / total);
  effects_.sweep(response, weights_ * own_ * (share / dispersion), share);
  noise_.log_spread.level.variance = kNormalDispersion / total;
  const Array change = log_scales() - before;
  // The fit's error is in proportion to the noise.
  fit_variances_ *= std::exp(2 * (shares * change).sum());
  return std::sqrt((shares * change.square()).sum());
}

Residual SpreadFit::residual(Index i) const {
  Estimate log_scale = effects_.left_out(i);
  log_scale.mean += offsets_[i];
  return {residuals_[i], fit_variances_[i], log_scale};
}

Array SpreadFit::scores() const {
  return noise_.scores(residuals_,
                       noise_.variances(effects_.left_out_means() + offsets_) + fit_variances_);
}

// By Wallace's approximation, Student's t has the normal score sqrt(df log(1 + t^2 / df)).
Flags SpreadFit::inliers() const {
  const Array df = 0.5 / (noise_.log_spread.level.variance + effects_.left_out_variances());
  return df * log_of(1 + scores().square().min(1e200) / df) <= prior::kInlier * prior::kInlier;
}

Noise SpreadFit::model(const Vector& mass) const {
  Noise noise = noise_;
  noise.log_spread = effects_.model();
  noise.log_spread.level.variance = noise_.log_spread.level.variance;
  const double df = degrees_of_freedom(noise.log_spread);
  noise.tails = noise.normal_tails = Tails::normal().studentised(df);
  const Rows rows = positive_rows(without(mass, own_ < 1 / prior::kUninformative));
  const double independent = pick(own_, rows).sum();
  if (independent < 1) return noise;
  // Spreading each reading over its interval keeps rounding from looking like a shape.
  const double width = std::sqrt(rounding_variance(noise_) / kUniformVariance);
  const Array sizes = (noise_.variances(effects_.mean() + offsets_) + fit_variances_).sqrt();
  const Vector scores = Vector::NullaryExpr(length(rows), [&](Index k) {
    const Index i = rows[k];
    return (residuals_[i] + width * (hashed_uniform(i, 8) - 0.5)) / sizes[i];
  });
  noise.tails = learn_tails(scores, pick(mass, rows), independent).studentised(df);
  return noise;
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
