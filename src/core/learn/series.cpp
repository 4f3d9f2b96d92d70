#include "core/learn/series.h"

#include <Eigen/Cholesky>
#include <algorithm>
#include <numeric>

#include "core/data/quantiles.h"
#include "core/learn/seasons.h"
#include "core/learn/sequence_priors.h"

namespace svrtrim {
namespace {

constexpr Index kHarmonics = 3;
constexpr double kTwoPi = 6.283185307179586;
constexpr Index kRegressionSteps = 5000;
// The model's form is chosen on a stretch of at most so many rows, in the middle of the series.
constexpr Index kFormRows = 8000;

Matrix with_harmonics(const Sequence& series, const Vector& cycles) {
  Matrix design(series.size(), series.x.cols() + 2 * kHarmonics * cycles.size());
  design.leftCols(series.x.cols()) = series.x;
  for (Index c = 0, j = series.x.cols(); c < cycles.size(); ++c) {
    for (Index k = 1; k <= kHarmonics; ++k) {
      const Array angle = series.time * (kTwoPi * as_real(k) / cycles[c]);
      design.col(j++) = angle.sin();
      design.col(j++) = angle.cos();
    }
  }
  return design;
}

// Some rows with a value whose predecessors have one too.
Rows step_rows(const Array& y, Index size) {
  const Rows all =
      rows_where(y.size(), [&](Index i) { return i > 0 && !std::isnan(y[i] - y[i - 1]); });
  Rows rows = sample_positions(length(all), size);
  for (Index& row : rows) row = all[row];
  return rows;
}

Matrix steps_into(const MatrixView& values, const Rows& rows) {
  return Matrix::NullaryExpr(length(rows), values.cols(), [&](Index k, Index j) {
    return values(rows[k], j) - values(rows[k] - 1, j);
  });
}

// By Cauchy weights on the residuals. A step far out in x starts with little weight, since a wrong
// predictor would otherwise decide its own slope.
Vector robust_slopes(const Matrix& design, const Array& values) {
  const Rows rows = step_rows(values, kRegressionSteps);
  Vector slopes = Vector::Zero(design.cols());
  if (design.cols() == 0 || length(rows) < 3 * design.cols()) return slopes;
  Matrix x = steps_into(design, rows);
  const Vector y = steps_into(values.matrix(), rows);
  Vector units(x.cols());
  for (Index j = 0; j < x.cols(); ++j) {
    const Vector sizes = x.col(j).cwiseAbs();
    const double usual = quantile(pick(sizes, positive_rows(sizes)), 0.5);
    units[j] = usual > 0 ? usual : 1;
    x.col(j) /= units[j];
  }
  const Array far = x.cwiseAbs().rowwise().maxCoeff().array().max(4) / 4;
  Array weights = far.pow(-4);
  for (int pass = 0; pass < 12; ++pass) {
    const Matrix weighted = weights.matrix().asDiagonal() * x;
    Matrix products = weighted.transpose() * x;
    products.diagonal().array() += 1e-8 * products.diagonal().array() + 1e-12;
    slopes = products.ldlt().solve(weighted.transpose() * y);
    const Array residuals = y - x * slopes;
    const double scale = std::max(median_scale(residuals), 1e-6 * residuals.abs().mean());
    if (scale == 0) break;
    weights = 1 / (1 + (residuals / (2.4 * scale)).square()) / far.square();
  }
  return slopes.cwiseQuotient(units);
}

// The working likelihood of the steps, in the units of y.
double step_likelihood(const SeriesModel& model, const Sequence& series, const Array& y,
                       const Array& seen, double step) {
  Rows rows = step_rows(y, kRegressionSteps / 2);
  // Rests at zero would favour whichever scale is steepest there.
  const auto repeats = [&](Index i) { return y[i] == y[i - 1]; };
  rows.erase(std::remove_if(rows.begin(), rows.end(), repeats), rows.end());
  const Array r = y.unaryExpr(model.g) - model.foreseen(series, seen);
  const Array slopes = pick(y, rows).unaryExpr([&](double value) { return model.g.slope(value); });
  if (rows.empty()) return 0;
  return working_likelihood(steps_into(r.matrix(), rows), step * slopes) + slopes.log().mean();
}

void learn_slopes(SeriesModel& model, const Sequence& series, const Array& y) {
  if (series.x.cols() + model.cycles.size() == 0) return;
  model.slopes = robust_slopes(with_harmonics(series, model.cycles), y.unaryExpr(model.g));
}

// Each part is added only if it makes the steps likelier.
void choose_form(SeriesModel& model, const Sequence& series, const Array& y, const Array& seen,
                 double step) {
  learn_slopes(model, series, y);
  const Seasons seasons(series.time, model.level.interval);
  model.periods = seasons.find(seen - model.foreseen(series, y), model.grain(series, step));
  double best = step_likelihood(model, series, y, seen, step);
  const auto consider = [&](SeriesModel other) {
    learn_slopes(other, series, y);
    const double added = as_real(other.slopes.size() - model.slopes.size() + 1);
    const double likelihood = step_likelihood(other, series, y, seen, step);
    if (likelihood < best + sequence_prior::kLeastGain + 2 * added / as_real(y.size())) return;
    best = likelihood;
    model = other;
  };
  for (const double cycle : seasons.regular() ? std::vector<double>() : seasons.calendar_cycles()) {
    SeriesModel other = model;
    other.cycles.conservativeResize(model.cycles.size() + 1);
    other.cycles[model.cycles.size()] = cycle;
    consider(other);
  }
  for (const Stabiliser& g : Stabiliser::candidates(y, step)) {
    SeriesModel other = model;
    other.g = g;
    if (g.c > 0) consider(other);
  }
}

}  // namespace

SeriesModel SeriesModel::learn(const Sequence& series, const Array& y, const Array& seen,
                               double step) {
  SeriesModel model;
  model.level.interval = usual_interval(series.time);
  const Rows usable = rows_where(y.size(), [&](Index i) { return !std::isnan(y[i]); });
  const Index spare = std::max<Index>(length(usable) - kFormRows, 0) / 2;
  Rows middle(usable[length(usable) - 1 - spare] - usable[spare] + 1);
  std::iota(middle.begin(), middle.end(), usable[spare]);
  const Sequence some = series.select(middle);
  const Array values = pick(y, middle);
  const Array with_atoms = pick(seen, middle);
  choose_form(model, some, values, with_atoms, step);
  if (spare > 0) learn_slopes(model, series, y);
  model.level =
      LocalLevel::learn(some, values.unaryExpr(model.g) - model.foreseen(some, with_atoms),
                        model.grain(some, step), model.level.interval);
  return model;
}

Array SeriesModel::foreseen(const Sequence& series, const Array& y) const {
  Array known = with_harmonics(series, cycles) * slopes;
  if (periods.empty()) return known;
  return known + Seasons(series.time, level.interval).of(y.unaryExpr(g) - known, periods);
}

Array SeriesModel::grain(const Sequence& series, double step) const {
  return series.y.unaryExpr([&](double y) { return step * g.slope(y); });
}

void SeriesModel::save(Record& record) const {
  record.set("form", Eigen::Vector4d(g.c, level.h, level.power, level.interval));
  record.set("cycles", cycles);
  record.set("slopes", slopes);
  record.set("periods", periods);
}

SeriesModel SeriesModel::load(const Record& record, Index columns) {
  const Vector form = record.vector("form", 4);
  const Vector cycles = record.vector("cycles");
  const Rows periods = record.positions("periods", std::numeric_limits<int>::max());
  if (std::count(periods.begin(), periods.end(), 0) > 0) throw Damaged("periods");
  if (!form.allFinite() || form.tail(3).minCoeff() <= 0) throw Damaged("form");
  return {{form[0]},
          cycles,
          record.vector("slopes", columns + 2 * kHarmonics * cycles.size()),
          periods,
          {form[1], form[2], form[3]}};
}

}  // namespace svrtrim
