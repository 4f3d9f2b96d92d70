#include "core/linear/duplicate_rows.h"

#include <cmath>
#include <functional>

#include "core/data/sampling.h"
#include "core/simd/products.h"

namespace svrtrim {

DuplicateRows find_duplicate_rows(const Matrix& z, const Problem& problem, const Runtime& runtime) {
  // Rows that differ almost never agree on an arbitrary mixture of their values.
  const Vector shares =
      Vector::NullaryExpr(z.cols(), [](Index j) { return 1 + hashed_uniform(j, 4); });
  const Vector mixture = product(z, shares) + problem.y;
  const auto same = [&](Index a, Index b) {
    return mixture[a] == mixture[b] && problem.y[a] == problem.y[b] && z.row(a) == z.row(b) &&
           (!problem.one_sided() || problem.side[a] == problem.side[b]);
  };
  // An open table of first rows. A map would take seconds just to free millions of nodes.
  Rows slots(2 * z.rows(), -1);
  DuplicateRows duplicates{{}, Rows(z.rows())};
  for (Index i = 0; i < z.rows(); ++i) {
    if (i % 65536 == 0) runtime.poll();
    std::size_t slot =
        hash(static_cast<Index>(std::hash<double>()(mixture[i]) / 2), 4) % slots.size();
    while (slots[slot] >= 0 && !same(slots[slot], i)) slot = (slot + 1) % slots.size();
    if (slots[slot] >= 0) {
      duplicates.kind[i] = duplicates.kind[slots[slot]];
      continue;
    }
    // A row that is not equal to itself would only crowd the table.
    if (!std::isnan(mixture[i])) slots[slot] = i;
    duplicates.kind[i] = length(duplicates.firsts);
    duplicates.firsts.push_back(i);
  }
  return duplicates;
}

}  // namespace svrtrim
