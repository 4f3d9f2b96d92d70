// An approximate Cholesky factor of a graph's Laplacian plus a diagonal (Kyng and Sachdeva 2016).
// Eliminating a vertex would join all its neighbours; a random tree with the same expected weights
// joins them here. As a preconditioner it does not mind how unequal the weights are.
#pragma once

#include "core/runtime.h"

namespace svrtrim {

struct Edge {
  Index to;
  double weight;
};

class LaplacianFactor {
 public:
  // Vertices are eliminated in order. Each edge is listed once, under its earlier end.
  void compute(std::vector<std::vector<Edge>>& edges, Vector diagonal, const Runtime& runtime);
  void solve_in_place(Vector& b) const;

 private:
  Rows starts_;
  std::vector<Edge> shares_;  // Of each vertex's pivot, that go to its later neighbours.
  Vector pivots_;
};

}  // namespace svrtrim
