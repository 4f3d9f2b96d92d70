// The posterior of one effect, averaged over its forms.
#pragma once

#include "core/noise/additive.h"

namespace svrtrim {

constexpr int kMostKnots = 13;

// Weighted sums over the rows, by knot or level.
struct EffectSums {
  Vector diagonal;
  Vector beside;  // Between each knot and the next.
  Vector response;
};

// Each sets the term's means and variances, which are centred on the weighted rows. It returns the
// divergence of the forms' posterior chances from their prior ones.
double average_curves(const EffectSums& sums, const EffectPrior& prior, const Vector& scores,
                      Term& term);
double average_levels(const EffectSums& sums, const EffectPrior& prior, Term& term);

}  // namespace svrtrim
