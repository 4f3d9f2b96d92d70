#include "core/explain/column_noise.h"

#include <utility>

#include "core/data/quantiles.h"
#include "core/data/sampling.h"
#include "core/noise/errors.h"
#include "core/noise/noise_fit.h"

namespace svrtrim {
namespace {

// In log(1 + |score|).
constexpr Index kNodes = 120;
constexpr double kNodeStep = 0.06;

// In standard deviations of the column. The relations' ridge allows no finer a guess.
constexpr double kResolution = 1e-5;
constexpr Index kFewestResiduals = 10;
constexpr Index kTiltRows = 500;

// The variables of the given rows, in the form that Covariates has.
Variables factors_of(const ColumnSample& sample, Index i) {
  Variables factors(Covariates::kFirstVariable);
  for (Index k = 0; k < length(sample.codes); ++k) {
    factors.push_back({nullptr, &sample.codes[k][i], sample.levels[k]});
  }
  return factors;
}

Rows true_rows(const Flags& flags) {
  return rows_where(flags.size(), [&](Index i) { return flags[i]; });
}

}  // namespace

ScoreChances::ScoreChances(const Tails& tails, double doubt)
    : log_tail_(kNodes, 2), log_density_(kNodes, 2) {
  for (Index side = 0; side < 2; ++side) {
    const auto beyond = [&](double size) {
      return tails.p_value(side == 0 ? -size : size, doubt) / 2;
    };
    for (Index k = 0; k < kNodes; ++k) {
      const double along = kNodeStep * as_real(k);
      const double size = std::expm1(along);
      const double from = std::max(size, 0.2) * 0.95;
      const double to = std::max(size, 0.2) * 1.05;
      // Far out, no sample can tell one tiny density from another. Near the centre, the p-values
      // of a skewed shape are cut off at 1.
      const double least = size < 0.7 ? 0.2 : 1e-5 * std::exp(-7 * along);
      log_density_(k, side) = std::log(std::max((beyond(from) - beyond(to)) / (to - from), least));
      log_tail_(k, side) = std::log(std::max(beyond(size), least * (1 + size) / 6));
    }
  }
}

double ScoreChances::at(const Matrix& table, double score) {
  const double position = std::log1p(std::abs(score)) / kNodeStep;
  const auto node = static_cast<Index>(std::min(position, as_real(kNodes - 2)));
  const double* entry = &table(node, score > 0 ? 1 : 0);
  return entry[0] + (position - as_real(node)) * (entry[1] - entry[0]);
}

ColumnNoise::ColumnNoise(const ColumnSample& sample, const Scale& scale)
    : scale_(scale),
      margin_(pick(sample.values, true_rows(sample.trusted)), scale),
      variance_(sample.variance) {
  learn_spread(sample);
  learn_tilt(sample);
  learn_replicates(sample);
}

void ColumnNoise::learn_replicates(const ColumnSample& sample) {
  // The same wild value twice is no likelier right than once.
  const auto [low, high] = margin_.range(kMissing);
  for (const Index i : true_rows(sample.trusted || !sample.explained)) {
    const double z = scale_(sample.values[i]);
    if (z < low || z > high) continue;
    means_.push_back(sample.guesses[i].mean);
    pairs_.emplace_back(sample.values[i], means_.back());
  }
  std::sort(means_.begin(), means_.end());
  std::sort(pairs_.begin(), pairs_.end());
}

double ColumnNoise::replicate_share(double value, const Predictive& forecast, bool counted) const {
  const auto between = [](const auto& sorted, auto from, auto to) {
    return as_real(std::upper_bound(sorted.begin(), sorted.end(), to) -
                   std::lower_bound(sorted.begin(), sorted.end(), from));
  };
  const double from = forecast.mean - forecast.deviation;
  const double to = forecast.mean + forecast.deviation;
  const double same =
      between(pairs_, std::pair(value, from), std::pair(value, to)) - (counted ? 1 : 0);
  return std::max(same - 0.8, 0.0) / (between(means_, from, to) + 1);
}

void ColumnNoise::learn_spread(const ColumnSample& sample) {
  Vector sorted = pick(sample.values, true_rows(sample.trusted));
  std::sort(sorted.data(), sorted.data() + sorted.size());
  const double middle = sorted[sorted.size() / 2];
  const double rounding = 1e-12 * std::max(std::abs(middle), 1 / scale_.slope(middle));
  const ColumnProfile readings = ColumnProfile::of(sorted, rounding);
  step_ = readings.step;
  if (sorted[0] >= 0) floor_ = 0;

  // The rows on an atom may all fit exactly, and would make errors of the rest.
  const auto on_atom = [&](double value) {
    return 4 * margin_.repeats(value, kMissing) > as_real(sorted.size()) &&
           (is_among(value, readings.atoms, rounding) ||
            is_among(value, readings.codes, rounding) ||
            2 * margin_.repeats(value, kMissing) > as_real(sorted.size()));
  };
  const Rows usable = true_rows(sample.trusted || !sample.explained);
  Rows rows = usable;
  rows.erase(
      std::remove_if(rows.begin(), rows.end(), [&](Index i) { return on_atom(sample.values[i]); }),
      rows.end());
  const auto residual = [&](Index i) {
    const ConditionalMean& guess = sample.guesses[i];
    const double inflation = std::max(guess.variance / variance_, 1.0) * (1 + guess.leverage);
    return (scale_(sample.values[i]) - guess.mean) / std::sqrt(inflation);
  };
  const auto residuals_of = [&](const Rows& which) {
    return Vector(Vector::NullaryExpr(length(which), [&](Index k) { return residual(which[k]); }));
  };
  Noise blank;
  blank.rounding = kResolution;
  blank.step = step_ * scale_.slope(sorted[sorted.size() * 9 / 10]);
  if (length(rows) < std::min(kFewestResiduals, length(usable))) {
    blank.least_scale = quantile(residuals_of(rows).cwiseAbs(), 0.5) / 2;
    rows = usable;
  }

  const Vector response = pick(sample.values, rows).unaryExpr(scale_);
  Table table;
  table.x.rows = length(rows);
  table.response.values = response.data();
  std::vector<std::vector<int>> codes(sample.codes.size());
  for (Index k = 0; k < length(codes); ++k) {
    for (const Index i : rows) codes[k].push_back(sample.codes[k][i]);
    table.variables.push_back({nullptr, codes[k].data(), sample.levels[k]});
  }
  // Where the guesses hardly vary, leaving a row out is what moves them, and they would give its
  // residual away. So each is blurred by its own standard error.
  const Vector fitted = Vector::NullaryExpr(length(rows), [&](Index k) {
    const ConditionalMean& guess = sample.guesses[rows[k]];
    const double error = std::sqrt(12 * guess.variance * std::min(guess.leverage, 1.0));
    return guess.mean + error * (hashed_uniform(k, 12) - 0.5);
  });
  const Noise noise = learn_noise(table, fitted, residuals_of(rows), blank);
  log_spread_ = noise.log_spread;
  least_scale_ = std::max(noise.least_scale, kResolution);
  typical_doubt_ = noise.typical_doubt();
  chances_ = ScoreChances(noise.tails, typical_doubt_);
  cutoffs_ = {noise.tails.cutoff(-1, 0.05, typical_doubt_),
              noise.tails.cutoff(1, 0.05, typical_doubt_)};
}

void ColumnNoise::learn_tilt(const ColumnSample& sample) {
  const Vector weights = sample.trusted.cast<double>();
  const Rows rows = sample_rows(weights, kTiltRows);
  expected_ = Vector::Zero(margin_.bins());
  for (const Index i : rows) {
    Variables factors = factors_of(sample, i);
    const Predictive row = forecast(sample.guesses[i], factors);
    double before = 0;
    for (Index bin = 0; bin < margin_.bins(); ++bin) {
      const double score = (margin_.upper_edge(bin) - row.mean) / row.deviation;
      const double tail = chances_.beyond(score);
      const double below =
          bin + 1 == margin_.bins() ? 1 : std::max(score > 0 ? 1 - tail : tail, before);
      expected_[bin] += below - std::exchange(before, below);
    }
  }
  expected_ *= weights.sum() / as_real(length(rows));
}

Predictive ColumnNoise::forecast(const ConditionalMean& guess, Variables& factors) const {
  factors[Covariates::kFitted].values = &guess.mean;
  const Estimate log_scale = log_spread_.at(factors, 0);
  factors[Covariates::kFitted].values = nullptr;
  const double spread = std::max(
      std::exp(log_scale.mean + std::max(log_scale.variance - typical_doubt_, 0.0)), least_scale_);
  // Hidden cells add their doubt to the noise. A cell that the noise was learnt without lessens it.
  const double variance = guess.variance > variance_ ? spread * spread + guess.variance - variance_
                                                     : spread * spread * guess.variance / variance_;
  const double step = step_ * scale_.slope(scale_.knee > 0 ? scale_.inverse(guess.mean) : 0);
  return {guess.mean, std::sqrt(variance * (1 + guess.leverage) + step * step / 6)};
}

double ColumnNoise::tilt(double z, const Predictive& forecast, double own) const {
  const Index bin = margin_.bin(z);
  const double ratio = (margin_.count(bin, own) + 1) / (expected_[bin] + 1);
  // Heavy tails reach across the column's range, but not far beyond it unless the guess does.
  const auto [low, high] = margin_.range(own);
  const double beyond =
      std::max(std::min(low, forecast.mean) - z, z - std::max(high, forecast.mean));
  if (beyond <= 0) return ratio;
  const double reach = std::max((high - low) / 2, 2 * forecast.deviation);
  return ratio / std::pow(1 + std::pow(std::min(beyond / reach, 1e10), 2), 2);
}

double ColumnNoise::rarity(double value, const Predictive& forecast, double own) const {
  const double z = scale_(value);
  return 2 * chances_.beyond((z - forecast.mean) / forecast.deviation) *
         std::min(tilt(z, forecast, own), 1.0);
}

double ColumnNoise::log_density(double value, const Predictive& forecast, double own) const {
  const double z = scale_(value);
  return chances_.log_density((z - forecast.mean) / forecast.deviation) +
         std::log(tilt(z, forecast, own) / forecast.deviation);
}

// It is as likely to be some other row's value as to be off by an error of any size.
double ColumnNoise::log_chance_if_wrong(double value, const Predictive& forecast,
                                        double own) const {
  const double stray = margin_.density(scale_(value), own) * margin_.width(value, own);
  const double size = std::max(std::abs(score(value, forecast)), kNearestError + 0.1);
  const double off = error_densities(size)[kErrorForms - 1] / (2 * forecast.deviation) *
                     scale_.slope(value) * margin_.digits().width(value, own);
  return std::log((stray + off) / 2 + 1e-300);
}

std::array<double, 3> ColumnNoise::interval(const Predictive& forecast) const {
  const auto at = [&](double score) {
    return std::max(scale_.inverse(forecast.mean + score * forecast.deviation), floor_);
  };
  return {at(cutoffs_[0]), at(0), at(cutoffs_[1])};
}

}  // namespace svrtrim
