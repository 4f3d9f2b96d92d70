// Loops over one column of the data.
#pragma once

#include "core/simd/pack.h"

namespace svrtrim::simd::SVRTRIM_SET {

SVRTRIM_TARGET static bool all_finite(const double* x, Size count) {
  // Zero times a number is zero unless the number is infinite or missing.
  Pack probe[4] = {};
  Size i = 0;
  for (; i + 4 * kLanes <= count; i += 4 * kLanes) {
    SVRTRIM_UNROLL
    for (Size k = 0; k < 4; ++k) probe[k] += 0.0 * load(x + i + k * kLanes);
  }
  for (; i < count; i += kLanes) probe[0] += 0.0 * load_some(x + i, count - i);
  return total(probe[0] + probe[1] + probe[2] + probe[3]) == 0;
}

SVRTRIM_TARGET static void standardise(const double* x, Size count, double centre, double factor,
                                       const double* next, double* out) {
  Size i = 0;
  for (; i + kLanes <= count; i += kLanes) {
    // The processor cannot follow short runs in many columns by itself.
    __builtin_prefetch(next + i, 0, 2);
    store(out + i, (load(x + i) - centre) * factor);
  }
  for (; i < count; ++i) out[i] = (x[i] - centre) * factor;
}

SVRTRIM_TARGET static Moments moments(const double* x, const double* weights, Size count,
                                      double centre, double factor, double fence) {
  const Pack zero = {};
  Pack weight = zero;
  Pack sum = zero;
  Pack squares = zero;
  Pack low = repeat(kHuge);
  Pack high = repeat(-kHuge);
  for (Size i = 0; i < count; i += kLanes) {
    const Pack raw = load_some(x + i, count - i);
    const Pack row_weight = load_some(weights + i, count - i);
    const auto present = row_weight > zero;
    low = smaller(low, present ? raw : repeat(kHuge));
    high = larger(high, present ? raw : repeat(-kHuge));
    const Pack standard = (raw - centre) * factor;
    const auto inside = larger(standard, -standard) <= repeat(fence);
    const Pack value = inside ? standard : zero;
    weight += inside ? row_weight : zero;
    sum += row_weight * value;
    squares += row_weight * value * value;
  }
  return {total(weight), total(sum), total(squares), -largest(-low), largest(high)};
}

}  // namespace svrtrim::simd::SVRTRIM_SET
