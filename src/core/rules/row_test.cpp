#include "core/rules/row_test.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/noise/errors.h"

namespace svrtrim {
namespace {

constexpr Index kRun = 1 << 16;

}  // namespace

RowTest::RowTest(const Detector& detector, const Table& table, const Runtime& runtime)
    : detector_(detector), table_(table), runtime_(runtime) {
  variances = detector.predict(table, fitted, runtime);
}

Verdict RowTest::run(const Vector& weights, const Learnt& own, double level) {
  const Index rows = table_.rows();
  Verdict verdict(rows);
  verdict.p_values = long_vector(Vector::Ones(rows));
  std::vector<int> places(rows, -1);
  for (Index k = 0; k < length(own.rows); ++k) places[own.rows[k]] = static_cast<int>(k);
  const Covariates covariates(table_, fitted.data());
  const Variables bends = bend_covariates(table_, fitted.data());
  const double least_score = 0.99 * Tails::normal().cutoff(1, level, 0);
  std::vector<std::vector<Candidate>> runs(rows / kRun + 1);
  runtime_.parallel(length(runs), [&](Index run) {
    runtime_.poll();
    const Context context{covariates, bends, detector_.noise, level, least_score};
    for (Index i = run * kRun; i < std::min((run + 1) * kRun, rows); ++i) {
      if (weights[i] == 0) continue;
      const LeftOut* left_out = places[i] >= 0 ? &own.left_out[places[i]] : nullptr;
      if (const auto found = score(i, left_out, context, verdict)) runs[run].push_back(*found);
    }
  });
  for (Index run = 1; run < length(runs); ++run) {
    runs[0].insert(runs[0].end(), runs[run].begin(), runs[run].end());
  }
  decide(runs[0], count_positive(weights), level, verdict);
  return verdict;
}

std::optional<RowTest::Candidate> RowTest::score(Index i, const LeftOut* left_out,
                                                 const Context& context, Verdict& verdict) const {
  const Noise& noise = context.noise;
  const double y = detector_.response.standardise(table_.y()[i]);
  const LeftOut row =
      left_out != nullptr
          ? *left_out
          : LeftOut{{y - fitted[i], variances[i], noise.log_scale(context.covariates, i)}, {}};
  const Residual& residual = row.residual;
  const double doubt = residual.log_scale.variance;
  const bool atom = is_among(y, noise.atoms, noise.rounding);
  // A fit that passes beyond a floor or a ceiling agrees with the rows on it.
  const double score = verdict.scores[i] =
      atom && y * residual.value < 0 ? 0 : noise.score(residual);
  double& p = verdict.p_values[i] = atom ? 1 : noise.tails.p_value(score, doubt);
  Finding& finding = verdict.findings[i];
  if (residual.fit_variance > kUninformative * noise.variance(residual)) {
    // So far a row would decide a slope alone. A wild one stands only if its response went with it.
    const bool followed = 2 * std::abs(residual.value) < std::abs(y - residual.value);
    if (p <= context.level || (!followed && detector_.is_wild(table_, i))) {
      finding = Finding::kOutlier;
    } else if (!atom) {
      finding = Finding::kOwnCoefficient;
    }
    return std::nullopt;
  }
  if (row.doubted) finding = Finding::kInTail;
  if (row.unsupported && p > context.level) finding = Finding::kOwnCoefficient;
  if (std::abs(score) < context.least_score && p > context.level) return std::nullopt;

  Candidate candidate{i, noise.normal_tails.p_value(score, doubt), Finding::kOutlier,
                      atom ? Finding::kSharedValue : Finding::kInTail};
  if (row.unsupported) {
    finding = Finding::kOwnCoefficient;
    candidate.if_flagged = candidate.if_suspect = Finding::kLastOfLevel;
  } else if (!atom && !detector_.bend.terms.empty()) {
    const Estimate bend =
        left_out != nullptr ? row.bend : detector_.bend.at(context.bend_covariates, i);
    const double straight = noise.score(straightened(residual, bend, detector_.typical_scale));
    p = std::max(p, noise.tails.p_value(straight, doubt));
    if (std::abs(straight) < std::min(kNearestError, std::abs(score) - 1)) {
      candidate.if_suspect = Finding::kOnBend;
    }
  }
  return candidate;
}

void RowTest::decide(const std::vector<Candidate>& candidates, Index tests, double level,
                     Verdict& verdict) {
  tests -= std::count(verdict.findings.begin(), verdict.findings.end(), Finding::kOwnCoefficient);
  std::vector<double> learnt;
  std::vector<double> normal;
  for (const Candidate& candidate : candidates) {
    learnt.push_back(verdict.p_values[candidate.row]);
    normal.push_back(candidate.normal_p);
  }
  largest_p = false_discovery_cutoff(std::move(learnt), tests, level);
  const double largest_normal_p = false_discovery_cutoff(std::move(normal), tests, level);
  for (const Candidate& candidate : candidates) {
    Finding& finding = verdict.findings[candidate.row];
    if (candidate.normal_p <= largest_normal_p) finding = candidate.if_suspect;
    if (verdict.p_values[candidate.row] <= largest_p) finding = candidate.if_flagged;
  }
}

}  // namespace svrtrim
