#include "core/data/table.h"

#include <algorithm>

namespace svrtrim {
namespace {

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

}  // namespace svrtrim
