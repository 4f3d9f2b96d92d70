#include "core/linear/duplicate_rows.h"

#include <functional>
#include <unordered_map>

#include "core/data/sampling.h"
#include "core/simd/products.h"

namespace svrtrim {

DuplicateRows find_duplicate_rows(const Matrix& z, const Problem& problem) {
  // Rows that differ almost never agree on an arbitrary mixture of their values.
  const Vector shares =
      Vector::NullaryExpr(z.cols(), [](Index j) { return 1 + hashed_uniform(j, 4); });
  const Vector mixture = product(z, shares) + problem.y;
  const auto hash = [&](Index i) { return std::hash<double>()(mixture[i]); };
  const auto same = [&](Index a, Index b) {
    return problem.y[a] == problem.y[b] && z.row(a) == z.row(b) &&
           (!problem.one_sided() || problem.side[a] == problem.side[b]);
  };
  std::unordered_map<Index, Index, decltype(hash), decltype(same)> kinds(z.rows(), hash, same);
  DuplicateRows duplicates{{}, Rows(z.rows())};
  for (Index i = 0; i < z.rows(); ++i) {
    const auto [entry, is_new] = kinds.try_emplace(i, length(duplicates.firsts));
    if (is_new) duplicates.firsts.push_back(i);
    duplicates.kind[i] = entry->second;
  }
  return duplicates;
}

}  // namespace svrtrim
