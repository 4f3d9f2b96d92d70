#include "core/detect/panel_sample.h"

#include <algorithm>
#include <utility>

#include "core/detect/robust_rule.h"
#include "core/panel/levels.h"

namespace svrtrim {
namespace {

// Enough that most of the other factors' levels have several rows in the sample.
constexpr Index kRowsPerOtherLevel = 8;

Index sample_size(const Columns& x, Index least) {
  return std::max(least, kRowsPerOtherLevel * (x.levels() - x.factors[largest_factor(x)].levels));
}

// From values for the levels of a compact copy of these rows to values for the whole factor's.
Vector for_all_levels(const VectorView& compact, const Variable& copy, const Variable& whole,
                      const Rows& rows) {
  Vector values = Vector::Constant(whole.levels, compact[copy.levels - 1]);
  for (Index k = 0; k < length(rows); ++k) values[whole.level(rows[k])] = compact[copy.level(k)];
  return values;
}

}  // namespace

Rows accompanied(const Columns& x, Rows rows) {
  for (const Variable& factor : x.factors) {
    std::vector<int> counts(factor.levels, 0);
    for (const Index i : rows) ++counts[factor.level(i)];
    const auto alone = [&](Index i) { return counts[factor.level(i)] == 1; };
    rows.erase(std::remove_if(rows.begin(), rows.end(), alone), rows.end());
  }
  return rows;
}

Rows panel_sample(const Table& table, const Vector& weights, Index size) {
  const Columns& x = table.x;
  const bool huge = count_positive(weights) > kMostSortedRows;
  const Rows order =
      accompanied(x, huge ? positive_rows(weights) : canonical_order(table, weights));
  const Rows rows = sample_levels(x.factors[largest_factor(x)], order, sample_size(x, size));
  if (!huge) return rows;
  Vector chosen = long_vector(Vector::Zero(table.rows()));
  for (const Index i : rows) chosen[i] = weights[i];
  return canonical_order(table, chosen);
}

CompactCopy::CompactCopy(const Table& table, const Rows& rows) : TableCopy(table, rows) {
  for (Variable& variable : variables) compact(variable);
  for (CodedFactor& factor : x.factors) compact(factor);
  if (spread) std::for_each(spread->begin(), spread->end(), [&](Variable& v) { compact(v); });
}

void CompactCopy::compact(Variable& factor) {
  if (!factor.is_factor()) return;
  std::vector<int> names(factor.levels, 0);
  std::vector<int>& codes = codes_.emplace_back(rows());
  int count = 0;
  for (Index i = 0; i < rows(); ++i) {
    int& name = names[factor.level(i)];
    if (name == 0) name = ++count;
    codes[i] = name;
  }
  factor = {nullptr, codes.data(), count + (count < factor.levels ? 1 : 0)};
}

void widen(Detector& detector, const Table& copy, const Table& table, const Rows& rows) {
  const Index cols = table.x.cols();
  Vector theta(cols + table.x.levels());
  theta.head(cols) = detector.theta.head(cols);
  for (Index f = 0; f < length(table.x.factors); ++f) {
    const Variable& factor = copy.x.factors[f];
    theta.segment(cols + first_level(table.x, f), table.x.factors[f].levels) =
        for_all_levels(detector.theta.segment(cols + first_level(copy.x, f), factor.levels), factor,
                       table.x.factors[f], rows);
  }
  detector.theta = std::move(theta);
  const Variables& from = copy.spread ? *copy.spread : copy.variables;
  const Variables& to = table.spread ? *table.spread : table.variables;
  for (Term& term : detector.noise.log_spread.terms) {
    const Index k = term.covariate - Covariates::kFirstVariable;
    if (k < 0 || !from[k].is_factor()) continue;
    term.mean = for_all_levels(term.mean, from[k], to[k], rows);
    term.variance = for_all_levels(term.variance, from[k], to[k], rows);
  }
}

}  // namespace svrtrim
