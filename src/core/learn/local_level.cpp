#include "core/learn/local_level.h"

#include <algorithm>

#include "core/data/quantiles.h"
#include "core/data/selection.h"
#include "core/learn/sequence_priors.h"

namespace svrtrim {
namespace {

constexpr Index kLongWindow = 120;
constexpr Index kShortWindow = 15;
// The model is learnt from at most so many stretches of so many rows.
constexpr Index kStretches = 6;
constexpr Index kStretchRows = 200;

}  // namespace

double LocalLevel::wander(double elapsed) const {
  const double gap = std::min(std::abs(elapsed) / interval, 1e9);
  return (1 - h) * (power == 1 || gap < 1 ? gap : gap * gap);
}

Array LocalLevel::steps(const Sequence& series, const Array& r) const {
  Array result = Array::Constant(r.size(), kAbsent);
  for (Index i = 0, last = -1; i < r.size(); ++i) {
    if (std::isnan(r[i])) continue;
    if (last >= 0) {
      result[i] = (r[i] - r[last]) / std::sqrt(noise(series.width[i]) + noise(series.width[last]) +
                                               wander(series.time[i] - series.time[last]));
    }
    last = i;
  }
  return result;
}

OneSide LocalLevel::filter(const Sequence& series, const Array& r, const Array& s,
                           bool forwards) const {
  const Index count = r.size();
  OneSide side{Array(count), Array(count)};
  double mean = 0;
  double variance = kInfinity;
  double then = series.time[0];
  for (Index k = 0; k < count; ++k) {
    const Index i = forwards ? k : count - 1 - k;
    const double prior = variance + wander(series.time[i] - then);
    side.mean[i] = mean;
    side.variance[i] = prior;
    if (std::isnan(r[i])) continue;
    const double own = noise(series.width[i]);
    const double error = r[i] - mean;
    const double limit = sequence_prior::kJump * s[i];
    // After a jump the earlier rows say nothing of the level.
    const bool fresh = std::isinf(prior) || error * error > limit * limit * (prior + own);
    const double gain = fresh ? 1 : prior / (prior + own);
    mean = fresh ? r[i] : mean + gain * error;
    variance = gain * own;
    then = series.time[i];
  }
  return side;
}

LocalLevel LocalLevel::learn(const Sequence& series, const Array& r, const Array& grain,
                             double interval) {
  const Rows usable = rows_where(r.size(), [&](Index i) { return !std::isnan(r[i]); });
  Rows rows;
  for (const Index k : sample_positions((length(usable) - 1) / kStretchRows + 1, kStretches)) {
    rows.insert(rows.end(), usable.begin() + k * kStretchRows,
                usable.begin() + std::min((k + 1) * kStretchRows, length(usable)));
  }
  const Sequence some = series.select(rows);
  const Array values = pick(r, rows);
  const Array grains = pick(grain, rows);
  const Index count = length(rows) - 1;
  const auto likelihood = [&](const LocalLevel& model) {
    const Array s = windowed_size(model.steps(some, values), kLongWindow, 0.5) / kNormalQuartile;
    const Array scale = s.max(grains / 2) + 1e-150;
    const OneSide side = model.filter(some, values, scale, true);
    const Array sd = (scale * (side.variance + model.h * some.width.square()).sqrt()).tail(count);
    return working_likelihood((values - side.mean).tail(count) / sd, grains.tail(count) / sd) -
           sd.log().mean();
  };
  LocalLevel best{0.5, 1, interval};
  double highest = -kInfinity;
  const auto consider = [&](const LocalLevel& model) {
    const double value = likelihood(model);
    if (value <= highest) return;
    highest = value;
    best = model;
  };
  for (const double share : {0.02, 0.2, 0.5, 0.8, 0.95, 0.995}) consider({share, 1, interval});
  consider({best.h, 2, interval});
  return best;
}

Array windowed_size(const Array& errors, Index window, double share) {
  std::vector<double> sizes;
  sizes.reserve(errors.size());
  for (Index i = 0; i < errors.size(); ++i) {
    if (!std::isnan(errors[i])) sizes.push_back(std::abs(errors[i]));
  }
  Array result = Array::Zero(errors.size());
  if (sizes.empty()) return result;
  window = std::min(window, length(sizes));
  // The window moves by a third of its length at a time.
  const Index stride = std::max<Index>(window / 3, 1);
  const auto rank = static_cast<Index>(share * as_real(window));
  std::vector<double> near(window);
  for (Index i = 0, seen = 0, next = 0; i < errors.size(); ++i) {
    if (seen == next) {
      const Index first = std::clamp<Index>(seen - stride, 0, length(sizes) - window);
      std::copy_n(sizes.begin() + first, window, near.begin());
      select_rank(near.data(), window, rank);
      next += stride;
    }
    result[i] = near[rank];
    seen += static_cast<Index>(!std::isnan(errors[i]));
  }
  return result;
}

Array local_scale(const Array& errors, const Array& grain) {
  // The short window's median is off by a third by chance alone.
  const Array size =
      windowed_size(errors, kLongWindow, 0.5).max(0.67 * windowed_size(errors, kShortWindow, 0.5));
  return (size / kNormalQuartile).max(grain / 2);
}

}  // namespace svrtrim
