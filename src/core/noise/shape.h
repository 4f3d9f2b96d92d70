// The shape of the noise, averaged over a family that holds the normal and close matches to
// Student's t, the gamma and the lognormal. Each member bends a normal variable: by a cubic for
// skew (Wilson and Hilferty), and by Tukey's h for the weight of its tails.
#pragma once

#include "core/noise/tails.h"

namespace svrtrim {

// The spread is fitted as if the noise were Student's t with this many degrees of freedom, which
// bounds each row's pull and loses 7% of the efficiency under normal noise.
constexpr double kWorkingDf = 8;
// That t's scale for standard normal noise, from tools/constants.R.
constexpr double kWorkingScale = 0.901;

// The share of its prior chance that a departure from even, normal noise keeps in so many rows. A
// handful of rows can show none, and the mere chance of one would hide every error among them.
inline double departure_credit(double rows) { return 1 / (1 + (25 / rows) * (25 / rows)); }

struct Shape {
  // For each member: its posterior chance, and the centre and scale that go with it.
  Array chances;
  Array centres;
  Array log_scales;
  double log_likelihood = -kInfinity;  // Of the scores, averaged over the shapes and the errors.

  // Normal if nothing was learnt.
  Tails tails() const;
};

// `scores` may include wrong rows. With these masses they are worth `rows` independent ones.
Shape learn_shape(const Vector& scores, const Vector& mass, double rows);

}  // namespace svrtrim
