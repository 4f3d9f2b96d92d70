// The exact optimum of a large problem from a few passes over its rows. Only the rows near an
// edge of the tube can change sides, so the others are folded into one term, the small problem is
// solved, and a last pass proves that no folded row moved.
#pragma once

#include "core/linear/row_source.h"

namespace svrtrim {

// The number of rows that the band aims to hold.
Index band_size(Index rows, Index cols);

// Moves theta to the optimum, and fills in all of the solution but its coefficients.
Solution solve_by_screening(const LinearProblem& whole, const Vector& sensitivity, Vector& theta,
                            const Limits& limits, const Runtime& runtime);

// The same for the rows of any source, of which `whole` need hold none. The solution has only its
// certificate and its count of iterations.
Solution solve_by_screening(const LinearProblem& whole, RowSource& rows, Vector& theta,
                            const Limits& limits, const Runtime& runtime);

Solution solve_on_all_rows(const LinearProblem& whole, Vector& theta, const Limits& limits,
                           const Runtime& runtime);

}  // namespace svrtrim
