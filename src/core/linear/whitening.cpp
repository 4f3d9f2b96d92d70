#include "core/linear/whitening.h"

#include <Eigen/Cholesky>
#include <cmath>

#include "core/simd/products.h"

namespace svrtrim {
namespace {

// A combination of columns is zero if its squared length is below this share of its terms'. So the
// limit on lengths is near lm()'s 1e-7, and it rises with the rounding in a small difference of
// large terms.
constexpr double kAliasTolerance = 5e-14;

// A Cholesky factorisation that takes one pivot at a time.
struct Elimination {
  explicit Elimination(const Matrix& square)
      : a(square), factor(Matrix::Zero(a.cols(), a.cols())), left(a.diagonal()) {}

  // The columns before `from` have been dealt with.
  void take(Index pivot, Index from) {
    const Index rank = length(pivots);
    const Index count = a.cols() - from;
    Vector explained = Vector::Zero(count);
    add_cross(factor.topRightCorner(rank, count), factor.col(pivot).head(rank), explained);
    factor.row(rank).tail(count) = (a.col(pivot).tail(count) - explained) / std::sqrt(left[pivot]);
    left -= factor.row(rank).cwiseAbs2().transpose();
    left[pivot] = 0;
    pivots.push_back(pivot);
  }

  const Matrix& a;
  Matrix factor;
  Vector left;  // The part of each diagonal entry that the pivots do not explain.
  Rows pivots;
};

}  // namespace

PartialCholesky partial_cholesky(const Matrix& a, Pivoting pivoting, double tolerance,
                                 const Runtime& runtime) {
  Elimination steps(a);
  for (Index step = 0; step < a.cols(); ++step) {
    runtime.poll();
    Index pivot = step;
    if (pivoting == Pivoting::kLargest) {
      // Near ties go to the first, so that rounding does not decide between them.
      const Vector share =
          (a.diagonal().array() > 0).select(steps.left.cwiseQuotient(a.diagonal()), 0.0);
      const double enough = share.maxCoeff() * (1 - 1e-6);
      pivot = 0;
      while (pivot + 1 < a.cols() && !(share[pivot] >= enough)) ++pivot;
    }
    if (!(steps.left[pivot] > tolerance * a(pivot, pivot))) continue;
    steps.take(pivot, pivoting == Pivoting::kInOrder ? pivot : 0);
  }
  return {steps.factor.topRows(length(steps.pivots)), steps.pivots};
}

Whitening whiten(const Matrix& gram, const Runtime& runtime) {
  if (!gram.allFinite()) throw Overflow();
  Elimination steps(gram);
  Matrix transform = Matrix::Zero(gram.cols(), gram.cols());
  Rows aliased;
  // Gram-Schmidt: each new direction is its column less what the earlier directions explain.
  for (Index j = 0; j < gram.cols(); ++j) {
    runtime.poll();
    const Index rank = length(steps.pivots);
    auto direction = transform.col(rank).head(j + 1);
    multiply_into(transform.topLeftCorner(j, rank), steps.factor.col(j).head(rank),
                  direction.head(j));
    direction[j] = -1;
    if (steps.left[j] > kAliasTolerance * direction.cwiseAbs2().dot(gram.diagonal().head(j + 1))) {
      steps.take(j, j);
      direction /= -steps.factor(rank, j);
    } else {
      aliased.push_back(j);
    }
  }
  return {transform.leftCols(length(steps.pivots)), aliased};
}

Matrix null_directions(const Whitening& whitening, const Matrix& gram) {
  const Matrix& transform = whitening.transform;
  Matrix idle =
      -product(transform, cross(transform, pick_rows(gram, whitening.aliased).transpose()));
  for (Index k = 0; k < idle.cols(); ++k) idle(whitening.aliased[k], k) = 1;
  return idle;
}

Matrix least_penalised_basis(const Whitening& whitening, const Matrix& gram,
                             const Matrix& penalty) {
  const Matrix& transform = whitening.transform;
  if (whitening.aliased.empty()) return transform;
  const Matrix idle = null_directions(whitening, gram);
  const Matrix penalised = product(penalty, idle);
  const Matrix shift = cross(idle, penalised).ldlt().solve(cross(penalised, transform));
  return transform - product(idle, shift);
}

}  // namespace svrtrim
