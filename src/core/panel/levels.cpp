#include "core/panel/levels.h"

#include <algorithm>
#include <numeric>

#include "core/data/sampling.h"

namespace svrtrim {
namespace {

// A level's own effect then takes only a twentieth of its rows' freedom.
constexpr Index kFairLevelSize = 20;

// The number of groups of levels that no row links to each other.
Index connected_sets(const Variable& a, const Variable& b, const VectorView& weights) {
  Rows parent(a.levels + b.levels, -1);
  Index sets = 0;
  const auto root = [&](Index level) {
    if (parent[level] < 0) {
      parent[level] = level;
      ++sets;
    }
    while (parent[level] != level) level = parent[level] = parent[parent[level]];
    return level;
  };
  for (Index i = 0; i < weights.size(); ++i) {
    if (!(weights[i] > 0)) continue;
    const Index one = root(a.level(i));
    const Index other = root(a.levels + b.level(i));
    if (one == other) continue;
    parent[std::max(one, other)] = std::min(one, other);
    --sets;
  }
  return sets;
}

}  // namespace

Index first_level(const Columns& x, Index factor) {
  Index first = 0;
  for (Index f = 0; f < factor; ++f) first += x.factors[f].levels;
  return first;
}

Index largest_factor(const Columns& x) {
  const auto fewer = [](const Variable& a, const Variable& b) { return a.levels < b.levels; };
  return std::max_element(x.factors.begin(), x.factors.end(), fewer) - x.factors.begin();
}

Vector free_levels(const Columns& x) {
  Vector free = Vector::Ones(x.levels());
  for (Index f = 0; f < length(x.factors); ++f) {
    if (x.factors[f].has_reference) free[first_level(x, f)] = 0;
  }
  return free;
}

Vector level_sums(const Columns& x, const VectorView& values) {
  Vector sums = Vector::Zero(x.levels());
  double* own = sums.data();
  for (const Variable& factor : x.factors) {
    for (Index i = 0; i < x.rows; ++i) own[factor.level(i)] += values[i];
    own += factor.levels;
  }
  return sums;
}

void add_effects(const Columns& x, const VectorView& effects, Vector& values) {
  const double* own = effects.data();
  for (const Variable& factor : x.factors) {
    for (Index i = 0; i < x.rows; ++i) values[i] += own[factor.level(i)];
    own += factor.levels;
  }
}

Index level_rank(const Columns& x, const VectorView& weights) {
  Index rank = count_positive(level_sums(x, weights));
  for (Index f = 1; f < length(x.factors); ++f) {
    Index redundant = 0;
    for (Index g = 0; g < f; ++g) {
      redundant = std::max(redundant, connected_sets(x.factors[f], x.factors[g], weights));
    }
    rank -= redundant;
  }
  return rank;
}

Grouping::Grouping(const Variable& factor, const Rows& chosen)
    : rows(chosen.size()), starts(factor.levels + 1) {
  for (const Index i : chosen) ++starts[factor.level(i) + 1];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  Rows next = starts;
  for (const Index i : chosen) rows[next[factor.level(i)]++] = i;
}

Rows sample_levels(const Variable& factor, const Rows& rows, Index size) {
  if (length(rows) <= size) return rows;
  Array counts = Array::Zero(factor.levels);
  for (const Index i : rows) ++counts[factor.level(i)];
  const Array wanted =
      (counts * (as_real(size) / as_real(length(rows)))).max(as_real(kFairLevelSize)).min(counts);
  const double level_share = as_real(size) / wanted.sum();
  // A level is drawn at its first row, so that its name plays no part.
  Array shares = Array::Constant(factor.levels, -1);
  Rows sample;
  for (Index k = 0; k < length(rows); ++k) {
    const Index level = factor.level(rows[k]);
    double& share = shares[level];
    if (share < 0) share = hashed_uniform(k, 31) < level_share ? wanted[level] / counts[level] : 0;
    if (share > 0 && hashed_uniform(k, 32) < share) sample.push_back(rows[k]);
  }
  return sample;
}

}  // namespace svrtrim
