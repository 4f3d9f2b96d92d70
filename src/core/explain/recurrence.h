// The posterior of the hypotheses about a regression's flagged rows. Slips recur, so with c other
// rows of n explained in the same way, a hypothesis has the rate
//
//   rate + max(c - coincidences, 0) / n,
//
// and a chance in proportion to that times its likelihood. EM solves for the counts.
#pragma once

#include "core/runtime.h"

namespace svrtrim {

// An array for each field. Those of one variable, partner, cause and variant are of one kind.
struct RowHypotheses {
  // Nothing is wrong; or a value is, in no known way: by the size of other rows' errors, by their
  // offset, or by itself. Any higher code is a slip.
  static constexpr int kNone = 1;
  static constexpr int kSize = 2;
  static constexpr int kOffset = 3;
  static constexpr int kUnknown = 4;

  Index count;
  const int* row;
  const int* variable;
  const int* partner;
  const int* cause;
  const double* variant;
  const double* rate;
  const double* log_likelihood;
};

struct Likely {
  Rows positions;
  Vector chances;
};

// Leaves out the hypotheses with no chance to speak of, but never that nothing is wrong.
Likely weigh_with_recurrence(const RowHypotheses& all, double rows, double coincidences,
                             const Runtime& runtime);

}  // namespace svrtrim
