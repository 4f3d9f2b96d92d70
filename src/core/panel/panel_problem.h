// The problem on dense columns and coded factors, and its solution by the interior-point method.
#pragma once

#include "core/linear/interior_point.h"
#include "core/panel/panel_system.h"

namespace svrtrim {

struct PanelProblem {
  const Columns& x;  // Its columns are near orthonormal, and include any intercept.
  const Problem& problem;
  Matrix penalty;        // On the columns' coefficients.
  double level_penalty;  // On each effect.
  double total_cost;     // Of any folded rows too.
  // The folded rows' loss is constant - pull . coefficients. Empty if there are none.
  Vector pull = {};
  double constant = 0;

  // The gradient of the penalty.
  Vector resistance(const Vector& coefficients) const;
};

// Starts from the coefficients, and leaves the optimum in them.
DualSolution solve_panel_rows(const PanelProblem& posed, Vector& coefficients, const Limits& limits,
                              const Runtime& runtime);

}  // namespace svrtrim
