// Empty space between the largest of some sizes and the rest. With the sizes in falling order,
// s(1) >= s(2) >= ..., the gap below the first k of n is
//
//   s(k - k / 10) / s(k + 1 + min(k / 5, n / 100)),
//
// so a few rows may lie in it. A tail thins out steadily and has no wide gap, however long it is.
#pragma once

#include <algorithm>

#include "core/priors.h"
#include "core/types.h"

namespace svrtrim {

// What a gap must show.
struct GapTest {
  double floor;                        // No size counts for less, so that rounding makes no gap.
  bool burden = true;                  // Whether a larger crowd needs a wider gap.
  double most = prior::kLargestCrowd;  // Of the mass, that may lie beyond it.
  double least = prior::kLeastGap;
};

// The test for scores, in which neither one standard deviation nor two steps of rounding count.
inline GapTest among_scores(double step, double scale) { return {std::max(1.0, 2 * step / scale)}; }

struct Gap {
  Flags beyond;
  double edge = kInfinity;  // The size in its middle, on a log scale.
};

// The one with most rows beyond it. Rows with no mass play no part.
Gap find_gap(const Array& sizes, const Vector& mass, const GapTest& test);

}  // namespace svrtrim
