#include "core/detect/crowds.h"

#include <algorithm>
#include <cmath>

#include "core/data/selection.h"
#include "core/profile/gaps.h"

namespace svrtrim {
namespace {

// Kuiper's statistic: the range of the difference between two groups' distribution functions.
double kuiper_distance(const Vector& values, const Vector& first, const Vector& second) {
  const Vector steps = first / first.sum() - second / second.sum();
  std::vector<WeightedValue> sorted(values.size());
  for (Index k = 0; k < values.size(); ++k) sorted[k] = {values[k], steps[k]};
  sort_items(sorted.data(), length(sorted));
  double difference = 0;
  double low = 0;
  double high = 0;
  for (Index k = 0; k + 1 < length(sorted); ++k) {
    difference += sorted[k].weight;
    if (sorted[k + 1].value - sorted[k].value < 1e-9) continue;
    low = std::min(low, difference);
    high = std::max(high, difference);
  }
  return high - low;
}

// See prior::group_doubt().
double group_doubt(const Noise& noise, const Table& table, const Vector& fitted, const Rows& sample,
                   const Vector& crowd, const Vector& rest) {
  if (noise.log_spread.terms.empty()) return 1;
  const TableCopy copy(table, sample);
  const Vector values = pick(fitted, sample);
  const Array log_spreads =
      noise.log_spread.at(Covariates(copy, values.data()).all, 0, copy.rows()).row(0);
  const Array shares = rest / rest.sum();
  const double variance = (shares * (log_spreads - (shares * log_spreads).sum()).square()).sum();
  return prior::group_doubt(kuiper_distance(values, crowd, rest), crowd.sum(), std::sqrt(variance));
}

}  // namespace

double crowd_score(const Detector& detector, const Table& table, const RowTest& test,
                   const Verdict& verdict, const Rows& sample) {
  const Index rows = length(sample);
  const double few = prior::few(as_real(rows));
  Vector judged(rows);
  Flags flagged(rows);
  Flags glaring(rows);
  Index absurd = 0;
  for (Index k = 0; k < rows; ++k) {
    const Index i = sample[k];
    // Codes and wild predictors go on their own evidence, however many they are.
    judged[k] = test.absurd[i] || verdict.findings[i] == Finding::kOwnCoefficient ? 0 : 1;
    absurd += test.absurd[i] ? 1 : 0;
    glaring[k] = test.glaring[i];
    flagged[k] = !test.absurd[i] && verdict.findings[i] == Finding::kOutlier;
  }
  // Many flags of any kind loosen the false discovery cut-off for all the other rows.
  if (as_real(flagged.count() + absurd) <= few) return 0;
  const Array scores = pick(verdict.scores, sample).cwiseAbs();
  GapTest needed = among_scores(detector.noise.step, detector.typical_scale);
  Gap gap = find_gap(scores, judged, needed);
  if (const Vector crowd = gap.beyond.cast<double>(); crowd.sum() > few) {
    const double doubt =
        group_doubt(detector.noise, table, test.fitted, sample, crowd, judged - crowd);
    needed.least *= doubt;
    if (doubt > 1) gap = find_gap(scores, judged, needed);
  }
  // If the model is at fault for a quarter of a crowd, it is for all.
  if (4 * (gap.beyond && !flagged).count() >= gap.beyond.count()) gap = {Flags::Zero(rows)};
  // A row that stands out even if the whole crowd is noise is no part of it.
  const Vector noise = without(judged, gap.beyond || glaring);
  const double size = std::sqrt(noise.dot(scores.min(1e100).square().matrix()) / noise.sum());
  // But those rows must not make a crowd of their own, with the few that have gone.
  const Flags open = flagged && !gap.beyond && !glaring;
  const bool convicted = as_real(gap.beyond.count()) > few;
  const Index gone =
      (flagged && !open && !(gap.beyond && Flags::Constant(rows, convicted))).count();
  const double room = std::max(std::floor(few) - as_real(gone), 0.0);
  Vector falling = -without(scores, !open);
  select_rank(falling.data(), rows, static_cast<Index>(room));
  return std::min(gap.edge, std::max(prior::kBeyondAll * size, -falling[static_cast<Index>(room)]));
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
