#include "core/explain/precision_matrix.h"

#include <Eigen/Cholesky>
#include <numeric>

namespace svrtrim {
namespace {

// In rows. It keeps a rare level, or steps that nearly repeat a line, from being undetermined.
constexpr double kRidgeRows = 0.03;
constexpr int kFillingSteps = 5;
// Columns between polls.
constexpr Index kRun = 256;

// A few columns at a time, since a wide table's takes seconds.
Matrix inverse_of(const Matrix& values, const Runtime& runtime) {
  const Eigen::LLT<Matrix> factor(values);
  if (factor.info() != Eigen::Success) throw Overflow();
  Matrix inverse = Matrix::Identity(values.rows(), values.cols());
  for (Index first = 0; first < inverse.cols(); first += kRun) {
    runtime.poll();
    factor.solveInPlace(inverse.middleCols(first, std::min(kRun, inverse.cols() - first)));
  }
  return inverse;
}

void add_products(const Matrix& columns, Matrix& sums, const Runtime& runtime) {
  for (Index first = 0; first < columns.cols(); first += kRun) {
    runtime.poll();
    const auto run = columns.middleCols(first, std::min(kRun, columns.cols() - first));
    sums.noalias() += run * run.transpose();
  }
}

Matrix submatrix(const Matrix& values, const Rows& which) {
  return Matrix::NullaryExpr(length(which), length(which),
                             [&](Index a, Index b) { return values(which[a], which[b]); });
}

}  // namespace

PrecisionMatrix::PrecisionMatrix(std::vector<ColumnBasis> bases)
    : bases_(std::move(bases)), first_{1} {
  for (const ColumnBasis& basis : bases_) first_.push_back(first_.back() + basis.width());
}

Rows PrecisionMatrix::features_of(const Rows& columns) const {
  Rows features;
  for (const Index j : columns) {
    for (Index k = first_[j]; k < first_[j + 1]; ++k) features.push_back(k);
  }
  return features;
}

Vector PrecisionMatrix::ridge() const {
  // Next to nothing, until the columns are nearly as many as the rows.
  const double crowding = std::min(as_real(length(bases_)) / rows_, 1.0);
  const double straight = rows_ * (1e-9 + 0.5 * std::pow(crowding, 4));
  Vector ridge = Vector::Constant(first_.back(), straight);
  for (Index j = 0; j < length(bases_); ++j) {
    const Index scales = length(bases_[j].scales());
    ridge.segment(first_[j] + scales, bases_[j].width() - scales).array() += kRidgeRows;
  }
  return ridge;
}

void PrecisionMatrix::fit(const Matrix& cells, const Runtime& runtime) {
  const Index width = first_.back();
  rows_ = as_real(cells.rows());
  if (inverse_.size() == 0) inverse_ = Matrix::Identity(width, width) / rows_;
  filled_.resize(width, cells.rows());
  std::vector<Rows> gaps(cells.rows());
  for (Index i = 0; i < cells.rows(); ++i) {
    runtime.poll();
    filled_(0, i) = 1;
    for (Index j = 0; j < cells.cols(); ++j) bases_[j].fill(cells(i, j), &filled_(first_[j], i));
    gaps[i] =
        features_of(rows_where(cells.cols(), [&](Index j) { return std::isnan(cells(i, j)); }));
  }
  const Rows partial = rows_where(cells.rows(), [&](Index i) { return !gaps[i].empty(); });
  Matrix complete = ridge().asDiagonal();
  Matrix changing(width, length(partial));
  for (Index k = 0; k < changing.cols(); ++k) {
    changing.col(k) = filled_.col(partial[k]);
    filled_.col(partial[k]).setZero();
  }
  add_products(filled_, complete, runtime);
  for (int step = 0; step < (partial.empty() ? 1 : kFillingSteps); ++step) {
    Matrix products = complete;
    for (Index k = 0; k < changing.cols(); ++k) {
      const Rows& gap = gaps[partial[k]];
      const Matrix covariance = inverse_of(submatrix(inverse_, gap), runtime);
      const Vector gradient = Vector::NullaryExpr(
          length(gap), [&](Index a) { return inverse_.col(gap[a]).dot(changing.col(k)); });
      for (Index a = 0; a < length(gap); ++a) {
        changing(gap[a], k) -= covariance.col(a).dot(gradient);
        for (Index b = 0; b < length(gap); ++b)
          products(gap[b], gap[a]) += covariance(b, a) / rows_;
      }
    }
    add_products(changing, products, runtime);
    inverse_ = inverse_of(products, runtime);
    inverse_ = Matrix((inverse_ + inverse_.transpose()) / 2);
  }
  for (Index k = 0; k < changing.cols(); ++k) filled_.col(partial[k]) = changing.col(k);
}

void PrecisionMatrix::save(Record& record) const {
  record.set("rows", rows_);
  record.set("inverse", inverse_);
}

void PrecisionMatrix::load(const Record& record) {
  rows_ = record.number("rows");
  inverse_ = record.matrix("inverse", first_.back(), first_.back());
}

RowRegressions::RowRegressions(const PrecisionMatrix& precision)
    : precision_(precision), features_(Vector::Ones(precision.first_.back())) {}

void RowRegressions::load(const Vector& values, Index position) {
  for (Index j = 0; j < values.size(); ++j) {
    precision_.bases_[j].fill(values[j], &features_[precision_.first_[j]]);
  }
  gradient_.noalias() = precision_.inverse_ * features_;
  own_.setZero(features_.size());
  if (position != kNewRow) {
    const auto filled = precision_.filled_.col(position);
    own_.noalias() = precision_.inverse_ * filled;
    own_ /= std::sqrt(std::max(1 - own_.dot(filled), 1e-6));
    gradient_ += own_ * own_.dot(features_);
  }
  loaded_features_ = features_;
  loaded_gradient_ = gradient_;
}

void RowRegressions::set(Index j, double value) {
  const Index first = precision_.first_[j];
  const Index width = precision_.bases_[j].width();
  work_.assign(&features_[first], &features_[first] + width);
  precision_.bases_[j].fill(value, &features_[first]);
  for (Index k = first; k < first + width; ++k) {
    gradient_ += (features_[k] - work_[k - first]) * (precision_.inverse_.col(k) + own_[k] * own_);
  }
}

void RowRegressions::reset() {
  features_ = loaded_features_;
  gradient_ = loaded_gradient_;
}

// With the target last among the hidden features, the last step of a Cholesky factorisation and of
// its forward solve give the target's residual. These are too small and many for a library call.
ConditionalMean RowRegressions::conditional_mean(Index j, Index feature, const Rows& hidden) {
  const Index target = precision_.first_[j] + feature;
  order_.clear();
  const auto hide = [&](Index column) {
    for (Index k = precision_.first_[column]; k < precision_.first_[column + 1]; ++k) {
      if (k != target) order_.push_back(k);
    }
  };
  for (const Index column : hidden) {
    if (column != j) hide(column);
  }
  hide(j);
  order_.push_back(target);
  const Index size = length(order_);
  work_.resize(size * (size + 1));
  double* solved = work_.data() + size * size;
  double pivot = 1;
  for (Index a = 0; a < size; ++a) {
    double* line = work_.data() + a * size;
    for (Index b = 0; b <= a; ++b) {
      const double* above = work_.data() + b * size;
      const double entry =
          precision_.inverse_(order_[b], order_[a]) + own_[order_[a]] * own_[order_[b]];
      const double rest = entry - std::inner_product(line, line + b, above, 0.0);
      // The diagonal holds the reciprocals of the pivots.
      line[b] = b < a ? rest * above[b] : 1 / std::sqrt(std::max(rest, 1e-14 * entry));
    }
    pivot = line[a];
    solved[a] = (gradient_[order_[a]] - std::inner_product(line, line + a, solved, 0.0)) * pivot;
  }
  const double leverage =
      features_.dot(gradient_) - std::inner_product(solved, solved + size, solved, 0.0);
  return {features_[target] - solved[size - 1] * pivot, pivot * pivot / precision_.rows_,
          std::max(leverage, 0.0)};
}

}  // namespace svrtrim
