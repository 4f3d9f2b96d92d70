#include "core/rules/robust_rule.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/data/sampling.h"
#include "core/noise/errors.h"
#include "core/rules/peaks.h"

namespace svrtrim {
namespace {

// A wide table needs more.
constexpr Index kRowsPerColumn = 20;
// A larger table is sampled by position before it is sorted.
constexpr Index kMostSortedRows = 200000;
// The fit's variance, in units of the noise's, at a row that has fewer than five like it.
constexpr double kThinlyCovered = 0.2;
constexpr Index kRun = 1 << 16;

Vector only(const Rows& rows, const Vector& weights) {
  Vector kept = Vector::Zero(weights.size());
  for (const Index i : rows) kept[i] = weights[i];
  return kept;
}

// The same test for the rows that the detector was learnt from and for any others.
class Tester {
 public:
  Tester(const Detector& detector, const Table& table, const Runtime& runtime)
      : detector_(detector), table_(table), runtime_(runtime) {
    variances = detector.predict(table, fitted, runtime);
  }

  Verdict run(const Vector& weights, const Learnt& own, double level) {
    Verdict verdict(table_.rows());
    verdict.p_values = long_vector(Vector::Ones(table_.rows()));
    std::vector<int> places(table_.rows(), -1);
    for (Index k = 0; k < length(own.rows); ++k) places[own.rows[k]] = static_cast<int>(k);
    const Covariates covariates(table_, fitted.data());
    const Variables bends = bend_covariates(table_, fitted.data());
    const double least = Tails::normal().cutoff(1, level, 0) * (1 - 1e-3);
    std::vector<std::vector<Candidate>> runs((table_.rows() + kRun - 1) / kRun);
    runtime_.parallel(length(runs), [&](Index run) {
      runtime_.poll();
      const Tails tails = detector_.noise.tails;
      const Tails normal = detector_.noise.normal_tails;
      for (Index i = run * kRun; i < std::min((run + 1) * kRun, table_.rows()); ++i) {
        if (weights[i] == 0) continue;
        const double y = detector_.response.standardise(table_.y()[i]);
        const Residual residual =
            places[i] >= 0 ? own.left_out[places[i]].residual
                           : Residual{y - fitted[i], variances[i], detector_.noise.log_scale(covariates, i)};
        const double doubt = residual.log_scale.variance;
        const bool atom = is_among(y, detector_.noise.atoms, detector_.noise.rounding);
        // A fit that passes beyond a floor or a ceiling agrees with the rows on it.
        const double score = atom && y * residual.value < 0 ? 0 : detector_.noise.score(residual);
        verdict.scores[i] = score;
        double& p = verdict.p_values[i] = atom ? 1 : tails.p_value(score, doubt);
        const bool unsupported = places[i] >= 0 && own.left_out[places[i]].unsupported;
        const bool extrapolated = residual.fit_variance > kUninformative * detector_.noise.variance(residual);
        // So wild a predictor would decide its slope alone. It stands only if the response went with it.
        if (extrapolated && (p <= level || (2 * std::abs(residual.value) > std::abs(y - residual.value) && detector_.is_wild(table_, i)))) {
          verdict.findings[i] = Finding::kOutlier;
          continue;
        }
        if (!atom && p > level && (unsupported || extrapolated)) {
          verdict.findings[i] = Finding::kOwnCoefficient;
          verdict.scores[i] = p = std::nan("");
          continue;
        }
        if (places[i] >= 0 && own.left_out[places[i]].doubted) verdict.findings[i] = Finding::kInTail;
        if (std::abs(score) < least && p > level) continue;
        Finding excuse = atom ? Finding::kSharedValue : Finding::kInTail;
        if (!detector_.bend.terms.empty()) {
          const Estimate bend = places[i] >= 0 ? own.left_out[places[i]].bend : detector_.bend.at(bends, i);
          const double straight =
              detector_.noise.score(straightened(residual, bend, detector_.typical_scale));
          p = std::max(p, tails.p_value(straight, doubt));
          if (!atom && std::abs(straight) < std::min(kNearestError, std::abs(score) - 1)) {
            excuse = Finding::kOnBend;
          }
        }
        runs[run].push_back({i, normal.p_value(score, doubt), excuse, unsupported});
      }
    });
    decide(runs, count_positive(weights), level, verdict);
    return verdict;
  }

  Vector fitted;
  Vector variances;
  double largest_p = 0;

 private:
  // A row that might be flagged.
  struct Candidate {
    Index row;
    double normal_p;
    Finding excuse;  // What it is if only normal noise would flag it.
    bool unsupported;
  };

  void decide(const std::vector<std::vector<Candidate>>& runs, Index tests, double level,
              Verdict& verdict) {
    tests -= std::count(verdict.findings.begin(), verdict.findings.end(), Finding::kOwnCoefficient);
    std::vector<double> learnt;
    std::vector<double> normal;
    for (const auto& run : runs) {
      for (const Candidate& candidate : run) {
        learnt.push_back(verdict.p_values[candidate.row]);
        normal.push_back(candidate.normal_p);
      }
    }
    largest_p = false_discovery_cutoff(std::move(learnt), tests, level);
    const double largest_normal_p = false_discovery_cutoff(std::move(normal), tests, level);
    for (const auto& run : runs) {
      for (const Candidate& candidate : run) {
        Finding& finding = verdict.findings[candidate.row];
        if (candidate.normal_p <= largest_normal_p) finding = candidate.excuse;
        if (verdict.p_values[candidate.row] > largest_p) continue;
        finding = candidate.unsupported ? Finding::kLastOfLevel : Finding::kOutlier;
      }
    }
  }

  const Detector& detector_;
  const Table& table_;
  const Runtime& runtime_;
};

// Keeps the outliers that other rows bear out.
void spare_misfit(const Detector& detector, const Table& table, const Vector& weights,
                  const Rows& sample, const Vector& fitted, Verdict& verdict, const Runtime& runtime) {
  const Flags flagged = Flags::NullaryExpr(
      table.rows(), [&](Index i) { return verdict.findings[i] == Finding::kOutlier; });
  if (!flagged.any()) return;
  const Vector scores = verdict.scores.array().isNaN().select(0, verdict.scores);
  for (const Index i : agreeing_replicates(detector.response.standardise(table.y()), fitted, scores,
                                           weights, flagged, sample)) {
    verdict.findings[i] = Finding::kReplicatesAgree;
  }
  if (detector.landmarks.rows() == 0) return;
  const DetectorColumns x(table, false);
  for (const Index i : rows_on_peaks(StandardisedColumns(x, detector.curve.scaling),
                                     sample, scores,
                                     flagged, runtime)) {
    verdict.findings[i] = Finding::kOnBend;
  }
}

}  // namespace

Rows canonical_sample(const Table& table, const Vector& weights, Index size) {
  const bool huge = count_positive(weights) > std::max(kMostSortedRows, size);
  const Rows order = canonical_order(table, huge ? only(sample_rows(weights, size), weights) : weights);
  Rows rows = sample_rows(Vector::Ones(length(order)), size);
  for (Index& row : rows) row = order[row];
  return rows;
}

Verdict RobustRule::learn(const Table& table, const Vector& weights, const Runtime& runtime) {
  const Index size = std::max(kLearningRows, kRowsPerColumn * table.x.cols());
  Rows rows = canonical_sample(table, weights, size);
  for (bool complete = length(rows) == count_positive(weights);; complete = true) {
    const Learnt learnt = learn_detector(table, rows, weights, model_, spec_.normal_tails, runtime);
    detector_ = learnt.detector;
    if (!detector_ && complete) return Verdict(table.rows(), Finding::kTooFewRows);
    std::optional<Tester> tester;
    if (detector_) tester.emplace(*detector_, table, runtime);
    if (!complete) {
      // The sample may have missed a rare level, or nearly all that is not an atom.
      const double limit = detector_ ? kThinlyCovered * std::pow(detector_->typical_scale, 2) : 0;
      const double usual = table.y()[rows[rows.size() / 2]];
      const Vector missed = detector_ ? without(weights, tester->variances.array() <= limit)
                                      : without(weights, table.y().array() == usual);
      if (count_positive(missed) > 0 || !detector_) {
        const Rows more = canonical_sample(table, missed, size);
        rows.insert(rows.end(), more.begin(), more.end());
        rows = canonical_order(table, only(rows, weights));
        continue;
      }
    }
    Verdict verdict = tester->run(weights, learnt, spec_.level);
    largest_p_ = tester->largest_p;
    spare_misfit(*detector_, table, weights, rows, tester->fitted, verdict, runtime);
    return verdict;
  }
}

Verdict RobustRule::judge(const Table& table, const MatrixView& /*fitted*/,
                          const Runtime& runtime) const {
  if (!detector_) return Verdict(table.rows(), Finding::kTooFewRows);
  return Tester(*detector_, table, runtime).run(Vector::Ones(table.rows()), {}, spec_.level);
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
