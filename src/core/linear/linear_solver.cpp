#include "core/linear/linear_solver.h"

#include <cmath>
#include <utility>

#include "core/linear/passes.h"
#include "core/linear/screening.h"
#include "core/linear/start.h"
#include "core/simd/products.h"

namespace svrtrim {
namespace {

// a b, on the threads and open to interrupts.
Matrix shared_product(const Matrix& a, const Matrix& b, const Runtime& runtime) {
  Matrix out(a.rows(), b.cols());
  for_row_runs(a.rows(), &runtime, [&](Index row, Index rows) {
    runtime.poll();
    multiply_into(a.middleRows(row, rows), b, out.middleRows(row, rows));
  });
  return out;
}

}  // namespace

LinearSolver::LinearSolver(const Features& features, Matrix penalty, const Runtime& runtime)
    : features_(features), runtime_(runtime) {
  set_penalty(std::move(penalty));
}

void LinearSolver::set_penalty(Matrix penalty) {
  if (!penalty.allFinite()) throw Overflow();
  penalty_ = std::move(penalty);
}

bool LinearSolver::wide(const Problem& problem) const {
  return penalty_.cols() == 1 && features_.cols() > count_positive(problem.cost);
}

bool LinearSolver::geometry_suits(const Vector& weights) const {
  if (!geometry_ || geometry_->sensitivity.size() == 0) return false;
  // The geometry only guides the search, so it may be a little out. It may not be if the rows
  // that have gone held up a direction of their own. They did not if each had little leverage, or
  // if all of them together had less than a half.
  const double rows = as_real(geometry_->rows);
  const double rank = as_real(geometry_->whitening.rank());
  const auto gone = (1 - presence(weights)) * geometry_->sensitivity.array().square();
  const double present = as_real(count_positive(weights));
  return present <= rows && present > 0.7 * rows &&
         (gone.maxCoeff() * rank < 1e-3 * rows || gone.sum() * rank < 0.5 * rows);
}

LinearProblem LinearSolver::prepare(const Design& design, const Problem& problem) {
  if (!geometry_ || geometry_->intercepts != problem.intercepts) {
    const double largest = problem.cost.maxCoeff();
    Matrix products = gram(design, long_vector(problem.cost / largest), runtime_) *
                      (largest / problem.cost.sum());
    // A column that copies the class moves no fitted value, but does move the thresholds apart.
    const Vector rewarded = problem.totals.head(problem.groups()).cwiseSign();
    products.topLeftCorner(rewarded.size(), rewarded.size()) +=
        0.01 * rewarded * rewarded.transpose();
    Whitening whitening = whiten(products, runtime_);
    geometry_ = {problem.intercepts, std::move(products), std::move(whitening),
                 count_positive(problem.cost), Vector()};
  }
  Matrix penalty = design.with_free_intercepts(
      penalty_.cols() == 1 ? Matrix(penalty_.col(0).asDiagonal()) : penalty_);
  Matrix basis = least_penalised_basis(geometry_->whitening, geometry_->gram, penalty);
  Matrix basis_penalty =
      shared_product(shared_product(penalty, basis, runtime_).transpose(), basis, runtime_);
  Quadratic regulariser{0, Vector::Zero(design.cols()), std::move(penalty)};
  regulariser.slope.head(problem.groups()) = -problem.totals.head(problem.groups());
  return {design,
          problem,
          std::move(regulariser),
          std::move(basis),
          std::move(basis_penalty),
          problem.cost.sum()};
}

double LinearSolver::penalty_per_unit_fit(const Problem& problem) {
  // The many columns share the work. Any more, and the cost would magnify the residuals' rounding.
  if (wide(problem)) return penalty_.mean();
  return prepare(Design(features_, problem), problem).basis_penalty.trace();
}

Solution LinearSolver::solve(const Problem& problem, const Limits& limits, const Solution* start) {
  if (wide(problem)) return solve_wide(problem, limits);
  const Design design(features_, problem);
  const LinearProblem whole = prepare(design, problem);
  const Index groups = problem.groups();
  const Index rows = count_positive(problem.cost);
  const Index rank = geometry_->whitening.rank();
  Vector theta(design.cols());
  Solution solution;
  if (!limits.screen || rank == 0 || rows <= 2 * band_size(rows, design.cols())) {
    solution = solve_on_all_rows(whole, theta, limits, runtime_);
  } else {
    Vector& sensitivity = geometry_->sensitivity;
    if (sensitivity.size() == 0) {
      sensitivity = row_squares(design, geometry_->whitening.transform, runtime_);
      sensitivity = (sensitivity.array() / as_real(rank) + 1e-6).sqrt();
    }
    if (start == nullptr) {
      theta = sampled_start(whole, sensitivity, limits, runtime_);
    } else {
      theta << start->intercepts.head(groups), start->slopes;
      if (groups == 1) theta[0] += intercept_correction(whole, start->fitted, runtime_);
      // The search moves along the basis only, so it must start within it.
      theta = whole.basis * cross(geometry_->whitening.transform, geometry_->gram * theta);
    }
    solution = solve_by_screening(whole, sensitivity, theta, limits, runtime_);
  }
  solution.intercepts.head(groups) = theta.head(groups);
  solution.rank = rank;
  solution.slopes = theta.tail(features_.cols());
  solution.norm = std::sqrt(std::max(theta.dot(whole.regulariser.curvature * theta), 0.0));
  return solution;
}

Solution LinearSolver::solve_wide(const Problem& problem, const Limits& limits) const {
  const Rows rows = positive_rows(problem.cost);
  const Vector root = penalty_.col(0).cwiseSqrt().cwiseInverse();
  const Matrix points = root.asDiagonal() * gather(features_, rows, runtime_).transpose();
  const Matrix kernel = gram(StandardisedColumns(points), Vector::Ones(points.rows()), runtime_);
  if (!kernel.allFinite()) throw Overflow();
  const Problem present = problem.subset(rows);
  KernelSystem system(kernel, present, &runtime_);
  const DualSolution found = interior_point(present, system, limits, runtime_);

  Solution solution;
  const Vector w = product(points, found.dual);
  solution.slopes = root.cwiseProduct(w);
  solution.norm = w.norm();
  solution.rank = length(rows);
  solution.intercepts.head(problem.groups()) = system.position;
  solution.fitted = predict(features_, solution.slopes, runtime_);
  for (Index i = 0; i < problem.rows(); ++i)
    solution.fitted[i] += solution.intercepts[problem.group(i)];
  solution.dual = Vector::Zero(problem.rows());
  for (Index k = 0; k < length(rows); ++k) solution.dual[rows[k]] = found.dual[k];
  clear_inactive_duals(problem, solution.fitted, solution.dual);
  solution.certificate = found.certificate;
  solution.iterations = found.iterations;
  return solution;
}

}  // namespace svrtrim
