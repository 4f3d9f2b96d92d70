// A register of doubles. The including file sets its width and the instruction set, and gets its
// own copy of every loop and type in the namespace SVRTRIM_SET, so that no AVX code can be linked
// into the portable path.
#pragma once

#include <cstdint>
#include <cstring>
#include <limits>

#include "core/simd/loops.h"

#define SVRTRIM_INLINE SVRTRIM_TARGET __attribute__((always_inline)) static inline
#define SVRTRIM_UNROLL _Pragma("GCC unroll 16")

namespace svrtrim::simd::SVRTRIM_SET {

constexpr Size kLanes = SVRTRIM_LANES;
constexpr double kHuge = std::numeric_limits<double>::infinity();

using Pack = double __attribute__((vector_size(8 * SVRTRIM_LANES)));
using Bits = std::uint64_t __attribute__((vector_size(8 * SVRTRIM_LANES)));

SVRTRIM_INLINE Pack load(const double* from) {
  Pack values;
  std::memcpy(&values, from, sizeof values);
  return values;
}

SVRTRIM_INLINE void store(double* to, Pack values) { std::memcpy(to, &values, sizeof values); }

// Loads fewer values than a register holds, and fills it up with zeros.
SVRTRIM_INLINE Pack load_some(const double* from, Size count) {
  if (count >= kLanes) return load(from);
  Pack values = {};
  for (Size lane = 0; lane < count; ++lane) values[lane] = from[lane];
  return values;
}

SVRTRIM_INLINE Pack repeat(double value) { return value - Pack{}; }
SVRTRIM_INLINE Pack larger(Pack a, Pack b) { return a > b ? a : b; }
SVRTRIM_INLINE Pack smaller(Pack a, Pack b) { return a < b ? a : b; }

SVRTRIM_INLINE double total(Pack values) {
  double sum = values[0];
  SVRTRIM_UNROLL
  for (Size lane = 1; lane < kLanes; ++lane) sum += values[lane];
  return sum;
}

SVRTRIM_INLINE double largest(Pack values) {
  double top = values[0];
  SVRTRIM_UNROLL
  for (Size lane = 1; lane < kLanes; ++lane) top = values[lane] > top ? values[lane] : top;
  return top;
}

}  // namespace svrtrim::simd::SVRTRIM_SET
