#include "core/detect/crowds.h"

#include <algorithm>
#include <cmath>

#include "core/data/quantiles.h"
#include "core/profile/gaps.h"

namespace svrtrim {

double crowd_score(const Learnt& learnt, const Table& table, const RowTest& test,
                   const Verdict& verdict, const Rows& sample) {
  const Detector& detector = *learnt.detector;
  const Index rows = length(sample);
  Vector judged(rows);
  Flags flagged(rows);
  Flags glaring(rows);
  Array misses(rows);
  for (Index k = 0; k < rows; ++k) {
    const Index i = sample[k];
    const double y = detector.response.standardise(table.y()[i]);
    // Codes and wild predictors go on their own evidence, however many they are.
    const bool absurd =
        test.glaring[i] && (is_among(y, learnt.codes, detector.noise.rounding) ||
                            detector.predictor_score(table, i) > detector.wild_score);
    judged[k] = absurd || verdict.findings[i] == Finding::kOwnCoefficient ? 0 : 1;
    glaring[k] = test.glaring[i];
    flagged[k] = !absurd && verdict.findings[i] == Finding::kOutlier;
    misses[k] = unit_weight_size(table, i, y - test.fitted[i]);
  }
  if (as_real(flagged.count()) <= prior::few(as_real(rows))) return 0;
  const double floor = std::max(1.0, 2 * detector.noise.step / detector.typical_scale);
  const Array scores = pick(verdict.scores, sample).cwiseAbs();
  Gap gap = find_gap(scores, judged, {floor});
  const Vector going = (gap.beyond && flagged).cast<double>();
  // If the model is at fault for a quarter of a crowd, it is for all. And the larger the crowd, the
  // less of its gap may be owed to the spread.
  const double part = std::min(going.mean() / prior::kLargeCrowd, 1.0);
  if (4 * going.sum() <= 3 * as_real(gap.beyond.count()) ||
      weighted_quantile(misses, going, 0.1) <
          part * part * weighted_quantile(misses, judged - going, 0.99)) {
    gap = {Flags::Zero(rows)};
  }
  // Beside a parted crowd there may still be lone errors, up to one row in 200.
  if (200 * (flagged && !gap.beyond).count() <= rows) return 0;
  // A row that stands out even if the whole crowd is noise is no part of it. By Chebyshev's
  // inequality there are only a few.
  const Vector noise = without(judged, gap.beyond || glaring);
  const double size = std::sqrt(noise.dot(scores.min(1e100).square().matrix()) / noise.sum());
  return std::min(
      gap.edge,
      std::max(prior::kBeyondAll, std::sqrt(as_real(rows) / prior::few(as_real(rows)))) * size);
}

void spare_crowd(double up_to, const Flags& glaring, Verdict& verdict) {
  for (Index i = 0; up_to > 0 && i < glaring.size(); ++i) {
    Finding& finding = verdict.findings[i];
    if (finding == Finding::kOutlier && !glaring[i] && std::abs(verdict.scores[i]) <= up_to) {
      finding = Finding::kInCrowd;
    }
  }
}

double list_kept_crowd(const Learnt& learnt, const Table& table, const Vector& weights,
                       Verdict& verdict, const Runtime& runtime) {
  std::vector<Finding>& findings = verdict.findings;
  if (learnt.crowd.rows.any()) {
    Flags members = Flags::Zero(table.rows());
    if (length(learnt.rows) < count_positive(weights) && table.x.factors.empty()) {
      Detector tight = *learnt.detector;
      tight.theta = learnt.crowd.theta;
      Vector fitted;
      tight.predict(table, fitted, runtime);
      for (const Index i : positive_rows(weights)) {
        const double y = tight.response.standardise(table.y()[i]);
        members[i] = unit_weight_size(table, i, y - fitted[i]) > learnt.crowd.residual &&
                     !is_among(y, tight.noise.atoms, tight.noise.rounding);
      }
    }
    for (Index k = 0; k < length(learnt.rows); ++k) {
      members[learnt.rows[k]] = learnt.left_out[k].in_crowd;
    }
    for (Index i = 0; i < table.rows(); ++i) {
      const bool open = findings[i] == Finding::kGood || findings[i] == Finding::kInTail;
      if (members[i] && open) findings[i] = Finding::kInCrowd;
    }
  } else if (learnt.detector->crowd_score == 0) {
    return 0;
  }
  const double rows = as_real(count_positive(weights));
  const double count = as_real(std::count(findings.begin(), findings.end(), Finding::kInCrowd));
  return count > prior::few(rows) ? count / rows : 0;
}

}  // namespace svrtrim
