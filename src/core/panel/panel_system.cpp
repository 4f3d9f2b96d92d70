#include "core/panel/panel_system.h"

#include "core/linear/passes.h"
#include "core/linear/whitening.h"
#include "core/simd/products.h"

namespace svrtrim {
namespace {

// With fewer rows, waking a thread takes longer than a column's work.
constexpr Index kParallelRows = 5000;

}  // namespace

void Within::load(RowRun run, MatrixSlice out) const {
  features_.load(run, out);
  for (Index j = 0; j < out.cols(); ++j) {
    const double* own = effects_.col(j).data();
    for (const Variable& factor : x_.factors) {
      for (Index k = 0; k < out.rows(); ++k) out(k, j) -= own[factor.level(run[k])];
      own += factor.levels;
    }
  }
}

Columns beside_factors(const Matrix& values, const Columns& x) {
  Columns both = Columns::of(values);
  both.factors = x.factors;
  return both;
}

Vector panel_product(const Columns& x, const VectorView& coefficients) {
  Vector fitted = long_vector(Vector::Zero(x.rows));
  for (Index j = 0; j < x.cols(); ++j) fitted += coefficients[j] * x.col(j);
  add_effects(x, coefficients.tail(x.levels()), fitted);
  return fitted;
}

Vector panel_sums(const Columns& x, const VectorView& values) {
  Vector sums(x.cols() + x.levels());
  for (Index j = 0; j < x.cols(); ++j) sums[j] = x.col(j).dot(values);
  sums.tail(x.levels()) = level_sums(x, values);
  return sums;
}

PanelSystem::PanelSystem(const Columns& x, const Runtime& runtime)
    : x_(x),
      runtime_(runtime),
      columns_(x.select(rows_where(x.cols(), [](Index) { return true; })),
               Scaling::identity(x.cols())),
      levels_(x, runtime),
      column_effects_(x.levels(), x.cols()) {}

bool PanelSystem::factor(const Vector& weights, const Matrix& penalty, const Vector& ridge) {
  if (!levels_.factor(weights, ridge)) return false;
  if (x_.cols() == 0) return true;
  (x_.rows > kParallelRows ? runtime_ : runtime_.nested()).parallel(x_.cols(), [&](Index j) {
    runtime_.poll();
    column_effects_.col(j) =
        levels_.solve(level_sums(x_, long_vector(weights.cwiseProduct(x_.col(j)))));
  });
  within_gram_ = gram(Within(columns_, x_, column_effects_), weights, runtime_);
  const Matrix held = levels_.ridge().asDiagonal() * column_effects_;
  schur_ = within_gram_ + cross(column_effects_, held) + penalty;
  return factor_.factor(schur_, &runtime_);
}

Vector PanelSystem::solve(const Vector& b) const {
  const Index p = x_.cols();
  const auto by_level = b.tail(x_.levels());
  Vector step(b.size());
  step.tail(x_.levels()) = levels_.solve(by_level);
  if (p == 0) return step;
  step.head(p) = factor_.solve(Vector(b.head(p) - cross(column_effects_, by_level)));
  step.tail(x_.levels()) -= product(column_effects_, step.head(p));
  return step;
}

Matrix PanelSystem::transform() const {
  return x_.cols() > 0 ? whiten(schur_, runtime_).transform : Matrix();
}

Vector PanelSystem::variances() const {
  Vector variances = levels_.variances();
  if (x_.cols() > 0) {
    variances += row_squares(Within(columns_, x_, column_effects_), transform(), runtime_);
  }
  return variances;
}

}  // namespace svrtrim
