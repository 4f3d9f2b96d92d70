#include "core/profile/far_values.h"

#include <algorithm>
#include <cmath>

#include "core/data/quantiles.h"
#include "core/profile/gaps.h"

namespace svrtrim {
namespace {

// The normal score of the distance from which a row is outside the bulk.
constexpr double kFarDistance = 4;

Flags wild_values(const Array& sizes) {
  const GapTest test{1, false, prior::kLargestCrowd, prior::kWildGap};
  const Flags beyond =
      sizes > prior::kWild && find_gap(sizes, Vector::Ones(sizes.size()), test).beyond;
  // A crowd of wild values is a code, and so ties. One that varies is a second group.
  const Array values = pick(sizes, positive_rows(beyond.cast<double>()));
  const bool tied = 2 * (values == quantile(values, 0.5)).count() >= values.size();
  const bool few = as_real(values.size()) <= prior::few(as_real(sizes.size()));
  return beyond && Flags::Constant(sizes.size(), tied || few);
}

}  // namespace

double furthest_value(const Columns& x, const Rows& columns, const Scaling& scaling, Index i) {
  double furthest = 0;
  for (const Index j : columns) {
    const double distance = std::abs(x.data[j][i] - scaling.centre[j]);
    if (distance > 0) furthest = std::max(furthest, distance / scaling.spread[j]);
  }
  return furthest;
}

FarRows::FarRows(const Table& table, const Scaling& scaling, const RobustDistance& distance,
                 const Runtime& runtime)
    : far(Flags::Zero(table.rows())), wild(far) {
  // With fewer than three rows a column, a covariance would call too many rows far.
  if (distance.dimension() > 0 && table.rows() >= 3 * (distance.dimension() + 1)) {
    far = distance.squared(table.x, runtime).array() >
          chi_squared_cutoff(distance.dimension(), kFarDistance);
  }
  Array furthest = Array::Zero(table.rows());
  for (const Index j : table.size_columns()) {
    const Array sizes = (table.x.col(j).array() - scaling.centre[j]).abs() / scaling.spread[j];
    furthest = furthest.max(sizes);
    if (sizes.maxCoeff() > prior::kWild) wild = wild || wild_values(sizes);
  }
  far = far || furthest > prior::kWild;
  wild_score = std::max(prior::kWild, prior::kWildGap * wild.select(0, furthest).maxCoeff());
}

}  // namespace svrtrim
