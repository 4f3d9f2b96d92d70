#include "core/linear/whitening.h"

#include <Eigen/Cholesky>
#include <algorithm>
#include <utility>

#include "core/linear/cholesky.h"
#include "core/simd/products.h"

namespace svrtrim {
namespace {

// A combination of columns is zero if its squared length is below this share of its terms'. So the
// limit on lengths is near lm()'s 1e-7, and it rises with the rounding in a small difference of
// large terms.
constexpr double kAliasTolerance = 5e-14;

// What the earlier directions give to the next panel's. Each is zero below its pivot.
Matrix earlier_directions(const Matrix& transform, const Elimination& steps, Index first,
                          const Runtime& runtime) {
  const Matrix& loadings = steps.panel_loadings();
  const Rows& pivots = steps.pivots;
  Matrix given(first, loadings.cols());
  for_row_runs(first, &runtime, [&](Index row, Index rows) {
    const Index skipped = std::lower_bound(pivots.begin(), pivots.end(), row) - pivots.begin();
    const Index used = length(pivots) - skipped;
    multiply_into(transform.block(row, skipped, rows, used), loadings.bottomRows(used),
                  given.middleRows(row, rows));
  });
  return given;
}

}  // namespace

PartialCholesky partial_cholesky(const Matrix& a, Pivoting pivoting, double tolerance,
                                 const Runtime& runtime) {
  Elimination steps(a);
  for (Index step = 0; step < a.cols(); ++step) {
    runtime.poll();
    Index pivot = step;
    if (pivoting == Pivoting::kInOrder) {
      steps.look_ahead(step, &runtime);
    } else {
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
  return {steps.lower.leftCols(length(steps.pivots)).transpose(), steps.pivots};
}

Whitening whiten(const Matrix& gram, const Runtime& runtime) {
  if (!simd::loops().all_finite(gram.data(), gram.size())) throw Overflow();
  const Vector diagonal = gram.diagonal();
  Elimination steps(gram);
  Matrix transform = Matrix::Zero(gram.cols(), gram.cols());
  Matrix given;
  Rows aliased;
  // Gram-Schmidt: each new direction is its column less what the earlier directions explain.
  for (Index j = 0; j < gram.cols(); ++j) {
    if (steps.look_ahead(j, &runtime)) given = earlier_directions(transform, steps, j, runtime);
    const Index rank = length(steps.pivots);
    const Vector loadings = steps.recent_loadings(j);
    auto direction = transform.col(rank).head(j + 1);
    multiply_into(transform.block(0, rank - loadings.size(), j, loadings.size()), loadings,
                  direction.head(j));
    if (given.size() > 0) direction.head(given.rows()) += given.col(j - given.rows());
    direction[j] = -1;
    if (steps.left[j] > kAliasTolerance * direction.cwiseAbs2().dot(diagonal.head(j + 1))) {
      steps.take(j, j);
      direction /= -steps.lower(j, rank);
    } else {
      aliased.push_back(j);
    }
  }
  transform.conservativeResize(Eigen::NoChange, length(steps.pivots));
  return {std::move(transform), aliased};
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
