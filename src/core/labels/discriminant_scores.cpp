#include "core/labels/discriminant_scores.h"

#include <algorithm>
#include <cmath>

#include "core/labels/flip_model.h"
#include "core/linear/passes.h"
#include "core/linear/whitening.h"
#include "core/simd/products.h"

namespace svrtrim {
namespace {

constexpr double kTailDegrees = 5;
constexpr double kLargestLogOdds = 15;
// Imaginary rows. A trace at the origin gives a mean to a class whose only row is left out, and one
// for each column draws the pooled scatter towards a sphere. A whole row for each column draws a
// class's own towards the pooled one.
constexpr double kTraceRows = 0.1;
constexpr double kPooledRows = 1;
// The largest scatter matrix. The classes' own may together be as large, and need some rows.
constexpr Index kMostColumns = 700;
constexpr Index kRowsPerColumn = 4;

// Leaving a row out moves its class's mean away, so that its distance grows by this factor.
Array stretches(const Labels& labels) {
  const Vector totals = labels.totals().array() + kTraceRows;
  return Array::NullaryExpr(labels.rows(), [&](Index i) {
    return totals[labels.classes[i]] / (totals[labels.classes[i]] - labels.weights[i]);
  });
}

Matrix below_best(const Matrix& scores) {
  return scores.colwise() - Vector(scores.rowwise().maxCoeff());
}

}  // namespace

void DiscriminantScores::add_scatter(const Matrix& scatter, double size, const Runtime& runtime) {
  const Index cols = scatter.cols();
  const Index count = sizes_.size() + 1;
  const Matrix transform = whiten(scatter, runtime).transform;
  if (transform.cols() != cols) throw Overflow();
  transforms_.conservativeResize(cols, count * cols);
  transforms_.rightCols(cols) = transform;
  sizes_.conservativeResize(count);
  sizes_[count - 1] = size;
  log_volumes_.conservativeResize(count);
  // The transform is triangular.
  log_volumes_[count - 1] = -2 * transform.diagonal().array().log().sum();
}

Matrix DiscriminantScores::scatter_of(const Matrix& points, const Labels& labels, Index k,
                                      const Runtime& runtime) const {
  const Rows own = rows_where(points.rows(), [&](Index i) { return labels.classes[i] == k; });
  const Matrix centred = pick_rows(points, own).rowwise() - means_.row(k);
  return gram(StandardisedColumns(centred), pick(labels.weights, own), runtime) +
         kTraceRows * means_.row(k).transpose() * means_.row(k);
}

Matrix DiscriminantScores::fit_pooled(const Matrix& points, const Labels& labels, Matrix& pooled,
                                      const Runtime& runtime) {
  const Index rows = points.rows();
  const Index cols = points.cols();
  const Vector& weights = labels.weights;
  const Vector totals = labels.totals().array() + kTraceRows;
  means_ =
      cross(weights.asDiagonal() * labels.indicators(), points).array().colwise() / totals.array();
  const double spherical = kTraceRows * as_real(cols);
  pooled.diagonal().array() += spherical;
  for (Index k = 0; k < labels.count; ++k) pooled += scatter_of(points, labels, k, runtime);
  add_scatter(pooled, totals.sum() + spherical, runtime);

  // Leaving a row out takes a term of rank one from the scatter.
  const Array stretch = stretches(labels);
  Matrix distances = pooled_distances(points);
  const Matrix between = pooled_distances(means_);
  for (Index i = 0; i < rows; ++i) {
    const Index own = labels.classes[i];
    const double square = distances(i, own);
    const double left = std::max(1 - weights[i] * stretch[i] * square, 1e-9);
    const auto shared = 0.5 * (square + (distances.row(i) - between.row(own)).array());
    distances.row(i).array() += weights[i] * stretch[i] / left * shared.square();
    distances(i, own) *= stretch[i] * stretch[i];
  }
  return distances;
}

Vector DiscriminantScores::linear_overlap(const Matrix& points, const Vector& blur,
                                          const Labels& labels, const Runtime& runtime) {
  if (points.cols() > kMostColumns) return Vector::Constant(labels.count, kInfinity);
  DiscriminantScores model;
  const double rows = labels.weights.sum();
  Matrix pooled = (rows * blur).asDiagonal();
  const Matrix distances = model.fit_pooled(points, labels, pooled, runtime);
  // Few rows can show a gap by chance.
  const double sureness =
      0.5 * rows / (rows + as_real(kRowsPerColumn) * as_real(points.cols() + labels.count));
  const Vector log_priors = (labels.totals().array() + kTraceRows).log();
  const Eigen::ArrayXXd chances =
      softmax((-0.5 * sureness * model.sizes_[0] * distances).rowwise() + log_priors.transpose());
  return cross((chances * (1 - chances)).matrix(), labels.weights);
}

std::vector<Matrix> DiscriminantScores::fit(const Matrix& points, const Labels& labels,
                                            const Runtime& runtime) {
  const Index rows = points.rows();
  const Index cols = points.cols();
  if (cols > kMostColumns) return {};
  Matrix pooled = Matrix::Zero(cols, cols);
  std::vector<Matrix> held_out = pooled_scores(fit_pooled(points, labels, pooled, runtime));
  if (labels.count * cols * cols > kMostColumns * kMostColumns || rows < kRowsPerColumn * cols)
    return held_out;

  const Vector& weights = labels.weights;
  const Vector totals = labels.totals();
  const double borrowed = kPooledRows * as_real(cols);
  for (Index k = 0; k < labels.count; ++k) {
    add_scatter(scatter_of(points, labels, k, runtime) + borrowed / sizes_[0] * pooled,
                totals[k] + borrowed, runtime);
  }
  const Array stretch = stretches(labels);
  Matrix distances = own_distances(points);
  Matrix sizes = sizes_.tail(labels.count).transpose().replicate(rows, 1);
  Matrix log_volumes = log_volumes_.tail(labels.count).transpose().replicate(rows, 1);
  for (Index i = 0; i < rows; ++i) {
    const Index own = labels.classes[i];
    const double left = std::max(1 - weights[i] * stretch[i] * distances(i, own), 1e-9);
    distances(i, own) *= stretch[i] * stretch[i] / left;
    sizes(i, own) -= weights[i];
    log_volumes(i, own) += std::log(left);
  }
  held_out.push_back(as_scores(distances, sizes, log_volumes));
  return held_out;
}

std::vector<Matrix> DiscriminantScores::scores(const Matrix& points) const {
  if (kinds() == 0) return {};
  std::vector<Matrix> found = pooled_scores(pooled_distances(points));
  if (sizes_.size() > 1) {
    const auto each_row = [&](const Vector& values) -> Matrix {
      return values.tail(means_.rows()).transpose().replicate(points.rows(), 1);
    };
    found.push_back(as_scores(own_distances(points), each_row(sizes_), each_row(log_volumes_)));
  }
  return found;
}

Matrix DiscriminantScores::pooled_distances(const Matrix& points) const {
  const Matrix white = product(points, transforms_.leftCols(points.cols()));
  const Matrix centres = product(means_, transforms_.leftCols(points.cols()));
  Matrix distances = -2 * product(white, centres.transpose());
  distances.colwise() += white.cwiseAbs2() * Vector::Ones(white.cols());
  distances.rowwise() += centres.rowwise().squaredNorm().transpose();
  return distances.cwiseMax(0);
}

Matrix DiscriminantScores::own_distances(const Matrix& points) const {
  const Index cols = points.cols();
  Matrix distances = Matrix::Zero(points.rows(), means_.rows());
  Matrix white(points.rows(), cols);
  for (Index k = 0; k < means_.rows(); ++k) {
    const auto transform = transforms_.middleCols((k + 1) * cols, cols);
    multiply_into(points, transform, white);
    for (Index j = 0; j < cols; ++j) {
      distances.col(k).array() +=
          (white.col(j).array() - means_.row(k).dot(transform.col(j))).square();
    }
  }
  return distances;
}

std::vector<Matrix> DiscriminantScores::pooled_scores(const Matrix& distances) const {
  return {as_scores(distances, Matrix::Constant(distances.rows(), distances.cols(), sizes_[0]),
                    Matrix::Zero(distances.rows(), distances.cols())),
          below_best(-0.5 * sizes_[0] * distances).cwiseMax(-kLargestLogOdds) / kLargestLogOdds};
}

Matrix DiscriminantScores::as_scores(const Matrix& distances, const Matrix& sizes,
                                     const Matrix& log_volumes) const {
  const double cols = as_real(means_.cols());
  // Less twice the logarithm of Student's density.
  const Eigen::ArrayXXd deviance =
      log_volumes.array() - cols * sizes.array().log() +
      (cols + kTailDegrees) * (1 + distances.array() * sizes.array() / kTailDegrees).log();
  const Array least = deviance.rowwise().minCoeff();
  // Real classes are not ellipses, so a large ratio of densities counts only by its root.
  return -(1 + 0.5 * (deviance.colwise() - least)).sqrt();
}

void DiscriminantScores::save(Record& record) const {
  if (kinds() == 0) return;
  record.set("class_means", means_);
  record.set("scatter_transforms", transforms_);
  record.set("scatter_sizes", sizes_);
  record.set("scatter_log_volumes", log_volumes_);
}

void DiscriminantScores::load(const Record& record, Index cols, Index classes) {
  if (!record.has("class_means")) return;
  means_ = record.matrix("class_means", classes, cols);
  sizes_ = record.vector("scatter_sizes");
  if (sizes_.size() != 1 && sizes_.size() != classes + 1) throw Damaged("scatter_sizes");
  transforms_ = record.matrix("scatter_transforms", cols, sizes_.size() * cols);
  log_volumes_ = record.vector("scatter_log_volumes", sizes_.size());
}

}  // namespace svrtrim
