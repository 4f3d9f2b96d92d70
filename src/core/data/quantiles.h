// Order statistics. An integer weight counts as that many repeats.
#pragma once

#include "core/types.h"

namespace svrtrim {

// The median absolute value of a standard normal variable.
constexpr double kNormalQuartile = 0.6744897501960817;

// The value with `share` of the rows below it. Zero for no rows.
double quantile(Vector values, double share);

// The point with `mass` of the weight below it: midway between two values if it falls between them.
double value_at_mass(const Vector& values, const Vector& weights, double mass);

inline double weighted_quantile(const Vector& values, const Vector& weights, double share) {
  return value_at_mass(values, weights, share * weights.sum());
}

// The positions of the values from smallest to largest; ties keep their order.
Rows ascending_order(const VectorView& values);

}  // namespace svrtrim
