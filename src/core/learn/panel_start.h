// Fits with coded factors that wrong rows hardly move.
#pragma once

#include "core/data/table.h"
#include "core/model/panel_smoother.h"

namespace svrtrim {

// A level that is mostly far out in the predictors has no leverage: its effect takes up the
// distance.
Flags far_within_levels(const Columns& x, const Flags& far);

// Least absolute deviations, as PanelSmoother's coefficients.
Vector robust_panel(const Table& table, const Scaling& scaling, const Vector& weights,
                    const Runtime& runtime);

// Moves the effects of the levels to the middle of these rows, whose noise has this scale. It sets
// the variances too, and leaves the slopes alone.
void robust_effects(const Columns& x, const Rows& rows, double scale, Smoothed& fit,
                    const Runtime& runtime);

}  // namespace svrtrim
