#include "core/learn/population_curve.h"

#include <algorithm>

#include "core/data/quantiles.h"

namespace svrtrim {
namespace {

constexpr Index kMostSpans = 20;
// With more such predictors than this they are no groups, but describe each subject.
constexpr Index kMostGroups = 8;

// The last knot at or before a time, but for the last of all.
Index span_of(const Vector& knots, double time) {
  return std::upper_bound(knots.data() + 1, knots.data() + knots.size() - 1, time) - knots.data() -
         1;
}

}  // namespace

PopulationCurve PopulationCurve::of(const Sequence& visits) {
  PopulationCurve curve;
  std::vector<double> times(visits.time.data(), visits.time.data() + visits.size());
  std::sort(times.begin(), times.end());
  const auto spans =
      std::clamp<Index>(std::llround(std::sqrt(visits.size()) / 2) - 2, 1, kMostSpans);
  std::vector<double> knots;
  for (Index k = 0; k <= spans; ++k) knots.push_back(times[k * (visits.size() - 1) / spans]);
  knots.erase(std::unique(knots.begin(), knots.end()), knots.end());
  curve.knots = Eigen::Map<Vector>(knots.data(), length(knots));

  const Matrix& x = visits.x;
  curve.centres = curve.spreads = Vector(x.cols());
  for (Index j = 0; j < x.cols(); ++j) {
    curve.centres[j] = quantile(x.col(j), 0.5);
    const Vector sizes = (x.col(j).array() - curve.centres[j]).abs();
    const double usual = quantile(pick(sizes, positive_rows(sizes)), 0.5);
    curve.spreads[j] = usual > 0 ? usual : 1;
    const Rows changes = rows_where(
        visits.size(), [&](Index i) { return !visits.is_first(i) && x(i, j) != x(i - 1, j); });
    if (changes.empty() && usual > 0) curve.groups.push_back(j);
  }
  // Each curve needs several subjects.
  const Index room = std::min(kMostGroups, length(visits.by_subject()) / 4 - 1);
  if (length(curve.groups) > room || length(knots) == 1) curve.groups.clear();
  return curve;
}

// The B-splines, by the recursion of Cox and de Boor.
Vector PopulationCurve::spline(double time) const {
  const Index last = knots.size() - 1;
  if (last == 0) return Vector::Ones(1);
  const Index span = span_of(knots, time);
  const auto knot = [&](Index k) { return knots[std::clamp<Index>(k, 0, last)]; };
  Vector values = Vector::Zero(splines());
  values[span] = 1;
  for (Index degree = 1; degree <= 3; ++degree) {
    double carried = 0;
    for (Index k = 0; k < degree; ++k) {
      const double right = knot(span + k + 1) - time;
      const double left = time - knot(span + k + 1 - degree);
      const double share = values[span + k] / (right + left);
      values[span + k] = carried + right * share;
      carried = left * share;
    }
    values[span + degree] = carried;
  }
  return values;
}

Matrix PopulationCurve::design(const Sequence& visits, const Rows& rows) const {
  Matrix design(length(rows), cols());
  const Index last = knots.size() - 1;
  for (Index k = 0; k < length(rows); ++k) {
    const double time = visits.time[rows[k]];
    const double inside = std::clamp(time, knots[0], knots[last]);
    Vector basis = spline(inside);
    if (time != inside && last > 0) {
      const double before = knots[time > inside ? last - 1 : 1];
      basis += (basis - spline(before)) * ((time - inside) / (inside - before));
    }
    const Vector x = (visits.x.row(rows[k]).transpose() - centres).cwiseQuotient(spreads);
    design.row(k).head(splines()) = basis;
    design.row(k).segment(splines(), x.size()) = x;
    for (Index m = 0; m < length(groups); ++m) {
      design.row(k).segment(splines() * (m + 1) + x.size(), splines()) = x[groups[m]] * basis;
    }
  }
  return design;
}

double PopulationCurve::progress(double time) const {
  if (knots.size() == 1) return 0.5;
  const Index span = span_of(knots, time);
  return (as_real(span) + (time - knots[span]) / (knots[span + 1] - knots[span])) /
         as_real(knots.size() - 1);
}

void PopulationCurve::save(Record& record) const {
  record.set("knots", knots);
  record.set("centres", centres);
  record.set("spreads", spreads);
  record.set("groups", groups);
}

PopulationCurve PopulationCurve::load(const Record& record, Index columns) {
  if (record.vector("knots").size() == 0) throw Damaged("knots");
  return {record.vector("knots"), record.vector("centres", columns),
          record.vector("spreads", columns), record.positions("groups", columns)};
}

}  // namespace svrtrim
