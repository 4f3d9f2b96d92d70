// The two scans of an SMO step.
#pragma once

#include "core/simd/kernel_set.h"
#include "core/simd/single_pack.h"

namespace svrtrim::simd::SVRTRIM_SET {

// The largest value seen in each lane, and where. Ties go to the first.
template <typename Real>
struct Leader {
  PackOf<Real> value;
  PackOf<Real> at;
};

template <typename Real>
SVRTRIM_INLINE PackOf<Real> lane_positions(Size from) {
  constexpr Real kPositions[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
  return load(kPositions) + static_cast<Real>(from);
}

template <typename Real>
SVRTRIM_INLINE void challenge(Leader<Real>& leader, PackOf<Real> value, PackOf<Real> at) {
  // Positions only grow, so the latest winner is also the largest.
  leader.at = larger(leader.at, value > leader.value ? at : PackOf<Real>{});
  leader.value = larger(value, leader.value);
}

// By halves and with no branch, since any lane is as likely to win as another.
template <typename Real>
SVRTRIM_INLINE Real top_lane(PackOf<Real> values) {
  using Quarter __attribute__((vector_size(16))) = Real;
  Quarter parts[sizeof values / sizeof(Quarter)];
  std::memcpy(parts, &values, sizeof values);
  Quarter top = parts[0];
  SVRTRIM_UNROLL
  for (const Quarter& part : parts) top = part > top ? part : top;
  Real best = top[0];
  SVRTRIM_UNROLL
  for (std::size_t lane = 1; lane < sizeof top / sizeof best; ++lane)
    best = top[lane] > best ? top[lane] : best;
  return best;
}

template <typename Real>
SVRTRIM_INLINE Best winner(const Leader<Real>& leader) {
  const Real value = top_lane<Real>(leader.value);
  const PackOf<Real> earliness =
      leader.value == pack_of(value) ? -leader.at : pack_of(static_cast<Real>(-kHuge));
  return {value, static_cast<Size>(-top_lane<Real>(earliness))};
}

// 1 / x to within 6%, which is enough to rank partners: subtracting the bits negates the exponent.
SVRTRIM_INLINE Pack rough_inverse(Pack x) {
  return reinterpret_cast<Pack>(0x7FDE623822FC16E6U - reinterpret_cast<Bits>(x));
}

SVRTRIM_INLINE SinglePack rough_inverse(SinglePack x) {
  return reinterpret_cast<SinglePack>(0x7EF311C7U - reinterpret_cast<SingleBits>(x));
}

template <typename Real>
SVRTRIM_TARGET static Best best_partner(DualScan<Real> scan, const Real* row, Size from, Size to,
                                        Real gain, Real diagonal) {
  using Values = PackOf<Real>;
  constexpr Size kWidth = Register<Real>::kWidth;
  Leader<Real> leader = {Values{}, Values{}};
  Values at = lane_positions<Real>(from);
  for (Size i = from; i < to; i += kWidth, at += static_cast<Real>(kWidth)) {
    const Values slope = larger(gain - (load(scan.residual + i) - load(scan.fall + i)), Values{});
    const Values bend = diagonal + load(scan.diagonal + i) - Real{2} * load(row + i);
    challenge(leader, slope * slope * rough_inverse(larger(bend, pack_of<Real>(1e-12F))), at);
  }
  return winner(leader);
}

template <typename Real>
SVRTRIM_TARGET static Extremes step_and_scan(DualScan<Real> scan, const Real* row_up,
                                             const Real* row_down, Size from, Size to, Real step) {
  using Values = PackOf<Real>;
  constexpr Size kWidth = Register<Real>::kWidth;
  Leader<Real> rise = {pack_of(static_cast<Real>(-kHuge)), Values{}};
  Leader<Real> fall = rise;
  Values at = lane_positions<Real>(from);
  for (Size i = from; i < to; i += kWidth, at += static_cast<Real>(kWidth)) {
    const Values residual =
        load(scan.residual + i) - step * (load(row_up + i) - load(row_down + i));
    store(scan.residual + i, residual);
    challenge(rise, residual - load(scan.rise + i), at);
    challenge(fall, load(scan.fall + i) - residual, at);
  }
  const Best cheapest = winner(fall);
  return {winner(rise), {-cheapest.value, cheapest.at}};
}

}  // namespace svrtrim::simd::SVRTRIM_SET
