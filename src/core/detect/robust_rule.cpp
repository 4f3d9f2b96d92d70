#include "core/detect/robust_rule.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/data/sampling.h"
#include "core/detect/crowds.h"
#include "core/detect/panel_detector.h"
#include "core/detect/panel_sample.h"
#include "core/detect/peaks.h"
#include "core/priors.h"
#include "core/profile/dummies.h"

namespace svrtrim {
namespace {

// A table of middling size tests less far into the tails, and makes do with fewer.
constexpr Index kFewestLearningRows = 2000;
// A wide table needs more.
constexpr Index kRowsPerColumn = 20;
// The fit's variance, in units of the noise's, at a row that has fewer than five like it.
constexpr double kThinlyCovered = 0.2;

Vector only(const Rows& rows, const Vector& weights) {
  Vector kept = Vector::Zero(weights.size());
  for (const Index i : rows) kept[i] = weights[i];
  return kept;
}

// The weights of the rows that a sample says little about. Distance in the numeric columns alone
// is no reason, since every row bears on their slopes, unless it leaves the fit uninformative.
Vector thinly_covered(const Detector& detector, const Table& table, const Vector& weights,
                      const Vector& variances, Index sampled, const Runtime& runtime) {
  const double unit = std::pow(detector.typical_scale, 2);
  const Rows thin =
      rows_where(table.rows(), [&](Index i) { return variances[i] > kThinlyCovered * unit; });
  Vector missed = only(thin, weights);
  if (thin.empty() || detector.landmarks.rows() > 0) return missed;
  const Vector leverages =
      detector.distance.squared(ColumnsCopy(table.x, thin), runtime) / as_real(sampled);
  for (Index k = 0; k < length(thin); ++k) {
    if (variances[thin[k]] < std::min(2 * leverages[k], prior::kUninformative) * unit)
      missed[thin[k]] = 0;
  }
  return missed;
}

// The effect of a factor's levels, as a term for each of its dummies.
void share_among_dummies(const Rows& dummies, Additive& model) {
  const auto own = std::find_if(model.terms.begin(), model.terms.end(), [&](const Term& term) {
    return term.covariate == Covariates::kFirstVariable + dummies[0];
  });
  if (own == model.terms.end()) return;
  const Term factor = *own;
  model.terms.erase(own);
  for (Index k = 0; k < length(dummies); ++k) {
    // The first also carries the level that has no dummy.
    const auto ends = [&](const Vector& values) -> Vector {
      return Eigen::Array2d(values[0], values[k + 1]) - (k == 0 ? 0 : values[0]);
    };
    model.terms.push_back({Covariates::kFirstVariable + dummies[k], Eigen::Vector2d(0, 1),
                           ends(factor.mean), ends(factor.variance)});
  }
}

// Keeps the outliers that other rows bear out.
void spare_misfit(const Detector& detector, const Table& table, const Vector& weights,
                  const Rows& sample, const Vector& fitted, Verdict& verdict,
                  const Runtime& runtime) {
  const Flags flagged = Flags::NullaryExpr(
      table.rows(), [&](Index i) { return verdict.findings[i] == Finding::kOutlier; });
  if (!flagged.any()) return;
  const Vector& scores = verdict.scores;
  for (const Index i : agreeing_replicates(detector.response.standardise(table.y()), fitted, scores,
                                           weights, flagged, sample)) {
    verdict.findings[i] = Finding::kReplicatesAgree;
  }
  if (detector.landmarks.rows() == 0) return;
  const DetectorColumns x(table, false);
  for (const Index i : rows_on_peaks(StandardisedColumns(x, detector.curve.scaling), sample, scores,
                                     flagged, runtime)) {
    verdict.findings[i] = Finding::kOnBend;
  }
}

}  // namespace

Rows canonical_sample(const Table& table, const Vector& weights, Index size) {
  const bool huge = count_positive(weights) > std::max(kMostSortedRows, size);
  const Rows order =
      canonical_order(table, huge ? only(sample_rows(weights, size), weights) : weights);
  Rows rows = sample_rows(Vector::Ones(length(order)), size);
  for (Index& row : rows) row = order[row];
  return rows;
}

Verdict RobustRule::learn(const Table& table, const Vector& weights, const Runtime& runtime) {
  if (!model_.linear()) return learn_typed(table, weights, runtime);
  const DummiesAsFactors typed(table);
  Verdict verdict = learn_typed(typed, weights, runtime);
  if (!detector_ || table.spread) return verdict;
  for (const Rows& dummies : typed.sets) share_among_dummies(dummies, detector_->noise.log_spread);
  return verdict;
}

Verdict RobustRule::learn_typed(const Table& table, const Vector& weights, const Runtime& runtime) {
  const Index present = count_positive(weights);
  const Index size = std::max(std::clamp(present / 5, kFewestLearningRows, kLearningRows),
                              kRowsPerColumn * table.x.cols());
  const bool panel = !table.x.factors.empty();
  Rows rows = panel ? panel_sample(table, weights, size) : canonical_sample(table, weights, size);
  const auto learn_from = panel ? learn_panel_detector : learn_detector;
  for (bool complete = panel || length(rows) == present;; complete = true) {
    Learnt learnt = learn_from(table, rows, weights, model_, spec_, runtime);
    detector_ = learnt.detector;
    if (!detector_ && complete) return Verdict(table.rows(), Finding::kTooFewRows);
    std::optional<RowTest> test;
    if (detector_) test.emplace(*detector_, table, runtime);
    if (!complete) {
      // The sample may have missed a rare level, or nearly all that is not an atom.
      const double usual = table.y()[rows[rows.size() / 2]];
      const Vector missed = detector_ ? thinly_covered(*detector_, table, weights, test->variances,
                                                       length(rows), runtime)
                                      : without(weights, table.y().array() == usual);
      if (count_positive(missed) > 0 || !detector_) {
        const Rows more = canonical_sample(table, missed, size);
        rows.insert(rows.end(), more.begin(), more.end());
        rows = canonical_order(table, only(rows, weights));
        continue;
      }
    }
    Verdict verdict = test->run(weights, learnt, spec_.level);
    largest_p_ = test->largest_p;
    spare_misfit(*detector_, table, weights, rows, test->fitted, verdict, runtime);
    Detector& detector = *learnt.detector;
    if (!spec_.any_crowd) detector.crowd_score = crowd_score(detector, table, *test, verdict, rows);
    spare_crowd(detector.crowd_score, test->glaring, verdict);
    detector.crowd_share = list_kept_crowd(learnt, table, weights, verdict, runtime);
    // With these, a database lists the rest of a crowd that the core has met only in a sample.
    if (learnt.crowd.rows.any() && !panel) {
      verdict.more.set("crowd_theta", learnt.crowd.theta);
      verdict.more.set("crowd_residual", learnt.crowd.residual);
    }
    detector_ = std::move(detector);
    return verdict;
  }
}

Verdict RobustRule::judge(const Table& table, const MatrixView& /*fitted*/,
                          const Runtime& runtime) const {
  if (!detector_) return Verdict(table.rows(), Finding::kTooFewRows);
  RowTest test(*detector_, table, runtime);
  Verdict verdict = test.run(Vector::Ones(table.rows()), {}, spec_.level);
  spare_crowd(detector_->crowd_score, test.glaring, verdict);
  return verdict;
}

Record RobustRule::save() const {
  Record record;
  if (!detector_) return record;
  detector_->save(record);
  const Noise& noise = detector_->noise;
  const double scale_variance = noise.typical_scale_variance();
  record.set("cutoffs", Eigen::Vector2d(noise.tails.cutoff(-1, largest_p_, scale_variance),
                                        noise.tails.cutoff(1, largest_p_, scale_variance)));
  return record;
}

void RobustRule::load(const Record& record, const Table& table) {
  if (!record.arrays.empty()) detector_ = Detector::load(record, table, model_);
}

}  // namespace svrtrim
