#include "core/labels/far_values.h"

#include <algorithm>
#include <cmath>

#include "core/data/classes.h"
#include "core/data/quantiles.h"
#include "core/data/ties.h"

namespace svrtrim {
namespace {

constexpr Index kClassSample = 10000;
// In median deviations within the classes: ten standard deviations of a normal variable.
constexpr double kLeastReach = 15;
// A far value is this many times as far out as the last that is not.
constexpr double kGap = 5;
// More rows beyond a gap are a group of their own and no slip. So is a crowd, unless it holds only
// a few values, as codes do.
constexpr double kLargestShare = 0.25;
constexpr double kCrowdShare = 0.02;
constexpr double kMostCodes = 3;

// The range of the classes' medians, and how far a row typically lies from its own.
struct Bulk {
  double low = kInfinity;
  double high = -kInfinity;
  double unit = 0;

  double distance(double value) const { return std::max(low - value, value - high); }
};

Bulk find_bulk(const VectorView& values, const std::vector<Rows>& samples) {
  Bulk bulk;
  std::vector<double> deviations;
  for (const Rows& sample : samples) {
    if (sample.empty()) continue;
    const Vector own = pick(values, sample);
    const double median = quantile(own, 0.5);
    bulk.low = std::min(bulk.low, median);
    bulk.high = std::max(bulk.high, median);
    for (Index i = 0; i < own.size(); ++i) {
      // Ties with the median say nothing of the spread.
      const double deviation = std::abs(own[i] - median);
      if (deviation > kRoundingLevel * std::abs(median)) deviations.push_back(deviation);
    }
  }
  bulk.unit = quantile(Eigen::Map<Vector>(deviations.data(), length(deviations)), 0.5);
  return bulk;
}

// The largest distance that is on the near side of the first gap.
double reach(const VectorView& values, const Vector& weights, const Bulk& bulk) {
  const double near = kLeastReach / kGap * bulk.unit;
  const double farthest = std::max(bulk.low - values.minCoeff(), values.maxCoeff() - bulk.high);
  if (farthest <= kGap * near) return near;
  std::vector<double> outer;
  for (const Index i : positive_rows(weights)) {
    if (bulk.distance(values[i]) > near) outer.push_back(bulk.distance(values[i]));
  }
  std::sort(outer.begin(), outer.end(), std::greater<>());
  outer.push_back(near);
  const double rows = as_real(count_positive(weights));
  double found = outer[0];
  double distinct = 1;
  for (Index k = 1; k < length(outer) && as_real(k) <= kLargestShare * rows; ++k) {
    if (outer[k - 1] > kGap * outer[k]) found = outer[k];
    if (outer[k] < outer[k - 1]) ++distinct;
    if (distinct > kMostCodes && as_real(k + 1) > kMostCodes + kCrowdShare * rows) break;
  }
  return found;
}

}  // namespace

Matrix value_limits(const Table& table, const Vector& weights, const Runtime& runtime) {
  std::vector<Rows> samples = rows_by_class(table.response, positive_rows(weights));
  for (Rows& sample : samples) sample = sample_of(sample, kClassSample);
  Matrix limits = Eigen::RowVector2d(-kInfinity, kInfinity).replicate(length(table.variables), 1);
  runtime.parallel(limits.rows(), [&](Index j) {
    if (table.variables[j].is_factor()) return;
    const Eigen::Map<const Vector> values(table.variables[j].values, table.rows());
    const Bulk bulk = find_bulk(values, samples);
    if (!(bulk.unit > 0)) return;
    const double room = kGap * reach(values, weights, bulk);
    limits.row(j) << bulk.low - room, bulk.high + room;
  });
  return limits;
}

FarValues far_values(const Table& table, const Vector& weights, const Matrix& limits) {
  FarValues far;
  for (Index j = 0; j < limits.rows(); ++j) {
    const double* values = table.variables[j].values;
    const double low = limits(j, 0);
    const double high = limits(j, 1);
    for (Index i = 0; values != nullptr && i < table.rows(); ++i) {
      if (!(values[i] < low || values[i] > high) || weights[i] == 0) continue;
      if (table.known_good != nullptr && table.known_good[i] != 0) continue;
      far.rows.push_back(i);
      far.variables.push_back(j);
    }
  }
  return far;
}

}  // namespace svrtrim
