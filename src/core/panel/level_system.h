// The normal equations of the factors' dummies D: (D' diag(weights) D + diag(ridge)) effects = b.
// The largest factor's block is diagonal, and is eliminated. What is left is factored if it has
// few levels, and otherwise solved by preconditioned conjugate gradients.
#pragma once

#include "core/linear/cholesky.h"
#include "core/panel/laplacian.h"
#include "core/panel/levels.h"

namespace svrtrim {

// Whether the levels beyond the largest factor's are few enough to factor.
bool few_other_levels(const Columns& x);

class LevelSystem {
 public:
  LevelSystem(const Columns& x, const Runtime& runtime);

  // The ridge must be positive. A reference level's effect stays at zero. False on failure.
  bool factor(const Vector& weights, const Vector& ridge);
  Vector solve(const VectorView& b) const;

  // With what was added to it against rounding.
  const Vector& ridge() const { return ridge_; }
  const Vector& diagonal() const { return diagonal_; }
  // Of each row's sum of effects, for noise of variance 1 at weight 1. With many other levels, it
  // leaves out the covariances between them.
  Vector variances() const;

 private:
  // The rows that share a level of the largest factor and a level of another.
  struct Cell {
    Index other;
    double weight;
  };

  // Between the numbering of all levels and that of the other factors' alone.
  Vector others_of(const VectorView& levels) const;
  Index other_level(Index f, Index i) const { return offsets_[f] + others_[f].level(i); }
  template <typename Visit>
  void for_each_crossing(Visit visit) const;
  bool factor_directly();
  void factor_approximately();
  Vector times(const Vector& effects) const;
  Vector precondition(const Vector& b) const;
  Vector iterate(const Vector& b) const;

  const Columns& x_;
  const Runtime& runtime_;
  Variable largest_;
  Index first_;  // The number of its first level.
  Variables others_;
  Rows offsets_;
  bool direct_;
  Grouping groups_;
  Rows cell_starts_;  // For each level of the largest factor.
  std::vector<Cell> cells_;
  std::vector<int> cell_of_;  // For each other factor in turn, each row's.
  Rows vertices_;  // Each other level's place in the graph of the two largest factors, or -1.
  std::vector<std::vector<Edge>> edges_;

  Vector weights_;
  Vector ridge_;
  Vector diagonal_;
  Vector inverse_;         // Of the largest factor's diagonal.
  Vector other_diagonal_;  // Before the elimination.
  Vector schur_diagonal_;  // After it.
  Cholesky schur_;
  LaplacianFactor graph_;
};

}  // namespace svrtrim
