#include "core/explain/column_noise.h"

#include <utility>

#include "core/data/quantiles.h"
#include "core/data/sampling.h"
#include "core/explain/priors.h"
#include "core/noise/noise_fit.h"

namespace svrtrim {
namespace {

using audit_priors::kRareShare;
using audit_priors::kShoulder;

// The tails are tabulated in log(1 + |score|).
constexpr Index kNodes = 120;
constexpr double kNodeStep = 0.06;

// In standard deviations of the column. The precision matrix's ridge allows no finer a fit.
constexpr double kResolution = 1e-5;
constexpr Index kTiltRows = 500;
// Of an error that is spread evenly over an interval of width 1.
constexpr double kUniformVariance = 1.0 / 12;

constexpr double kLongTailPower = 3;

// On one side, beyond a score of this size.
double long_tail(double size) { return 0.5 / std::pow(1 + size, kLongTailPower); }

double interpolate(const Matrix& table, double score) {
  const double position = std::log1p(std::abs(score)) / kNodeStep;
  const auto node = static_cast<Index>(std::fmin(position, as_real(kNodes - 2)));
  const double* entry = &table(node, score > 0 ? 1 : 0);
  return entry[0] + (position - as_real(node)) * (entry[1] - entry[0]);
}

}  // namespace

ColumnNoise::ColumnNoise(const ColumnSample& sample, const Scale& scale, bool rough)
    : scale_(scale),
      marginal_(pick(sample.values, sample.trusted), scale),
      variance_(sample.variance) {
  const Noise noise = learn_spread(sample);
  log_spread_ = noise.log_spread;
  least_scale_ = std::max(noise.least_scale, kResolution);
  log_scale_variance_ = noise.typical_scale_variance();
  tabulate(noise.tails, rough ? std::array{kRareShare, kRareShare} : long_tail_shares(sample));
  learn_tilt(sample);
}

ColumnNoise::ColumnNoise(const Record& record, const Scale& scale, const Variables& covariates)
    : scale_(scale),
      marginal_(record, scale),
      log_spread_(Additive::load("spread", record, covariates)),
      log_tail_(record.matrix("log_tail", kNodes, 2)),
      log_density_(record.matrix("log_density", kNodes, 2)),
      expected_(record.vector("expected", marginal_.bins())),
      least_scale_(record.number("least_scale")),
      log_scale_variance_(record.number("log_scale_variance")),
      variance_(record.number("variance")),
      step_(record.number("step")),
      cutoffs_{record.number("lower"), record.number("upper")} {}

void ColumnNoise::save(Record& record) const {
  marginal_.save(record);
  log_spread_.save("spread", record);
  record.set("log_tail", log_tail_);
  record.set("log_density", log_density_);
  record.set("expected", expected_);
  record.set("least_scale", least_scale_);
  record.set("log_scale_variance", log_scale_variance_);
  record.set("variance", variance_);
  record.set("step", step_);
  record.set("lower", cutoffs_[0]);
  record.set("upper", cutoffs_[1]);
}

Noise ColumnNoise::learn_spread(const ColumnSample& sample) {
  Vector sorted = pick(sample.values, sample.trusted);
  std::sort(sorted.data(), sorted.data() + sorted.size());
  const double middle = sorted[sorted.size() / 2];
  const double rounding = 1e-12 * std::max(std::abs(middle), 1 / scale_.slope(middle));
  const ColumnProfile profile = ColumnProfile::of(sorted, rounding);
  step_ = profile.step;

  // The rows on a very common value may all fit exactly, and would make errors of the rest.
  Rows rows = rows_where(sample.values.size(), [&](Index i) {
    const double value = sample.values[i];
    const double share = marginal_.repeats(value, kMissing) / as_real(sorted.size());
    const bool atom =
        is_among(value, profile.atoms, rounding) || is_among(value, profile.codes, rounding);
    return !sample.explained[i] && share <= (atom ? 0.25 : 0.5);
  });
  const auto residuals = [&] {
    return Vector(Vector::NullaryExpr(length(rows), [&](Index k) {
      const ConditionalMean& given = sample.means[rows[k]];
      const double inflation = std::max(given.variance / variance_, 1.0) * (1 + given.leverage);
      return (scale_(sample.values[rows[k]]) - given.mean) / std::sqrt(inflation);
    }));
  };
  Noise resolution;
  resolution.rounding = kResolution;
  resolution.step = step_ * scale_.slope(middle);
  if (length(rows) < std::min(kFewestValues, sample.values.size())) {
    resolution.least_scale = quantile(residuals().cwiseAbs(), 0.5) / 2;
    rows = rows_where(sample.values.size(), [&](Index i) { return !sample.explained[i]; });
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
  // Where the means hardly vary, leaving a row out is what moves them, and they would give its
  // residual away. So each is blurred by its own standard error.
  const Vector fitted = Vector::NullaryExpr(length(rows), [&](Index k) {
    const ConditionalMean& given = sample.means[rows[k]];
    const double error =
        std::sqrt(given.variance * std::min(given.leverage, 1.0) / kUniformVariance);
    return given.mean + error * (hashed_uniform(k, 0) - 0.5);
  });
  return learn_noise(table, fitted, residuals(), resolution);
}

// From the cells that lie just beyond a normal tail, whether or not a slip would explain them.
// Slips land anywhere, while a long tail must pass through here.
std::array<double, 2> ColumnNoise::long_tail_shares(const ColumnSample& sample) const {
  std::array<double, 2> shares{};
  for (Index i = 0; i < sample.values.size(); ++i) {
    const double at = score(sample.values[i], predictive(sample, i));
    if (std::abs(at) > kShoulder && std::abs(at) < 2 * kShoulder) ++shares[at > 0 ? 1 : 0];
  }
  const double mass =
      as_real(sample.values.size()) * (long_tail(kShoulder) - long_tail(2 * kShoulder));
  // One such cell may be a slip.
  for (double& share : shares) share = std::max((share - 1) / mass, kRareShare);
  return shares;
}

void ColumnNoise::tabulate(const Tails& tails, const std::array<double, 2>& shares) {
  log_tail_.resize(kNodes, 2);
  log_density_.resize(kNodes, 2);
  for (Index side = 0; side < 2; ++side) {
    const double sign = side == 0 ? -1 : 1;
    cutoffs_[side] = tails.cutoff(sign, 0.05, log_scale_variance_);
    const auto beyond = [&](double size) {
      return tails.p_value(sign * size, log_scale_variance_) / 2;
    };
    // The p-values of a skewed shape are cut off at 1 near the centre, and have no slope there. So
    // the density is taken never to fall towards the centre.
    double density = 0;
    for (Index k = kNodes - 1; k >= 0; --k) {
      const double size = std::expm1(kNodeStep * as_real(k));
      const double tail = std::min(shares[side] * long_tail(size), 0.5 / std::pow(1 + size, 2));
      const double width = kNodeStep * (1 + size);
      const double from = std::max(size - width / 2, 0.0);
      density = std::max({density, (beyond(from) - beyond(from + width)) / width,
                          kLongTailPower * tail / (1 + size)});
      log_density_(k, side) = std::log(density);
      log_tail_(k, side) = std::log(std::max(beyond(size), tail));
    }
  }
}

void ColumnNoise::learn_tilt(const ColumnSample& sample) {
  const Rows rows = sample_rows(Vector::Ones(length(sample.trusted)), kTiltRows);
  expected_ = Vector::Zero(marginal_.bins());
  for (const Index k : rows) {
    const Predictive at = predictive(sample, sample.trusted[k]);
    double before = 0;
    for (Index bin = 0; bin < marginal_.bins(); ++bin) {
      const double score = (marginal_.upper_edge(bin) - at.mean) / at.deviation;
      const double tail = std::exp(interpolate(log_tail_, score));
      const double below =
          bin + 1 == marginal_.bins() ? 1 : std::max(score > 0 ? 1 - tail : tail, before);
      expected_[bin] += below - std::exchange(before, below);
    }
  }
  expected_ *= as_real(length(sample.trusted)) / as_real(length(rows));
}

Predictive ColumnNoise::predictive(const ColumnSample& sample, Index i) const {
  Variables factors(Covariates::kFirstVariable);
  for (Index k = 0; k < length(sample.codes); ++k) {
    factors.push_back({nullptr, &sample.codes[k][i], sample.levels[k]});
  }
  return predictive(sample.means[i], factors);
}

Predictive ColumnNoise::predictive(const ConditionalMean& given, Variables& factors) const {
  factors[Covariates::kFitted].values = &given.mean;
  const Estimate log_scale = log_spread_.at(factors, 0);
  factors[Covariates::kFitted].values = nullptr;
  const double spread =
      std::max(std::exp(log_scale.mean + std::max(log_scale.variance - log_scale_variance_, 0.0)),
               least_scale_);
  // Hidden cells add their variance to the noise. One that the noise was learnt without lessens it.
  const double variance = given.variance > variance_ ? spread * spread + given.variance - variance_
                                                     : spread * spread * given.variance / variance_;
  const double step = step_ * scale_.slope(scale_.knee > 0 ? scale_.inverse(given.mean) : 0);
  // The value is rounded, and so are those that it is compared with.
  return {given.mean,
          std::sqrt(variance * (1 + given.leverage) + 2 * kUniformVariance * step * step)};
}

double ColumnNoise::tilt(double z, const Predictive& at, double own) const {
  const Index bin = marginal_.bin(z);
  const double ratio = (marginal_.count(bin, own) + 1) / (expected_[bin] + 1);
  // Heavy tails reach across the column's range, but not far beyond it unless the mean does.
  const auto [low, high] = marginal_.range(own);
  const double beyond = std::max(std::min(low, at.mean) - z, z - std::max(high, at.mean));
  if (beyond <= 0) return ratio;
  const double reach = std::max((high - low) / 2, 2 * at.deviation);
  return ratio / std::pow(1 + std::pow(std::min(beyond / reach, 1e10), 2), 2);
}

double ColumnNoise::rarity(double value, const Predictive& at, double own) const {
  const double z = scale_(value);
  return 2 * std::exp(interpolate(log_tail_, (z - at.mean) / at.deviation)) *
         std::min(tilt(z, at, own), 1.0);
}

double ColumnNoise::log_density(double value, const Predictive& at, double own) const {
  const double z = scale_(value);
  return interpolate(log_density_, (z - at.mean) / at.deviation) +
         std::log(tilt(z, at, own) / at.deviation);
}

double ColumnNoise::log_chance_if_wrong(double value, const Predictive& at, double own) const {
  const double another = marginal_.density(scale_(value), own) * marginal_.width(value, own);
  const double size = std::max(std::abs(score(value, at)), prior::kNearestError + 1);
  const double beyond = std::log(size / prior::kNearestError);
  const double off = beyond / (std::pow(1 + beyond, 3) * size * at.deviation) *
                     scale_.slope(value) * marginal_.digits().width(value, own);
  return std::log((another + off) / 2 + 1e-300);
}

std::array<double, 3> ColumnNoise::interval(const Predictive& at) const {
  const double floor = marginal_.least() >= 0 ? 0 : -kInfinity;
  const auto value_at = [&](double score) {
    return std::max(scale_.inverse(at.mean + score * at.deviation), floor);
  };
  return {value_at(cutoffs_[0]), value_at(0), value_at(cutoffs_[1])};
}

}  // namespace svrtrim
