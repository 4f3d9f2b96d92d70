// Every pass that the linear engine makes over all rows: sums and filters, as a database would
// run them. Rows are split into parts by their number alone and sums are added in order, so no
// result depends on the number of threads.
#pragma once

#include "core/data/features.h"
#include "core/runtime.h"

namespace svrtrim {

// Z theta
Vector predict(const Features& z, const Vector& theta, const Runtime& runtime);

// Z' diag(weights) Z. Given y, it is treated as one more column of Z.
Matrix gram(const Features& z, const VectorView& weights, const Runtime& runtime,
            const Vector* y = nullptr);

// The squared length of each row of Z transform. Given theta, the same pass sets fitted = Z theta.
Vector row_squares(const Features& z, const Matrix& transform, const Runtime& runtime,
                   const Vector* theta = nullptr, Vector* fitted = nullptr);

// The listed rows of Z, times `transform` if there is one.
Matrix gather(const Features& z, const Rows& rows, const Runtime& runtime,
              const Matrix* transform = nullptr);

// How far a residual is from the nearest point where the row's loss changes form.
inline double edge_distance(const Problem& problem, Index i, double residual) {
  if (!problem.loss.bounded) return kInfinity;
  return std::abs(problem.excess(i, residual) - problem.loss.softness);
}

// The sum of the best dual values if every fitted value rose by `shift`.
double dual_total(const Problem& problem, const Vector& fitted, double shift,
                  const Runtime& runtime);

struct Screen {
  Rows band;        // The rows near an edge.
  Vector pull;      // Z'dual over all the others.
  double loss = 0;  // Over all rows.
};

// Sets each row's fitted value at theta and the dual value that goes with it, and picks out the
// rows within `width * sensitivity` of an edge.
Screen screen(const Features& z, const Problem& problem, const Vector& theta,
              const Vector& sensitivity, double width, Solution& state, const Runtime& runtime);

struct Verification {
  Rows crossed;  // The rows outside the band that have changed sides.
  Certificate certificate;
};

// Moves `state` to theta, and sums every row's loss and the gap of the rows outside the sorted
// `band`.
Verification verify(const Features& z, const Problem& problem, const Vector& theta,
                    const Rows& band, Solution& state, const Runtime& runtime);

}  // namespace svrtrim
