// Arithmetic leaves traces where there should be ties, as in polynomial contrasts and balances.
#pragma once

#include <algorithm>
#include <cmath>

#include "core/types.h"

namespace svrtrim {

constexpr double kRoundingLevel = 16 * kUnitRoundoff;
// A value that dwarfs the rest and is larger than this is likelier a code than they are its traces.
constexpr double kLargestOperand = 1e9;

// The distances from a value, which are zero for those that tie with it.
inline Vector deviations_beyond_rounding(const Vector& values, double from) {
  const Array deviations = (values.array() - from).abs();
  const double largest = deviations.size() > 0 ? deviations.maxCoeff() : 0;
  const double size = std::max(std::abs(from), largest < kLargestOperand ? largest : 0);
  return (deviations > kRoundingLevel * size).select(deviations, 0);
}

}  // namespace svrtrim
