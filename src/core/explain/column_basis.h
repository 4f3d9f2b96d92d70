// The features through which a column relates to the others.
#pragma once

#include <cmath>

#include "core/data/record.h"
#include "core/explain/sheet.h"

namespace svrtrim {

// A standardised scale: the numbers themselves, or the logs of their distances from an origin, down
// to a knee within which it runs straight.
struct Scale {
  double knee = 0;
  double origin = 0;
  double centre = 0;
  double spread = 1;

  double operator()(double x) const {
    const double bent = knee > 0 ? std::asinh((x - origin) / knee) : x;
    return std::clamp((bent - centre) / spread, -kVast, kVast);
  }
  double inverse(double z) const {
    return knee > 0 ? origin + knee * std::sinh(centre + spread * z) : centre + spread * z;
  }
  double slope(double x) const {
    return 1 / (spread * (knee > 0 ? std::hypot(x - origin, knee) : 1));
  }
};

constexpr Index kMostScales = 3;

// A factor's indicators; or a number on each of its scales, and then some smooth steps along it.
class ColumnBasis {
 public:
  explicit ColumnBasis(Index levels) : levels_(levels) {}
  // With at most `extra` features beyond the first, which is on the most symmetric scale.
  ColumnBasis(const Vector& values, Index extra);
  explicit ColumnBasis(const Record& record);
  void save(Record& record) const;

  Index width() const { return levels_ + length(scales_) + steps_.size(); }
  const std::vector<Scale>& scales() const { return scales_; }
  // Zeros, for a missing value.
  void fill(double value, double* features) const;

 private:
  Index levels_ = 0;
  std::vector<Scale> scales_;
  Vector steps_;
  double step_width_ = 1;
};

// Which of these numbers lie so far from the rest that a first model is better off without them.
Flags far_numbers(const Vector& values);

}  // namespace svrtrim
