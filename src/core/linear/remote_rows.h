// Screening on rows that only the host can reach, as in a database.
#pragma once

#include "core/linear/row_source.h"

namespace svrtrim {

// Rows that the host has fetched. The design includes any intercept.
struct FetchedRows {
  Matrix design;
  Vector y;
  Vector cost;
  Vector sensitivity;
};

// The rows outside a band, as sums.
struct FoldedRows {
  double loss = 0;
  Vector pull;       // Z'dual
  Matrix curvature;  // Zero unless the loss is soft.
};

// A row is in the band if it is within `width * sensitivity` of an edge at theta, or if its
// sensitivity is above `pinned`. Under an unbounded loss none is.
struct BandFilter {
  Vector theta;
  double width = 0;
  double pinned = kInfinity;
};

// Each call is one pass over the table.
class RemoteTable {
 public:
  virtual ~RemoteTable() = default;
  // Z' diag(cost) Z
  virtual Matrix gram() const = 0;
  // Z'dual over all rows.
  virtual Vector pull(const Vector& theta) const = 0;
  virtual FoldedRows fold(const BandFilter& filter) const = 0;
  // Identical rows come as one, with the sum of their costs.
  virtual FetchedRows fetch(const BandFilter& filter) const = 0;
  virtual Outside verify(const BandFilter& filter, const Vector& theta) const = 0;
};

struct RemoteProblem {
  FetchedRows sample;  // Each cost is that of all the rows that this one stands for.
  Vector distinct;     // How many distinct rows each stands for.
  Vector penalty;      // The diagonal of its matrix.
  Loss loss;
};

// Moves theta from the sample's optimum to the table's. The solution has only its certificate, its
// count of iterations, its rank and its norm.
Solution solve_remote(const RemoteTable& table, const RemoteProblem& posed, Vector& theta,
                      const Limits& limits, const Runtime& runtime);

}  // namespace svrtrim
