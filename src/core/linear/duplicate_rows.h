// Rows that are the same in all but their cost, as most are when every predictor is a factor.
// They fit as one row with their total cost, which is quicker and far better conditioned.
#pragma once

#include "core/problem.h"
#include "core/runtime.h"

namespace svrtrim {

struct DuplicateRows {
  Rows firsts;  // The first row of each kind.
  Rows kind;    // For each row, a position in `firsts`.
};

DuplicateRows find_duplicate_rows(const Matrix& z, const Problem& problem, const Runtime& runtime);

}  // namespace svrtrim
