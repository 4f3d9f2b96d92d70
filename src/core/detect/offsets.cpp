#include "core/detect/offsets.h"

#include <algorithm>

#include "core/data/quantiles.h"
#include "core/learn/sequence_priors.h"

namespace svrtrim {
namespace {

constexpr Index kLongestOffset = 8192;
constexpr Index kWanderPairs = 500;
constexpr Index kSurroundingRows = 60;
// With more lone jumps like it, one near an end is not worth a word.
constexpr double kFewJumps = 2.5;

}  // namespace

Offsets::Offsets(const TwoSides& sides, const Tails& jumps, double least)
    : sides_(sides), tails_(jumps), least_(least) {
  const Index count = sides.r.size();
  for (Index lag = 1; lag < count && lag <= kLongestOffset; lag *= 2) {
    const Rows pairs = sample_positions(count - lag, kWanderPairs);
    const auto change = [&](Index k) {
      return std::abs(sides.r[pairs[k] + lag] - sides.r[pairs[k]]);
    };
    const double usual = quantile(Vector::NullaryExpr(length(pairs), change), 0.5);
    wander_.push_back(std::max(usual, wander_.empty() ? 0 : wander_.back()));
  }
  const Array scores = (sides.r - sides.before) / sides.before_sd;
  const Rows edges =
      rows_where(count, [&](Index i) { return std::abs(scores[i]) > sequence_prior::kJump; });
  for (const Index i : edges) follow(i);

  const Vector sample = pick(sides.r, sample_positions(count, kWanderPairs));
  const double range = quantile(sample, 0.95) - quantile(sample, 0.05);

  // A jump belongs to one excursion, the shortest.
  std::stable_sort(excursions_.begin(), excursions_.end(), [](const auto& a, const auto& b) {
    return a.last - a.first < b.last - b.first;
  });
  std::vector<char> paired(count + 1, 0);
  std::vector<Excursion> chosen;
  for (const Excursion& run : excursions_) {
    if (paired[run.first] != 0 || paired[run.last + 1] != 0) continue;
    paired[run.first] = paired[run.last + 1] = 1;
    chosen.push_back(run);
  }
  excursions_ = chosen;
  for (const Excursion& run : excursions_) {
    std::fill(paired.begin() + run.first, paired.begin() + run.last + 1, 1);
  }
  for (const Index i : edges) {
    if (paired[i] != 0 || i < 2 || i + 1 == count) continue;
    lone_jumps_.push_back(scores[i]);
    const double size = sides.r[i] - sides.before[i];
    if (std::abs(size) > sequence_prior::kLikeJump * range) crossings_.push_back(size);
  }
  std::sort(lone_jumps_.begin(), lone_jumps_.end());
  for (const Excursion& run : excursions_) {
    if (is_steady(run))
      steady_.emplace_back(std::copysign(run.size, run.out), run.last - run.first + 1);
  }
  std::sort(steady_.begin(), steady_.end());
}

double Offsets::wander(Index rows) const {
  return wander_[std::min<Index>(std::ilogb(as_real(rows)), length(wander_) - 1)];
}

// Looks for the jump back from the one into row `first`.
void Offsets::follow(Index first) {
  using namespace sequence_prior;
  const Array& r = sides_.r;
  const double base = sides_.before[first];
  const double out = std::abs(r[first] - base);
  if (out < least_) return;
  const Index end = std::min({first + kLongestOffset, first + r.size() / 2, r.size() - 1});
  double nearest = out;
  for (Index last = first; last < end; ++last) {
    nearest = std::min(nearest, std::abs(r[last] - base));
    if (nearest < kStaysAway * kJumpRatio * out || out < kBeyondWander * wander(last - first + 1))
      return;
    const double jump = r[last] - sides_.after[last];
    const double back = std::abs(jump);
    if (back < kJump * sides_.after_sd[last] || jump * (r[last] - base) < 0) continue;
    const double smaller = std::min(out, back);
    const double larger = std::max(out, back);
    if (smaller < std::max(kJumpRatio * larger, least_) || nearest < kStaysAway * smaller ||
        std::abs(sides_.after[last] - base) > kComesBack * larger) {
      continue;
    }
    const Excursion run{first, last,
                        std::copysign(smaller, r[first] - base) / sides_.before_sd[first],
                        -std::copysign(smaller, jump) / sides_.after_sd[last], smaller};
    if (is_the_exception(run)) excursions_.push_back(run);
    return;
  }
}

// The good rows between two offsets also leave and come back. The rows about them tell which.
bool Offsets::is_the_exception(const Excursion& run) const {
  const Array& r = sides_.r;
  const Index reach = std::max(3 * (run.last - run.first + 1), kSurroundingRows);
  const Index from = std::max<Index>(run.first - reach, 0);
  const Rows near =
      sample_positions(std::min(run.last + reach + 1, r.size()) - from, kSurroundingRows);
  const double usual = quantile(pick(r.tail(r.size() - from), near), 0.5);
  const double outside = (sides_.before[run.first] + sides_.after[run.last]) / 2;
  const double inside = outside + std::copysign(run.size, run.out);
  // A series that wanders far over so many rows cannot tell.
  const double slack = std::max(2 * wander(reach) - run.size / 2, 0.0);
  return std::abs(outside - usual) < std::abs(inside - usual) + slack;
}

// Whether it moves inside no more than the series does outside.
bool Offsets::is_steady(const Excursion& run) const {
  const Index steps = run.last - run.first;
  const auto inside = sides_.r.segment(run.first, steps + 1);
  return steps > 1 && (inside.tail(steps) - inside.head(steps)).abs().maxCoeff() < run.size / 2;
}

double Offsets::chance_of_jump(double score) const {
  const double like = sequence_prior::kLikeJump * score;
  const auto split = std::lower_bound(lone_jumps_.begin(), lone_jumps_.end(), like);
  const Index lone = score > 0 ? lone_jumps_.end() - split : split - lone_jumps_.begin();
  return std::max(tails_.p_value(score, 0) / 2, as_real(lone) / as_real(sides_.r.size()));
}

bool Offsets::is_state(double size) const {
  const auto crosses = [&](double by) {
    return std::any_of(crossings_.begin(), crossings_.end(),
                       [&](double lone) { return std::abs(lone - by) < std::abs(by) / 4; });
  };
  if (crosses(size) && crosses(-size)) return true;
  const auto from = std::lower_bound(steady_.begin(), steady_.end(),
                                     std::pair(size - std::abs(size) / 2, Index{0}));
  Index count = 0;
  Index rows = 0;
  for (auto run = from; run != steady_.end() && run->first <= size + std::abs(size) / 2; ++run) {
    rows += run->second;
    if (++count == sequence_prior::kStateVisits) return true;
  }
  return as_real(rows) > sequence_prior::kStateShare * as_real(sides_.r.size());
}

std::vector<Event> Offsets::events(double cutoff, Index open_rows) const {
  std::vector<Event> found = wild_runs();
  for (const Excursion& run : excursions_) {
    const Index rows = run.last - run.first + 1;
    if (rows == 1) continue;
    const double p = 2 * as_real(rows) * chance_of_jump(run.out) * chance_of_jump(run.back);
    if (p > cutoff) continue;
    // Erratic rows are no state, unless they only hop between two.
    const auto inside = sides_.r.segment(run.first, rows) - sides_.before[run.first];
    const bool state = inside.abs().maxCoeff() < 2 * inside.abs().minCoeff() &&
                       is_state(std::copysign(run.size, run.out));
    found.push_back({run.first, run.last, EventKind::kOffset, p,
                     state ? Finding::kSecondState : Finding::kOutlier});
  }
  for (const Event& event : open_ends(cutoff, open_rows)) found.push_back(event);
  return found;
}

// Junk raises the local scale with it, and so hides. It shows against the whole series: far from
// its quartiles, and with no way in or out through the values between.
std::vector<Event> Offsets::wild_runs() const {
  using namespace sequence_prior;
  const Array& r = sides_.r;
  const Rows sample = sample_positions(r.size(), kWanderPairs);
  const double low = quantile(pick(r, sample), 0.25);
  const double high = quantile(pick(r, sample), 0.75);
  const double sd = quantile(pick(sides_.before_sd, sample), 0.5);
  const Array far = (r - (low + high) / 2).abs() / std::max(high - low, 2 * sd);
  std::vector<Event> found;
  Index rows = 0;
  for (Index first = 1, last = 1; first < r.size(); first = ++last) {
    if (far[first] < kAwayRanges || far[first - 1] >= kAwayRanges) continue;
    while (last + 1 < r.size() && far[last + 1] >= kAwayRanges) ++last;
    const Index count = last - first + 1;
    if (count == 1 || last + 1 == r.size()) continue;
    const double out = r[first] - r[first - 1];
    const double back = r[last + 1] - r[last];
    const double size = quantile(far.segment(first, count), 0.5);
    if (size < kWildRanges || std::min(far[first], far[last]) < 2 * kAwayRanges ||
        is_steady({first, last, 0, 0, std::min(std::abs(out), std::abs(back))})) {
      continue;
    }
    rows += count;
    found.push_back(
        {first, last, EventKind::kOffset,
         as_real(count) * tails_.p_value(out / sd, 0) * tails_.p_value(back / sd, 0) / 2});
  }
  if (length(found) >= kStateVisits || as_real(rows) > kStateShare * as_real(r.size())) {
    for (Event& event : found) event.finding = Finding::kSecondState;
  }
  return found;
}

std::vector<Event> Offsets::open_ends(double cutoff, Index open_rows) const {
  std::vector<Event> found;
  const Array& r = sides_.r;
  const Index count = r.size();
  for (const bool start : {true, false}) {
    const Array& level = start ? sides_.after : sides_.before;
    const Array& sd = start ? sides_.after_sd : sides_.before_sd;
    double lowest = kInfinity;
    double highest = -kInfinity;
    Event event{0, -1, EventKind::kOffset, 1, Finding::kOpenEnded};
    for (Index k = 0; k < std::min(open_rows, count - 1); ++k) {
      const Index i = start ? k : count - 1 - k;
      lowest = std::min(lowest, r[i]);
      highest = std::max(highest, r[i]);
      const double jump = r[i] - level[i];
      const double away = std::max(lowest - level[i], level[i] - highest);
      if (k == 0 || away < std::max({std::abs(jump) / 2, least_,
                                     sequence_prior::kBeyondWander * wander(k + 1)}))
        continue;
      const double p = tails_.p_value(jump / sd[i], 0);
      const double common = chance_of_jump((start ? -jump : jump) / sd[i]) * as_real(count);
      if (p > cutoff / as_real(count) || common > kFewJumps) continue;
      // What lies beyond the jump must be the series' level, and no spike or storm.
      const Index beyond = std::min(kSurroundingRows, count - k - 1);
      const double usual = quantile(r.segment(start ? i + 1 : i - beyond, beyond), 0.5);
      if (std::max(lowest - usual, usual - highest) < std::abs(jump) / 2) continue;
      event = {start ? 0 : i, start ? i : count - 1, EventKind::kOffset, p, Finding::kOpenEnded};
    }
    if (event.last >= 0) found.push_back(event);
  }
  return found;
}

}  // namespace svrtrim
