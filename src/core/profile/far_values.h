// Rows that lie far out in the predictors.
#pragma once

#include "core/data/scaling.h"
#include "core/profile/robust_distance.h"

namespace svrtrim {

// How far out the row is in the furthest of these columns, in robust standard deviations.
double furthest_value(const Columns& x, const Rows& columns, const Scaling& scaling, Index i);

struct FarRows {
  FarRows() = default;
  FarRows(const Table& table, const Scaling& scaling, const RobustDistance& distance,
          const Runtime& runtime);

  // Outside the bulk. A cluster of them can tilt even a trimmed fit towards itself.
  Flags far;
  // With a value that empty space parts from the rest of its column, as a code or a slip is.
  Flags wild;
  double wild_score = kInfinity;  // From which another row's furthest value is wild too.
};

}  // namespace svrtrim
