// A hyperplane that up to half the rows cannot move.
#pragma once

#include "core/data/table.h"
#include "core/model/curve.h"
#include "core/profile/robust_distance.h"

namespace svrtrim {

// Whether the row's value in one of these columns is far from the others in a sample of any size.
bool has_wild_value(const Columns& x, const Rows& columns, const Scaling& scaling, Index i);

// The rows far outside the bulk of the predictors. A cluster of them can tilt even a trimmed fit
// towards itself, so they have no say until the bulk has been fitted.
Flags far_rows(const Table& table, const Scaling& scaling, const RobustDistance& distance,
               const Runtime& runtime);

// Least trimmed squares (Rousseeuw and Van Driessen 2006) on a sample of the weighted rows. The
// columns of factors are then refitted to all of them by least absolute deviations, since trimming
// may leave out a whole level, or fit a rare one to its only bad row.
Vector robust_plane(const Table& table, const Scaling& scaling, bool intercept,
                    const Vector& weights, const Runtime& runtime);

}  // namespace svrtrim
