#include "core/labels/flip_fit.h"

#include <algorithm>
#include <cmath>

#include "core/data/quantiles.h"
#include "core/labels/flip_priors.h"
#include "core/labels/minimise.h"
#include "core/simd/products.h"

namespace svrtrim {
namespace {

using namespace flip_priors;

// The typical range of a row's log odds, at the start of a search.
constexpr double kSharpness = 8;

// Less the log of a term's prior density. Adds to the gradient.
double cauchy_penalty(const MatrixView& values, Eigen::Ref<Matrix> gradient) {
  gradient.array() += 2 * values.array() / (kTermScale * kTermScale + values.array().square());
  return (values.array() / kTermScale).square().log1p().sum();
}

// A view of one long vector. Only the part of `pairs` above its diagonal is used.
template <typename Values>
struct Parameters {
  template <typename Pointer>
  Parameters(Pointer at, Index kinds, Index classes)
      : roots(at, kinds, 1),
        offsets(at += kinds, classes, 1),
        log_slopes(at += classes, classes, 1),
        common(at += classes, 1, 1),
        pairs(at += 1, classes, classes),
        directions(at + classes * classes, classes, classes) {}

  Eigen::Map<Values> roots;  // Of the blend.
  Eigen::Map<Values> offsets;
  Eigen::Map<Values> log_slopes;
  Eigen::Map<Values> common;
  Eigen::Map<Values> pairs;
  Eigen::Map<Values> directions;
};

class Posterior {
 public:
  explicit Posterior(const FlipData& data)
      : data_(data),
        evidence_(data.evidence),
        labels_(data.labels),
        kinds_(length(evidence_)),
        classes_(labels_.count),
        totals_(labels_.totals()) {
    inflow_ =
        1 / (kUsualWrongShare * as_real(classes_)) * totals_ * totals_.cwiseInverse().transpose();
    inflow_.diagonal().setZero();
  }

  FlipModel model(const Vector& point) const {
    const Parameters<const Matrix> at(point.data(), kinds_, classes_);
    const Matrix pairs = at.pairs.triangularView<Eigen::StrictlyUpper>();
    const Matrix log_odds = (pairs + pairs.transpose() + at.directions).array() + at.common(0, 0);
    Matrix odds =
        (kLeastLead + as_real(classes_ - 1) * (-log_odds.array()).min(kLargestExponent).exp())
            .inverse();
    odds.diagonal().setOnes();
    const Array shares = totals_ / totals_.sum();
    return {at.roots.cwiseAbs2(), at.log_slopes.array().exp(), at.offsets + shares.log().matrix(),
            odds.rowwise().sum().cwiseInverse().asDiagonal() * odds,
            Matrix::Zero(classes_, classes_)};
  }

  // Less the logarithm of the density.
  double operator()(const Vector& point, Vector& gradient) const {
    const Parameters<const Matrix> at(point.data(), kinds_, classes_);
    const FlipModel now = model(point);
    const Matrix scores = now.blended(evidence_);
    Matrix surplus = now.chances(scores);
    Matrix by_overlap;
    const double penalty = overlap_penalty(surplus, by_overlap);
    // Each class's chance becomes what it exceeds its chance given the label by.
    Array label_chances = Array::Zero(labels_.rows());
    const Matrix into = now.flips.transpose();
    for (Index k = 0; k < classes_; ++k) {
      for (Index i = 0; i < labels_.rows(); ++i) {
        label_chances[i] += surplus(i, k) * into(labels_.classes[i], k);
      }
    }
    const Array scaled = labels_.weights.array() / label_chances;
    Matrix counts = Matrix::Zero(classes_, classes_);
    for (Index k = 0; k < classes_; ++k) {
      for (Index i = 0; i < labels_.rows(); ++i) {
        const double count = surplus(i, k) * into(labels_.classes[i], k) * scaled[i];
        counts(k, labels_.classes[i]) += count;
        surplus(i, k) = labels_.weights[i] * surplus(i, k) - count;
      }
    }
    if (penalty > 0) surplus += by_overlap;
    const Matrix wrong = kWrongShape * inflow_.cwiseProduct(now.flips);
    const Matrix by_log_flips = counts - wrong;
    Matrix by_odds = by_log_flips.rowwise().sum().asDiagonal() * now.flips - by_log_flips;
    by_odds.array() *=
        1 - kLeastLead * (now.flips.array().colwise() / now.flips.diagonal().array());
    by_odds.diagonal().setZero();

    Parameters<Matrix> by(gradient.data(), kinds_, classes_);
    by.offsets = at.offsets / (kVague * kVague);
    by.log_slopes = at.log_slopes / (kLogSlopeSd * kLogSlopeSd);
    by.roots = now.blend / (kVague * kVague);
    for (Index k = 0; k < classes_; ++k) {
      const auto column = surplus.col(k);
      by.offsets(k, 0) += column.sum();
      by.log_slopes(k, 0) += now.slopes[k] * column.dot(scores.col(k));
      for (Index j = 0; j < kinds_; ++j)
        by.roots(j, 0) += now.slopes[k] * column.dot(evidence_[j].col(k));
    }
    by.roots.array() *= 2 * at.roots.array();
    by.common(0, 0) = by_odds.sum() - kWrongShape;
    by.pairs = Matrix(by_odds + by_odds.transpose()).triangularView<Eigen::StrictlyUpper>();
    by.directions = by_odds;
    return -labels_.weights.dot(label_chances.log().matrix()) + wrong.sum() + penalty -
           kWrongShape * at.common(0, 0) + cauchy_penalty(at.pairs, by.pairs) +
           cauchy_penalty(at.directions, by.directions) +
           0.5 * ((now.blend / kVague).squaredNorm() + (at.offsets / kVague).squaredNorm() +
                  (at.log_slopes / kLogSlopeSd).squaredNorm());
  }

  // With flips at these common odds.
  Vector start(double odds) const {
    Vector point = Vector::Zero(kinds_ + 2 * classes_ + 1 + 2 * classes_ * classes_);
    Parameters<Matrix> at(point.data(), kinds_, classes_);
    for (Index j = 0; j < kinds_; ++j) {
      const double range =
          (evidence_[j].rowwise().maxCoeff() - evidence_[j].rowwise().minCoeff()).mean();
      at.roots(j, 0) = std::sqrt(std::min(kSharpness / (as_real(kinds_) * range), kVague));
    }
    at.common(0, 0) = std::log(odds);
    return point;
  }

  // As if every pair's confusions were flips.
  Vector start_from_confusions() const {
    Matrix counts = Matrix::Constant(classes_, classes_, kTrace);
    for (Index i = 0; i < labels_.rows(); ++i) {
      Index best = 0;
      data_.rough_scores.row(i).maxCoeff(&best);
      counts(best, labels_.classes[i]) += labels_.weights[i];
    }
    const Matrix confused = counts + counts.transpose();
    const Matrix log_odds = Matrix::NullaryExpr(classes_, classes_, [&](Index k, Index j) {
      return std::log(as_real(classes_ - 1) * confused(k, j) / (totals_[k] + totals_[j] + 1));
    });
    Vector point = start(1);
    Parameters<Matrix> at(point.data(), kinds_, classes_);
    const Rows pairs =
        rows_where(log_odds.size(), [&](Index k) { return k % classes_ < k / classes_; });
    const double common = at.common(0, 0) =
        quantile(pick(Eigen::Map<const Vector>(log_odds.data(), log_odds.size()), pairs), 0.25);
    for (const Index k : pairs) {
      if (confused(k) > 2 && log_odds(k) > common + 1) at.pairs(k) = log_odds(k) - common;
    }
    return point;
  }

  // Rough standard errors. A variable with none stays where it starts.
  Vector steps(bool rates) const {
    Vector sizes = start(1);
    Parameters<Matrix> of(sizes.data(), kinds_, classes_);
    // The rows that are wrong, or near a boundary, hold the information.
    const Array telling = kUsualWrongShare * totals_.array() + 1;
    of.roots /= std::sqrt(kSharpness * telling.sum());
    of.offsets = telling.rsqrt();
    of.log_slopes = (totals_.array() + 1 / (kLogSlopeSd * kLogSlopeSd)).rsqrt();
    if (!rates) return sizes;
    of.common(0, 0) = 1 / std::sqrt(telling.sum());
    of.pairs.setConstant(kTermScale);
    of.directions.setConstant(kTermScale);
    return sizes;
  }

  // Where classes overlap much, as the grades of a scale do, a pair's own rate may only be making
  // up for the scores' faults.
  Matrix natural_rates(const Vector& point) const {
    const FlipModel now = model(point);
    const Matrix chances = now.chances(now.blended(evidence_));
    const Matrix overlap = cross(chances, labels_.weights.asDiagonal() * chances);
    Vector plain = point;
    Parameters<Matrix> at(plain.data(), kinds_, classes_);
    at.pairs.setZero();
    const Matrix own = (now.flips - model(plain).flips).cwiseMax(0);
    const Vector sizes = overlap.rowwise().sum();
    const Matrix counts = sizes.asDiagonal() * own;
    Matrix natural = Matrix::NullaryExpr(classes_, classes_, [&](Index k, Index j) {
      const double between = 2 * overlap(k, j) / (counts(k, j) + counts(j, k) + 1e-9);
      const double beyond =
          1 - (overlap(k, k) + overlap(j, j) + 2 * overlap(k, j)) / (sizes[k] + sizes[j]);
      const double odds = std::pow(between / kOverlapBetween, kOverlapPower) +
                          std::pow(beyond / kOverlapBeyond, kOverlapPower);
      return own(k, j) * odds / (1 + odds);
    });
    natural.diagonal().setZero();
    return natural;
  }

  // Less the logarithm of a mode's belief. Its prior kept the rate above zero, whereas among the
  // hypotheses one with few flips is the likelier.
  double cost(const Minimum& mode, bool rates) const {
    const double common =
        Parameters<const Matrix>(mode.point.data(), kinds_, classes_).common(0, 0);
    const double wrong = inflow_.cwiseProduct(model(mode.point).flips).sum();
    const double prior = kFlipsLogOdds - kFlipsDecay * std::log1p(wrong);
    return mode.value + kWrongShape * common - (rates ? prior : 0);
  }

 private:
  // Sets the gradient in the scores if the penalty is positive.
  double overlap_penalty(const Matrix& chances, Matrix& gradient) const {
    const Array unit = data_.overlap.array() + kTrace;
    const Array overlap = Array::NullaryExpr(classes_, [&](Index k) {
      return (labels_.weights.array() * chances.col(k).array() * (1 - chances.col(k).array()))
          .sum();
    });
    const Array excess = (overlap / unit - kFreeOverlap).max(0);
    if (excess.maxCoeff() == 0) return 0;
    const Array rates = 2 * kOverlapPenalty * excess / (1 + excess.square()) / unit;
    gradient.resize(chances.rows(), classes_);
    Array totals = Array::Zero(chances.rows());
    for (Index k = 0; k < classes_; ++k) {
      const auto chance = chances.col(k).array();
      gradient.col(k) = rates[k] * labels_.weights.array() * chance * (1 - 2 * chance);
      totals += gradient.col(k).array();
    }
    gradient.array() -= chances.array().colwise() * totals;
    return kOverlapPenalty * excess.square().log1p().sum();
  }

  const FlipData& data_;
  const Evidence& evidence_;
  const Labels& labels_;
  Index kinds_;
  Index classes_;
  Vector totals_;
  Matrix inflow_;  // The share of the labels that each rate spoils, over the usual share.
};

}  // namespace

std::vector<FlipModel> fit_flips(const FlipData& data, const Runtime& runtime) {
  const Posterior posterior(data);
  const std::vector<Vector> starts{posterior.start(kNextToNone), posterior.start(kUsualWrongShare),
                                   posterior.start_from_confusions()};
  std::vector<FlipModel> models(starts.size());
  Array costs(length(starts));
  runtime.parallel(length(starts), [&](Index k) {
    const Minimum mode = minimise(std::cref(posterior), starts[k], posterior.steps(k > 0), runtime);
    models[k] = posterior.model(mode.point);
    models[k].natural = posterior.natural_rates(mode.point);
    costs[k] = posterior.cost(mode, k > 0);
  });
  Array shares = (costs.minCoeff() - costs).exp();
  shares = (shares > kNextToNone).select(shares, 0);
  std::vector<FlipModel> believed;
  for (const Index k : positive_rows(shares.matrix())) {
    believed.push_back(models[k]);
    believed.back().share = shares[k] / shares.sum();
  }
  return believed;
}

}  // namespace svrtrim
