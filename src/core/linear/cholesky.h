// Cholesky's factorisation on the inner loops, which are several times quicker than Eigen's.
#pragma once

#include <algorithm>

#include "core/runtime.h"

namespace svrtrim {

// Calls visit(first row, rows) for runs of rows, on the threads of any `runtime`.
template <typename Visit>
void for_row_runs(Index rows, const Runtime* runtime, Visit visit) {
  constexpr Index kRun = 120;
  const auto run = [&](Index k) { visit(k * kRun, std::min(kRun, rows - k * kRun)); };
  const Index runs = (rows + kRun - 1) / kRun;
  if (runtime != nullptr) return runtime->parallel(runs, run);
  for (Index k = 0; k < runs; ++k) run(k);
}

// Takes one pivot at a time, so that the caller can choose them.
class Elimination {
 public:
  explicit Elimination(const Matrix& square);

  // For a caller that goes through the columns in order, and calls this at each. At the start of a
  // panel of columns it works out in one product what the pivots explain of them, and returns true.
  bool look_ahead(Index column, const Runtime* runtime);
  // The rows before `from` have been dealt with.
  void take(Index pivot, Index from);

  // The panel's rows of `lower` as columns, for the pivots before the panel.
  const Matrix& panel_loadings() const { return panel_loadings_; }
  // A row of `lower`, for the pivots since.
  Vector recent_loadings(Index row) const;

  Matrix lower;  // A column for each pivot.
  Vector left;   // The part of each diagonal entry that the pivots do not explain.
  Rows pivots;

 private:
  const Matrix& square_;
  Matrix panel_loadings_;
  Matrix explained_;
};

// Solves systems in a positive semi-definite matrix.
class Cholesky {
 public:
  // Raises the diagonal as little as rounding demands. False if no such rise is enough.
  bool factor(Matrix matrix, const Runtime* runtime = nullptr);
  Vector solve(Vector b) const;

 private:
  Matrix lower_;
};

}  // namespace svrtrim
