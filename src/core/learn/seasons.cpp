#include "core/learn/seasons.h"

#include <algorithm>
#include <array>

#include "core/data/quantiles.h"
#include "core/learn/sequence_priors.h"

namespace svrtrim {
namespace {

constexpr Index kTrialRows = 1000;
constexpr Index kLeastCycles = 4;
constexpr Index kMostSeasons = 3;
// A period that is in no calendar is sought among so many intervals, and up to this length.
constexpr Index kSearchedSlots = 4000;
constexpr Index kLongestSought = 400;
// A grid with more slots than this for each row is mostly empty.
constexpr Index kSlotsPerRow = 16;

constexpr Index kLanes = 8;
using Peers = Eigen::Array<double, kLanes, 2 * kSeasonCycles>;

// Batcher's merge exchange, which has no branches and so sorts all the rows at once.
void sort_each_row(Peers& peers) {
  constexpr Index kHalf = kSeasonCycles;
  static_assert((kHalf & (kHalf - 1)) == 0);
  for (Index bit = kHalf; bit > 0; bit /= 2) {
    for (Index next = kHalf, match = 0, apart = bit; apart > 0;
         apart = next - bit, next /= 2, match = bit) {
      for (Index j = 0; j + apart < peers.cols(); ++j) {
        if ((j & bit) != match) continue;
        const Eigen::Array<double, kLanes, 1> lower = peers.col(j).min(peers.col(j + apart));
        peers.col(j + apart) = peers.col(j).max(peers.col(j + apart));
        peers.col(j) = lower;
      }
    }
  }
}

}  // namespace

double usual_interval(const Array& time) {
  const Rows rows = rows_where(time.size() - 1, [&](Index i) { return time[i + 1] > time[i]; });
  if (rows.empty()) return 1;
  const Rows some = sample_positions(length(rows), 2 * kTrialRows);
  const Array gaps = Array::NullaryExpr(
      length(some), [&](Index k) { return time[rows[some[k]] + 1] - time[rows[some[k]]]; });
  const double middle = quantile(gaps, 0.5);
  // Months differ in length, and clocks jitter.
  const Array near = ((gaps - middle).abs() < 0.2 * middle).cast<double>();
  return near.sum() > 0 ? (near * gaps).sum() / near.sum() : middle;
}

Seasons::Seasons(const Array& time, double interval) : slots_(time.size()), interval_(interval) {
  Index whole = 0;
  for (Index i = 1; i < time.size(); ++i) {
    const double gap = std::min((time[i] - time[i - 1]) / interval, 1e9);
    const double rounded = std::floor(gap + 0.5);
    slots_[i] = slots_[i - 1] + static_cast<Index>(rounded);
    whole += static_cast<Index>(std::abs(gap - rounded) < 0.15);
  }
  regular_ = 5 * whole >= 4 * (time.size() - 1);
}

std::vector<double> Seasons::calendar_cycles() const {
  constexpr double kDay = 86400;
  std::vector<double> cycles;
  for (const double cycle : {1.0, 7.0, 365.25, kDay, 7 * kDay, 365.25 * kDay}) {
    const double period = cycle / interval_;
    if (period > 1.5 && kLeastCycles * period <= as_real(slots_.back() + 1)) {
      cycles.push_back(cycle);
    }
  }
  return cycles;
}

Index Seasons::row_at(Index i, Index intervals) const {
  const auto found = std::lower_bound(slots_.begin(), slots_.end(), slots_[i] + intervals);
  return found != slots_.end() && *found == slots_[i] + intervals ? found - slots_.begin() : -1;
}

// The season's step into each of `rows`.
Array Seasons::steps(const Array& values, Index period, const Rows& rows) const {
  // The whole cycles of a long gap are left out of the grid.
  Rows places(slots_.size());
  for (Index i = 1; i < length(places); ++i) {
    const Index gap = slots_[i] - slots_[i - 1];
    places[i] = places[i - 1] + (gap > period ? (gap - 1) % period + 1 : gap);
  }
  const Index size = places.back() + 1;
  Array result = Array::Zero(length(rows));
  if (size > kSlotsPerRow * length(places)) return result;
  Array grid = Array::Constant(size, kAbsent);
  for (Index i = 0; i < length(places); ++i) grid[places[i]] = values[i];
  for (Index first = 0; first < length(rows); first += kLanes) {
    Peers peers = Peers::Constant(kInfinity);
    std::array<Index, kLanes> counts{};
    const Index lanes = std::min(kLanes, length(rows) - first);
    for (Index k = 0; k < lanes; ++k) {
      const Index from = places[rows[first + k] - 1];
      const Index to = places[rows[first + k]];
      Index count = 0;
      for (Index shift = period; shift <= kSeasonCycles * period; shift += period) {
        const double earlier = from >= shift ? grid[to - shift] - grid[from - shift] : kAbsent;
        const double later = to + shift < size ? grid[to + shift] - grid[from + shift] : kAbsent;
        if (!std::isnan(earlier)) peers(k, count++) = earlier;
        if (!std::isnan(later)) peers(k, count++) = later;
      }
      counts[k] = count;
    }
    sort_each_row(peers);
    for (Index k = 0; k < lanes; ++k) {
      if (counts[k] < kLeastCycles - 1) continue;
      result[first + k] = (peers(k, (counts[k] - 1) / 2) + peers(k, counts[k] / 2)) / 2;
    }
  }
  return result;
}

Array Seasons::of(const Array& values, const Rows& periods) const {
  Array total = Array::Zero(values.size());
  for (const Index period : periods) {
    const Rows later = rows_where(values.size(), [](Index i) { return i > 0; });
    const Array step = steps(values - total, period, later);
    double sum = 0;
    for (const Index i : later) total[i] += sum += step[i - 1];
  }
  return total;
}

// The first peak in the autocorrelation of the steps that is nearly as high as any, or 0.
Index Seasons::likeliest_period(const Array& values) const {
  const Index size = std::min(slots_.back() + 1, kSearchedSlots);
  Vector grid = Vector::Zero(size);
  for (Index i = 1; i < values.size() && slots_[i] < size; ++i) {
    const double step = values[i] - values[i - 1];
    if (!std::isnan(step)) grid[slots_[i]] = step;
  }
  const double limit = quantile(grid.cwiseAbs(), 0.98);
  grid = grid.cwiseMin(limit).cwiseMax(-limit);
  const Index longest = std::min(size / kLeastCycles, kLongestSought);
  const Vector products = Vector::NullaryExpr(longest + 2, [&](Index lag) {
    return grid.head(size - lag).dot(grid.tail(size - lag)) / as_real(size - lag);
  });
  const Rows peaks = rows_where(longest + 1, [&](Index lag) {
    return lag > 1 && products[lag] > std::max({products[lag - 1], products[lag + 1], 0.0});
  });
  if (peaks.empty()) return 0;
  const double highest = pick(products, peaks).maxCoeff();
  return *std::find_if(peaks.begin(), peaks.end(),
                       [&](Index lag) { return products[lag] >= 0.8 * highest; });
}

Rows Seasons::find(Array values, const Array& grain) const {
  Rows periods;
  Rows rows = sample_positions(values.size(), kTrialRows);
  const auto unusable = [&](Index i) { return i == 0 || std::isnan(values[i] - values[i - 1]); };
  rows.erase(std::remove_if(rows.begin(), rows.end(), unusable), rows.end());
  if (!regular_ || slots_.back() < 2 * kLeastCycles) return periods;
  const Array grains = pick(grain, rows);
  // Chance alone gains more in a short series.
  const double least_gain = sequence_prior::kLeastGain + 3 / as_real(length(rows) + 1);
  while (length(periods) < kMostSeasons) {
    const Array own = Array::NullaryExpr(
        length(rows), [&](Index k) { return values[rows[k]] - values[rows[k] - 1]; });
    Rows candidates;
    for (const double cycle : calendar_cycles()) {
      candidates.push_back(std::llround(cycle / interval_));
    }
    candidates.push_back(likeliest_period(values));
    double best = working_likelihood(own, grains);
    Index chosen = 0;
    for (const Index period : candidates) {
      if (period < 2 || std::count(periods.begin(), periods.end(), period) > 0) continue;
      const double likelihood = working_likelihood(own - steps(values, period, rows), grains);
      if (likelihood < best + least_gain) continue;
      best = likelihood;
      chosen = period;
    }
    if (chosen == 0) break;
    periods.push_back(chosen);
    values -= of(values, {chosen});
  }
  return periods;
}

}  // namespace svrtrim
