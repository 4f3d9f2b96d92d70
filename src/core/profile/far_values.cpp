#include "core/profile/far_values.h"

#include <algorithm>
#include <cmath>

#include "core/data/quantiles.h"
#include "core/data/selection.h"
#include "core/profile/column_profile.h"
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

// The rows with a code at one end of this column. A real value so far out would take its responses
// with it, so theirs must be ordinary.
Flags coded_values(const VectorView& column, const VectorView& y) {
  Flags coded = Flags::Zero(column.size());
  for (const double end : {column.minCoeff(), column.maxCoeff()}) {
    const Flags tied = column.array() == end;
    if (as_real(tied.count()) < prior::kNotableShare * as_real(tied.size()) + 1) continue;
    Vector sorted = column;
    sort_items(sorted.data(), sorted.size());
    if (!is_among(end, ColumnProfile::of(sorted, 0).codes, 0)) continue;
    const double middle = weighted_quantile(y, tied.cast<double>(), 0.5);
    const double rank = as_real((!tied && y.array() < middle).count()) / as_real((!tied).count());
    if (std::min(rank, 1 - rank) > prior::kNotableShare) coded = coded || tied;
  }
  return coded;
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
    // The columns of a spline tie at their ends by design.
    if (table.sources[j].size() == 1) wild = wild || coded_values(table.x.col(j), table.y());
  }
  far = far || wild || furthest > prior::kWild;
  wild_score = std::max(prior::kWild, prior::kWildGap * wild.select(0, furthest).maxCoeff());
}

}  // namespace svrtrim
