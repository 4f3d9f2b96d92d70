#include "core/labels/flip_model.h"

#include <algorithm>
#include <cmath>

#include "core/data/quantiles.h"
#include "core/labels/minimise.h"
#include "core/simd/products.h"

namespace svrtrim {
namespace {

// Standard deviations of normal priors. The blend's keeps it finite when the classes are apart.
constexpr double kBlendPrior = 20;
constexpr double kOffsetPrior = 3;
constexpr double kLogSlopePrior = 0.15;
// The share of a class's labels that are wrong has a gamma prior with a mean of 5%.
constexpr double kWrongShape = 0.5;
constexpr double kWrongRate = 10;

// The log odds of a flip are a common value, plus a term for the pair of classes, plus one for the
// direction. Both terms are near 0 unless the rows insist, so that one confusion can stand alone.
struct StudentPrior {
  double degrees;
  double scale;

  // Adds to the gradient, and returns the cost.
  double charge(const MatrixView& values, Eigen::Ref<Matrix> gradient) const {
    const double unit = degrees * scale * scale;
    gradient.array() += (degrees + 1) * values.array() / (unit + values.array().square());
    return 0.5 * (degrees + 1) * (1 + values.array().square() / unit).log().sum();
  }
};

constexpr StudentPrior kPairPrior{1, 0.2};
constexpr StudentPrior kDirectionPrior{3, 0.25};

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

Matrix blended(const Evidence& evidence, const Vector& blend) {
  Matrix sum = blend[0] * evidence[0];
  for (Index j = 1; j < blend.size(); ++j) sum += blend[j] * evidence[j];
  return sum;
}

// Only the differences between a row's scores carry meaning.
Matrix centred(const Matrix& scores) {
  return scores.colwise() - scores * Vector::Constant(scores.cols(), 1 / as_real(scores.cols()));
}

Matrix softmax(const Matrix& scores, const FlipModel& model) {
  Matrix values = (scores * model.slopes.asDiagonal()).rowwise() + model.offsets.transpose();
  Vector largest = values.col(0);
  for (Index k = 1; k < values.cols(); ++k) largest = largest.cwiseMax(values.col(k));
  values = (values.colwise() - largest).array().max(-200).exp();
  const Vector inverses = (values * Vector::Ones(values.cols())).cwiseInverse();
  return inverses.asDiagonal() * values;
}

class Posterior {
 public:
  Posterior(const Evidence& evidence, const Labels& labels)
      : labels_(labels),
        kinds_(length(evidence)),
        classes_(labels.count),
        totals_(labels.totals()) {
    for (const Matrix& scores : evidence) evidence_.push_back(centred(scores));
    inflow_ = kWrongRate / as_real(classes_) * totals_ * totals_.cwiseInverse().transpose();
    inflow_.diagonal().setZero();
  }

  FlipModel model(const Vector& point) const {
    const Parameters<const Matrix> at(point.data(), kinds_, classes_);
    Matrix odds = at.pairs.triangularView<Eigen::StrictlyUpper>();
    odds =
        ((odds + odds.transpose() + at.directions).array() + at.common(0, 0)).min(30).exp().eval();
    odds.diagonal().setConstant(as_real(classes_ - 1));
    const Array shares = totals_ / totals_.sum();
    return {at.roots.cwiseAbs2(), at.log_slopes.array().exp(), at.offsets + shares.log().matrix(),
            odds.rowwise().sum().cwiseInverse().asDiagonal() * odds};
  }

  // Less the logarithm of the density.
  double operator()(const Vector& point, Vector& gradient) const {
    const Parameters<const Matrix> at(point.data(), kinds_, classes_);
    const FlipModel now = model(point);
    const Matrix scores = blended(evidence_, now.blend);
    Matrix surplus = softmax(scores, now);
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
    const Matrix wrong = inflow_.cwiseProduct(now.flips);
    const Matrix pull = counts - wrong;
    Matrix by_odds = pull.rowwise().sum().asDiagonal() * now.flips - pull;
    by_odds.diagonal().setZero();

    Parameters<Matrix> by(gradient.data(), kinds_, classes_);
    by.offsets = surplus.colwise().sum().transpose() + at.offsets / (kOffsetPrior * kOffsetPrior);
    surplus = surplus * now.slopes.asDiagonal();
    by.log_slopes = surplus.cwiseProduct(scores).colwise().sum().transpose() +
                    at.log_slopes / (kLogSlopePrior * kLogSlopePrior);
    for (Index j = 0; j < kinds_; ++j) {
      by.roots(j, 0) =
          2 * at.roots(j, 0) *
          (surplus.cwiseProduct(evidence_[j]).sum() + now.blend[j] / (kBlendPrior * kBlendPrior));
    }
    by.common(0, 0) = by_odds.sum() - kWrongShape;
    by.pairs = Matrix(by_odds + by_odds.transpose()).triangularView<Eigen::StrictlyUpper>();
    by.directions = by_odds;
    return -labels_.weights.dot(label_chances.log().matrix()) + wrong.sum() -
           kWrongShape * at.common(0, 0) + kPairPrior.charge(at.pairs, by.pairs) +
           kDirectionPrior.charge(at.directions, by.directions) +
           0.5 * ((now.blend / kBlendPrior).squaredNorm() +
                  (at.offsets / kOffsetPrior).squaredNorm() +
                  (at.log_slopes / kLogSlopePrior).squaredNorm());
  }

  // Scores of this typical size, with flips at one common rate.
  Vector start(double sharpness) const {
    Vector point = Vector::Zero(kinds_ + 2 * classes_ + 1 + 2 * classes_ * classes_);
    Parameters<Matrix> at(point.data(), kinds_, classes_);
    for (Index j = 0; j < kinds_; ++j) {
      const double range =
          (evidence_[j].rowwise().maxCoeff() - evidence_[j].rowwise().minCoeff()).mean();
      at.roots(j, 0) = std::sqrt(sharpness / as_real(kinds_) / std::max(range, 0.1));
    }
    at.common(0, 0) = std::log(kWrongShape / kWrongRate);
    return point;
  }

  // Sharp scores, as if every pair's confusions were flips.
  Vector start_from_confusions(const Matrix& guess) const {
    Matrix counts = Matrix::Constant(classes_, classes_, 0.05);
    for (Index i = 0; i < labels_.rows(); ++i) {
      Index best = 0;
      guess.row(i).maxCoeff(&best);
      counts(best, labels_.classes[i]) += labels_.weights[i];
    }
    Vector point = start(12);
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
      if (confused > 3 && odds > common + 1) at.pairs(k, j) = odds - common;
    });
    return point;
  }

  // Rough standard errors.
  Vector steps() const {
    Vector sizes = start(1);
    Parameters<Matrix> of(sizes.data(), kinds_, classes_);
    const double total = totals_.sum();
    of.roots *= 10 / std::sqrt(total);
    of.offsets = (0.1 * totals_.array() + 0.1).rsqrt();
    of.log_slopes = (0.3 * totals_.array() + 1 / (kLogSlopePrior * kLogSlopePrior)).rsqrt();
    of.common(0, 0) = 1 / std::sqrt(0.02 * total + 0.5);
    of.pairs.setConstant(kPairPrior.scale);
    of.directions.setConstant(kDirectionPrior.scale);
    return sizes;
  }

 private:
  Evidence evidence_;
  const Labels& labels_;
  Index kinds_;
  Index classes_;
  Vector totals_;
  Matrix inflow_;  // The prior's charge for each rate, by the share of the labels that it spoils.
};

}  // namespace

Matrix FlipModel::chances(const Evidence& evidence) const {
  return softmax(centred(blended(evidence, blend)), *this);
}

void FlipModel::save(Record& record) const {
  record.set("blend", blend);
  record.set("slopes", slopes);
  record.set("offsets", offsets);
  record.set("flips", flips);
}

void FlipModel::load(const Record& record, Index kinds, Index classes) {
  blend = record.vector("blend", kinds);
  slopes = record.vector("slopes", classes);
  offsets = record.vector("offsets", classes);
  flips = record.matrix("flips", classes, classes);
}

FlipModel fit_flips(const Evidence& evidence, const Matrix& guess, const Labels& labels,
                    const Runtime& runtime) {
  const Posterior posterior(evidence, labels);
  // Flips between two classes and overlap between them are rival modes, so each has a start.
  const std::vector<Vector> starts{posterior.start(4), posterior.start_from_confusions(guess)};
  const Vector steps = posterior.steps();
  std::vector<Minimum> modes(starts.size());
  runtime.parallel(length(starts), [&](Index k) {
    modes[k] = minimise(std::cref(posterior), starts[k], steps, runtime);
  });
  return posterior.model(modes[modes[1].value < modes[0].value - 0.01 ? 1 : 0].point);
}

}  // namespace svrtrim
