// One two-class fit for each pair of classes.
#pragma once

#include "core/data/table.h"
#include "core/margin/pair_functions.h"
#include "core/margin/two_class.h"

namespace svrtrim {

struct PairFits {
  PairFunctions functions;
  std::vector<Boundary> boundaries;
  // Totals over the pairs, with each row's dual values by their size, and the worst gap.
  Solution solution;
};

class PairSolver {
 public:
  // Every fit is to some of the listed `rows`. A kernel sees them through `scaling`, and its gamma
  // must be set. Its values are computed once for all pairs and fits, if they fit in the cache.
  PairSolver(const Table& table, Rows rows, Scaling scaling, const ClassifierSpec& spec,
             const Runtime& runtime);

  // Each pair chooses k as two classes do, or is given it.
  PairFits fit_by_influence(const Vector& weights) const;
  PairFits refit_by_influence(const Vector& weights, const Vector& first_weights,
                              const std::vector<Boundary>& first) const;

  // Each pair's k is such that D over the margin's half-width is `cost`. That is the usual hinge
  // loss, and one such number suits pairs that overlap and pairs that do not. `starts` keeps the
  // solutions from one call to the next.
  PairFits fit_by_cost(const Vector& weights, double cost, const Limits& limits,
                       std::vector<Solution>& starts);

 private:
  struct PairData;
  struct PairFit;
  using Solve = std::function<PairFit(Index, const PairData&, const Runtime&)>;

  PairFits fit_all(const Vector& weights, const Solve& solve) const;
  PairFits assemble(const std::vector<PairFit>& fits) const;
  PairFit by_influence(const PairData& data, const std::function<void(TwoClass&)>& fit,
                       const Runtime& runtime) const;
  PairFit by_cost(const PairData& data, double cost, const Limits& limits, Solution& start,
                  const Runtime& runtime) const;
  Matrix points(const Rows& rows) const;

  const Table& table_;
  Rows rows_;
  std::vector<Rows> places_;  // Of each class's rows in rows_.
  std::vector<Pair> pairs_;
  Scaling scaling_;
  ClassifierSpec spec_;
  const Runtime& runtime_;
  Matrix kernel_values_;  // Between all of rows_; empty until needed, or if too large.
};

}  // namespace svrtrim
