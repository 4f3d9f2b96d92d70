#include "core/detect/series_search.h"

#include <algorithm>

#include "core/data/quantiles.h"
#include "core/data/sampling.h"
#include "core/detect/offsets.h"
#include "core/learn/sequence_priors.h"
#include "core/noise/noise_fit.h"
#include "core/profile/gaps.h"

namespace svrtrim {
namespace {

constexpr int kMostPasses = 4;
constexpr Index kPlainWindow = 300;
constexpr Index kNoiseRows = 2000;

// Rounding is smoothed away first, or the ties at zero would pass for a sharp peak.
Noise noise_of(const Array& scores, const Array& grains) {
  const Rows all = rows_where(scores.size(), [&](Index i) { return std::isfinite(scores[i]); });
  const Rows some = sample_positions(length(all), kNoiseRows);
  const Array sample = Array::NullaryExpr(length(some), [&](Index k) {
    const Index i = all[some[k]];
    return scores[i] + grains[i] * (hashed_uniform(k, 3) + hashed_uniform(k, 4) - 1);
  });
  const ScoreTable table(Vector::Zero(sample.size()), {});
  Noise blank;
  blank.least_scale = 0.5;
  return learn_noise(table, table.fitted, sample, blank);
}

double scale_of(const Noise& noise) {
  return std::max(std::exp(noise.log_spread.level.mean), noise.least_scale);
}

// The median of the three steps on each side of a row's own two. A short storm is over before a
// window's scale can follow it.
double nearby_step(const Array& r, Index row) {
  std::vector<double> steps;
  for (const Index to : {row - 3, row - 2, row - 1, row + 2, row + 3, row + 4}) {
    if (to > 0 && to < r.size()) steps.push_back(std::abs(r[to] - r[to - 1]));
  }
  return quantile(Eigen::Map<const Vector>(steps.data(), length(steps)), 0.5);
}

Index count_new(const Sequence& series) {
  return series.size() - std::count(series.rows.begin(), series.rows.end(), -1);
}

}  // namespace

SeriesSearch::SeriesSearch(const SeriesModel& model, const Sequence& series, const Array& y,
                           const Recording& recording)
    : model_(model),
      series_(series),
      known_(model.foreseen(series, recording.with_atoms(series, y))),
      all_(series.y.unaryExpr(model.g) - known_),
      r_(y.isNaN().select(kAbsent, all_)),
      grain_(model.grain(series, recording.step)) {
  const Array steps = model.level.steps(series, r_);
  // Rounding error, for a series that is otherwise exact.
  grain_ = grain_.max(1e-9 * quantile(present(steps).cwiseAbs(), 0.9) + 1e-100);
  step_scale_ = local_scale(steps, grain_);
  look();
  // Spikes that empty space parts from the noise have no say in it. Each spoils two steps and three
  // errors, so where they are many the scales are read without them too.
  const Array usual = windowed_size(steps, kPlainWindow, 0.5).max(grain_) / kNormalQuartile;
  const Array sizes = Array::NullaryExpr(r_.size(), [&](Index i) {
    return std::isnan(r_[i]) ? 0 : std::max(beyond_both(i), 0.0) / (usual[i] * sd_[i]);
  });
  const Rows large = rows_where(r_.size(), [&](Index i) { return sizes[i] > 0; });
  const Rows sample = sample_positions(length(large), kNoiseRows);
  const Array some =
      Array::NullaryExpr(length(sample), [&](Index k) { return sizes[large[sample[k]]]; });
  const bool any = (some > sequence_prior::kJump).any();
  parted_ = sizes > (any ? find_gap(some, Vector::Ones(some.size()), {2, false}).edge : kInfinity);
  const Array believed = r_;
  const bool many = 50 * parted_.count() > r_.size();
  if (many) {
    r_ = parted_.select(kAbsent, r_);
    step_scale_ = local_scale(model.level.steps(series, r_), grain_);
    look();
  }
  error_scale_ = local_scale((r_ - mean_) / sd_, grain_ / sd_.min(1));
  r_ = believed;
  if (many) look();
}

double SeriesSearch::least_error() const {
  using namespace sequence_prior;
  const Array calm = (scores().abs() > kJump).select(kAbsent, r_);
  const Rows rows = sample_positions(r_.size() - 1, kNoiseRows);
  const auto step = [&](Index k) { return std::abs(calm[rows[k] + 1] - calm[rows[k]]); };
  double least =
      kLeastError * std::max(quantile(present(Array::NullaryExpr(length(rows), step)), 0.95),
                             quantile(pick(grain_, rows), 0.5));
  const Vector values = present(pick(r_ + known_, rows));
  const double most = kBlipShare * (quantile(values, 0.95) - quantile(values, 0.05));
  std::vector<double> blips;
  for (Index i = 1; i + 1 < r_.size(); ++i) {
    if (const double size = beyond_both(i); size > least) blips.push_back(size);
  }
  std::sort(blips.begin(), blips.end());
  for (const double size : blips) {
    if (least >= most || size > kBlipGap * least) break;
    least = std::min(size * 1.001, most);
  }
  return least;
}

Noise SeriesSearch::spike_noise() const {
  const Array sd = sd_ * error_scale_;
  // Under the model the error is independent of whether the sides agree.
  return noise_of((room_ > 1 || parted_).select(kAbsent, (r_ - mean_) / sd), grain_ / sd);
}

Noise SeriesSearch::jump_noise() const {
  const Array sd = side_sd(before_);
  return noise_of(sd.isInf().select(kAbsent, (r_ - before_.mean) / sd), grain_ / sd);
}

void SeriesSearch::run(const Noise& spikes, const Noise& jumps, double least, const TestSpec& spec,
                       SequenceVerdict& verdict, const Runtime& runtime) {
  const Tails tails = spec.normal_tails ? spikes.normal_tails : spikes.tails;
  const Tails jump_tails = spec.normal_tails ? jumps.normal_tails : jumps.tails;
  error_scale_ *= scale_of(spikes);
  least_ = least;
  jump_factor_ = scale_of(jumps);
  const Index tests = count_new(series_);
  std::vector<double> p_values;  // Of the events that are set aside.
  std::vector<Event> events;
  double cutoff = 0;
  for (int pass = 0; pass < kMostPasses; ++pass) {
    runtime.poll();
    events = candidates(tails, jump_tails, spec.level, tests);
    std::vector<double> tested = p_values;
    for (Event& event : events) {
      if (spec.any_crowd && event.finding == Finding::kSecondState)
        event.finding = Finding::kOutlier;
      if (event.finding == Finding::kOutlier && series_.rows[event.last] >= 0)
        tested.push_back(event.p_value);
    }
    cutoff = false_discovery_cutoff(std::move(tested), tests, spec.level);
    const Index before = length(p_values);
    for (const Event& event : events) {
      if (event.p_value > cutoff || event.finding != Finding::kOutlier) continue;
      verdict.mark(event);
      r_.segment(event.first, event.last - event.first + 1) = kAbsent;
      p_values.push_back(event.p_value);
    }
    if (length(p_values) == before) break;
    look();
  }
  describe(tails, verdict);
  // What normal noise could not explain is a suspect, as are the events that were spared.
  const double far = spikes.normal_tails.cutoff(1, cutoff, 0);
  for (Event event : events) {
    const bool spike = event.kind == EventKind::kSpike;
    if (event.p_value > cutoff) {
      const bool large = spike && std::abs(verdict.scores[event.first]) > far;
      if (!large || event.finding == Finding::kSmallBlip) continue;
      if (event.finding == Finding::kOutlier) event.finding = Finding::kInTail;
    }
    if (event.finding != Finding::kOutlier) verdict.mark(event);
  }
}

void SeriesSearch::look() {
  before_ = model_.level.filter(series_, r_, step_scale_, true);
  after_ = model_.level.filter(series_, r_, step_scale_, false);
  const Array a = 1 / before_.variance;
  const Array b = 1 / after_.variance;
  mean_ = (a * before_.mean + b * after_.mean) / (a + b);
  sd_ = (1 / (a + b) + model_.level.h * series_.width.square()).sqrt();
  room_ = ((before_.mean - after_.mean).abs() / (sequence_prior::kSidesAgree * step_scale_ *
                                                 (before_.variance + after_.variance).sqrt()))
              .max(1);
}

Array SeriesSearch::side_sd(const OneSide& side) const {
  return jump_factor_ * step_scale_ *
         (side.variance + model_.level.h * series_.width.square()).sqrt();
}

double SeriesSearch::beyond_both(Index i) const {
  const double a = (std::isinf(before_.variance[i]) ? after_ : before_).mean[i];
  const double b = (std::isinf(after_.variance[i]) ? before_ : after_).mean[i];
  return std::max(r_[i] - std::max(a, b), std::min(a, b) - r_[i]);
}

Array SeriesSearch::scores() const {
  const Array errors = all_ - mean_;
  return (errors - errors.min(grain_ / 2).max(-grain_ / 2)) / (sd_ * error_scale_ * room_);
}

std::vector<Event> SeriesSearch::candidates(const Tails& tails, const Tails& jump_tails,
                                            double level, Index tests) const {
  const Rows rows = rows_where(r_.size(), [&](Index i) { return !std::isnan(r_[i]); });
  if (length(rows) < 2) return {};
  const TwoSides sides{pick(r_, rows), pick(before_.mean, rows), pick(after_.mean, rows),
                       pick(side_sd(before_), rows), pick(side_sd(after_), rows)};
  const Offsets offsets(sides, jump_tails, least_);
  const auto share = static_cast<Index>(sequence_prior::kStateShare * as_real(r_.size()));
  std::vector<Event> events =
      offsets.events(level, tests < r_.size() ? std::max(share, tests) : share);
  std::vector<char> taken(rows.size(), 0);
  for (Event& event : events) {
    if (event.p_value < level / as_real(tests)) {
      std::fill(taken.begin() + event.first, taken.begin() + event.last + 1,
                static_cast<char>(event.finding == Finding::kOutlier));
    }
    event.first = rows[event.first];
    event.last = rows[event.last];
  }
  const Array z = pick(scores(), rows);
  for (Index k = 0; k < z.size(); ++k) {
    const Index i = rows[k];
    const double size = std::abs(z[k]);
    if (size < sequence_prior::kJump || taken[k] != 0) continue;
    // A spike makes its neighbours look wrong too.
    const Index from = std::max<Index>(k - 1, 0);
    if (z.segment(from, std::min(k + 2, z.size()) - from).abs().maxCoeff() > size) continue;
    const bool end = k == 0 || k + 1 == z.size();
    const double beyond = beyond_both(i);
    if (!end && beyond < std::abs(before_.mean[i] - after_.mean[i])) continue;
    Event event{i, i, EventKind::kSpike, tails.p_value(z[k], 0)};
    // At an end, a spike cannot be told from a step.
    if (end) {
      const double sd = k == 0 ? sides.after_sd[k] : -sides.before_sd[k];
      event.p_value = std::max(event.p_value, 2 * offsets.chance_of_jump((mean_[i] - r_[i]) / sd));
    }
    if (offsets.is_state(r_[i] - mean_[i])) event.finding = Finding::kSecondState;
    if (beyond < std::max(least_, sequence_prior::kBeyondNearby * nearby_step(sides.r, k)))
      event.finding = Finding::kSmallBlip;
    events.push_back(event);
  }
  spare_holidays(events);
  spare_late_seasons(events);
  spare_anniversaries(events);
  return events;
}

void SeriesSearch::describe(const Tails& tails, SequenceVerdict& verdict) const {
  verdict.scores = scores();
  const Array p_values = tails.p_values(verdict.scores, Array::Zero(r_.size()));
  const Array reach = 2 * sd_ * error_scale_ * room_;
  for (Index i = 0; i < r_.size(); ++i) {
    const bool marked = verdict.findings[i] != Finding::kGood;
    // An atom is what it should be.
    if (!marked && std::isnan(r_[i])) {
      verdict.scores[i] = 0;
      continue;
    }
    if (!marked) verdict.p_values[i] = p_values[i];
    const double centre = known_[i] + mean_[i];
    verdict.expected[i] = model_.g.inverse(centre);
    if (!marked) continue;
    verdict.lower[i] = model_.g.inverse(centre - reach[i]);
    verdict.upper[i] = model_.g.inverse(centre + reach[i]);
  }
}

}  // namespace svrtrim
