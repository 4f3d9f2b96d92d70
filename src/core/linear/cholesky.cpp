#include "core/linear/cholesky.h"

#include <cmath>
#include <utility>

#include "core/simd/products.h"

namespace svrtrim {
namespace {

constexpr Index kPanel = 48;

}  // namespace

Elimination::Elimination(const Matrix& square)
    : lower(Matrix::Zero(square.cols(), square.cols())), left(square.diagonal()), square_(square) {
  pivots.reserve(square.cols());
}

bool Elimination::look_ahead(Index column, const Runtime* runtime) {
  if (column == 0 || column % kPanel != 0) return false;
  if (runtime != nullptr) runtime->poll();
  const Index rank = length(pivots);
  const Index count = lower.rows() - column;
  panel_loadings_ = lower.block(column, 0, std::min(kPanel, count), rank).transpose();
  explained_.resize(count, panel_loadings_.cols());
  for_row_runs(count, runtime, [&](Index row, Index rows) {
    multiply_into(lower.block(column + row, 0, rows, rank), panel_loadings_,
                  explained_.middleRows(row, rows));
  });
  return true;
}

Vector Elimination::recent_loadings(Index row) const {
  return lower.row(row).segment(panel_loadings_.rows(), length(pivots) - panel_loadings_.rows());
}

void Elimination::take(Index pivot, Index from) {
  const Index count = lower.rows() - from;
  const Vector loadings = recent_loadings(pivot);
  auto column = lower.col(length(pivots)).tail(count);
  multiply_into(lower.block(from, panel_loadings_.rows(), count, loadings.size()), loadings,
                column);
  if (explained_.size() > 0) column += explained_.col(pivot % kPanel).tail(count);
  const double root = std::sqrt(left[pivot]);
  column = (square_.col(pivot).tail(count) - column) / root;
  column[pivot - from] = root;
  left.tail(count) -= column.cwiseAbs2();
  left[pivot] = 0;
  pivots.push_back(pivot);
}

bool Cholesky::factor(Matrix matrix, const Runtime* runtime) {
  if (!simd::loops().all_finite(matrix.data(), matrix.size())) return false;
  lower_.resize(0, 0);
  double jitter = 4 * kUnitRoundoff;
  for (int attempt = 0; attempt < 6; ++attempt, jitter *= 100) {
    matrix.diagonal() *= 1 + jitter;
    Elimination steps(matrix);
    for (Index j = 0; j < matrix.cols() && steps.left[j] > 0; ++j) {
      steps.look_ahead(j, runtime);
      steps.take(j, j);
    }
    if (length(steps.pivots) < matrix.cols()) continue;
    lower_ = std::move(steps.lower);
    return true;
  }
  return false;
}

Vector Cholesky::solve(Vector b) const {
  const Index size = lower_.cols();
  for (Index j = 0; j < size; ++j) {
    b[j] /= lower_(j, j);
    b.tail(size - j - 1) -= b[j] * lower_.col(j).tail(size - j - 1);
  }
  for (Index j = size - 1; j >= 0; --j) {
    b[j] = (b[j] - lower_.col(j).tail(size - j - 1).dot(b.tail(size - j - 1))) / lower_(j, j);
  }
  return b;
}

}  // namespace svrtrim
