#include "core/data/quantiles.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "core/data/selection.h"

namespace svrtrim {
namespace {

using Item = WeightedValue;

// Partitions the items around the first one that brings the running weight up to `mass`.
std::vector<Item>::iterator select_by_mass(std::vector<Item>& items, double mass, double total) {
  auto first = items.begin();
  auto last = items.end();
  bool guess = true;
  while (last - first > 1) {
    // The first split, where equal weights would put it, usually ends the search.
    const auto size = last - first;
    const auto expected = static_cast<Index>(std::min(mass / total, 1.0) * as_real(size));
    const auto middle = first + (guess ? std::clamp<Index>(expected, 0, size - 1) : size / 2);
    guess = false;
    select_rank(&*first, size, middle - first);
    double below = 0;
    for (auto item = first; item != middle; ++item) below += item->weight;
    if (below >= mass && middle != first) {
      last = middle;
    } else if (below + middle->weight >= mass || middle + 1 == last) {
      return middle;
    } else {
      mass -= below + middle->weight;
      first = middle + 1;
    }
  }
  return first;
}

// The same as value_at_mass() for weights of 1.
double value_at_count(Vector values, double count) {
  const double slack = 1e-10 * count;
  const double last = as_real(values.size() - 1);
  const auto at = static_cast<Index>(std::fmin(std::fmax(std::ceil(count - slack) - 1, 0), last));
  select_rank(values.data(), values.size(), at);
  if (as_real(at + 1) > count + slack || at + 1 == values.size()) return values[at];
  return 0.5 * values[at] + 0.5 * *std::min_element(&values[at + 1], values.data() + values.size());
}

}  // namespace

double quantile(Vector values, double share) {
  if (values.size() == 0) return 0;
  const Index at = std::min(static_cast<Index>(share * as_real(values.size())), values.size() - 1);
  select_rank(values.data(), values.size(), at);
  return values[at];
}

double value_at_mass(const Vector& values, const Vector& weights, double mass) {
  const Index present = (weights.array() > 0).count();
  if (present == 0) return 0;
  const double heaviest = weights.maxCoeff();
  if ((weights.array() == heaviest).count() == present) {
    Vector kept(present);
    for (Index i = 0, k = 0; k < present; k += static_cast<Index>(weights[i++] > 0)) {
      kept[k] = values[i];
    }
    return value_at_count(std::move(kept), mass / heaviest);
  }
  std::vector<Item> items;
  items.reserve(present);
  for (Index i = 0; i < values.size(); ++i) {
    if (weights[i] > 0) items.push_back({values[i], weights[i]});
  }
  const double slack = 1e-10 * mass;
  const auto found = select_by_mass(items, mass - slack, weights.sum());
  double reached = 0;
  for (auto item = items.begin(); item <= found; ++item) reached += item->weight;
  if (reached > mass + slack || found + 1 == items.end()) return found->value;
  select_rank(&found[1], items.end() - found - 1, 0);
  return 0.5 * found[0].value + 0.5 * found[1].value;
}

Rows ascending_order(const VectorView& values) {
  Rows order(values.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(),
                   [&](Index a, Index b) { return comes_before(values[a], values[b]); });
  return order;
}

}  // namespace svrtrim
