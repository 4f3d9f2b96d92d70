#include "core/data/table.h"

#include <algorithm>
#include <cstdint>
#include <tuple>

#include "core/data/row_order.h"
#include "core/data/sampling.h"
#include "core/data/sparse_columns.h"

namespace svrtrim {
namespace {

// Coarse enough that a change of units does not move a value to another step, and offset so that
// round numbers do not lie on the edges.
std::uint64_t step_of(double share) { return static_cast<std::uint64_t>(share * 65536 + 0.382); }

template <typename Value>
const Value* keep_rows(const Value* values, const Rows& rows,
                       std::vector<std::vector<Value>>& store) {
  if (values == nullptr) return nullptr;
  auto& copy = store.emplace_back(std::max<std::size_t>(rows.size(), 1));
  std::transform(rows.begin(), rows.end(), copy.begin(), [&](Index i) { return values[i]; });
  return copy.data();
}

}  // namespace

Rows Table::numeric_columns() const {
  return rows_where(x.cols(), [&](Index j) {
    return std::none_of(sources[j].begin(), sources[j].end(),
                        [&](Index k) { return variables[k].is_factor(); });
  });
}

Rows Table::size_columns() const {
  Flags own = Flags::Zero(x.cols());
  Flags shown = Flags::Zero(length(variables));
  for (const Index j : numeric_columns()) {
    own[j] = true;
    for (const Index k : sources[j]) shown[k] = true;
  }
  const auto unshown = [&](Index k) { return !shown[k] && !variables[k].is_factor(); };
  return rows_where(x.cols(), [&](Index j) {
    return own[j] || std::any_of(sources[j].begin(), sources[j].end(), unshown);
  });
}

TableCopy::TableCopy(const Table& table, const Rows& rows) : Table(table), columns_(table.x, rows) {
  x = static_cast<const Columns&>(columns_);
  const auto copy = [&](Variable& variable) {
    const auto column = std::find(table.x.data.begin(), table.x.data.end(), variable.values);
    variable.values = column != table.x.data.end() ? x.data[column - table.x.data.begin()]
                                                   : keep_rows(variable.values, rows, numbers_);
    variable.codes = keep_rows(variable.codes, rows, codes_);
  };
  copy(response);
  std::for_each(variables.begin(), variables.end(), copy);
  if (spread) std::for_each(spread->begin(), spread->end(), copy);
  if (subject) copy(*subject);
  time = keep_rows(time, rows, numbers_);
  weights = keep_rows(weights, rows, numbers_);
  known_good = keep_rows(known_good, rows, codes_);
}

Rows canonical_order(const Table& table, const VectorView& weights) {
  return canonical_order(table, weights, Runtime(1, [](double) {}));
}

Rows canonical_order(const Table& table, const VectorView& weights, const Runtime& runtime) {
  const Rows rows = positive_rows(weights);
  const Index count = length(rows);
  if (count == 0) return {};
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
  std::vector<std::tuple<double, std::uint64_t, double, double, Index>> keys(count);
  for (Index k = 0; k < count; ++k) {
    const double response = table.response.values != nullptr ? table.y()[rows[k]] : 0;
    keys[k] = {response, fingerprints[k], totals[k], weights[rows[k]], rows[k]};
  }
  Index comparisons = 0;
  std::sort(keys.begin(), keys.end(), [&](const auto& a, const auto& b) {
    if (++comparisons % (1 << 20) == 0) runtime.poll();
    return a < b;
  });
  Rows order(count);
  for (Index k = 0; k < count; ++k) order[k] = std::get<4>(keys[k]);
  return order;
}

}  // namespace svrtrim
