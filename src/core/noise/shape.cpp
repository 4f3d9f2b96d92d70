#include "core/noise/shape.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/priors.h"
#include "core/simd/functions.h"
#include "core/simd/products.h"

namespace svrtrim {
namespace {

// A short tail is taken to reach at least this share of the way that a normal one does.
constexpr double kShortest = 0.7;
// Densities are tabulated at scores that are evenly spaced in their inverse hyperbolic sine.
constexpr Index kSideNodes = 40;
constexpr Index kNodes = 2 * kSideNodes + 1;
constexpr double kNodeStep = 0.125;

double score_at(Index node) { return std::sinh(kNodeStep * as_real(node - kSideNodes)); }

// In nodes from the middle one.
Array positions_of(const Array& scores) {
  const Array sizes = log_of(scores.abs() + (scores.square() + 1).sqrt()) / kNodeStep;
  return sizes.binaryExpr(scores,
                          [](double size, double sign) { return std::copysign(size, sign); });
}

std::pair<Index, double> locate(double from_middle) {
  const double position = std::min(std::max(0.0, from_middle + kSideNodes), as_real(kNodes - 1));
  const Index node = std::min(static_cast<Index>(position), kNodes - 2);
  return {node, position - as_real(node)};
}

// The score as a function of a standard normal variable, centred and scaled as residuals are.
class Member {
 public:
  Member(double skew, double weight) : skew_(skew), weight_(weight) {
    const Array normal = Array::LinSpaced(kNodes, -4, 4);
    const Array mass = (-0.5 * normal.square()).exp();
    const Array values = normal.unaryExpr([&](double u) { return raw(u); });
    // The fit and the spread see only the inliers.
    for (int step = 0; step < 50; ++step) {
      const Array inside = ((values - centre_).abs() < prior::kInlier * scale_).select(mass, 0);
      centre_ = (inside * values).sum() / inside.sum();
      const Array squares = ((values - centre_) / (kWorkingScale * scale_)).square();
      scale_ *= std::sqrt((inside * (kWorkingDf + 1) * squares / (kWorkingDf + squares)).sum() /
                          inside.sum());
    }
  }

  double score(double u) const { return (raw(u) - centre_) / scale_; }
  double density(double u) const {
    return std::exp(-u * u / 2) / std::sqrt(2 * static_cast<double>(EIGEN_PI)) * 2e-5 /
           (score(u + 1e-5) - score(u - 1e-5));
  }
  double normal_value(double at) const {
    double high = 100;
    double low = -high;
    while (high - low > 1e-8) (score((low + high) / 2) < at ? low : high) = (low + high) / 2;
    return low;
  }

 private:
  // The straight part keeps the short side of a skewed shape from ending in a wall.
  double raw(double u) const {
    const double skewed = u * (1 + skew_ * u / 3 + std::pow(skew_ * u, 2) / 27);
    return skewed * std::exp(std::min(weight_ * u * u / 2, 300.0)) + 0.1 * u;
  }

  double skew_;
  double weight_;
  double centre_ = 0;
  double scale_ = 1;
};

// Of an error's size. The log of its ratio to the nearest is gamma, with shape 2 and rate 1.5.
double error_density(double size) {
  constexpr double kRate = 1.5;
  const double beyond = std::log(std::max(size / prior::kNearestError, 1.0));
  return beyond > 0 ? kRate * kRate * beyond * std::exp(-kRate * beyond) / size : 0;
}

// log(-log(chance)) of a normal variable's lying beyond this value, even where that underflows.
double normal_tail_code(double value) {
  const double chance = std::erfc(std::max(value, -prior::kInlier) / std::sqrt(2.0)) / 2;
  return std::log(chance > 1e-300 ? -std::log(chance) : value * value / 2 + std::log(value));
}

// Every shape, mixed with every pair of shares of errors below and above. The normal comes first.
struct Family {
  static constexpr Index kMixtures = prior::kErrorShares.size() * prior::kErrorShares.size();
  static constexpr Index kShapes = (2 * prior::kSkews.size() - 1) * prior::kTailWeights.size();

  // Of the chance below each node and of the chance above it, as Tails codes them.
  std::array<Matrix, 2> codes{Matrix(kNodes, kShapes), Matrix(kNodes, kShapes)};
  Matrix log_densities{kMixtures * kShapes, kNodes};  // The mixtures of one shape are together.
  Vector log_priors{kMixtures * kShapes};

  Family() {
    Index k = 0;
    for (const double skew : prior::kSkews) {
      for (const double weight : prior::kTailWeights) {
        add(k++, skew, weight);
        if (skew > 0) add(k++, -skew, weight);
      }
    }
  }

  void add(Index k, double skew, double weight) {
    const Member shape(skew, weight);
    Array good(kNodes);
    Array wrong(kNodes);
    for (Index node = 0; node < kNodes; ++node) {
      const double size = std::abs(score_at(node));
      const double normal = shape.normal_value(score_at(node));
      codes[0](node, k) = normal_tail_code(std::min(-normal, size / kShortest));
      codes[1](node, k) = normal_tail_code(std::min(normal, size / kShortest));
      good[node] =
          shape.density(normal) + (size < prior::kAgreement ? prior::kLeastDensity : 1e-30);
      wrong[node] = error_density(size);
    }
    Index row = k * kMixtures;
    for (const double below : prior::kErrorShares) {
      for (const double above : prior::kErrorShares) {
        Array density = (1 - below - above) * good;
        density.head(kSideNodes) += below * wrong.head(kSideNodes);
        density.tail(kSideNodes) += above * wrong.tail(kSideNodes);
        log_densities.row(row) = density.log();
        log_priors[row++] = prior::shape_log_prior(skew, weight);
      }
    }
  }
};

// The centre and the scale are integrated out, on a grid about a standard error apart. Each of its
// points has the scores counted at the nodes.
struct Grid {
  static constexpr Index kCentres = 5;
  static constexpr Index kScales = 7;
  static constexpr Index kPoints = kCentres * kScales;

  Array centres{kPoints};
  Array log_scales{kPoints};
  Matrix counts = Matrix::Zero(kNodes, kPoints);

  Grid(const Vector& scores, const Vector& mass) {
    // The scores are first pooled, in bins that are short beside the spacing of the nodes.
    constexpr Index kBins = 4;
    const double far = score_at(kNodes - 1);
    const Array bounded = scores.cwiseMax(-far).cwiseMin(far);
    const Array places = kBins * (positions_of(bounded) + kSideNodes);
    Eigen::ArrayX2d bins = Eigen::ArrayX2d::Zero(kBins * kNodes, 2);
    for (Index i = 0; i < scores.size(); ++i) {
      bins.row(std::lround(places[i])) += mass[i] * Eigen::Array2d(1, bounded[i]).transpose();
    }
    const Rows filled = positive_rows(bins.col(0));
    const Array masses = pick(bins.col(0), filled);
    const Array means = pick(bins.col(1), filled).array() / masses;
    const double spacing = 1.2 / std::sqrt(mass.sum());
    for (Index point = 0; point < kPoints; ++point) {
      const Index scale_step = point / kCentres - kScales / 2;
      const Index centre_step = point % kCentres - kCentres / 2;
      centres[point] = spacing * as_real(centre_step);
      log_scales[point] = spacing * as_real(scale_step);
      const Array positions = positions_of((means - centres[point]) * std::exp(-log_scales[point]));
      for (Index k = 0; k < means.size(); ++k) {
        const auto [node, share] = locate(positions[k]);
        counts(node, point) += masses[k] * (1 - share);
        counts(node + 1, point) += masses[k] * share;
      }
    }
  }
};

}  // namespace

Tails learn_tails(const Vector& scores, const Vector& mass, double rows) {
  static const Family family;
  const double evidence = std::min(rows, prior::kMostEvidence);
  const Grid grid(scores, mass * (evidence / mass.sum()));
  constexpr Index kMixtures = Family::kMixtures;
  const Rows reached = positive_rows(grid.counts.rowwise().sum());
  const Index span = reached.back() + 1 - reached[0];
  Matrix posterior = product(family.log_densities.middleCols(reached[0], span),
                             grid.counts.middleRows(reached[0], span));
  Vector log_priors = family.log_priors;
  log_priors.head(kMixtures).array() -= std::log(prior::shrinkage(rows));
  for (Index point = 0; point < Grid::kPoints; ++point) {
    posterior.col(point).array() += log_priors.array() - evidence * grid.log_scales[point];
  }
  posterior = (posterior.array() - posterior.maxCoeff()).max(-100);
  simd::loops().exp(posterior.data(), posterior.size());
  const double total = posterior.sum();

  const Array& nodes = Tails::scores();
  Array beyond = Array::Zero(nodes.size());
  for (Index k = 0; k < Family::kShapes; ++k) {
    const Array chances = posterior.middleRows(k * kMixtures, kMixtures).colwise().sum() / total;
    const double chance = chances.sum();
    if (chance < 1e-7) continue;
    // For the normal shape the scores are standard already.
    const auto mean = [&](const Array& values) {
      return k == 0 ? 0 : (chances * values).sum() / chance;
    };
    const Array standard = (nodes - mean(grid.centres)) * std::exp(-mean(grid.log_scales));
    Array codes = positions_of(standard);
    for (Index i = 0; i < nodes.size(); ++i) {
      const auto values = family.codes[nodes[i] > 0 ? 1 : 0].col(k);
      // Past the last node the code goes on rising as it did.
      const Index node = locate(codes[i]).first;
      const double share = codes[i] + as_real(kSideNodes - node);
      codes[i] = values[node] + share * (values[node + 1] - values[node]);
    }
    beyond += chance * exp_of(-exp_of(codes));
  }
  return Tails::from_chances(beyond);
}

}  // namespace svrtrim
