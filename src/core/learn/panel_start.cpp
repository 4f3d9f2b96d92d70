#include "core/learn/panel_start.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/data/blocks.h"
#include "core/learn/robust_start.h"
#include "core/panel/panel_problem.h"

namespace svrtrim {
namespace {

// Huber's constant, in standard deviations.
constexpr double kHuber = 1.345;

// Moves each level's effect to the median of its rows, factor by factor from the largest.
void median_polish(const Columns& x, const Rows& rows, Smoothed& fit, const Runtime& runtime) {
  Rows order(x.factors.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(),
                   [&](Index f, Index g) { return x.factors[f].levels > x.factors[g].levels; });
  for (const Index f : order) {
    const Index levels = x.factors[f].levels;
    const Grouping groups(x.factors[f], rows);
    Vector medians = Vector::Zero(levels);
    in_blocks(levels, runtime, [&](Index first, Index count) {
      std::vector<double> values;
      for (Index level = first; level < first + count; ++level) {
        values.resize(groups.size(level));
        if (values.empty()) continue;
        for (Index k = 0; k < length(values); ++k) {
          values[k] = fit.residual[groups.rows[groups.starts[level] + k]];
        }
        const auto upper = values.begin() + length(values) / 2;
        std::nth_element(values.begin(), upper, values.end());
        const bool odd = values.size() % 2 == 1;
        medians[level] = odd ? *upper : (*upper + *std::max_element(values.begin(), upper)) / 2;
      }
    });
    fit.theta.segment(x.cols() + first_level(x, f), levels) += medians;
    for (Index i = 0; i < x.rows; ++i) fit.residual[i] -= medians[x.factors[f].level(i)];
  }
}

}  // namespace

Flags far_within_levels(const Columns& x, const Flags& far) {
  const Vector majorities = level_sums(x, far.cast<double>() - 0.5);
  Vector excused = Vector::Zero(x.rows);
  add_effects(x, majorities.cwiseMax(0), excused);
  return far && excused.array() == 0;
}

Vector robust_panel(const Table& table, const Scaling& scaling, const Vector& weights,
                    const Runtime& runtime) {
  Matrix values(table.rows(), table.x.cols());
  StandardisedColumns(table.x, scaling).load({}, values);
  const Columns x = without_references(beside_factors(values, table.x));
  Problem problem;
  problem.y = within_reach(table.y());
  problem.cost = weights;
  // So slight a penalty that a level whose rows disagree is fitted between them, not to one.
  const double penalty = 1e-14;
  Vector theta = Vector::Zero(x.cols() + x.levels());
  solve_panel_rows(
      {x, problem, penalty * Matrix::Identity(x.cols(), x.cols()), penalty, weights.sum()}, theta,
      {1e-1, 100}, runtime);
  return theta;
}

// Medians settle each level, but cross a thinly linked panel slowly. Huber's weights do that.
void robust_effects(const Columns& x, const Rows& rows, double scale, Smoothed& fit,
                    const Runtime& runtime) {
  median_polish(x, rows, fit, runtime);
  Vector weights = long_vector(Vector::Zero(x.rows));
  if (!few_other_levels(x)) {
    const PanelSmoother effects(factors_of(x), Scaling::identity(0), fit.residual, runtime);
    Smoothed move = effects.at(Vector::Zero(x.levels()));
    for (int step = 0; step < 2; ++step) {
      for (const Index i : rows)
        weights[i] = std::min(kHuber * scale / std::abs(move.residual[i]), 1.0);
      effects.move(weights, move);
    }
    fit.theta.tail(x.levels()) += move.theta;
    fit.residual = move.residual;
    median_polish(x, rows, fit, runtime);
  }
  // A median of few rows is about as uncertain as their mean.
  for (const Index i : rows) weights[i] = 1;
  add_effects(x, level_sums(x, weights).cwiseMax(1).cwiseInverse(), fit.variance);
}

}  // namespace svrtrim
