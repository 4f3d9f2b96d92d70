// A variable's normal score by Johnson's S_U transform,
//
//   w = (asinh((T(v) - centre) / spread) - mean) / sd,
//
// where T(v) = asinh(v / knee) is a log but for the smallest values. With no knee, T(v) = v.
#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "core/simd/functions.h"

namespace svrtrim {

struct Johnson {
  std::optional<double> knee;
  double centre;
  double spread;
  double mean;
  double sd;

  // The scores w, and dw/dv.
  std::pair<Array, Array> scores(Array values) const {
    Array slopes = Array::Constant(values.size(), 1 / (knee.value_or(1) * spread * sd));
    if (knee) values = asinh(values / *knee, slopes);
    values = (asinh((values - centre) / spread, slopes) - mean) / sd;
    return {std::move(values), std::move(slopes)};
  }

  Array values(const Array& scores) const {
    const Array bent = centre + spread * sinh(mean + sd * scores);
    if (!knee) return bent;
    return *knee * sinh(bent.unaryExpr([](double v) { return std::clamp(v, -kMost, kMost); }));
  }

 private:
  static constexpr double kMost = 600;

  // The vector loops are several times quicker than the library's functions, which still serve for
  // huge and missing values. This one also multiplies `slopes` by its derivative.
  static Array asinh(const Array& u, Array& slopes) {
    const Array roots = (1 + u.square().min(1e300)).sqrt();
    slopes /= roots;
    return log_of(u.abs() + roots).binaryExpr(u, [](double size, double v) {
      return std::abs(v) < 1e150 ? std::copysign(size, v) : std::asinh(v);
    });
  }

  static Array sinh(const Array& u) {
    return exp_of(u).binaryExpr(u, [](double power, double v) {
      return std::abs(v) < kMost ? (power - 1 / power) / 2 : std::sinh(v);
    });
  }
};

}  // namespace svrtrim
