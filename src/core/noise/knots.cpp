#include "core/noise/knots.h"

#include <cmath>

#include "core/data/selection.h"

namespace svrtrim {
namespace {

// The sorted values without those that are the `same` as the last, as far as one too many for
// knots.
std::vector<double> distinct(const std::vector<double>& sorted, double same) {
  std::vector<double> kept;
  kept.reserve(kMostKnots + 1);
  for (auto value = sorted.begin(); value != sorted.end() && length(kept) <= kMostKnots; ++value) {
    if (kept.empty() || *value > kept.back() + same) kept.push_back(*value);
  }
  return kept;
}

}  // namespace

Vector choose_knots(const double* first, Index rows) {
  constexpr std::array<double, kMostKnots> kShares = {0.0, 0.02, 0.1, 0.2, 0.3,  0.4, 0.5,
                                                      0.6, 0.7,  0.8, 0.9, 0.98, 1.0};
  std::vector<double> values(first, first + rows);
  Rows ranks(kMostKnots);
  for (Index k = 0; k < kMostKnots; ++k) ranks[k] = std::lround(kShares[k] * as_real(rows - 1));
  select_ranks(values.data(), rows, ranks);
  std::vector<double> at(kMostKnots);
  for (Index k = 0; k < kMostKnots; ++k) at[k] = values[ranks[k]];
  if (!std::isfinite(at.back() - at.front())) return {};
  const double same = 1e-9 * (at[10] - at[2]) + 1e-12 * std::abs(at[6]);
  // The lowest tenth usually shows that there are many, and spares a sort of the rest.
  std::vector<double> lowest(values.begin(), values.begin() + std::min<Index>(ranks[2], 40));
  sort_items(lowest.data(), length(lowest));
  std::vector<double> knots = distinct(lowest, same);
  if (length(knots) <= kMostKnots) {
    sort_items(values.data(), rows);
    knots = distinct(values, same);
  }
  if (length(knots) > kMostKnots) knots = distinct(at, same);
  return Eigen::Map<const Vector>(knots.data(), length(knots));
}

}  // namespace svrtrim
