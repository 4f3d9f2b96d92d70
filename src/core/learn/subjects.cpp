#include "core/learn/subjects.h"

#include <Eigen/Cholesky>
#include <algorithm>

#include "core/learn/sequence_priors.h"

namespace svrtrim {
namespace {

// Each row's weights on all the rows, whose sum of products with the residuals is its error.
Matrix contrasts(const Matrix& prior, const Matrix& precision, const Rows& aside) {
  Matrix weights = precision.diagonal().cwiseInverse().asDiagonal() * precision;
  for (const Index j : aside) {
    weights.row(j) = -prior.row(j) * precision;
    weights(j, j) = 1;
  }
  return weights;
}

}  // namespace

Matrix SubjectModel::covariance_terms(const Sequence& visits, const Rows& rows) const {
  const Index count = length(rows);
  const Array u =
      pick(visits.time, rows).unaryExpr([&](double time) { return curve.progress(time) - 0.5; });
  Matrix terms(count * count, kTerms);
  for (Index i = 0; i < count; ++i) {
    for (Index j = 0; j <= i; ++j) {
      const double d = std::abs(u[i] - u[j]);
      const auto smooth = [&](double reach) {
        return std::exp(-std::min(d * d / (reach * reach), 50.0));
      };
      const double noise = i == j ? std::pow(visits.width[rows[i]], 2) : 0;
      terms.row(i * count + j) << 1, u[i] * u[j], std::exp(-d), smooth(0.4), smooth(0.15),
          smooth(0.05), noise;
      terms.row(j * count + i) = terms.row(i * count + j);
    }
  }
  return terms;
}

Matrix SubjectModel::covariance(const Matrix& terms, const Sequence& visits,
                                const Rows& rows) const {
  Matrix sum(length(rows), length(rows));
  Eigen::Map<Vector>(sum.data(), sum.size()) = terms * v;
  for (Index k = 0; k < length(rows); ++k) {
    const double grain = step * g.slope(visits.y[rows[k]]) / spread;
    sum(k, k) += grain * grain / 12 + 1e-10 * sum(k, k) + 1e-20;
  }
  return sum;
}

Vector SubjectModel::standardised(const Sequence& visits, const Rows& rows) const {
  return pick(visits.y, rows).unaryExpr([&](double y) { return standardise(y); });
}

Course SubjectModel::course(const Sequence& visits, const Rows& rows, const Array& scales) const {
  const Index count = length(rows);
  const Matrix design = curve.design(visits, rows);
  const Vector residuals = standardised(visits, rows) - design * b;
  Matrix prior = covariance(covariance_terms(visits, rows), visits, rows);
  // Visits that agree on a level far from the population's are believed.
  if (count > 1) {
    Vector sizes = residuals.cwiseAbs();
    std::sort(sizes.data(), sizes.data() + count);
    prior.array() += std::max(std::pow(sizes[(count - 1) / 2] / 2, 2) - prior(0, 0), 0.0);
  }
  Matrix precision = prior.llt().solve(Matrix::Identity(count, count));
  Course course{rows, {}, {}, {}, {}};
  const auto scores_by = [&](const Matrix& inverse) -> Array {
    return (inverse * residuals).array().abs() /
           (inverse.diagonal().array().max(1e-300).sqrt() * scales);
  };
  const auto without_row = [&](Index j) {
    Matrix rest = precision - precision.col(j) * precision.row(j) / precision(j, j);
    rest.row(j).setZero();
    rest.col(j).setZero();
    return rest;
  };
  while (length(course.aside) < (count + 1) / 2) {
    Array scores = scores_by(precision);
    Index worst = 0;
    const double highest = scores.maxCoeff(&worst);
    if (!(highest > sequence_prior::kJump)) break;
    // The odds that one visit is the wrong one, and not another, are exp((z1^2 - z2^2) / 2).
    scores[worst] = 0;
    Index rival = 0;
    const double next = scores.maxCoeff(&rival);
    const bool close = next > 0 &&
                       highest * highest - next * next < 2 * std::log(sequence_prior::kBlameOdds) &&
                       scores_by(without_row(rival))[worst] < sequence_prior::kJump;
    course.aside.push_back(worst);
    course.rivals.push_back(close ? rival : -1);
    precision = without_row(worst);
  }
  const Matrix weights = contrasts(prior, precision, course.aside);
  const Matrix moved = weights * design;
  course.errors = weights * residuals;
  course.variances = (weights * prior).cwiseProduct(weights).rowwise().sum().cwiseMax(1e-20) +
                     (moved * b_variance).cwiseProduct(moved).rowwise().sum().cwiseAbs();
  return course;
}

void SubjectModel::save(Record& record) const {
  curve.save(record);
  record.set("form", Eigen::Vector4d(g.c, centre, spread, step));
  record.set("coefficients", b);
  record.set("covariance", b_variance);
  record.set("variances", v);
}

SubjectModel SubjectModel::load(const Record& record, Index columns) {
  const Vector form = record.vector("form", 4);
  const PopulationCurve curve = PopulationCurve::load(record, columns);
  return {{form[0]},
          form[1],
          form[2],
          form[3],
          curve,
          record.vector("coefficients", curve.cols()),
          record.matrix("covariance", curve.cols(), curve.cols()),
          record.vector("variances", kTerms)};
}

}  // namespace svrtrim
