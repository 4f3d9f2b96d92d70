#include "core/labels/flip_fit.h"

#include <algorithm>
#include <cmath>

#include "core/data/quantiles.h"
#include "core/labels/flip_priors.h"
#include "core/labels/minimise.h"
#include "core/simd/products.h"

namespace svrtrim {
namespace {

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
    inflow_ = kWrongRate / as_real(classes_) * totals_ * totals_.cwiseInverse().transpose();
    inflow_.diagonal().setZero();
  }

  FlipModel model(const Vector& point) const {
    const Parameters<const Matrix> at(point.data(), kinds_, classes_);
    const Matrix pairs = at.pairs.triangularView<Eigen::StrictlyUpper>();
    const Matrix log_odds = (pairs + pairs.transpose() + at.directions).array() + at.common(0, 0);
    Matrix odds =
        (kLeastLead + as_real(classes_ - 1) * (-log_odds.array()).min(200).exp()).inverse();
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
    const Matrix wrong = inflow_.cwiseProduct(now.flips);
    const Matrix by_log_flips = counts - wrong;
    Matrix by_odds = by_log_flips.rowwise().sum().asDiagonal() * now.flips - by_log_flips;
    by_odds.array() *=
        1 - kLeastLead * (now.flips.array().colwise() / now.flips.diagonal().array());
    by_odds.diagonal().setZero();

    Parameters<Matrix> by(gradient.data(), kinds_, classes_);
    by.offsets = at.offsets / (kOffsetPrior * kOffsetPrior);
    by.log_slopes = at.log_slopes / (kLogSlopePrior * kLogSlopePrior);
    by.roots = now.blend / (kBlendPrior * kBlendPrior);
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
           kWrongShape * at.common(0, 0) + kPairPrior.penalty(at.pairs, by.pairs) +
           kDirectionPrior.penalty(at.directions, by.directions) +
           0.5 * ((now.blend / kBlendPrior).squaredNorm() +
                  (at.offsets / kOffsetPrior).squaredNorm() +
                  (at.log_slopes / kLogSlopePrior).squaredNorm());
  }

  // Scores of this typical size, with flips at these common odds.
  Vector start(double sharpness, double odds) const {
    Vector point = Vector::Zero(kinds_ + 2 * classes_ + 1 + 2 * classes_ * classes_);
    Parameters<Matrix> at(point.data(), kinds_, classes_);
    for (Index j = 0; j < kinds_; ++j) {
      const double range =
          (evidence_[j].rowwise().maxCoeff() - evidence_[j].rowwise().minCoeff()).mean();
      at.roots(j, 0) = std::sqrt(sharpness / as_real(kinds_) / std::max(range, 0.1));
    }
    at.common(0, 0) = std::log(odds);
    return point;
  }

  // Sharp scores, as if every pair's confusions were flips.
  Vector start_from_confusions() const {
    Matrix counts = Matrix::Constant(classes_, classes_, 0.05);
    for (Index i = 0; i < labels_.rows(); ++i) {
      Index best = 0;
      data_.rough_scores.row(i).maxCoeff(&best);
      counts(best, labels_.classes[i]) += labels_.weights[i];
    }
    Vector point = start(12, 1);
    Parameters<Matrix> at(point.data(), kinds_, classes_);
    Vector log_odds(classes_ * (classes_ - 1) / 2);
    const auto each_pair = [&](auto visit) {
      for (Index j = 1, pair = 0; j < classes_; ++j) {
        for (Index k = 0; k < j; ++k) visit(k, j, counts(k, j) + counts(j, k), log_odds[pair++]);
      }
    };
    each_pair([&](Index k, Index j, double confused, double& odds) {
      odds = std::log(as_real(classes_ - 1) * confused / (totals_[k] + totals_[j] + 1));
    });
    const double common = at.common(0, 0) = quantile(log_odds, 0.25);
    each_pair([&](Index k, Index j, double confused, double odds) {
      if (confused <= 2) return;
      if (odds > common + 1) at.pairs(k, j) = odds - common;
      // Flips in one direction only.
      if (counts(k, j) < 0.1 * confused) at.directions(k, j) = -3;
      if (counts(j, k) < 0.1 * confused) at.directions(j, k) = -3;
    });
    return point;
  }

  // Rough standard errors. A variable with none stays where it starts.
  Vector steps(bool rates) const {
    Vector sizes = start(1, 1);
    Parameters<Matrix> of(sizes.data(), kinds_, classes_);
    const double total = totals_.sum();
    of.roots *= 10 / std::sqrt(total);
    of.offsets = (0.1 * totals_.array() + 0.1).rsqrt();
    of.log_slopes = (0.3 * totals_.array() + 1 / (kLogSlopePrior * kLogSlopePrior)).rsqrt();
    of.common(0, 0) = 0;
    if (!rates) return sizes;
    of.common(0, 0) = 1 / std::sqrt(0.02 * total + 0.5);
    of.pairs.setConstant(kPairPrior.scale);
    of.directions.setConstant(kDirectionPrior.scale);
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
    const Matrix counts = overlap.rowwise().sum().asDiagonal() * own;
    const Vector sizes = overlap.rowwise().sum();
    Matrix natural = Matrix::NullaryExpr(classes_, classes_, [&](Index k, Index j) {
      const double flipped =
          std::min(counts(k, j) + counts(j, k), kLargestAllowance * (sizes[k] + sizes[j]));
      const double between = 2 * overlap(k, j) / (flipped + 1e-9);
      const double beyond =
          1 - (overlap(k, k) + overlap(j, j) + 2 * overlap(k, j)) / (sizes[k] + sizes[j]);
      const double odds =
          std::pow(between / kOverlapBetween, 6) + std::pow(beyond / kOverlapBeyond, 6);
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
    const double wrong = inflow_.cwiseProduct(model(mode.point).flips).sum() / kWrongRate;
    const double prior = kFlipsLogOdds - kFlipsDecay * std::log1p(wrong / kUsualWrongShare);
    return mode.value + kWrongShape * common - (rates ? prior : 0);
  }

 private:
  // Sets the gradient in the scores if the penalty is positive.
  double overlap_penalty(const Matrix& chances, Matrix& gradient) const {
    const Array unit = data_.overlap.array() + kTraceOfOverlap;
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
  Matrix inflow_;  // The prior's penalty for each rate, by the share of the labels that it spoils.
};

}  // namespace

std::vector<FlipModel> fit_flips(const FlipData& data, const Runtime& runtime) {
  const Posterior posterior(data);
  const std::vector<Vector> starts{posterior.start(4, kFewFlips), posterior.start(4, 0.05),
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
  shares = (shares > kNegligibleShare).select(shares, 0);
  std::vector<FlipModel> believed;
  for (const Index k : positive_rows(shares.matrix())) {
    believed.push_back(models[k]);
    believed.back().share = shares[k] / shares.sum();
  }
  return believed;
}

}  // namespace svrtrim
