// Quicksort and quickselect (Hoare 1961) whose partitions do not branch on the values. On noisy
// data that is several times quicker than the standard algorithms.
#pragma once

#include <algorithm>
#include <cmath>

#include "core/types.h"

namespace svrtrim {

struct WeightedValue {
  double value;
  double weight;
};

inline double sort_key(double value) { return value; }
inline double sort_key(const WeightedValue& item) { return item.value; }

// Missing values come last, which the standard algorithms need to stay in bounds.
inline bool comes_before(double a, double b) { return a < b || (std::isnan(b) && !std::isnan(a)); }

// Returns the end of the items that pass.
template <typename Item, typename Test>
Index move_to_front(Item* items, Index first, Index last, Test passes) {
  Index end = first;
  for (Index i = first; i < last; ++i) {
    const Item item = items[i];
    items[i] = items[end];
    items[end] = item;
    end += static_cast<Index>(passes(sort_key(item)));
  }
  return end;
}

// Sorts only as far as `matters(first, last)` holds of a range of positions.
template <typename Item, typename Matters>
void sort_where(Item* items, Index first, Index last, const Matters& matters, int splits = 100) {
  while (last - first > 1 && matters(first, last)) {
    // Only an order that is contrived against the pivots uses up the splits.
    if (--splits < 0) {
      return std::sort(items + first, items + last, [](const Item& a, const Item& b) {
        return comes_before(sort_key(a), sort_key(b));
      });
    }
    const Index quarter = (last - first) / 4;
    const double a = sort_key(items[first + quarter]);
    const double b = sort_key(items[(first + last) / 2]);
    const double c = sort_key(items[last - 1 - quarter]);
    const double pivot = std::max(std::min(a, b), std::min(std::max(a, b), c));
    if (std::isnan(pivot)) {
      last = move_to_front(items, first, last, [](double key) { return !std::isnan(key); });
      continue;
    }
    const Index split = move_to_front(items, first, last, [&](double key) { return key < pivot; });
    if (split == first) {
      first = move_to_front(items, first, last, [&](double key) { return key <= pivot; });
    } else {
      sort_where(items, first, split, matters, splits);
      first = split;
    }
  }
}

template <typename Item>
void sort_items(Item* items, Index count) {
  sort_where(items, 0, count, [](Index, Index) { return true; });
}

// As std::nth_element().
template <typename Item>
void select_rank(Item* items, Index count, Index rank) {
  sort_where(items, 0, count,
             [=](Index first, Index last) { return first <= rank && rank < last; });
}

// The same for several ranks, in rising order.
inline void select_ranks(double* values, Index count, const Rows& ranks) {
  sort_where(values, 0, count, [&](Index first, Index last) {
    const auto next = std::lower_bound(ranks.begin(), ranks.end(), first);
    return next != ranks.end() && *next < last;
  });
}

}  // namespace svrtrim
