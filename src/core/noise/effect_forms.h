// The posterior of one effect, averaged over its forms.
#pragma once

#include "core/noise/additive_fit.h"

namespace svrtrim {

// Weighted sums over the rows, by knot or level.
struct EffectSums {
  Vector diagonal;
  Vector beside;  // Between each knot and the next.
  Vector response;
};

// Each sets the term's means and variances, which are centred on the weighted rows.
void average_curves(const EffectSums& sums, const EffectPrior& forms, const Vector& scores,
                    Term& term);
void average_levels(const EffectSums& sums, const EffectPrior& forms, Term& term);

}  // namespace svrtrim
