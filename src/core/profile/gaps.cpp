#include "core/profile/gaps.h"

#include <algorithm>
#include <cmath>

#include "core/data/selection.h"

namespace svrtrim {

Gap find_gap(const Array& sizes, const Vector& mass, const GapTest& test) {
  std::vector<WeightedValue> sorted;
  sorted.reserve(mass.size());
  for (const Index i : positive_rows(mass)) {
    sorted.push_back({-std::max(sizes[i], test.floor), mass[i]});
  }
  const Index rows = length(sorted);
  // The small sizes need sorting only if there is a gap to compare them with.
  Index ready = 0;
  const auto sort_to = [&](Index count) {
    sort_where(sorted.data(), ready, rows, [=](Index first, Index) { return first < count; });
    ready = count;
  };
  const auto size = [&](Index rank) { return -sorted[rank - 1].value; };
  const double total = mass.sum();
  double edge = kInfinity;
  double beyond = 0;
  for (Index k = 1; k + 1 < rows; ++k) {
    beyond += sorted[k - 1].weight;
    if (beyond > test.most * total * (1 + 1e-9)) break;
    const Index next = std::min(k + 1 + std::min(k / 5, rows / 100), rows);
    if (next > ready) sort_to(std::min(next + static_cast<Index>(test.most * as_real(rows)), rows));
    const double outer = size(k - k / 10);
    const double inner = size(next);
    if (outer < test.least * inner) continue;
    sort_to(rows);
    // The first row is no crowd, but chance leaves wide spaces among the first few.
    const double share = beyond / total * as_real(k - 1) / as_real(k);
    double needed = (test.least + (test.burden ? prior::burden(share) : 0)) *
                    std::pow(prior::kLeastGap, 1 / as_real(k));
    // If the rest has a long tail, a crowd may be more of the same.
    const double rest = size(k + 1 + (rows - k + 5) / 10);
    const double tail = rest / size(k + 1 + (rows - k) / 2);
    needed *= std::pow(std::max(tail / prior::kLongTail, 1.0),
                       std::clamp(2 * share / prior::kNotableShare - 1, 0.0, 1.0));
    // A crowd that is wide beside the space before it may be a second group. If the rest fits
    // exactly, the ratio means nothing, and that space is all the evidence there is.
    const double width = std::min(4 * share, 0.7) * size(k / 2 + 1);
    if (outer < width) needed *= rest > test.floor ? width / outer : kInfinity;
    if (outer >= needed * inner) edge = std::sqrt(outer) * std::sqrt(inner);
  }
  return {sizes > edge && mass.array() > 0, edge};
}

}  // namespace svrtrim
