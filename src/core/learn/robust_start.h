// A hyperplane that up to half the rows cannot move.
#pragma once

#include "core/data/table.h"
#include "core/model/curve.h"

namespace svrtrim {

// Responses for least absolute deviations, to which it makes no difference how far off a row lies.
inline Vector within_reach(const VectorView& y) {
  constexpr double kFurthest = 1e6;
  return y.cwiseMax(-kFurthest).cwiseMin(kFurthest);
}

// Least trimmed squares (Rousseeuw and Van Driessen 2006) on a sample of the weighted rows. The
// columns of factors are then refitted to all of them by least absolute deviations, since trimming
// may leave out a whole level, or fit a rare one to its only bad row.
Vector robust_plane(const Table& table, const Scaling& scaling, bool intercept,
                    const Vector& weights, const Runtime& runtime);

}  // namespace svrtrim
