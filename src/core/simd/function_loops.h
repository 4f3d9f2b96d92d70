// The exponential and the logarithm of a run of values, to within two units in the last place.
#pragma once

#include <cmath>

#include "core/simd/pack.h"

namespace svrtrim::simd::SVRTRIM_SET {

// Adding 1.5 * 2^52 rounds to an integer and leaves it in the low bits.
constexpr double kIntegerShift = 6755399441055744.0;
// log(2) in two parts, the first of which any exponent multiplies exactly.
constexpr double kLogTwoHigh = 6.93147180369123816490e-01;
constexpr double kLogTwoLow = 1.90821492927058770002e-10;

// Zero below -708, and infinite above 709.
SVRTRIM_INLINE Pack exp_pack(Pack x) {
  const Pack shifted = x * 1.4426950408889634 + kIntegerShift;
  const Pack twos = shifted - kIntegerShift;
  const Pack r = (x - twos * kLogTwoHigh) - twos * kLogTwoLow;
  const Pack r2 = r * r;
  Pack series = repeat(1.0 / 479001600);
  series = series * r2 + (r * (1.0 / 39916800) + 1.0 / 3628800);
  series = series * r2 + (r * (1.0 / 362880) + 1.0 / 40320);
  series = series * r2 + (r * (1.0 / 5040) + 1.0 / 720);
  series = series * r2 + (r * (1.0 / 120) + 1.0 / 24);
  series = series * r2 + (r * (1.0 / 6) + 0.5);
  series = series * r2 + (r + 1.0);
  const Bits scaled = reinterpret_cast<Bits>(series) + (reinterpret_cast<Bits>(shifted) << 52);
  const Pack bounded = x <= repeat(709.0) ? reinterpret_cast<Pack>(scaled) : x + kHuge;
  return x < repeat(-708.0) ? Pack{} : bounded;
}

// Subnormal values count as zero.
SVRTRIM_INLINE Pack log_pack(Pack x) {
  // x is 2^twos times a fraction between the root of a half and the root of two.
  const Bits offset =
      reinterpret_cast<Bits>(repeat(1)) - reinterpret_cast<Bits>(repeat(0.70710678));
  const Bits exponent = (reinterpret_cast<Bits>(x) + offset) >> 52;
  const Pack twos =
      reinterpret_cast<Pack>(exponent + reinterpret_cast<Bits>(repeat(kIntegerShift))) -
      (kIntegerShift + 1023);
  const Pack fraction =
      reinterpret_cast<Pack>(reinterpret_cast<Bits>(x) - ((exponent - 1023) << 52));
  // Its log is 2 atanh(s).
  const Pack s = (fraction - 1.0) / (fraction + 1.0);
  const Pack s2 = s * s;
  const Pack s4 = s2 * s2;
  Pack series = repeat(2.0 / 19);
  series = series * s4 + (s2 * (2.0 / 17) + 2.0 / 15);
  series = series * s4 + (s2 * (2.0 / 13) + 2.0 / 11);
  series = series * s4 + (s2 * (2.0 / 9) + 2.0 / 7);
  series = series * s4 + (s2 * (2.0 / 5) + 2.0 / 3);
  const Pack value = twos * kLogTwoHigh + (2.0 * s + (s * s2 * series + twos * kLogTwoLow));
  const Pack small = x < Pack{} ? repeat(NAN) : repeat(-kHuge);
  const Pack large = x < repeat(kHuge) ? value : x;
  return x < repeat(std::numeric_limits<double>::min()) ? small : large;
}

// The last values get a pack too, so that equal values round alike.
template <bool kLog>
SVRTRIM_TARGET static void apply_in_place(double* x, Size count) {
  Size i = 0;
  for (; i + kLanes <= count; i += kLanes) {
    store(x + i, kLog ? log_pack(load(x + i)) : exp_pack(load(x + i)));
  }
  if (i == count) return;
  const Pack rest = load_some(x + i, count - i);
  const Pack values = kLog ? log_pack(rest) : exp_pack(rest);
  for (Size lane = 0; i + lane < count; ++lane) x[i + lane] = values[lane];
}

}  // namespace svrtrim::simd::SVRTRIM_SET
