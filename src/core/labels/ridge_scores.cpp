#include "core/labels/ridge_scores.h"

#include <algorithm>
#include <numeric>

#include "core/data/quantiles.h"
#include "core/kernel/landmarks.h"
#include "core/kernel/low_rank.h"
#include "core/linear/passes.h"
#include "core/linear/whitening.h"
#include "core/simd/products.h"

namespace svrtrim {
namespace {

// The kernel's diagonal is 1, so this is the labels' noise as a share of their signal.
constexpr double kRidge = 0.5;
// The narrow kernel falls to 1 / e at about this many neighbouring landmarks.
constexpr Index kNeighbours = 5;
constexpr double kNarrowest = 200;

}  // namespace

double wide_gamma(const Matrix& points) {
  return as_real(points.rows()) / (points.rowwise() - points.colwise().mean()).squaredNorm();
}

double narrow_gamma(const Matrix& points, Index landmarks) {
  const double wide = wide_gamma(points);
  const Matrix some = pick_rows(points, sample_rows(Vector::Ones(points.rows()), landmarks));
  const Matrix products = product(some, some.transpose());
  double total = 0;
  for (Index i = 0; i < some.rows(); ++i) {
    const Vector squares = (products.diagonal() - 2 * products.col(i)).array() + products(i, i);
    total += quantile(squares, (as_real(kNeighbours) + 0.5) / as_real(some.rows()));
  }
  return wide / std::clamp(wide * total / as_real(some.rows()), 1 / kNarrowest, 1.0);
}

Matrix RidgeScores::fit(const Matrix& points, const Labels& labels, double gamma, Index landmarks,
                        const Runtime& runtime) {
  kernel_.gamma = gamma;
  const StandardisedColumns stored(points);
  landmarks_ = place_landmarks(stored, labels.weights, kernel_, landmarks, runtime);
  const LandmarkFeatures features(stored, kernel_, landmarks_);
  const Design design(features, true);
  const Index size = design.cols();
  const Matrix marks = labels.indicators();
  const Matrix sums = gram(SideBySide(design, StandardisedColumns(marks)), labels.weights, runtime);
  const Matrix transform = whiten(sums.topLeftCorner(size, size) +
                                      kRidge * design.with_free_intercepts(features.penalty()),
                                  runtime)
                               .transform;
  coefficients_ = product(transform, cross(transform, sums.topRightCorner(size, labels.count)));
  const Array leverage =
      (labels.weights.array() * row_squares(design, transform, runtime).array()).min(1 - 1e-9);
  return (scores(points, runtime).array() - marks.array().colwise() * leverage).colwise() /
         (1 - leverage);
}

Matrix RidgeScores::scores(const Matrix& points, const Runtime& runtime) const {
  const StandardisedColumns stored(points);
  const LandmarkFeatures features(stored, kernel_, landmarks_);
  Rows all(points.rows());
  std::iota(all.begin(), all.end(), 0);
  return gather(Design(features, true), all, runtime, &coefficients_);
}

void RidgeScores::save(Record& record, const std::string& name) const {
  record.set(name + "_gamma", kernel_.gamma);
  record.set(name + "_landmarks", landmarks_);
  record.set(name + "_coefficients", coefficients_);
}

void RidgeScores::load(const Record& record, const std::string& name, Index cols, Index classes) {
  kernel_.gamma = record.number(name + "_gamma");
  landmarks_ = record.matrix(name + "_landmarks", Record::kAnySize, cols);
  coefficients_ = record.matrix(name + "_coefficients", landmarks_.rows() + 1, classes);
}

}  // namespace svrtrim
