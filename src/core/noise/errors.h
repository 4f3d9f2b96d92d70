// Where wrong rows lie, in standard deviations of the noise.
#pragma once

#include <cmath>

#include "core/types.h"

namespace svrtrim {

// A crowd just beyond the noise, a crowd well beyond it, and errors of any size.
constexpr Index kErrorForms = 3;
// Nothing nearer than this can be told from noise.
constexpr double kNearestError = 2.5;
constexpr double kRootTwoPi = 2.5066282746310002;

// Each form's density at a size of score. The crowds are lognormal, and between them cover 4 to 30.
// The last form falls so slowly that it sets no scale of its own.
inline Eigen::Array3d error_densities(double size) {
  if (size <= kNearestError) return Eigen::Array3d::Zero();
  const auto crowd = [&](double centre, double width) {
    return std::exp(-0.5 * std::pow(std::log(size / centre) / width, 2)) / (kRootTwoPi * width);
  };
  const double beyond = std::log(size / kNearestError);
  return Eigen::Array3d(crowd(6, 0.25), crowd(15, 0.45), 2 * beyond / std::pow(1 + beyond, 3)) /
         size;
}

}  // namespace svrtrim
