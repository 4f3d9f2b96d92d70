#include "core/profile/dummies.h"

#include <algorithm>

namespace svrtrim {

DummiesAsFactors::DummiesAsFactors(const Table& table) : Table(table) {
  for (Index k = 0; k < length(variables); ++k) {
    const double* values = variables[k].values;
    const auto binary = [](double value) { return value == 0 || value == 1; };
    if (values == nullptr || !std::all_of(values, values + rows(), binary)) continue;
    const Rows ones = rows_where(rows(), [&](Index i) { return values[i] == 1; });
    if (ones.empty() || length(ones) == rows()) continue;
    const auto overlaps = [&](const std::vector<int>& codes) {
      return std::any_of(ones.begin(), ones.end(), [&](Index i) { return codes[i] > 1; });
    };
    // A factor's dummies usually stand together, so the latest set is tried first.
    Index set = codes_.rend() - std::find_if_not(codes_.rbegin(), codes_.rend(), overlaps) - 1;
    if (set < 0) {
      set = length(sets);
      sets.emplace_back();
      codes_.emplace_back(rows(), 1);
    }
    sets[set].push_back(k);
    for (const Index i : ones) codes_[set][i] = static_cast<int>(length(sets[set])) + 1;
  }
  Rows owners = rows_where(length(variables), [](Index) { return true; });
  for (Index set = 0; set < length(sets); ++set) {
    for (const Index k : sets[set]) {
      variables[k] = {};
      owners[k] = sets[set][0];
    }
    variables[sets[set][0]] = {nullptr, codes_[set].data(), length(sets[set]) + 1};
  }
  for (Rows& from : sources) {
    for (Index& k : from) k = owners[k];
  }
}

}  // namespace svrtrim
