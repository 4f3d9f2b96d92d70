// The rows that have a case to answer before any model of the noise is learnt. All rows are
// believed at first. A few are accused if empty space parts their residuals from the rest under
// least squares on all rows. A crowd is accused if it is so parted under a fit that half the rows
// cannot move, and it also contradicts the first fit.
#pragma once

#include "core/model/smoother.h"
#include "core/noise/noise.h"

namespace svrtrim {

struct InlierSearch {
  const Table& table;
  const Learner& learner;
  Vector start;      // The coefficients of a high-breakdown fit.
  Vector mass;       // Each row's weight in the vote, with a mean of 1.
  Vector copies;     // How many rows of the table each stands for.
  Flags far;         // In the predictors.
  Flags absurd;      // A missing-value code, or a wild predictor.
  Noise resolution;  // The step and the rounding.
  double few;        // More rows of the table than this are a crowd.
  bool any_crowd;    // Whether a crowd is accused without that evidence.
};

// A crowd that stands off the high-breakdown fit, but not far enough to be accused.
struct KeptCrowd {
  Flags rows;
  Vector theta;                 // Of that fit.
  double residual = kInfinity;  // From which it begins, at a weight of 1.
};

struct Accusations {
  Flags glaring;  // The few.
  Flags crowd;
  Flags parted;  // The rows of the crowd that have empty space before them.
  Flags aside;   // The rows that the spread is first learnt without.
  Vector residuals;
  KeptCrowd kept;
};

Accusations accuse(const InlierSearch& search);

}  // namespace svrtrim
