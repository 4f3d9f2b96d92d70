// A register of floats, for the loops that are written once for both precisions.
#pragma once

#include "core/simd/pack.h"

namespace svrtrim::simd::SVRTRIM_SET {

using SinglePack = float __attribute__((vector_size(8 * SVRTRIM_LANES)));
using SingleBits = std::uint32_t __attribute__((vector_size(8 * SVRTRIM_LANES)));

template <typename Real>
struct Register {
  using Values = Pack;
  static constexpr Size kWidth = kLanes;
};

template <>
struct Register<float> {
  using Values = SinglePack;
  static constexpr Size kWidth = 2 * kLanes;
};

template <typename Real>
using PackOf = typename Register<Real>::Values;

SVRTRIM_INLINE SinglePack load(const float* from) {
  SinglePack values;
  std::memcpy(&values, from, sizeof values);
  return values;
}

SVRTRIM_INLINE void store(float* to, SinglePack values) { std::memcpy(to, &values, sizeof values); }

template <typename Real>
SVRTRIM_INLINE PackOf<Real> pack_of(Real value) {
  return value - PackOf<Real>{};
}

SVRTRIM_INLINE SinglePack larger(SinglePack a, SinglePack b) { return a > b ? a : b; }

}  // namespace svrtrim::simd::SVRTRIM_SET
