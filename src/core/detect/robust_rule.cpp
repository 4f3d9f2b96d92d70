#include "core/detect/robust_rule.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/data/sampling.h"
#include "core/detect/panel_detector.h"
#include "core/detect/panel_sample.h"
#include "core/detect/peaks.h"
#include "core/detect/row_test.h"

namespace svrtrim {
namespace {

// A wide table needs more.
constexpr Index kRowsPerColumn = 20;
// The fit's variance, in units of the noise's, at a row that has fewer than five like it.
constexpr double kThinlyCovered = 0.2;

Vector only(const Rows& rows, const Vector& weights) {
  Vector kept = Vector::Zero(weights.size());
  for (const Index i : rows) kept[i] = weights[i];
  return kept;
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
  const Index size = std::max(kLearningRows, kRowsPerColumn * table.x.cols());
  const bool panel = !table.x.factors.empty();
  Rows rows = panel ? panel_sample(table, weights, size) : canonical_sample(table, weights, size);
  const auto learn_from = panel ? learn_panel_detector : learn_detector;
  for (bool complete = panel || length(rows) == count_positive(weights);; complete = true) {
    const Learnt learnt = learn_from(table, rows, weights, model_, spec_.normal_tails, runtime);
    detector_ = learnt.detector;
    if (!detector_ && complete) return Verdict(table.rows(), Finding::kTooFewRows);
    std::optional<RowTest> test;
    if (detector_) test.emplace(*detector_, table, runtime);
    if (!complete) {
      // The sample may have missed a rare level, or nearly all that is not an atom.
      const double limit = detector_ ? kThinlyCovered * std::pow(detector_->typical_scale, 2) : 0;
      const double usual = table.y()[rows[rows.size() / 2]];
      const Vector missed = detector_ ? without(weights, test->variances.array() <= limit)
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
    return verdict;
  }
}

Verdict RobustRule::judge(const Table& table, const MatrixView& /*fitted*/,
                          const Runtime& runtime) const {
  if (!detector_) return Verdict(table.rows(), Finding::kTooFewRows);
  return RowTest(*detector_, table, runtime).run(Vector::Ones(table.rows()), {}, spec_.level);
}

Record RobustRule::save() const {
  Record record;
  if (!detector_) return record;
  detector_->save(record);
  const Noise& noise = detector_->noise;
  const double doubt = noise.typical_doubt();
  record.set("cutoffs", Eigen::Vector2d(noise.tails.cutoff(-1, largest_p_, doubt),
                                        noise.tails.cutoff(1, largest_p_, doubt)));
  return record;
}

void RobustRule::load(const Record& record, const Table& table) {
  if (!record.arrays.empty()) detector_ = Detector::load(record, table, model_);
}

}  // namespace svrtrim
