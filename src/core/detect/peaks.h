// Tells a feature that the curve is too stiff to follow from rows that are wrong.
#pragma once

#include "core/data/features.h"
#include "core/runtime.h"

namespace svrtrim {

// A wrong row stands apart from its neighbours, and a block of wrong rows is level. The rows of a
// real peak have neighbours that are off on the same side, by amounts that taper away. Returns the
// flagged rows of that kind, with neighbours sought among the `searched` rows.
Rows rows_on_peaks(const Features& points, const Rows& searched, const Vector& scores,
                   const Flags& flagged, const Runtime& runtime);

}  // namespace svrtrim
