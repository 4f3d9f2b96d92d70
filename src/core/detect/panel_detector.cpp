#include "core/detect/panel_detector.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "core/detect/panel_sample.h"
#include "core/detect/robust_rule.h"
#include "core/linear/passes.h"
#include "core/model/panel_smoother.h"
#include "core/panel/panel_problem.h"
#include "core/priors.h"

namespace svrtrim {
namespace {

constexpr int kMostRefits = 4;
// Huber's constant, in standard deviations.
constexpr double kHuber = 1.345;
constexpr Index kParts = 16;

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
    runtime.parallel(kParts, [&](Index part) {
      runtime.poll();
      std::vector<double> values;
      for (Index level = part * levels / kParts; level < (part + 1) * levels / kParts; ++level) {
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

// Carries what a sample has taught over to all the rows.
class WholePanel {
 public:
  WholePanel(const Table& table, const Vector& weights, Learnt sample, const Runtime& runtime)
      : table_(table),
        runtime_(runtime),
        sample_(std::move(sample)),
        detector_(*sample_.detector),
        y_(detector_.response.standardise(table.y())),
        smoother_(table.x, detector_.curve.scaling, y_, runtime),
        fit_(smoother_.at(detector_.theta)),
        rows_(rows_where(
            table.rows(),
            [&](Index i) { return weights[i] > 0 && !holds(i, detector_.noise.atoms); })),
        log_scales_(table.rows()),
        precisions_(long_vector(Vector::Zero(table.rows()))) {}

  // If the sample is `complete`, but for rows alone in their level, its own inliers stand.
  Learnt learn(bool complete) {
    if (complete) {
      take_sample_inliers();
      smoother_.refit(precisions_, fit_);
    } else {
      start();
      for (int step = 1; choose_inliers() > kSettledShare || step == 1; ++step) {
        smoother_.refit(precisions_, fit_);
        if (step == kMostRefits) break;
        if (step == 1) learn_level_spreads();
      }
    }
    return finish(complete);
  }

 private:
  bool holds(Index i, const Vector& values) const {
    return values.size() > 0 && is_among(y_[i], values, detector_.noise.rounding);
  }

  double precision(Index i) const {
    return std::pow(detector_.typical_scale, 2) / detector_.noise.variance({0, 0, log_scales_[i]});
  }

  void find_scales() {
    const Vector fitted = long_vector(y_ - fit_.residual);
    const Covariates covariates(table_, fitted.data());
    runtime_.parallel(kParts, [&](Index part) {
      runtime_.poll();
      for (Index i = part * y_.size() / kParts; i < (part + 1) * y_.size() / kParts; ++i) {
        log_scales_[i] = detector_.noise.log_scale(covariates, i);
      }
    });
  }

  void take_sample_inliers() {
    find_scales();
    for (const Index i : rows_) precisions_[i] = precision(i);
    for (Index k = 0; k < length(sample_.rows); ++k) {
      if (!sample_.left_out[k].inlier) precisions_[sample_.rows[k]] = 0;
    }
  }

  // Medians settle each level, but cross a thinly linked panel slowly. Huber's weights do that.
  void start() {
    Rows voters = rows_;
    const auto coded = [&](Index i) { return holds(i, sample_.codes); };
    voters.erase(std::remove_if(voters.begin(), voters.end(), coded), voters.end());
    median_polish(table_.x, voters, fit_, runtime_);
    if (!few_other_levels(table_.x)) {
      const PanelSmoother effects(factors_of(table_.x), Scaling::identity(0), fit_.residual,
                                  runtime_);
      Smoothed move = effects.at(Vector::Zero(table_.x.levels()));
      Vector weights = precisions_;
      for (int step = 0; step < 2; ++step) {
        for (const Index i : voters) {
          weights[i] = std::min(kHuber * detector_.typical_scale / std::abs(move.residual[i]), 1.0);
        }
        effects.move(weights, move);
      }
      fit_.theta.tail(table_.x.levels()) += move.theta;
      fit_.residual = move.residual;
      median_polish(table_.x, voters, fit_, runtime_);
    }
    find_scales();
    // A median of few rows is about as uncertain as their mean.
    Vector present = Vector::Zero(y_.size());
    for (const Index i : voters) present[i] = 1;
    add_effects(table_.x, level_sums(table_.x, present).cwiseMax(1).cwiseInverse(), fit_.variance);
  }

  LeftOut left_out(Index i) const {
    const double others = std::max(1 - precisions_[i] * fit_.variance[i], 1e-12);
    const double variance = fit_.variance[i] / others;
    if (variance * precision(i) > prior::kUninformative * prior::kUninformative) {
      return {{fit_.residual[i], 0, log_scales_[i]}, {}, true};
    }
    return {{fit_.residual[i] / others, variance * std::pow(detector_.typical_scale, 2),
             log_scales_[i]},
            {}};
  }

  // If the spread differs between a factor's levels, those outside the sample need their own.
  void learn_level_spreads() {
    const Covariates covariates(table_, nullptr);
    for (Term& term : detector_.noise.log_spread.terms) {
      const Variable& factor = covariates.all[term.covariate];
      if (!factor.is_factor()) continue;
      Flags sampled = Flags::Zero(factor.levels);
      for (const Index i : sample_.rows) sampled[factor.level(i)] = true;
      Rows rows;
      Rows levels;
      std::vector<Residual> residuals;
      for (const Index i : rows_) {
        if (sampled[factor.level(i)] || holds(i, sample_.codes)) continue;
        const LeftOut row = left_out(i);
        if (row.unsupported) continue;
        rows.push_back(i);
        levels.push_back(factor.level(i));
        residuals.push_back(row.residual);
      }
      if (rows.empty()) continue;
      learn_new_levels(term, levels, detector_.noise, residuals);
      for (Index k = 0; k < length(rows); ++k) {
        log_scales_[rows[k]] = residuals[k].log_scale;
        if (precisions_[rows[k]] > 0) precisions_[rows[k]] = precision(rows[k]);
      }
      smoother_.refit(precisions_, fit_);
    }
  }

  // Returns the share of the rows that moved.
  double choose_inliers() {
    next_ = precisions_;
    runtime_.parallel(kParts, [&](Index part) {
      runtime_.poll();
      for (Index k = part * length(rows_) / kParts; k < (part + 1) * length(rows_) / kParts; ++k) {
        const Index i = rows_[k];
        const double score = detector_.noise.score(left_out(i).residual);
        const bool inlier = std::abs(score) <= prior::kInlier && !holds(i, sample_.codes);
        next_[i] = inlier ? precision(i) : 0;
      }
    });
    const double moved =
        (presence(next_) - presence(precisions_)).abs().sum() / as_real(length(rows_));
    if (moved > kSettledShare) precisions_.swap(next_);
    return moved;
  }

  Learnt finish(bool complete) {
    const Vector fitted = long_vector(y_ - fit_.residual);
    const Variables bends = bend_covariates(table_, fitted.data());
    std::vector<LeftOut> all(rows_.size());
    runtime_.parallel(kParts, [&](Index part) {
      runtime_.poll();
      for (Index k = part * length(rows_) / kParts; k < (part + 1) * length(rows_) / kParts; ++k) {
        all[k] = left_out(rows_[k]);
        all[k].bend = detector_.bend.at(bends, rows_[k]);
      }
    });
    for (Index k = 0; k < length(sample_.rows); ++k) {
      const auto place = std::lower_bound(rows_.begin(), rows_.end(), sample_.rows[k]);
      LeftOut& row = all[place - rows_.begin()];
      if (complete) row = sample_.left_out[k];
      row.accused = sample_.left_out[k].accused;
      row.in_crowd = sample_.left_out[k].in_crowd;
      row.glaring = sample_.left_out[k].glaring;
      row.residual.log_scale = sample_.left_out[k].residual.log_scale;
    }
    const PanelSystem& system = smoother_.system();
    detector_.theta = fit_.theta;
    detector_.transform = detector_.typical_scale * fit_.transform;
    detector_.levels.resize(table_.x.levels(), 1 + table_.x.cols());
    detector_.levels.col(0) =
        std::pow(detector_.typical_scale, 2) * system.levels().diagonal().cwiseInverse();
    detector_.levels.rightCols(table_.x.cols()) = system.column_effects();
    return {std::move(detector_), std::move(rows_), std::move(all), sample_.codes, sample_.crowd};
  }

  const Table& table_;
  const Runtime& runtime_;
  Learnt sample_;
  Detector& detector_;
  Vector y_;
  PanelSmoother smoother_;
  Smoothed fit_;
  Rows rows_;  // Those with a weight whose response is no atom.
  std::vector<Estimate> log_scales_;
  Vector precisions_;  // Of the inliers, against the typical scale. Zero for the other rows.
  Vector next_;
};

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
  // How far beyond the fit a row lies makes no difference to it.
  problem.y = table.y().cwiseMax(-1e6).cwiseMin(1e6);
  problem.cost = weights;
  // So slight a penalty that a level whose rows disagree is fitted between them, not to one.
  const double penalty = 1e-14;
  Vector theta = Vector::Zero(x.cols() + x.levels());
  solve_panel_rows(
      {x, problem, penalty * Matrix::Identity(x.cols(), x.cols()), penalty, weights.sum()}, theta,
      {1e-1, 100}, runtime);
  return theta;
}

Learnt learn_panel_detector(const Table& table, const Rows& rows, const Vector& weights,
                            const ModelSpec& model, const RobustSpec& spec,
                            const Runtime& runtime) {
  if (rows.empty()) return {};
  runtime.require_memory(as_real(table.rows()) * as_real(200 + 8 * table.x.cols()));
  const CompactCopy copy(table, rows);
  Learnt sample = learn_detector(copy, positive_rows(Vector::Ones(length(rows))),
                                 pick(weights, rows), model, spec, runtime);
  if (!sample.detector) return sample;
  widen(*sample.detector, copy, table, rows);
  for (Index& row : sample.rows) row = rows[row];
  const Index present = count_positive(weights);
  const bool complete = length(rows) == present ||
                        (present <= kMostSortedRows &&
                         length(rows) == length(accompanied(table.x, positive_rows(weights))));
  return WholePanel(table, weights, std::move(sample), runtime).learn(complete);
}

Vector predict_panel(const Detector& detector, const Columns& x, Vector& fitted,
                     const Runtime& runtime) {
  const StandardisedColumns columns(x, detector.curve.scaling);
  fitted = long_vector(Vector::Zero(x.rows));
  Vector variances = long_vector(fitted);
  if (x.cols() > 0) {
    const Matrix effects = detector.levels.rightCols(x.cols());
    fitted = predict(columns, detector.theta.head(x.cols()), runtime);
    variances = row_squares(Within(columns, x, effects), detector.transform, runtime);
  }
  add_effects(x, detector.theta.tail(x.levels()), fitted);
  add_effects(x, detector.levels.col(0), variances);
  return variances;
}

}  // namespace svrtrim
