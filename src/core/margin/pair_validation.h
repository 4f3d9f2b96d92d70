// Held-out scores of several classes, and the choice of the cost and gamma that all pairs share.
#pragma once

#include "core/margin/pair_solver.h"
#include "core/margin/search.h"

namespace svrtrim {

struct HeldOutScores {
  Rows rows;
  Matrix scores;  // A row for each, and a column for each class.
};

// The first few of so many folds of the listed rows, even within each class: enough to judge by.
std::vector<Rows> some_folds(const Variable& response, const Rows& rows, Index folds);

// Fits without each fold in turn. `starts` has an entry for each fold, or one that they all share.
HeldOutScores hold_out(PairSolver& solver, const Table& table, const Vector& weights,
                       const std::vector<Rows>& folds, double cost, const Limits& limits,
                       std::vector<std::vector<Solution>>& starts, const Runtime& runtime);

// By held-out misclassification on a sample of the listed rows. The search starts from the gamma in
// `spec`, and leaves it if it was given.
ValidatedChoice cross_validate_pairs(const Table& table, const Rows& rows, const Vector& weights,
                                     const Scaling& scaling, const ClassifierSpec& spec,
                                     const Runtime& runtime);

}  // namespace svrtrim
