// The shape of the noise, averaged over Tukey's g-and-h family, which holds the normal, the
// lognormal and close matches to Student's t and the exponential.
#pragma once

#include "core/noise/tails.h"
#include "core/noise/knob.h"

namespace svrtrim {

// The spread is fitted as if the noise were Student's t with this many degrees of freedom, which
// bounds each row's pull and is 95% efficient under normal noise.
#define kWorkingDf KNOB(NU, 8)
// That t's scale, for standard normal noise.
#define kWorkingScale KNOB(NUSCALE, 0.902)

struct Shape {
  Tails tails;
  double log_likelihood;  // Of the scores, averaged over the shapes and the errors.
};

// `scores` may include wrong rows. With these masses they are worth `rows` independent ones.
Shape learn_shape(const Vector& scores, const Vector& mass, double rows);

}  // namespace svrtrim
