#include "core/labels/coding.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>

#include "core/data/scaling.h"

namespace svrtrim {
namespace {

constexpr Index kMostLevels = 300;
// A variable with fewer equally common values than this is coarse.
constexpr double kManyValues = 7.5;
// Beyond this many standard deviations a value counts by its logarithm.
constexpr double kLinearRange = 2;
// Even a logarithm must stop somewhere, or one value could overflow a sum of squares.
constexpr double kFarthest = 1e6;

// The levels that several rows have, though not all of them.
Rows common_levels(const Variable& factor, const Rows& rows) {
  Rows counts(factor.levels, 0);
  for (const Index i : rows) ++counts[factor.level(i)];
  Rows sorted = counts;
  std::sort(sorted.begin(), sorted.end(), std::greater<>());
  const Index too_few = factor.levels > kMostLevels ? std::max<Index>(sorted[kMostLevels], 1) : 1;
  return rows_where(factor.levels,
                    [&](Index k) { return counts[k] > too_few && counts[k] < length(rows); });
}

}  // namespace

Coding::Coding(const Variables& variables, const Rows& rows, const Runtime& runtime) {
  std::vector<double> centres;
  std::vector<double> spreads;
  const auto add = [&](Index source, double centre, double spread) {
    sources_.push_back(source);
    centres.push_back(centre);
    spreads.push_back(spread);
  };
  for (Index j = 0; j < length(variables); ++j) {
    const Variable& variable = variables[j];
    if (variable.is_factor()) {
      for (const Index level : common_levels(variable, rows)) add(j, as_real(level + 1), 0);
      continue;
    }
    const Matrix values =
        Vector::NullaryExpr(length(rows), [&](Index k) { return variable.values[rows[k]]; });
    const Scaling scaling =
        robust_scaling(Columns::of(values), Vector::Ones(values.rows()), runtime.nested());
    if (scaling.varying() > 0) add(j, scaling.centre[0], scaling.spread[0]);
  }
  centres_ = Eigen::Map<Vector>(centres.data(), cols());
  spreads_ = Eigen::Map<Vector>(spreads.data(), cols());
}

Coding::Coding(const Record& record, const Variables& variables)
    : sources_(record.positions("sources", length(variables))),
      centres_(record.vector("centres", cols())),
      spreads_(record.vector("spreads", cols())) {
  for (Index j = 0; j < cols(); ++j) {
    if (variables[sources_[j]].is_factor() != (spreads_[j] == 0)) throw Damaged("spreads");
  }
}

void Coding::save(Record& record) const {
  record.set("sources", sources_);
  record.set("centres", centres_);
  record.set("spreads", spreads_);
}

Flags Coding::coarse_columns(const Matrix& points) const {
  // The chance that two rows share a variable's value.
  std::map<Index, double> shared;
  for (Index j = 0; j < cols(); ++j) {
    std::vector<double> values(points.col(j).data(), points.col(j).data() + points.rows());
    std::sort(values.begin(), values.end());
    for (auto first = values.begin(), last = first; first != values.end(); first = last) {
      last = std::upper_bound(first, values.end(), *first);
      const double share = as_real(last - first) / as_real(points.rows());
      if (spreads_[j] > 0 || *first > 0) shared[sources_[j]] += share * share;
    }
  }
  return Flags::NullaryExpr(cols(), [&](Index j) { return shared[sources_[j]] * kManyValues > 1; });
}

Matrix Coding::points(const Variables& variables, const Rows& rows) const {
  Matrix points(length(rows), cols());
  for (Index j = 0; j < cols(); ++j) {
    const Variable& variable = variables[sources_[j]];
    for (Index k = 0; k < points.rows(); ++k) {
      if (variable.is_factor()) {
        // Two levels are then as far apart as the two values of a standardised indicator.
        points(k, j) = variable.codes[rows[k]] == centres_[j] ? std::sqrt(2.0) : 0;
      } else {
        const double standard = (variable.values[rows[k]] - centres_[j]) / spreads_[j];
        points(k, j) =
            kLinearRange * std::asinh(std::clamp(standard / kLinearRange, -kFarthest, kFarthest));
      }
    }
  }
  return points;
}

}  // namespace svrtrim
