#include "core/data/row_order.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <tuple>
#include <utility>

#include "core/data/sampling.h"
#include "core/data/selection.h"
#include "core/data/sparse_columns.h"

namespace svrtrim {
namespace {

constexpr Index kRowsBetweenPolls = 1 << 18;

// Coarse enough that a change of units does not move a value to another step, and offset so that
// round numbers do not lie on the edges.
std::uint64_t step_of(double share) { return static_cast<std::int64_t>(share * 65536 + 0.382); }

// What stands for each row, whatever the units, the order of the columns or the names of levels.
struct Contents {
  std::vector<std::uint64_t> fingerprints;
  Array totals;  // For rows too alike for their fingerprints to differ.
};

Contents contents_of(const Table& table, const Rows& rows, const Runtime& runtime) {
  const Index count = length(rows);
  Variables variables = table.variables;
  variables.push_back(table.response);
  // Sums of hashes are exact, so the order in which they are added does not matter.
  std::vector<std::uint64_t> fingerprints(count);
  if (table.x.sparse) {
    const std::vector<std::uint64_t> all = table.x.sparse->fingerprints();
    std::transform(rows.begin(), rows.end(), fingerprints.begin(), [&](Index i) { return all[i]; });
  }
  Array totals = Array::Zero(count);
  for (const Variable& variable : variables) {
    if (variable.values == nullptr) continue;
    runtime.poll();
    Array values = pick(Eigen::Map<const Vector>(variable.values, table.rows()), rows) / 2;
    const double range = values.maxCoeff() - values.minCoeff();
    if (range == 0) continue;
    values = (values - values.minCoeff()) / range;
    // A column is known by the values that it holds, and a level by its rows. Of a column and its
    // mirror image, the one with the lower hash stands for both.
    const auto signature = [](const Array& shares) {
      std::uint64_t sum = 0;
      for (Index k = 0; k < shares.size(); ++k) sum += hash(step_of(shares[k]), 5);
      return sum;
    };
    const std::uint64_t upright = signature(values);
    const std::uint64_t mirrored = signature(1 - values);
    if (mirrored < upright) values = 1 - values;
    totals += values;
    if (mirrored == upright) values = values.min(1 - values);
    for (Index k = 0; k < count; ++k) {
      fingerprints[k] += hash(step_of(values[k]), std::min(upright, mirrored));
    }
  }
  for (int round = 0; round < 2; ++round) {
    const std::vector<std::uint64_t> before = fingerprints;
    for (const Variable& variable : variables) {
      if (!variable.is_factor()) continue;
      runtime.poll();
      std::vector<std::uint64_t> levels(variable.levels);
      for (Index k = 0; k < count; ++k) levels[variable.level(rows[k])] += hash(before[k], 6);
      std::uint64_t column = 0;
      for (const std::uint64_t level : levels) column += hash(level, 7);
      for (Index k = 0; k < count; ++k)
        fingerprints[k] += hash(levels[variable.level(rows[k])], column);
    }
  }
  return {std::move(fingerprints), std::move(totals)};
}

}  // namespace

Rows canonical_order(const Table& table, const VectorView& weights) {
  return canonical_order(table, weights, Runtime(1, [](double) {}));
}

Rows canonical_order(const Table& table, const VectorView& weights, const Runtime& runtime) {
  const Rows rows = positive_rows(weights);
  const Index count = length(rows);
  // The weight holds the place among the rows.
  std::vector<WeightedValue> sorted(count);
  for (Index k = 0; k < count; ++k) {
    sorted[k] = {table.response.values != nullptr ? table.y()[rows[k]] : 0, as_real(k)};
  }
  sort_where(sorted.data(), 0, count, [&](Index first, Index last) {
    if (last - first > kRowsBetweenPolls) runtime.poll();
    return true;
  });
  // The rest of a row matters only where responses tie.
  std::optional<Contents> contents;
  Index comparisons = 0;
  for (auto first = sorted.begin(), last = first; first != sorted.end(); first = last) {
    last = std::find_if(first + 1, sorted.end(),
                        [&](WeightedValue row) { return row.value != first->value; });
    if (last - first == 1) continue;
    if (!contents) contents = contents_of(table, rows, runtime);
    const auto key = [&](WeightedValue row) {
      const auto k = static_cast<Index>(row.weight);
      return std::tuple(contents->fingerprints[k], contents->totals[k], weights[rows[k]], k);
    };
    std::sort(first, last, [&](WeightedValue a, WeightedValue b) {
      if (++comparisons % kRowsBetweenPolls == 0) runtime.poll();
      return key(a) < key(b);
    });
  }
  Rows order(count);
  for (Index k = 0; k < count; ++k) order[k] = rows[static_cast<Index>(sorted[k].weight)];
  return order;
}

}  // namespace svrtrim
