#include "core/tasks/trimming.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "core/priors.h"
#include "core/profile/dummies.h"
#include "core/profile/far_values.h"

namespace svrtrim {
namespace {

std::vector<char> surviving_levels(const Variable& factor, const Vector& weights,
                                   const std::vector<Finding>& findings) {
  std::vector<char> survives(factor.levels, 0);
  for (Index i = 0; i < weights.size(); ++i) {
    if (weights[i] > 0 && findings[i] != Finding::kOutlier) survives[factor.level(i)] = 1;
  }
  return survives;
}

// A level's effect passes through a lone row. Of two rows that disagree, either may be the wrong
// one, unless only one has a value that is wild in the whole table.
void review_small_levels(const Table& table, const Vector& weights, Verdict& verdict,
                         const Runtime& runtime) {
  const std::vector<Finding> found = verdict.findings;
  Columns values = table.x;
  values.data.push_back(table.response.values);
  Rows columns = table.size_columns();
  columns.push_back(table.x.cols());
  std::optional<Scaling> scaling;
  const auto accused = [&](Index i) {
    return found[i] == Finding::kOutlier || found[i] == Finding::kLastOfLevel;
  };
  Rows lone;
  for (const Variable& factor : table.variables) {
    if (!factor.is_factor()) continue;
    Eigen::ArrayXi sizes = Eigen::ArrayXi::Zero(factor.levels);
    for (Index i = 0; i < table.rows(); ++i) sizes[factor.level(i)] += weights[i] > 0 ? 1 : 0;
    if (sizes.minCoeff() > 2) continue;
    Rows firsts(factor.levels, -1);
    for (Index i = 0; i < table.rows(); ++i) {
      if (weights[i] == 0 || sizes[factor.level(i)] > 2) continue;
      if (sizes[factor.level(i)] == 1) lone.push_back(i);
      const Index other = std::exchange(firsts[factor.level(i)], i);
      if (other < 0 || !(accused(i) || accused(other))) continue;
      if (!scaling) scaling = robust_scaling(values, weights, runtime);
      const bool wild = furthest_value(values, columns, *scaling, i) > prior::kWild;
      verdict.findings[i] = verdict.findings[other] = Finding::kOneOfTwo;
      if (wild == (furthest_value(values, columns, *scaling, other) > prior::kWild)) continue;
      verdict.findings[wild ? i : other] = Finding::kOutlier;
      verdict.findings[wild ? other : i] = Finding::kOwnCoefficient;
    }
  }
  for (const Index i : lone) verdict.findings[i] = Finding::kOwnCoefficient;
}

}  // namespace

Verdict flag_rows(Rule& rule, const Table& table, const Vector& weights, const Runtime& runtime) {
  Verdict verdict = rule.learn(table, weights, runtime);
  runtime.poll();
  const DummiesAsFactors typed(table);
  if (rule.fits_levels(table)) review_small_levels(typed, weights, verdict, runtime);
  std::vector<Finding>& findings = verdict.findings;
  Rows outliers;
  for (Index i = 0; i < weights.size(); ++i) {
    if (findings[i] == Finding::kGood) continue;
    if (weights[i] == 0) {
      findings[i] = Finding::kGood;
    } else if (table.known_good != nullptr && table.known_good[i] != 0) {
      findings[i] = Finding::kKnownGood;
    } else if (findings[i] == Finding::kOutlier) {
      outliers.push_back(i);
    }
  }
  if (outliers.empty()) return verdict;
  // Every factor sees the same flags, so that their order does not matter.
  const std::vector<Finding> flagged = findings;
  for (const Variable& factor :
       table.response.is_factor() ? Variables{table.response} : typed.variables) {
    if (!factor.is_factor()) continue;
    const std::vector<char> survives = surviving_levels(factor, weights, flagged);
    for (const Index i : outliers) {
      if (survives[factor.level(i)] == 0) findings[i] = Finding::kLastOfLevel;
    }
  }
  if (length(outliers) == count_positive(weights)) {
    for (const Index i : outliers) findings[i] = Finding::kTooFewRows;
  }
  return verdict;
}

Index drop_outliers(const Verdict& verdict, Vector& weights) {
  Index count = 0;
  for (Index i = 0; i < weights.size(); ++i) {
    const Finding finding = verdict.findings[i];
    if (finding != Finding::kOutlier && finding != Finding::kFarValue) continue;
    weights[i] = 0;
    ++count;
  }
  return count;
}

Verdict trim(Rule& rule, Fitter& fitter, const Table& table, Vector weights,
             const Runtime& runtime) {
  if (rule.reads_fit()) fitter.fit(weights);
  Verdict verdict = flag_rows(rule, table, weights, runtime);
  Index dropped = drop_outliers(verdict, weights);
  if (dropped > 0 || !rule.reads_fit()) fitter.fit(weights);
  for (Index pass = 1; dropped > 0 && pass < rule.passes(); ++pass) {
    const Verdict next = flag_rows(rule, table, weights, runtime);
    for (Index i = 0; i < weights.size(); ++i) {
      if (weights[i] == 0) continue;
      verdict.findings[i] = next.findings[i];
      verdict.scores[i] = next.scores[i];
    }
    dropped = drop_outliers(next, weights);
    if (dropped > 0) fitter.fit(weights);
  }
  return verdict;
}

}  // namespace svrtrim
