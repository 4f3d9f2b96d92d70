// The detector for a table with coded factors. The noise and the first slopes are learnt from a
// sample of whole levels; the effects need every row.
#pragma once

#include "core/detect/detector.h"

namespace svrtrim {

// As learn_detector(), but every weighted row comes back as left out.
Learnt learn_panel_detector(const Table& table, const Rows& rows, const Vector& weights,
                            const ModelSpec& model, const RobustSpec& spec, const Runtime& runtime);

// Sets the standardised fitted values, and returns their variances.
Vector predict_panel(const Detector& detector, const Columns& x, Vector& fitted,
                     const Runtime& runtime);

}  // namespace svrtrim
