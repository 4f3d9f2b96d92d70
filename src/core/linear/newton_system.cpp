#include "core/linear/newton_system.h"

#include <cmath>
#include <utility>

#include "core/linear/passes.h"
#include "core/simd/products.h"

namespace svrtrim {
namespace {

// Calls visit(first, count) for equal runs of `count` rows or columns of z, which a large z shares
// among the threads.
template <typename Visit>
void in_runs(const Matrix& z, Index count, const Runtime& runtime, Visit visit) {
  const Index runs = z.size() < 100000 ? 1 : 4;
  runtime.parallel(runs, [&](Index run) {
    runtime.poll();
    visit(run * count / runs, (run + 1) * count / runs - run * count / runs);
  });
}

Vector times(const Matrix& z, const Vector& coefficients, const Runtime& runtime) {
  Vector values(z.rows());
  in_runs(z, z.rows(), runtime, [&](Index first, Index rows) {
    multiply_into(z.middleRows(first, rows), coefficients, values.segment(first, rows));
  });
  return values;
}

}  // namespace

PrimalSystem::PrimalSystem(const Matrix& z, Quadratic rest, double total_cost,
                           const Runtime& runtime)
    : z_(z), rest_(std::move(rest)), runtime_(runtime) {
  position = Vector::Zero(z.cols());
  Matrix penalty = rest_.curvature;
  penalty.diagonal().array() += kNominalPenalty * total_cost;
  if (!penalty_factor_.factor(std::move(penalty), &runtime)) throw Overflow();
}

Vector PrimalSystem::fitted(const Vector& /*dual*/) const { return times(z_, position, runtime_); }

Vector PrimalSystem::imbalance(const Vector& dual) const {
  Vector sums = rest_.slope - rest_.curvature * position;
  in_runs(z_, z_.cols(), runtime_, [&](Index first, Index cols) {
    add_cross(z_.middleCols(first, cols), dual, sums.segment(first, cols));
  });
  return sums;
}

Certificate PrimalSystem::certify(const Vector& dual) const {
  const Vector excess = imbalance(dual);
  return {rest_.at(position), 0.5 * excess.dot(penalty_factor_.solve(excess)), 0};
}

bool PrimalSystem::factor(const Vector& compliance) {
  Matrix system = gram(StandardisedColumns(z_), compliance, runtime_);
  system += rest_.curvature;
  return factor_.factor(std::move(system), &runtime_);
}

Vector PrimalSystem::solve(const Vector& pull, const Vector& dual) {
  step_ = factor_.solve(imbalance(dual + pull));
  return times(z_, step_, runtime_);
}

KernelSystem::KernelSystem(const Matrix& kernel, const Problem& problem, const Runtime* runtime)
    : kernel_(kernel),
      runtime_(runtime),
      membership_(Matrix::Zero(problem.rows(), problem.groups())),
      totals_(problem.totals.head(problem.groups())) {
  position = Vector::Zero(problem.groups());
  for (Index i = 0; problem.groups() > 0 && i < problem.rows(); ++i) {
    membership_(i, problem.group(i)) = 1;
  }
}

Vector KernelSystem::fitted(const Vector& dual) const {
  return cross(kernel_, dual) + membership_ * position;
}

Certificate KernelSystem::certify(const Vector& dual) const {
  const Vector excess = totals_ - membership_.transpose() * dual;
  const double size = dual.cwiseAbs().sum();
  const double terms = dual.cwiseAbs().dot(kernel_.diagonal().cwiseSqrt());
  return {0.5 * dual.dot(cross(kernel_, dual).col(0)) + totals_.dot(position),
          excess.cwiseAbs().dot((1 + position.array().abs()).matrix()),
          kUnitRoundoff * (8 * size + terms * terms / as_real(dual.size()))};
}

// Among correlated columns the terms are large, and nearly cancel.
double KernelSystem::term_size(const Vector& dual) const {
  if (dual.size() == 0) return NewtonSystem::term_size(dual);
  const auto diagonal = kernel_.diagonal();
  return NewtonSystem::term_size(dual) +
         std::sqrt(diagonal.mean() * dual.cwiseAbs2().dot(diagonal));
}

double KernelSystem::least_stiffness() const { return 4 * kUnitRoundoff * kernel_.trace(); }

bool KernelSystem::factor(const Vector& compliance) {
  stiffness_ = compliance.cwiseInverse();
  Matrix system = kernel_;
  system.diagonal() += stiffness_;
  if (!factor_.factor(std::move(system), runtime_)) return false;
  solved_membership_ = membership_;
  for (Index g = 0; g < membership_.cols(); ++g) {
    solved_membership_.col(g) = factor_.solve(Vector(membership_.col(g)));
  }
  return true;
}

Vector KernelSystem::solve(const Vector& pull, const Vector& dual) {
  const Vector target = pull.cwiseProduct(stiffness_);
  Vector change = factor_.solve(target);
  const Vector excess = membership_.transpose() * (dual + change) - totals_;
  step_ = cross(membership_, solved_membership_).ldlt().solve(excess);
  change -= solved_membership_ * step_;
  // The same as kernel * change + intercepts, but the caller recovers `change` from it exactly.
  return target - change.cwiseProduct(stiffness_);
}

}  // namespace svrtrim
