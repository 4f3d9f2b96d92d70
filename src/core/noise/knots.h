// The knots of an effect that is linear between them, and level beyond.
#pragma once

#include <algorithm>
#include <array>
#include <utility>

#include "core/types.h"

namespace svrtrim {

constexpr int kMostKnots = 13;

// Every value if there are few. Otherwise the deciles, with one more in each tail. None if the
// range is not finite.
Vector choose_knots(const double* first, Index rows);

class KnotSearch {
 public:
  explicit KnotSearch(const Vector& knots) {
    starts_.fill(kInfinity);
    for (Index k = 0; k + 1 < std::min<Index>(knots.size(), kPlaces); ++k) {
      starts_[k] = knots[k];
      slopes_[k] = std::min(1 / (knots[k + 1] - knots[k]), 1e300);
    }
  }

  // The knot at or below a value, and the value's share of the way to the next.
  std::pair<int, double> locate(double value) const {
    value = std::min(value, 1e300);
    int k = 0;
#pragma GCC unroll 4
    for (int half = kPlaces / 2; half > 0; half /= 2)
      k += half * static_cast<int>(starts_[k + half] <= value);
    return {k, std::max(std::min((value - starts_[k]) * slopes_[k], 1.0), 0.0)};
  }

 private:
  static constexpr int kPlaces = 16;  // A power of two, so that the search has no branch.

  std::array<double, kPlaces> starts_{};
  std::array<double, kPlaces> slopes_{};
};

}  // namespace svrtrim
