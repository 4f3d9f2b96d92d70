// The last steps of a solve: from near the optimum to exactly on it, with the proof.
#pragma once

#include "core/linear/newton_system.h"

namespace svrtrim {

struct DualSolution {
  Vector dual;
  Certificate certificate;
  Index iterations = 0;
};

// Where the interior-point steps left off.
struct BarrierState {
  Vector compliance;
  double scale;      // The typical distance of a residual from an edge.
  double stiffness;  // Damps the dual values of the rows on an edge.
};

Certificate certify(const Problem& problem, const NewtonSystem& system, const Vector& dual);

// Puts the dual values on their bounds and the other rows on their edges, unless that loses
// accuracy. Stops at a relative gap of `enough`.
void polish(const Problem& problem, NewtonSystem& system, BarrierState state, double enough,
            DualSolution& best);

// Where polishing fails, as on a flat optimum, rows inside the tube keep a trace of the barrier in
// their dual values. This clears it, so that they do not count as support vectors.
void clear_inactive_duals(const Problem& problem, const Vector& fitted, Vector& dual);

// With no bounds to respect, one Newton step is exact and the others mend its rounding.
DualSolution solve_unbounded(const Problem& problem, NewtonSystem& system);

}  // namespace svrtrim
