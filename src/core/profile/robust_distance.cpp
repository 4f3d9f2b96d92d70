#include "core/profile/robust_distance.h"

#include <algorithm>
#include <cmath>

#include "core/data/quantiles.h"
#include "core/data/sampling.h"
#include "core/data/ties.h"
#include "core/linear/passes.h"
#include "core/linear/whitening.h"

namespace svrtrim {
namespace {

constexpr Index kSampleRows = 1000;
constexpr int kConcentrationSteps = 4;

}  // namespace

double chi_squared_cutoff(Index df, double normal_score) {
  const double variance = 2 / (9 * as_real(std::max<Index>(df, 1)));
  return as_real(df) * std::pow(1 - variance + normal_score * std::sqrt(variance), 3);
}

Rows concentrated_columns(const Columns& x) {
  const Rows rows = sample_rows(Vector::Ones(x.rows), kSampleRows);
  return rows_where(x.cols(), [&](Index j) {
    const Vector values = pick(x.col(j), rows);
    // A value that fills half the rows has two of them among some three in a row.
    const Index count = values.size() - 2;
    const double trace = 4 * kRoundingLevel * values.cwiseAbs().maxCoeff();
    const auto ties = [&](Index a, Index b) {
      return ((values.segment(a, count) - values.segment(b, count)).array().abs() <= trace).any();
    };
    if (count > 3 && !ties(0, 1) && !ties(1, 2) && !ties(0, 2)) return false;
    const auto share_at = [&](double share) {
      return (deviations_beyond_rounding(values, quantile(values, share)).array() == 0).count();
    };
    // A value that fills half the rows covers one of these two quantiles.
    return 2 * std::max(share_at(0.3), share_at(0.7)) >= values.size();
  });
}

RobustDistance::RobustDistance(const Table& table, const Vector& weights, const Runtime& runtime) {
  const Rows numeric = table.numeric_columns();
  const Matrix all = table.x.select(numeric).gather(
      sample_rows(weights, std::max(kSampleRows, 10 * length(numeric))));
  const Rows concentrated = concentrated_columns(Columns::of(all));
  const Rows varied = rows_where(all.cols(), [&](Index j) {
    return !std::binary_search(concentrated.begin(), concentrated.end(), j);
  });
  for (const Index j : varied) columns.push_back(numeric[j]);
  const Index p = length(columns);
  const Matrix sample =
      Columns::of(all).select(varied).gather(positive_rows(Vector::Ones(all.rows())));
  centre.resize(p);
  const Index n = sample.rows();
  Vector spread(p);
  for (Index j = 0; j < p; ++j) {
    centre[j] = weighted_quantile(sample.col(j), Vector::Ones(n), 0.5);
    spread[j] = quantile((sample.col(j).array() - centre[j]).abs(), 0.5);
  }
  const Columns points = Columns::of(sample);
  Vector distances;
  const auto measure = [&] {
    distances =
        row_squares(StandardisedColumns(points, {centre, Vector::Ones(p)}), transform, runtime);
    const double inflation = quantile(distances, 0.5) / chi_squared_cutoff(dimension(), 0);
    if (!(inflation > 0 && inflation < kInfinity)) return;
    distances /= inflation;
    transform /= std::sqrt(inflation);
  };
  Vector inside = Vector::Zero(n);
  const auto fit_within = [&](double limit) {
    const Vector next = (distances.array() <= limit * (1 + 1e-9)).cast<double>();
    if (next == inside) return;
    inside = next;
    centre = sample.transpose() * (inside / inside.sum());
    const StandardisedColumns centred(points, {centre, spread});
    transform = spread.cwiseInverse().asDiagonal() *
                whiten(gram(centred, inside / inside.sum(), runtime), runtime).transform;
    measure();
  };
  transform = spread.cwiseInverse().asDiagonal();
  measure();
  // With so few rows a covariance says more about chance than about the data.
  if (p == 0 || n < 2 * p + 2) return;
  const double half = (as_real(n + p) / 2 + 0.5) / as_real(n);
  for (int step = 0; step < kConcentrationSteps; ++step) fit_within(quantile(distances, half));
  for (int step = 0; step < 2; ++step) {
    fit_within(std::max(chi_squared_cutoff(dimension(), 2.5), quantile(distances, half)));
  }
}

Vector RobustDistance::squared(const Columns& x, const Runtime& runtime) const {
  return row_squares(StandardisedColumns(x.select(columns), {centre, Vector::Ones(centre.size())}),
                     transform, runtime);
}

void RobustDistance::save(Record& record) const {
  record.set("bulk_columns", columns);
  record.set("bulk_centre", centre);
  record.set("bulk_transform", transform);
}

RobustDistance RobustDistance::load(const Record& record, Index cols) {
  RobustDistance loaded;
  loaded.columns = record.positions("bulk_columns", cols);
  loaded.centre = record.vector("bulk_centre", length(loaded.columns));
  loaded.transform = record.matrix("bulk_transform", length(loaded.columns));
  return loaded;
}

}  // namespace svrtrim
