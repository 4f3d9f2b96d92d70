// What the responses show of how they were recorded, before any model is fitted.
#pragma once

#include "core/types.h"

namespace svrtrim {

struct ColumnProfile {
  double step = 0;      // They are rounded to multiples of this.
  bool coarse = false;  // So much so that they tie by chance.
  // Values that far more rows hold than hold their neighbours. An atom is a floor, a ceiling or a
  // usual value, such as a zero amount. A code stands apart from the other values, as -999 does.
  Vector atoms;
  Vector codes;
  // Values on their way to being atoms, and how far along each is, between 0 and 1.
  Vector ties;
  Vector tie_shares;

  // Values closer than `rounding` are the same.
  static ColumnProfile of(const Vector& sorted, double rounding);
};

inline bool is_among(double value, const Vector& values, double rounding) {
  return ((values.array() - value).abs() <= rounding).any();
}

}  // namespace svrtrim
