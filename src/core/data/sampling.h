// Repeatable samples from a hash of the position, so that no random generator is touched.
#pragma once

#include <cstdint>

#include "core/types.h"

namespace svrtrim {

// The finaliser of the SplitMix64 generator.
inline std::uint64_t hash(std::uint64_t value, std::uint64_t stream) {
  std::uint64_t bits = (value + 1) * 0x9e3779b97f4a7c15ULL + stream * 0xd1b54a32d192ed03ULL;
  bits = (bits ^ (bits >> 30U)) * 0xbf58476d1ce4e5b9ULL;
  bits = (bits ^ (bits >> 27U)) * 0x94d049bb133111ebULL;
  return bits ^ (bits >> 31U);
}

// A number in [0, 1) that looks uniform in both arguments.
inline double hashed_uniform(Index position, Index stream) {
  return static_cast<double>(static_cast<std::int64_t>(hash(position, stream) >> 11U)) * 0x1p-53;
}

inline Index hashed_below(Index limit, Index position, Index stream) {
  return static_cast<Index>(hashed_uniform(position, stream) * as_real(limit));
}

// At most `size` of the rows with a positive weight, in order, one from each of `size` equal
// runs. Rows with no weight do not change which of the others are drawn.
Rows sample_rows(const VectorView& weights, Index size);

// 0, ..., count - 1 in a scrambled order.
Rows shuffled(Index count, Index stream);

}  // namespace svrtrim
