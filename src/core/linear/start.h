// Where screening starts from: a sample's optimum, or the last fit.
#pragma once

#include "core/linear/band.h"

namespace svrtrim {

// The number of rows that a rough optimum needs.
Index sample_size(Index cols);

// A rough optimum from a sample that favours rows of high leverage, such as those of a rare level.
// A regression of middling size takes a few least-squares steps instead.
Vector sampled_start(const LinearProblem& whole, const Vector& sensitivity, const Limits& limits,
                     const Runtime& runtime);

// Removing outliers moves the intercept most, and mending that takes no pass over the predictors.
double intercept_correction(const LinearProblem& whole, const Vector& fitted,
                            const Runtime& runtime);

}  // namespace svrtrim
