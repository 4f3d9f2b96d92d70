// One row of a kernel matrix, stored or summed.
#pragma once

#include "core/simd/kernel_set.h"
#include "core/simd/single_pack.h"

namespace svrtrim::simd::SVRTRIM_SET {

// Several packs go through each operation together, since one alone is a chain that keeps the
// processor waiting.
template <typename Real>
constexpr Size kTilePacks = 4 * Register<Real>::kWidth <= kPadding ? 4 : 2;
template <typename Real>
constexpr Size kTileRows = kTilePacks<Real>* Register<Real>::kWidth;
// Exponents are computed for this many rows, and then their exponentials.
constexpr Size kKernelRun = 256;

// Polynomials that interpolate exp at Chebyshev's nodes within log(2) / 2 of zero.
template <typename Real>
struct Exponential {
  using Integers = Bits;
  static constexpr double kSeries[] = {2.5100377619606372e-08,
                                       2.7620078203806394e-07,
                                       2.7557268476553695e-06,
                                       2.4801521317484083e-05,
                                       1.9841269863042963e-04,
                                       1.3888888917199863e-03,
                                       8.333333333330063e-03,
                                       4.166666666662416e-02,
                                       0.16666666666666669,
                                       0.5000000000000001,
                                       1,
                                       1};
  // Flushing to zero keeps products of kernel values clear of slow subnormal numbers.
  static constexpr double kLeast = -100;
};

template <>
struct Exponential<float> {
  using Integers = SingleBits;
  static constexpr float kSeries[] = {0.008363174F, 0.041875652F, 0.16666577F, 0.49999372F, 1, 1};
  static constexpr float kLeast = -25;
};

// exp(x) for a tile of x <= 0, to within two units in the last place.
template <typename Real>
SVRTRIM_INLINE void exp_negative(const Real* x, PackOf<Real>* values) {
  using Form = Exponential<Real>;
  using Integers = typename Form::Integers;
  constexpr Size kWidth = Register<Real>::kWidth;
  constexpr int kFraction = std::numeric_limits<Real>::digits - 1;
  // Adding this rounds to an integer and leaves it in the low bits.
  constexpr auto kShift = static_cast<Real>(std::uint64_t{3} << (kFraction - 1));
  PackOf<Real> shifted[kTilePacks<Real>];
  PackOf<Real> rest[kTilePacks<Real>];
  SVRTRIM_UNROLL
  for (Size u = 0; u < kTilePacks<Real>; ++u) {
    shifted[u] = load(x + u * kWidth) * static_cast<Real>(1.4426950408889634) + kShift;
    const PackOf<Real> twos = shifted[u] - kShift;
    rest[u] = load(x + u * kWidth) - twos * static_cast<Real>(6.93147180369123816490e-01);
    if constexpr (kWidth == kLanes) rest[u] -= twos * 1.90821492927058770002e-10;
    values[u] = pack_of(Form::kSeries[0]);
  }
  SVRTRIM_UNROLL
  for (std::size_t term = 1; term < sizeof Form::kSeries / sizeof(Real); ++term) {
    SVRTRIM_UNROLL
    for (Size u = 0; u < kTilePacks<Real>; ++u)
      values[u] = values[u] * rest[u] + Form::kSeries[term];
  }
  SVRTRIM_UNROLL
  for (Size u = 0; u < kTilePacks<Real>; ++u) {
    const Integers scaled = reinterpret_cast<Integers>(values[u]) +
                            (reinterpret_cast<Integers>(shifted[u]) << kFraction);
    values[u] = load(x + u * kWidth) > pack_of(Form::kLeast)
                    ? reinterpret_cast<PackOf<Real>>(scaled)
                    : PackOf<Real>{};
  }
}

// For rows [from, to): a polynomial kernel's values, or the exponents of a radial one.
template <bool kRadial, typename Real>
SVRTRIM_INLINE void compare_points(const KernelPanel<Real>& points, const Real* point, Size from,
                                   Size to, Real* out) {
  constexpr Size kWidth = Register<Real>::kWidth;
  const KernelPanel<Real> own = points;
  for (Size i = from; i < to; i += kTileRows<Real>) {
    PackOf<Real> sums[kTilePacks<Real>] = {};
    const Real* column = own.data + i;
    for (Size j = 0; j < own.cols; ++j, column += own.stride) {
      const PackOf<Real> coordinate = pack_of(point[j]);
      SVRTRIM_UNROLL
      for (Size u = 0; u < kTilePacks<Real>; ++u) {
        const PackOf<Real> other = load(column + u * kWidth);
        sums[u] += kRadial ? (coordinate - other) * (coordinate - other) : coordinate * other;
      }
    }
    SVRTRIM_UNROLL
    for (Size u = 0; u < kTilePacks<Real>; ++u) {
      const PackOf<Real> base = kRadial ? -own.gamma * sums[u] : own.gamma * sums[u] + own.offset;
      PackOf<Real> power = base;
      for (int d = 1; !kRadial && d < own.degree; ++d) power *= base;
      store(out + (i - from) + u * kWidth, power);
    }
  }
}

template <typename Real>
SVRTRIM_TARGET static void kernel_row(const KernelPanel<Real>& points, const Real* point,
                                      Real* out) {
  if (points.degree > 0) return compare_points<false>(points, point, 0, points.rows, out);
  for (Size from = 0; from < points.rows; from += kKernelRun) {
    const Size to = from + kKernelRun < points.rows ? from + kKernelRun : points.rows;
    compare_points<true>(points, point, from, to, out + from);
    for (Size i = from; i < to; i += kTileRows<Real>) {
      PackOf<Real> values[kTilePacks<Real>];
      exp_negative(out + i, values);
      SVRTRIM_UNROLL
      for (Size u = 0; u < kTilePacks<Real>; ++u)
        store(out + i + u * Register<Real>::kWidth, values[u]);
    }
  }
}

template <typename Real>
SVRTRIM_TARGET static double kernel_sum(const KernelPanel<Real>& points, const Real* point,
                                        const Real* weights) {
  constexpr Size kWidth = Register<Real>::kWidth;
  alignas(64) Real run[kKernelRun];
  PackOf<Real> sums = {};
  const bool radial = points.degree == 0;
  for (Size from = 0; from < points.rows; from += kKernelRun) {
    const Size to = from + kKernelRun < points.rows ? from + kKernelRun : points.rows;
    if (radial) {
      compare_points<true>(points, point, from, to, run);
    } else {
      compare_points<false>(points, point, from, to, run);
    }
    for (Size i = from; i < to; i += kTileRows<Real>) {
      PackOf<Real> values[kTilePacks<Real>];
      if (radial) exp_negative(run + (i - from), values);
      SVRTRIM_UNROLL
      for (Size u = 0; u < kTilePacks<Real>; ++u) {
        sums += (radial ? values[u] : load(run + (i - from) + u * kWidth)) *
                load(weights + i + u * kWidth);
      }
    }
  }
  double sum = 0;
  SVRTRIM_UNROLL
  for (Size lane = 0; lane < kWidth; ++lane) sum += sums[lane];
  return sum;
}

// The polynomial that interpolates 2^x at Chebyshev's nodes within a half of zero.
constexpr double kPowerSeries[] = {7.072585949269224e-09,
                                   1.0208690299958306e-07,
                                   1.321544258792169e-06,
                                   1.5252657260200837e-05,
                                   0.0001540353044173605,
                                   0.0013333558230164974,
                                   0.009618129107606888,
                                   0.05550410866444772,
                                   0.24022650695910097,
                                   0.69314718055995,
                                   1.0};

SVRTRIM_TARGET static double sum_of_powers(const double* exponents, const double* weights,
                                           Size count) {
  constexpr Size kPacks = 4;
  constexpr double kShift = 0x3p51;
  Pack sums = {};
  for (Size i = 0; i < count; i += kPacks * kLanes) {
    Pack rest[kPacks];
    Pack scale[kPacks];
    Pack values[kPacks];
    SVRTRIM_UNROLL
    for (Size u = 0; u < kPacks; ++u) {
      const Pack exponent = load(exponents + i + u * kLanes);
      const Pack shifted = exponent + kShift;
      rest[u] = exponent - (shifted - kShift);
      scale[u] = shifted;
      values[u] = repeat(kPowerSeries[0]);
    }
    SVRTRIM_UNROLL
    for (std::size_t term = 1; term < sizeof kPowerSeries / sizeof(double); ++term) {
      SVRTRIM_UNROLL
      for (Size u = 0; u < kPacks; ++u) values[u] = values[u] * rest[u] + kPowerSeries[term];
    }
    SVRTRIM_UNROLL
    for (Size u = 0; u < kPacks; ++u) {
      const Bits power =
          reinterpret_cast<Bits>(values[u]) + (reinterpret_cast<Bits>(scale[u]) << 52);
      sums += reinterpret_cast<Pack>(power) * load(weights + i + u * kLanes);
    }
  }
  return total(sums);
}

}  // namespace svrtrim::simd::SVRTRIM_SET
