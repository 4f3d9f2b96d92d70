#include "core/detect/recording.h"

#include <algorithm>
#include <map>

#include "core/data/quantiles.h"
#include "core/data/selection.h"
#include "core/learn/sequence_priors.h"

namespace svrtrim {
namespace {

constexpr Index kProfileRuns = 2000;
constexpr Index kSampledSteps = 20000;
// The rate of repeats is read from so many rows on each side of a run.
constexpr Index kNearbyRows = 50;
constexpr Index kLongestLag = 400;
constexpr Index kShortestStuck = 4;
constexpr double kRareStep = 0.01;

// Where each run of one value starts, and then the end.
Rows run_starts(const Sequence& rows) {
  Rows starts = rows_where(rows.size(),
                           [&](Index i) { return rows.is_first(i) || rows.y[i] != rows.y[i - 1]; });
  starts.push_back(rows.size());
  return starts;
}

Vector as_vector(const std::vector<double>& values) {
  return Eigen::Map<const Vector>(values.data(), length(values));
}

Vector joined(const Vector& first, const Vector& second) {
  std::vector<double> values(first.data(), first.data() + first.size());
  values.insert(values.end(), second.data(), second.data() + second.size());
  sort_items(values.data(), length(values));
  values.erase(std::unique(values.begin(), values.end()), values.end());
  return as_vector(values);
}

bool holds(const Vector& sorted, double value) {
  return std::binary_search(sorted.data(), sorted.data() + sorted.size(), value);
}

// Such as -99, 999.9 and -9999.
bool is_nines(double value) {
  for (const double digits : {1.0, 10.0, 100.0}) {
    const double next = std::abs(value) * digits + 1;
    const double power = std::pow(10, std::round(std::log10(next)));
    if (std::abs(value) >= 99 && std::abs(next - power) < 1e-6) return true;
  }
  return false;
}

// The values on one side that lie beyond a wide gap, and that either recur or are all nines.
Vector codes_beyond(const Vector& values, double side, double near_quartile, double far_quartile) {
  const double start = side * near_quartile;
  const double origin = side * far_quartile;
  const double fence = start + sequence_prior::kCodeGap * (start - origin);
  double last = start;
  std::map<double, Index> runs;
  for (Index k = 0; k < values.size(); ++k) {
    const double value = side * values[k];
    if (value > fence) {
      ++runs[value];
    } else {
      last = std::max(last, value);
    }
  }
  std::vector<double> codes;
  bool beyond = false;
  for (const auto& [value, count] : runs) {
    beyond = beyond || value - last > sequence_prior::kCodeGap * (last - origin);
    if (beyond ? count > 1 || is_nines(value) : count > 1 && is_nines(value)) {
      codes.push_back(side * value);
    }
    last = value;
  }
  return as_vector(codes);
}

// Whether a value mostly comes in runs, or at a fixed distance, as the zeros of closed days do.
bool is_foreseeable(const Array& y, double value) {
  const Rows rows = rows_where(y.size(), [&](Index i) { return y[i] == value; });
  const Rows some = sample_positions(length(rows), kNearbyRows);
  for (Index lag = 1; lag <= std::min(kLongestLag, y.size() / 4); ++lag) {
    const auto follows = [&](Index k) { return rows[k] >= lag && y[rows[k] - lag] == value; };
    if (3 * std::count_if(some.begin(), some.end(), follows) > 2 * length(some)) return true;
  }
  return false;
}

// The chance of `repeats` more in a row, if their rate is beta distributed about that nearby.
double chance_of_repeats(const Sequence& rows, Index first, Index last, Index repeats) {
  double seen = 0;
  double count = 0;
  for (const Index from : {first - kNearbyRows, last + 1}) {
    for (Index i = std::max<Index>(from, 1); i < std::min(from + kNearbyRows, rows.size()); ++i) {
      if (rows.is_first(i)) continue;
      seen += static_cast<double>(rows.y[i] == rows.y[i - 1]);
      ++count;
    }
  }
  const double weight = std::min(sequence_prior::kRepeatRows, count + 1);
  const double again = weight * (seen + 0.5) / (count + 1);
  double chance = 1;
  for (Index k = 0; k < repeats && chance > 1e-280; ++k) {
    chance *= (again + as_real(k)) / (weight + as_real(k));
  }
  return chance;
}

// Whether most rows on either side are within two steps of the run, as they are in a frozen river.
bool is_at_rest(const Array& y, const Event& run, double step) {
  const Index before = std::min(run.first, kNearbyRows);
  const Index after = std::min(y.size() - run.last - 1, kNearbyRows);
  const auto near = [&](Index from, Index count) {
    return ((y.segment(from, count) - y[run.first]).abs() < 2.5 * step).count();
  };
  return 2 * (near(run.first - before, before) + near(run.last + 1, after)) > before + after;
}

// A sensor is stuck if it repeats itself for longer than its neighbouring rows make likely. Where
// repeats are common the evidence may be the jump with which it catches up, so that
//   p = P(so many repeats) max(P(so large a step), P(so many repeats)).
std::vector<Event> stuck_runs(const Sequence& rows, const Array& y, double step, double cutoff) {
  const Rows starts = run_starts(rows);
  std::vector<Event> runs;
  std::map<double, Rows> rests;  // The lengths of each value's runs.
  for (Index k = 0; k + 1 < length(starts); ++k) {
    const Index first = starts[k];
    const Index last = starts[k + 1] - 1;
    if (last - first < kShortestStuck || std::isnan(y[first])) continue;
    Index repeats = 0;
    for (Index i = first; i < last; ++i)
      repeats += static_cast<Index>(rows.time[i + 1] > rows.time[i]);
    const double chance = chance_of_repeats(rows, first, last, repeats);
    rests[y[first]].push_back(last - first);
    if (chance * chance < cutoff) runs.push_back({first, last, EventKind::kStuck, chance});
  }
  if (runs.empty()) return runs;

  const auto step_into = [&](Index i) {
    return i >= y.size() || rows.is_first(i) ? kAbsent : std::abs(y[i] - y[i - 1]);
  };
  // From a run's end to the next value in one direction, past any codes.
  const auto step_from = [&](Index end, Index direction) {
    for (Index i = end + direction;
         i >= 0 && i < y.size() && rows.subjects[i] == rows.subjects[end]; i += direction) {
      if (!std::isnan(y[i])) return std::abs(y[i] - y[end]);
    }
    return 0.0;
  };
  const Rows sample = sample_positions(y.size(), kSampledSteps);
  Vector steps =
      present(Array::NullaryExpr(length(sample), [&](Index k) { return step_into(sample[k]); }));
  sort_items(steps.data(), steps.size());
  const auto chance_of_step = [&](double size) {
    const double* end = steps.data() + steps.size();
    const auto* larger = std::lower_bound<const double*>(steps.data(), end, 0.999 * size);
    return as_real(end - larger + 1) / as_real(steps.size() + 1);
  };
  const Vector values = present(y);
  const double lowest = values.minCoeff();
  const double highest = values.maxCoeff();
  std::vector<Event> events;
  for (Event run : runs) {
    const double value = y[run.first];
    const double leaving = chance_of_step(step_from(run.last, 1));
    run.p_value *= std::max(leaving, run.p_value);
    if (run.p_value > cutoff) continue;
    // The first reading is a true one, unless a jump led to it.
    const bool jumped = chance_of_step(step_from(run.first, -1)) < kRareStep;
    const bool whole =
        rows.is_first(run.first) && (run.last + 1 == y.size() || rows.is_first(run.last + 1));
    const auto as_long = [&](Index repeats) { return 3 * repeats >= run.last - run.first; };
    const bool limit = value <= lowest || value >= highest || is_at_rest(y, run, step) ||
                       std::count_if(rests[value].begin(), rests[value].end(), as_long) >=
                           sequence_prior::kRestingRuns;
    if (whole || (limit && !jumped && leaving > kRareStep / 10))
      run.finding = Finding::kSharedValue;
    if (!jumped && !whole) ++run.first;
    events.push_back(run);
  }
  return events;
}

}  // namespace

Vector far_codes(const Vector& values) {
  const Vector distinct = joined(pick(values, sample_positions(values.size(), kProfileRuns)), {});
  if (distinct.size() < sequence_prior::kLeastRows) return {};
  const double low = quantile(distinct, 0.25);
  const double high = quantile(distinct, 0.75);
  return joined(codes_beyond(values, 1, high, low), codes_beyond(values, -1, low, high));
}

// Each run counts once, so that a stuck sensor does not make its value a common one.
Recording Recording::of(const Sequence& rows) {
  Rows starts = run_starts(rows);
  starts.pop_back();
  const Vector values = pick(rows.y, starts);
  Vector sorted = pick(values, sample_positions(values.size(), kProfileRuns));
  sort_items(sorted.data(), sorted.size());
  const double rounding = 1e-13 * std::abs(quantile(joined(sorted, {}), 0.5));
  const ColumnProfile profile = ColumnProfile::of(sorted, rounding);

  Recording recording{std::max(profile.step, 1e3 * rounding), far_codes(values), {}, {}};
  std::vector<double> scattered;
  for (Index k = 0; k < profile.codes.size(); ++k) {
    const double value = profile.codes[k];
    if (is_nines(value) || !is_foreseeable(rows.y, value)) scattered.push_back(value);
  }
  recording.codes = joined(recording.codes, as_vector(scattered));
  recording.apart = joined(profile.codes, {});
  recording.atoms = joined(profile.atoms, profile.codes);
  return recording;
}

Recording Recording::with(const Sequence& rows) const {
  return {step, joined(codes, of(rows).codes), atoms, apart};
}

Array Recording::screen(const Sequence& rows, double cutoff, SequenceVerdict& verdict) const {
  Array y = rows.y;
  for (Index i = 0; i < y.size(); ++i) {
    if (holds(codes, y[i])) {
      verdict.mark({i, i, EventKind::kCode, 0});
    } else if (holds(apart, y[i])) {
      verdict.mark({i, i, EventKind::kCode, 1, Finding::kSharedValue});
    } else if (!holds(atoms, y[i])) {
      continue;
    }
    y[i] = kAbsent;
  }
  for (const Event& run : stuck_runs(rows, y, step, cutoff)) {
    verdict.mark(run);
    y.segment(run.first, run.last - run.first + 1) = kAbsent;
  }
  return y;
}

Array Recording::with_atoms(const Sequence& rows, Array y) const {
  for (Index i = 0; i < y.size(); ++i) {
    if (holds(atoms, rows.y[i]) && !holds(apart, rows.y[i])) y[i] = rows.y[i];
  }
  return y;
}

void Recording::save(Record& record) const {
  record.set("reading_step", step);
  record.set("codes", codes);
  record.set("resting", atoms);
  record.set("apart", apart);
}

Recording Recording::load(const Record& record) {
  const auto sorted = [&](const char* name) { return joined(record.vector(name), {}); };
  return {record.number("reading_step"), sorted("codes"), sorted("resting"), sorted("apart")};
}

}  // namespace svrtrim
