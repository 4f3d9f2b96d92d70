#include "core/data/scaling.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/data/quantiles.h"
#include "core/data/sampling.h"
#include "core/data/sparse_columns.h"
#include "core/data/ties.h"
#include "core/simd/loops.h"

namespace svrtrim {
namespace {

// The fence comes from a sample; the moments within it come from every row.
constexpr Index kFenceSample = 2000;
// In upper quartiles of the absolute deviations, about 7 normal standard deviations. Not a round
// number, so that integer data do not sit on it and change sides with their units.
constexpr double kFence = 6.1803;
// A sparse matrix of this size is read a whole column at a time, so it is scaled as a dense one is.
constexpr double kMostExpandedCells = 1e8;
constexpr Index kColumnsPerTask = 64;

// Wild values, such as missing-value codes, may fill the upper quartile. If they are more than a
// handful but fewer than half the rows, and a void parts them from the rest, this is the deviation
// at its near edge.
double edge_of_void(const Vector& deviations, const Vector& weights, double quartile) {
  const double limit = quartile / kFence;
  const auto in_void = [&](double value) { return value >= limit && value < quartile / 2; };
  if (std::any_of(deviations.data(), deviations.data() + deviations.size(), in_void))
    return kInfinity;
  const double edge = (deviations.array() < quartile / 2).select(deviations, 0).maxCoeff();
  const double within = without(weights, deviations.array() > edge).sum();
  // In a column that is mostly zero, a small value or two do not make the others wild.
  const bool many = (deviations.array() > edge).count() >= 5 &&
                    ((deviations.array() > 0 && deviations.array() <= edge).count() >= 5 ||
                     2 * without(weights, deviations.array() > 0).sum() < weights.sum());
  if (!(many && edge > 0 && 2 * within > weights.sum())) return kInfinity;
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
  const Vector deviations = deviations_beyond_rounding(values, median);
  // Ties with the median are left out, or a mostly zero column would fence out its other values.
  const Flags tied = deviations.array() == 0;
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

// The zeros count as one row with all their weight, so the fence comes from the other values
// however rare they are.
std::pair<double, double> of_stored_values(const SparseColumns& x, Index j,
                                           const VectorView& weights, double total) {
  const Index count = x.values(j).size();
  Vector values(count + 1);
  values << x.values(j), 0;
  Vector masses = Vector::Zero(count + 1);
  for (Index e = 0; e < count; ++e) masses[e] = weights[x.positions(j)[e]];
  const double stored = masses.sum();
  Rows sample = sample_rows(masses, kFenceSample);
  if (total - stored > 1e-12 * total) {
    masses[count] = total - stored;
    sample.push_back(count);
  }
  return centre_and_spread(values, masses, sample);
}

void scale_sparse(const SparseColumns& x, const VectorView& weights, const Rows& sample,
                  Scaling& scaling, const Runtime& runtime) {
  const bool small = as_real(x.rows()) * as_real(x.cols()) <= kMostExpandedCells;
  const double total = weights.sum();
  runtime.parallel((x.cols() + kColumnsPerTask - 1) / kColumnsPerTask, [&](Index task) {
    Vector column;
    for (Index j = task * kColumnsPerTask; j < std::min((task + 1) * kColumnsPerTask, x.cols());
         ++j) {
      runtime.poll();
      const bool whole = small || 4 * x.values(j).size() > x.rows();
      if (whole) {
        column.resize(x.rows());
        x.expand(j, 0, column);
      }
      std::tie(scaling.centre[j], scaling.spread[j]) =
          whole ? centre_and_spread(column, weights, sample)
                : of_stored_values(x, j, weights, total);
    }
  });
}

}  // namespace

Scaling robust_scaling(const Columns& x, const VectorView& weights, const Runtime& runtime) {
  const Rows sample = sample_rows(weights, kFenceSample);
  Scaling scaling{Vector(x.cols()), Vector(x.cols())};
  if (x.sparse) scale_sparse(*x.sparse, weights, sample, scaling, runtime);
  (x.rows >= kFenceSample ? runtime : runtime.nested()).parallel(length(x.data), [&](Index j) {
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
