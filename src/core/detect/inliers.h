// Alternates between least squares on the rows that seem good and a model of their noise. It does
// so from a tight half of the rows and from nearly all, and the likelier result stands: that weighs
// a crowd of errors against a wider spread.
#pragma once

#include "core/model/smoother.h"
#include "core/noise/noise_fit.h"

namespace svrtrim {

// A fit whose variance is this many times the noise's says next to nothing about a row.
constexpr double kUninformative = 100;
// Beyond this many standard deviations a row is wrong on any account of the noise.
constexpr double kGross = 10;

struct Inliers {
  Smoothed fit;  // Its variances are in units of the squared `typical_scale`.
  NoiseFit noise;
  Flags rows;
  Flags unsupported;  // No inlier but itself bears on its fitted value.
  Flags doubted;      // Inliers here, but not in another account that is nearly as likely.
  Shape shape = {};
  Noise model = {};  // Only the account that stands is given one.
  double typical_scale = 1;
  double evidence = -kInfinity;
};

struct InlierSearch {
  const Table& table;
  const LeastSquares& smoother;
  Vector mass;             // Each row's weight in the vote, with a mean of 1.
  Flags far;               // In the predictors.
  Flags coded;             // The response is a missing-value code.
  const Runtime& runtime;  // The smoother may be called on two of its threads at once.
};

// `blank` holds the step and the rounding.
Inliers find_inliers(const InlierSearch& search, const Vector& start, const Noise& blank);

}  // namespace svrtrim
