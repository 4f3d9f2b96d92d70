#include "core/detect/panel_detector.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/data/blocks.h"
#include "core/detect/panel_sample.h"
#include "core/detect/robust_rule.h"
#include "core/learn/held_out.h"
#include "core/learn/panel_start.h"
#include "core/linear/passes.h"
#include "core/panel/panel_problem.h"
#include "core/priors.h"

namespace svrtrim {
namespace {

constexpr int kMostRefits = 4;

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
        variances_(long_vector(table.rows())),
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
    return detector_.typical_scale * detector_.typical_scale / variances_[i];
  }

  void find_scales() {
    const Vector fitted = long_vector(y_ - fit_.residual);
    const Covariates covariates(table_, fitted.data());
    in_blocks(y_.size(), runtime_, [&](Index first, Index count) {
      const Eigen::Array2Xd found = detector_.noise.log_scales(covariates, first, count);
      const Array variances = detector_.noise.variances(found.row(0));
      for (Index k = 0; k < count; ++k) {
        log_scales_[first + k] = {found(0, k), found(1, k)};
        variances_[first + k] = variances[k];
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

  void start() {
    Rows voters = rows_;
    const auto coded = [&](Index i) { return holds(i, sample_.codes); };
    voters.erase(std::remove_if(voters.begin(), voters.end(), coded), voters.end());
    robust_effects(table_.x, voters, detector_.typical_scale, fit_, runtime_);
    find_scales();
  }

  LeftOut left_out(Index i) const {
    const HeldOutRow row(fit_, i, precisions_[i], precision(i));
    const double unit = detector_.typical_scale * detector_.typical_scale;
    return {{row.residual, row.variance * unit, log_scales_[i]}, {}, row.unsupported};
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
        variances_[rows[k]] = detector_.noise.variance(residuals[k]);
        if (precisions_[rows[k]] > 0) precisions_[rows[k]] = precision(rows[k]);
      }
      smoother_.refit(precisions_, fit_);
    }
  }

  // Returns the share of the rows that moved.
  double choose_inliers() {
    next_ = precisions_;
    in_blocks(length(rows_), runtime_, [&](Index first, Index count) {
      for (Index k = first; k < first + count; ++k) {
        const Index i = rows_[k];
        const Residual row = left_out(i).residual;
        const double reach = prior::kInlier * std::sqrt(variances_[i] + row.fit_variance);
        const bool inlier =
            std::abs(row.value) <= reach + detector_.noise.step / 2 && !holds(i, sample_.codes);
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
    in_blocks(length(rows_), runtime_, [&](Index first, Index count) {
      for (Index k = first; k < first + count; ++k) {
        all[k] = left_out(rows_[k]);
        if (!detector_.bend.terms.empty()) all[k].bend = detector_.bend.at(bends, rows_[k]);
      }
    });
    for (Index k = 0; k < length(sample_.rows); ++k) {
      const auto place = std::lower_bound(rows_.begin(), rows_.end(), sample_.rows[k]);
      LeftOut& row = all[place - rows_.begin()];
      if (complete) row = sample_.left_out[k];
      row.accused = sample_.left_out[k].accused;
      row.in_crowd = sample_.left_out[k].in_crowd;
      row.absurd = sample_.left_out[k].absurd;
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
  Vector variances_;   // Of the noise.
  Vector precisions_;  // Of the inliers, against the typical scale. Zero for the other rows.
  Vector next_;
};

}  // namespace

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
