// The noise model, about a fit that the robust rule has not described.
#pragma once

#include "core/detect/robust_rule.h"

namespace svrtrim {

// In the form that a detector saves its own. Residuals below `resolution` may be the solver's
// error.
Record residual_noise(const Table& table, const VectorView& fitted, const VectorView& residuals,
                      const Vector& weights, double resolution, const Runtime& runtime);

// The noise's standard deviation at each row, in the data's units.
Vector noise_scales(const Record& record, const Table& table, const VectorView& fitted,
                    const Runtime& runtime);

}  // namespace svrtrim
