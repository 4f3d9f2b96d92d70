// Solves a long panel on the rows near an edge of the tube. Each level of the largest factor has
// few rows, so its effect is not approached but solved for exactly, given everything else. That
// leaves a problem in few coefficients, which is smooth enough for Newton steps.
#pragma once

#include <optional>

#include "core/panel/panel_problem.h"

namespace svrtrim {

// The rows must be in the order of the largest factor. Nothing if the problem does not suit, or the
// band outgrows it.
std::optional<DualSolution> screen_panel(const PanelProblem& whole, Vector& coefficients,
                                         const Limits& limits, const Runtime& runtime);

}  // namespace svrtrim
