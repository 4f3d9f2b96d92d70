#include "core/linear/band.h"

#include <utility>

#include "core/linear/duplicate_rows.h"
#include "core/linear/passes.h"
#include "core/simd/products.h"

namespace svrtrim {
namespace {

// The numbers that the interior-point method holds for each row, besides its features.
constexpr double kNumbersPerRow = 50;

// Ties can put any number of rows in a band, so its size is known only now.
Rows affordable(Rows rows, const LinearProblem& whole, const Runtime& runtime) {
  runtime.require_memory(8 * as_real(length(rows)) *
                         (2 * as_real(whole.basis.cols()) + kNumbersPerRow));
  return rows;
}

}  // namespace

Quadratic LinearProblem::regulariser_around(const Vector& theta) const {
  return {regulariser.at(theta), cross(basis, regulariser.slope - regulariser.curvature * theta),
          basis_penalty};
}

Band::Band(const LinearProblem& whole, Rows chosen, const Vector& origin, const Runtime& runtime)
    : rows(affordable(std::move(chosen), whole, runtime)),
      z(gather(whole.design, rows, runtime, &whole.basis)),
      problem(whole.problem.subset(rows)),
      rest(whole.regulariser_around(origin)),
      total_cost(whole.total_cost) {}

LinearProblem Band::as_whole(const Features& stored) const {
  return {stored, problem, rest, Matrix::Identity(z.cols(), z.cols()), rest.curvature, total_cost};
}

DualSolution Band::solve(const Limits& limits, const Runtime& runtime, double radius) {
  const auto solve_for = [&](const Matrix& points, const Problem& posed) {
    PrimalSystem system(points, rest, total_cost, runtime);
    DualSolution found = interior_point(posed, system, limits, runtime, radius);
    move = system.position;
    clear_inactive_duals(posed, product(points, move), found.dual);
    return found;
  };
  const DuplicateRows duplicates = find_duplicate_rows(z, problem, runtime);
  // Merging copies the rows, which a few duplicates do not repay.
  if (10 * length(duplicates.firsts) >= 9 * z.rows()) return solve_for(z, problem);
  Problem merged = problem.subset(duplicates.firsts);
  merged.cost.setZero();
  for (Index i = 0; i < z.rows(); ++i) merged.cost[duplicates.kind[i]] += problem.cost[i];
  DualSolution solution = solve_for(pick_rows(z, duplicates.firsts), merged);
  const Vector shares = solution.dual.cwiseQuotient(merged.cost);
  solution.dual = pick(shares, duplicates.kind).cwiseProduct(problem.cost);
  return solution;
}

}  // namespace svrtrim
