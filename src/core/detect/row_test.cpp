#include "core/detect/row_test.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/priors.h"

namespace svrtrim {
namespace {

constexpr Index kLeastRun = 1 << 12;
constexpr Index kMostRuns = 16;
constexpr Index kBlock = 512;

}  // namespace

RowTest::RowTest(const Detector& detector, const Table& table, const Runtime& runtime)
    : detector_(detector), table_(table), runtime_(runtime) {
  variances = detector.predict(table, fitted, runtime);
}

Verdict RowTest::run(const Vector& weights, const Learnt& own, double level) {
  const Index rows = table_.rows();
  Verdict verdict(rows);
  verdict.p_values = long_vector(rows);
  glaring.setZero(rows);
  absurd.setZero(rows);
  std::vector<int> places(rows, -1);
  for (Index k = 0; k < length(own.rows); ++k) places[own.rows[k]] = static_cast<int>(k);
  const Covariates covariates(table_, fitted.data());
  const Variables bends = bend_covariates(table_, fitted.data());
  const double least_score = 0.99 * Tails::normal().cutoff(1, level, 0);
  std::vector<std::vector<Candidate>> runs(std::clamp<Index>(rows / kLeastRun, 1, kMostRuns));
  runtime_.parallel(length(runs), [&](Index run) {
    const Context context{covariates, bends, own, places, detector_.noise, level, least_score};
    const Index end = (run + 1) * rows / length(runs);
    for (Index first = run * rows / length(runs); first < end; first += kBlock) {
      runtime_.poll();
      score(first, weights.segment(first, std::min(kBlock, end - first)), context, verdict,
            runs[run]);
    }
  });
  std::size_t count = 0;
  for (const std::vector<Candidate>& run : runs) count += run.size();
  runs[0].reserve(count);
  for (Index run = 1; run < length(runs); ++run) {
    runs[0].insert(runs[0].end(), runs[run].begin(), runs[run].end());
  }
  decide(runs[0], count_positive(weights), level, verdict);
  return verdict;
}

// Scores a block of rows at once, and examines the few that are not plainly good.
void RowTest::score(Index first, const VectorView& weights, const Context& context,
                    Verdict& verdict, std::vector<Candidate>& candidates) {
  const Noise& noise = context.noise;
  const Index rows = weights.size();
  Array residuals(rows);
  Array fit_variances(rows);
  Array log_scales(rows);
  Array scale_variances(rows);
  const Eigen::Array2Xd spreads = noise.log_scales(context.covariates, first, rows);
  const auto left_out = [&](Index k) -> LeftOut {
    const Index i = first + k;
    if (context.places[i] >= 0) return context.own.left_out[context.places[i]];
    const double residual = detector_.response.standardise(table_.y()[i]) - fitted[i];
    return {{residual, variances[i], {spreads(0, k), spreads(1, k)}}, {}};
  };
  for (Index k = 0; k < rows; ++k) {
    const Residual row = weights[k] == 0 ? Residual{0, 1, {}} : left_out(k).residual;
    residuals[k] = row.value;
    fit_variances[k] = row.fit_variance;
    log_scales[k] = row.log_scale.mean;
    scale_variances[k] = row.log_scale.variance;
  }
  const Array noise_variances = noise.variances(log_scales);
  const Array scores = noise.scores(residuals, noise_variances + fit_variances);
  const Array p_values = noise.tails.p_values(scores, scale_variances);
  verdict.scores.segment(first, rows) = scores;
  verdict.p_values.segment(first, rows) = p_values;

  const Index before = length(candidates);
  for (Index k = 0; k < rows; ++k) {
    const Index i = first + k;
    const LeftOut* own = context.places[i] < 0 ? nullptr : &context.own.left_out[context.places[i]];
    const bool marked = own != nullptr && own->unsupported;
    const bool plainly_good =
        std::abs(scores[k]) < context.least_score && p_values[k] > context.level &&
        fit_variances[k] < noise_variances[k] && !marked && noise.atoms.size() == 0;
    if (plainly_good || weights[k] == 0) continue;
    if (const auto found = examine(i, left_out(k), context, verdict)) candidates.push_back(*found);
  }
  Candidate* const found = candidates.data() + before;
  const Index count = length(candidates) - before;
  const Array normal = noise.normal_tails.p_values(
      Array::NullaryExpr(count, [&](Index k) { return verdict.scores[found[k].row]; }),
      Array::NullaryExpr(count, [&](Index k) { return found[k].scale_variance; }));
  for (Index k = 0; k < count; ++k) found[k].normal_p = normal[k];
}

std::optional<RowTest::Candidate> RowTest::examine(Index i, const LeftOut& row,
                                                   const Context& context, Verdict& verdict) {
  const Noise& noise = context.noise;
  const double y = detector_.response.standardise(table_.y()[i]);
  const Residual& residual = row.residual;
  const bool atom = is_among(y, noise.atoms, noise.rounding);
  double& score = verdict.scores[i];
  double& p = verdict.p_values[i];
  glaring[i] =
      row.glaring || unit_weight_size(table_, i, residual.value) > detector_.glaring_residual;
  absurd[i] = row.absurd;
  const double scale_variance = glaring[i] ? 0 : residual.log_scale.variance;
  const Tails& tails = glaring[i] ? noise.normal_tails : noise.tails;
  const auto tied = (detector_.ties.array() - y).abs() <= noise.rounding;
  const double excuse = atom ? 1 : tied.select(detector_.tie_shares.array(), 0).sum();
  if (glaring[i] || excuse > 0) p = tails.p_value((1 - excuse) * score, scale_variance);
  // A fit that passes beyond a floor or a ceiling agrees with the rows on it.
  if (atom && y * residual.value < 0) score = 0;
  Finding& finding = verdict.findings[i];
  if (residual.fit_variance > prior::kUninformative * noise.variance(residual)) {
    // So far a row would decide a slope alone. A wild one stands only if its response went with it.
    // Its predictor is then what is scored, with Chebyshev's bound for a p-value.
    const bool followed = 2 * std::abs(residual.value) < std::abs(y - residual.value);
    const double distance = followed ? 0 : detector_.predictor_score(table_, i);
    if (p > context.level && distance > detector_.wild_score) {
      score = std::copysign(distance, residual.value);
      p = 1 / (distance * distance);
    }
    glaring[i] = glaring[i] || distance > detector_.wild_score;
    if (!atom) finding = Finding::kOwnCoefficient;
    if (p <= context.level) finding = Finding::kOutlier;
    return std::nullopt;
  }
  if (row.unsupported && p > context.level) finding = Finding::kOwnCoefficient;
  if (std::abs(score) < context.least_score && p > context.level) return std::nullopt;

  if (row.accused) finding = Finding::kInTail;
  Candidate candidate{i, scale_variance, Finding::kOutlier,
                      excuse > 0 ? Finding::kSharedValue : Finding::kInTail};
  if (row.unsupported) {
    finding = Finding::kOwnCoefficient;
    candidate.if_flagged = candidate.if_suspect = Finding::kLastOfLevel;
  } else if (!atom && !detector_.bend.terms.empty()) {
    const Estimate bend =
        context.places[i] >= 0 ? row.bend : detector_.bend.at(context.bend_covariates, i);
    const double straight = noise.score(straightened(residual, bend, detector_.typical_scale));
    p = std::max(p, tails.p_value(straight, scale_variance));
    if (std::abs(straight) < std::abs(score) / 2) candidate.if_suspect = Finding::kOnBend;
  }
  // The empty space before a glaring row is a test of its own, which has allowed for the number of
  // rows. Codes are many, and if they were real values one in twenty would pass by chance.
  if (row.glaring && p <= context.level * (row.absurd ? context.level : 1)) {
    finding = candidate.if_suspect = candidate.if_flagged;
  }
  return candidate;
}

void RowTest::decide(const std::vector<Candidate>& candidates, Index tests, double level,
                     Verdict& verdict) {
  tests -= std::count(verdict.findings.begin(), verdict.findings.end(), Finding::kOwnCoefficient);
  std::vector<double> learnt(candidates.size());
  std::vector<double> normal(candidates.size());
  for (Index k = 0; k < length(candidates); ++k) {
    learnt[k] = verdict.p_values[candidates[k].row];
    normal[k] = candidates[k].normal_p;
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
