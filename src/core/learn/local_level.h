// The local level model (Durbin and Koopman), with jumps:
//
//   r[i] = level[i] + e[i],                 var e[i] = s[i]^2 h width[i]^2,
//   level[i] = level[i - 1] + w[i] + J[i],  var w[i] = s[i]^2 (1 - h) gap[i]^power,
//
// where the gap is in usual intervals, s is the local scale, and J is a rare jump of any size.
// One Kalman filter runs forwards and one backwards, so each row is foreseen from both sides.
#pragma once

#include "core/learn/sequence.h"

namespace svrtrim {

// What the rows on one side say of each row's level. The variance is in units of s^2, and is
// infinite where that side has no row.
struct OneSide {
  Array mean;
  Array variance;
};

struct LocalLevel {
  double h = 0.5;
  double power = 1;
  double interval = 1;

  // By the working likelihood of the forward errors. Here and below, an r that is NaN is skipped.
  static LocalLevel learn(const Sequence& series, const Array& r, const Array& grain,
                          double interval);

  double noise(double width) const { return h * width * width; }
  double wander(double elapsed) const;
  // Each row's step from the last, over its standard deviation in units of s.
  Array steps(const Sequence& series, const Array& r) const;
  OneSide filter(const Sequence& series, const Array& r, const Array& s, bool forwards) const;
};

// A quantile of the sizes of the errors in a window about each row, of which NaN are skipped.
Array windowed_size(const Array& errors, Index window, double share);
// The standard deviation of the errors about each row: in a long window, or in a short one where
// that is clearly larger.
Array local_scale(const Array& errors, const Array& grain);

}  // namespace svrtrim
