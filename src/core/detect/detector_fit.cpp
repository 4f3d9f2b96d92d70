// Learns a detector from a copy of some rows.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/data/quantiles.h"
#include "core/detect/detector.h"
#include "core/learn/panel_start.h"
#include "core/learn/robust_start.h"
#include "core/model/curve_search.h"
#include "core/model/panel_smoother.h"
#include "core/priors.h"
#include "core/profile/far_values.h"

namespace svrtrim {
namespace {

// With fewer spare rows than this, one bad row cannot be told from a bad fit.
constexpr Index kSpareRows = 3;
constexpr Index kFewestCurveRows = 10;
constexpr Index kCurveRank = 250;
// Landmarks follow a curve only so closely, as a share of the response's spread.
constexpr double kCurveResolution = 3e-3;
// In standard units. Beyond this, rounding would pass for noise.
constexpr double kLargestSlope = 1e8;
// Of a whole fit's time, for its progress bar.
constexpr double kStartShare = 0.1;
// `poly()` turns equal values into ones that differ by less than this share of their size.
constexpr double kSameValue = 1e-12;

// For each row, the position of the first that is identical to it. Copies of a row are one piece of
// evidence; but where responses also tie between different rows, they are chance, and all count.
Rows originals(const Table& table, const Rows& rows, bool coarse) {
  Flags alike = Flags::NullaryExpr(
      length(rows), [&](Index k) { return k > 0 && table.y()[rows[k]] == table.y()[rows[k - 1]]; });
  const Index values = (!alike).count();
  for (Index j = 0; j < table.x.cols() && alike.any(); ++j) {
    const Vector column = pick(table.x.col(j), rows);
    const double size = quantile(column.cwiseAbs(), 0.5);
    for (Index k = 1; k < length(rows); ++k) {
      const double trace = kSameValue * std::max(size, std::abs(column[k]));
      alike[k] = alike[k] && std::abs(column[k] - column[k - 1]) <= trace;
    }
  }
  Rows first(rows.size());
  Index different = 0;
  for (Index k = 0; k < length(rows); ++k) {
    const auto same_level = [&](const Variable& v) {
      return v.codes[rows[k]] == v.codes[rows[k - 1]];
    };
    const bool copy =
        alike[k] && std::all_of(table.x.factors.begin(), table.x.factors.end(), same_level);
    first[k] = copy ? first[k - 1] : k;
    different += copy ? 0 : 1;
  }
  if (coarse || 5 * values < 4 * different || different < 2 * table.x.cols() + 2 * kSpareRows) {
    std::iota(first.begin(), first.end(), 0);
  }
  return first;
}

// A column that is constant here may not be so elsewhere, and must then count as unknown.
Scaling plane_scaling(const Table& whole, const Table& sample, bool intercept, Index& varying,
                      const Runtime& runtime) {
  Scaling scaling = robust_scaling(sample.x, Vector::Ones(sample.rows()), runtime);
  if (!intercept) scaling = uncentred(std::move(scaling));
  varying = scaling.varying();
  for (const Index j :
       rows_where(whole.x.cols(), [&](Index k) { return scaling.spread[k] == 0; })) {
    const double size = std::abs(scaling.centre[j]);
    const double range = (whole.x.col(j).array() - scaling.centre[j]).abs().maxCoeff();
    scaling.spread[j] = range > 1e-9 * size ? range : (size > 0 ? size : 1);
  }
  return scaling;
}

// Midway, in logs, from the largest residual of the other rows to the next of a glaring one.
double glaring_residual(const Table& table, const Inliers& inliers) {
  const Array sizes = Array::NullaryExpr(
      table.rows(), [&](Index i) { return unit_weight_size(table, i, inliers.fit.residual[i]); });
  const double inner = inliers.glaring.select(0, sizes).maxCoeff();
  const double outer = (sizes > inner).select(sizes, kInfinity).minCoeff();
  return inner > 0 ? std::sqrt(inner) * std::sqrt(outer) : outer;
}

}  // namespace

Learnt learn_detector(const Table& table, const Rows& rows, const Vector& weights,
                      const ModelSpec& model, const RobustSpec& spec, const Runtime& runtime) {
  Detector detector;
  detector.intercept = model.intercept;
  const Vector responses = pick(table.y(), rows);
  detector.response =
      ResponseScale(responses, Vector::Ones(length(rows)), model.intercept, runtime);
  Noise resolution;
  resolution.rounding = detector.response.rounding();
  const Vector standard = detector.response.standardise(responses);
  const ColumnProfile profile = ColumnProfile::of(standard, resolution.rounding);
  resolution.step = profile.step;
  resolution.atoms = profile.atoms;

  const Rows first = originals(table, rows, profile.coarse);
  const auto ordinary = [&](Index k) {
    return !is_among(standard[k], resolution.atoms, resolution.rounding);
  };
  const Rows used = rows_where(length(rows), [&](Index k) { return first[k] == k && ordinary(k); });
  Rows chosen(used.size());
  std::transform(used.begin(), used.end(), chosen.begin(), [&](Index k) { return rows[k]; });
  TableCopy sample(table, chosen);
  const Index count = sample.rows();
  const Vector y = pick(standard, used);
  sample.response.values = y.data();
  const Flags coded = Flags::NullaryExpr(
      count, [&](Index k) { return is_among(y[k], profile.codes, resolution.rounding); });
  const DetectorColumns x(sample, model.linear());
  const Vector mass =
      table.precise ? Vector::Ones(count)
                    : capped_weights(pick(weights, chosen), model.linear() ? x.cols() + 1 : 1);
  detector.distance = RobustDistance(sample, Vector::Ones(count), runtime);

  const auto place = [&](Index k) {
    return std::lower_bound(used.begin(), used.end(), first[k]) - used.begin();
  };
  Vector copies = Vector::Zero(count);
  for (const Index k : rows_where(length(rows), ordinary)) ++copies[place(k)];

  const bool panel = !x.factors.empty();
  Flags far = Flags::Zero(count);
  Flags wild = far;
  Vector start;
  Curve& curve = detector.curve;
  // A code has a say only in a level that holds nothing else.
  const Vector votes = coded.select(1e-6 * mass, mass);
  if (model.linear()) {
    Index cols = 0;
    curve.scaling = plane_scaling(table, sample, model.intercept, cols, runtime);
    cols += model.intercept && !panel ? 1 : 0;
    const Index spare = count - cols - (panel ? level_rank(x, mass) : 0);
    if (spare < std::max(kSpareRows, cols / 2)) return {};
    curve.straight = rows_where(x.cols(), [](Index) { return true; });
    detector.landmarks.resize(0, x.cols());
    const FarRows found(sample, curve.scaling, detector.distance, runtime);
    far = panel ? far_within_levels(x, found.far) : found.far;
    if ((far || coded).count() > spare - kSpareRows) far.setZero();
    // What half the table holds is not wild, however few of those rows differ.
    if (2 * without(copies, !found.wild).sum() < copies.sum()) {
      wild = found.wild && far;
      detector.wild_score = found.wild_score;
    }
    start =
        panel ? robust_panel(sample, curve.scaling, far.select(1e-6 * votes, votes), runtime)
              : robust_plane(sample, curve.scaling, model.intercept, without(votes, far), runtime);
    // A trimmed fit can run away along a direction that its half of the rows leaves free.
    if (!(start.tail(x.cols() + x.levels()).head(x.cols()).array().abs() < kLargestSlope).all()) {
      start.setZero();
    }
    // The predictors were rounded too, and pass that on in proportion to their slopes.
    const Array offsets = (curve.scaling.centre.array() / curve.scaling.spread.array()).abs() + 1;
    const Array slopes = start.tail(x.cols() + x.levels()).head(x.cols());
    resolution.rounding += 64 * kUnitRoundoff * (offsets * slopes.abs()).sum();
  } else {
    const Vector uncoded = without(mass, coded);
    if (count_positive(uncoded) < kFewestCurveRows) return {};
    const CurveData data{x, y, uncoded, model.intercept};
    curve = choose_rule_curve(data, model, concentrated_columns(x), runtime);
    const CurveBasis basis(data, curve, kCurveRank, runtime);
    detector.landmarks = basis.curved.landmarks();
    start = resistant_fit(data, basis, curve.ridge, 6, runtime);
    resolution.least_scale = kCurveResolution;
  }

  runtime.report(kStartShare);
  const CurveBasis basis(x, model.intercept, curve, detector.landmarks);
  std::unique_ptr<Learner> learner;
  if (panel) {
    learner = std::make_unique<PanelSmoother>(x, curve.scaling, y, runtime);
  } else {
    learner = std::make_unique<Smoother>(basis.design, y, curve.ridge * basis.penalty(), runtime);
  }
  const Flags absurd = coded || wild;
  const Inliers inliers =
      find_inliers({sample, *learner, start, mass, copies, far, absurd, resolution,
                    prior::few(as_real(length(rows))), spec.any_crowd});
  runtime.report(2 * kStartShare);
  detector.theta = inliers.fit.theta;
  detector.typical_scale = inliers.typical_scale;
  detector.transform = inliers.typical_scale * inliers.fit.transform;
  detector.noise = inliers.noise;
  if (spec.normal_tails) detector.noise.tails = detector.noise.normal_tails;
  const Bend bend =
      model.linear() ? find_bend(sample, inliers) : Bend{{}, std::vector<Estimate>(count), 0};
  detector.bend = bend.model;
  detector.bend_share = bend.share;

  detector.ties = profile.ties;
  detector.tie_shares = profile.tie_shares;
  detector.glaring_residual = glaring_residual(sample, inliers);
  Learnt learnt{std::move(detector), {}, {}, profile.codes, inliers.crowd};
  for (Index k = 0; k < length(rows); ++k) {
    if (!ordinary(k)) continue;
    const Index at = place(k);
    learnt.rows.push_back(rows[k]);
    learnt.left_out.push_back({inliers.spread.residual(at), bend.left_out[at],
                               inliers.unsupported[at], inliers.glaring[at], inliers.rows[at],
                               inliers.crowd.rows[at], inliers.accused[at], absurd[at]});
  }
  return learnt;
}

}  // namespace svrtrim
