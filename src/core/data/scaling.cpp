#include "core/data/scaling.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/data/quantiles.h"
#include "core/data/sampling.h"
#include "core/simd/loops.h"

namespace svrtrim {
namespace {

// The fence comes from a sample; the moments within it come from every row.
constexpr Index kFenceSample = 2000;
// In upper quartiles of the absolute deviations, about 7 normal standard deviations. Not a round
// number, so that integer data do not sit on it and change sides with their units.
constexpr double kFence = 6.1803;
constexpr double kRoundingLevel = 16 * kUnitRoundoff;

// Wild values, such as missing-value codes, may fill the upper quartile. If they are more than a
// handful but fewer than half the rows, and a void parts them from the rest, this is the deviation
// at its near edge.
double edge_of_void(const Vector& deviations, const Vector& weights, double quartile) {
  const double limit = quartile / kFence;
  const double edge = (deviations.array() < quartile / 2).select(deviations, 0).maxCoeff();
  const double within = without(weights, deviations.array() > edge).sum();
  const bool many = (deviations.array() > edge).count() >= 5;
  if (!(many && edge > 0 && edge < limit && 2 * within > weights.sum())) return kInfinity;
  // Several codes may each have a void before them.
  const double middle = weighted_quantile(
      deviations, without(weights, deviations.array() == 0 || deviations.array() > edge), 0.75);
  return std::min(middle, edge_of_void(deviations, weights, middle));
}

std::pair<double, double> centre_and_spread(const VectorView& x, const VectorView& weights,
                                            const Rows& sample) {
  const Vector values = pick(x, sample);
  const Vector sample_weights = pick(weights, sample);
  const double median = weighted_quantile(values, sample_weights, 0.5);
  const Vector deviations = (values.array() - median).abs();
  // Ties with the median are left out, or a mostly zero column would fence out its other values.
  const Flags tied = deviations.array() <= kRoundingLevel * std::abs(median);
  double unit = weighted_quantile(deviations, without(sample_weights, tied), 0.75);
  unit = std::min(unit, edge_of_void(deviations, sample_weights, unit));

  const auto moments_in = [&](double scale) {
    return simd::loops().moments(x.data(), weights.data(), x.size(), median, 1 / scale, kFence);
  };
  simd::Moments moments = moments_in(unit > 0 ? unit : 1);
  const double range = moments.high - moments.low;
  if (range <= kRoundingLevel * std::abs(median) || range < 1e-300) return {median, 0};
  if (unit == 0) {
    unit = range;
    moments = moments_in(unit);
  }
  const double mean = moments.sum / moments.weight;
  const double variance = std::max(moments.squares / moments.weight - mean * mean, 0.0);
  // Only a two-valued column attains this bound on the variance.
  const double bound =
      ((moments.high - median) / unit - mean) * (mean - (moments.low - median) / unit);
  const double spread = variance >= (1 - 1e-9) * bound ? range / 2 : unit * std::sqrt(variance);
  return {median + unit * mean, spread > 0 ? spread : unit};
}

}  // namespace

Scaling robust_scaling(const Columns& x, const VectorView& weights, const Runtime& runtime) {
  const Rows sample = sample_rows(weights, kFenceSample);
  Scaling scaling{Vector(x.cols()), Vector(x.cols())};
  (x.rows > kFenceSample ? runtime : runtime.nested()).parallel(x.cols(), [&](Index j) {
    runtime.poll();
    std::tie(scaling.centre[j], scaling.spread[j]) = centre_and_spread(x.col(j), weights, sample);
  });
  if (!scaling.centre.allFinite() || !scaling.spread.allFinite()) throw Overflow();
  return scaling;
}

Scaling uncentred(Scaling scaling) {
  scaling.spread = (scaling.spread.array() > 0).select(scaling.spread, scaling.centre.cwiseAbs());
  scaling.centre.setZero();
  return scaling;
}

}  // namespace svrtrim
