#include "core/data/row_order.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <numeric>
#include <optional>
#include <tuple>
#include <utility>

#include "core/data/sampling.h"
#include "core/data/sparse_columns.h"

namespace svrtrim {
namespace {

constexpr Index kComparisonsBetweenPolls = 1 << 20;
constexpr std::uint64_t kPositionBits = 0xffffffff;

Index position_in(std::uint64_t item) { return static_cast<Index>(item & kPositionBits); }

// Items that hold the leading half of a value's bits and then its position, in the order of those
// bits. This radix sort takes a fifth of the time of one that compares.
std::vector<std::uint64_t> by_leading_bits(const Vector& values, const Runtime& runtime) {
  constexpr std::uint64_t kSign = 1ULL << 63U;
  std::vector<std::uint64_t> items(values.size());
  for (Index k = 0; k < values.size(); ++k) {
    const double value = values[k] + 0.0;  // Minus zero becomes zero.
    std::uint64_t bits = 0;
    std::memcpy(&bits, &value, sizeof bits);
    items[k] = ((value < 0 ? ~bits : bits | kSign) & ~kPositionBits) | k;
  }
  std::vector<std::uint64_t> next(items.size());
  for (unsigned shift = 32; shift < 64; shift += 8) {
    runtime.poll();
    const auto digit = [shift](std::uint64_t item) {
      return static_cast<std::uint8_t>(item >> shift);
    };
    std::array<Index, 257> starts{};
    for (const std::uint64_t item : items) ++starts[digit(item) + 1];
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    for (const std::uint64_t item : items) next[starts[digit(item)]++] = item;
    items.swap(next);
  }
  return items;
}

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
  const Vector responses =
      table.response.values != nullptr ? pick(table.y(), rows) : Vector::Zero(count);
  std::vector<std::uint64_t> sorted = by_leading_bits(responses, runtime);
  // The rest of a row matters only where responses tie.
  std::optional<Contents> contents;
  const auto content = [&](Index k) {
    if (!contents) contents = contents_of(table, rows, runtime);
    return std::tuple(contents->fingerprints[k], contents->totals[k], weights[rows[k]], k);
  };
  Index comparisons = 0;
  const auto before = [&](std::uint64_t a, std::uint64_t b) {
    if (++comparisons % kComparisonsBetweenPolls == 0) runtime.poll();
    const Index j = position_in(a);
    const Index k = position_in(b);
    return responses[j] != responses[k] ? responses[j] < responses[k] : content(j) < content(k);
  };
  for (auto first = sorted.begin(), last = first; first != sorted.end(); first = last) {
    last = std::find_if(first + 1, sorted.end(),
                        [&](std::uint64_t item) { return (item ^ *first) > kPositionBits; });
    if (last - first > 1) std::sort(first, last, before);
  }
  Rows order(count);
  for (Index k = 0; k < count; ++k) order[k] = rows[position_in(sorted[k])];
  return order;
}

}  // namespace svrtrim
