// The noise about a fit that is already made.
#pragma once

#include "core/noise/noise.h"

namespace svrtrim {

// Some of the rows may be wrong. `resolution` holds the step and the rounding.
Noise learn_noise(const Table& table, const Vector& fitted, const Array& residuals,
                  Noise resolution);

}  // namespace svrtrim
