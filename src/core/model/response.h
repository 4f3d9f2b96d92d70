// The solvers work on a standardised response; users see only the data's units.
#pragma once

#include <cmath>

#include "core/data/scaling.h"
#include "core/simd/products.h"

namespace svrtrim {

struct ResponseScale {
  double centre = 0;
  double spread = 1;

  ResponseScale() = default;

  ResponseScale(const VectorView& y, const VectorView& weights, bool intercept,
                const Runtime& runtime) {
    const Scaling scaling = robust_scaling({y.size(), {y.data()}}, weights, runtime);
    centre = intercept ? scaling.centre[0] : 0;
    spread = intercept ? scaling.spread[0] : std::hypot(scaling.spread[0], scaling.centre[0]);
    if (spread == 0) spread = centre != 0 ? std::abs(centre) : 1;
  }

  double standardise(double y) const { return (y - centre) * (1 / spread); }

  Vector standardise(const VectorView& y) const {
    Vector standard = long_vector((y.array() - centre) * (1 / spread));
    if (!all_finite(standard)) throw Overflow();
    return standard;
  }

  // Standardised residuals below this may be rounding error.
  double rounding() const { return 1e-11 + 64 * kUnitRoundoff * std::abs(centre) / spread; }
};

}  // namespace svrtrim
