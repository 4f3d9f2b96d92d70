// Solves problems on sparse columns that are too many for a Newton system to be formed, by the
// augmented Lagrangian method. It only multiplies by the rows and by their transpose.
#pragma once

#include "core/data/sparse_columns.h"
#include "core/problem.h"

namespace svrtrim {

class SparseSolver {
 public:
  SparseSolver(const SparseRows& x, const Runtime& runtime) : x_(x), runtime_(runtime) {}

  // The features are the columns times `factors`; a zero leaves its column out. The solution's
  // slopes are on the columns themselves. `start` must come from this solver's last solution.
  Solution solve(const Problem& problem, const Vector& factors, const Limits& limits,
                 const Solution* start);

  // The weighted sum of each feature's squares, about its mean if there is an intercept.
  Vector squares(const Problem& problem, const Vector& factors) const;

 private:
  const SparseRows& x_;
  const Runtime& runtime_;
  // Where the last solve ended: the dual values over their costs, and the width over |w|.
  Vector shares_;
  double relative_width_ = 0;
};

}  // namespace svrtrim
