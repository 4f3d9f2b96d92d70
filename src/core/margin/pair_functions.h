// The decision functions of every pair of classes, and each class's score from them.
#pragma once

#include "core/data/record.h"
#include "core/kernel/kernel.h"

namespace svrtrim {

// A pair's decision value is positive on the side of its second class.
struct Pair {
  Index first;
  Index second;
};

// (0, 1), (0, 2), ..., (1, 2), ...
std::vector<Pair> pairs_of(Index classes);

// Each function is its intercept plus a sum of terms. A term is a coefficient times a column or,
// with a kernel, times the kernel at a centre, which is computed once for all the pairs that use
// it.
struct PairFunctions {
  Index classes = 0;
  Kernel kernel;
  Scaling scaling;
  Matrix centres;
  Vector intercepts;
  // Terms of one column or centre follow each other.
  Rows sources;
  Rows pairs;
  Vector coefficients;

  // A column for each pair, in half-widths of its margin.
  Matrix decisions(const Columns& x, const Runtime& runtime) const;
  // A column for each class: its least decision value against any other. It is positive only for a
  // class that wins all its contests, and unlike a count of votes it has no ties to break.
  Matrix scores(const Columns& x, const Runtime& runtime) const;

  Record save() const;
  static PairFunctions load(const Record& record, const Kernel& kernel, Index classes, Index cols);
};

}  // namespace svrtrim
