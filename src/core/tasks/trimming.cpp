#include "core/tasks/trimming.h"

#include <algorithm>
#include <utility>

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

}  // namespace

Verdict flag_rows(Rule& rule, const Table& table, const Vector& weights, const Runtime& runtime) {
  Verdict verdict = rule.learn(table, weights, runtime);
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
       table.response.is_factor() ? Variables{table.response} : table.variables) {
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
