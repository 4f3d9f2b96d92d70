// Folds for cross-validation.
#pragma once

#include "core/types.h"

namespace svrtrim {

// Folds of equal size from a fixed shuffle, even within each stratum. Rows with no weight get -1.
Rows assign_folds(const Vector& weights, Index folds, const Vector* strata = nullptr);

// The weights with one fold left out.
Vector training_weights(const Vector& weights, const Rows& fold_of, Index fold);

}  // namespace svrtrim
