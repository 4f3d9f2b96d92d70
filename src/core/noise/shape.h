// The shape of the noise. A score has the density (1 - s) f(z) + s g(z), where f is that of
//
//   z = u (1 + a u / 3 + (a u)^2 / 27) exp(h u^2 / 2) + u / 10,   u standard normal,
//
// centred and scaled, and g is that of a few errors. The cubic is Wilson and Hilferty's skew, and h
// is Tukey's weight of the tails, so the family holds the normal and close matches to Student's t,
// the gamma and the lognormal. The tails are those of f, averaged over the posterior of a, h and s.
#pragma once

#include "core/noise/tails.h"

namespace svrtrim {

// The spread is fitted as if the noise were Student's t with this many degrees of freedom, which
// bounds each row's influence and loses 7% of the efficiency under normal noise.
constexpr double kWorkingDf = 8;
// For standard normal noise: that t's scale, and the variance of one row's estimate of its log.
// Both are from tools/constants.R.
constexpr double kWorkingScale = 0.901;
constexpr double kNormalDispersion = 0.536;

// With these masses the scores are worth `rows` independent ones.
Tails learn_tails(const Vector& scores, const Vector& mass, double rows);

}  // namespace svrtrim
