// The part of an audit that checks factors, by the classifier's rule for wrong labels.
#pragma once

#include "core/tasks/audit.h"

namespace svrtrim {

// Adds the wrong labels to an audit that has the wrong numbers.
void check_labels(const SheetModel& model, double level, Audit& audit, const Runtime& runtime);

}  // namespace svrtrim
