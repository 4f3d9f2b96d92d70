// Solves problems on one set of features, choosing the form that suits their shape.
#pragma once

#include <optional>

#include "core/linear/band.h"
#include "core/linear/whitening.h"

namespace svrtrim {

class LinearSolver {
 public:
  // `penalty` is either a matrix or, as one column, the diagonal of one.
  LinearSolver(const Features& features, Matrix penalty, const Runtime& runtime);

  void set_penalty(Matrix penalty);

  // A large problem starts from the coefficients of `start`, if there is one.
  Solution solve(const Problem& problem, const Limits& limits, const Solution* start = nullptr);

  // The penalty on moving the fitted values by 1, summed over the independent ways to move them.
  // Large when columns are nearly collinear. Only the ratios of the problem's costs matter.
  double penalty_per_unit_fit(const Problem& problem);

  // Whether what was learnt about the rows' geometry still holds with these weights.
  bool geometry_suits(const Vector& weights) const;

 private:
  // Depends on the rows and their weights, but not on the response, the loss or the cost.
  struct Geometry {
    Intercepts intercepts;
    Matrix gram;
    Whitening whitening;
    Index rows;
    Vector sensitivity;  // Empty until a screened solve needs it.
  };

  bool wide(const Problem& problem) const;
  LinearProblem prepare(const Design& design, const Problem& problem);
  Solution solve_wide(const Problem& problem, const Limits& limits) const;

  const Features& features_;
  Matrix penalty_;
  const Runtime& runtime_;
  std::optional<Geometry> geometry_;
};

}  // namespace svrtrim
