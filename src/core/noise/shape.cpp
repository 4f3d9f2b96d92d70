#include "core/noise/shape.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/data/quantiles.h"
#include "core/noise/errors.h"
#include "core/simd/products.h"

namespace svrtrim {
namespace {

// Densities are tabulated at scores that are evenly spaced in their inverse hyperbolic sine.
constexpr Index kSideNodes = 40;
constexpr Index kNodes = 2 * kSideNodes + 1;
constexpr double kNodeStep = 0.125;
// No family fits real noise exactly, so a large sample may not be sure of one member.
#define kMostEvidence KNOB(CAP, 1500)

double score_at(Index node) { return std::sinh(kNodeStep * as_real(node - kSideNodes)); }

std::pair<Index, double> locate(double score) {
  const double position =
      std::clamp(std::asinh(score) / kNodeStep + kSideNodes, 0.0, as_real(kNodes - 1));
  const Index node = std::min(static_cast<Index>(position), kNodes - 2);
  return {node, position - as_real(node)};
}

// The score as a function of a standard normal variable, centred and scaled as residuals are.
class Member {
 public:
  Member(double skew, double weight) : skew_(skew), weight_(weight) {
    const Array normal = Array::LinSpaced(81, -4, 4);
    const Array mass = (-0.5 * normal.square()).exp() * (0.1 / 2.5066);
    const Array values = normal.unaryExpr([&](double u) { return raw(u); });
    centre_ = (mass * values).sum();
    for (int step = 0; step < 30; ++step) {
      const Array squares = ((values - centre_) / (kWorkingScale * scale_)).square();
      scale_ *= std::sqrt((mass * (kWorkingDf + 1) * squares / (kWorkingDf + squares)).sum());
    }
  }

  double score(double u) const { return (raw(u) - centre_) / scale_; }
  double density(double u) const {
    return std::exp(-u * u / 2) / 2.5066 * 2e-5 / (score(u + 1e-5) - score(u - 1e-5));
  }
  double normal_value(double at) const {
    double low = -100;
    double high = 100;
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

// Every shape, mixed with every share, side and form of errors.
struct Family {
  Matrix normal_values;  // Nodes by shapes.
  Matrix log_densities;  // Mixtures by nodes; the mixtures of one shape are together.
  Vector log_priors;

  Family() {
    std::vector<Vector> errors = {Vector::Zero(kNodes)};
    std::vector<std::array<double, 2>> error_shares = {{0, KNOB(CLEAN, 0.15)}};  // With its prior chance.
    const std::array<double, 3> form_priors = {KNOB(F0, 0.45), 0.25, 0.75 - KNOB(F0, 0.45)};
    for (const auto& [share, prior] :
         {std::array{0.003, 0.3}, {0.015, 0.3}, {0.05, 0.22}, {0.15, KNOB(P15, 0.06)}, {0.35, KNOB(P35, 0.01)}}) {
      for (const double upper : {0.0, 0.5, 1.0}) {
        for (Index form = 0; form < kErrorForms; ++form) {
          errors.emplace_back(Vector::NullaryExpr(kNodes, [&](Index node) {
            const double score = score_at(node);
            const Eigen::Array3d densities = error_densities(std::abs(score));
            // No crowd is without its strays.
            return 0.95 * (score > 0 ? upper : 1 - upper) * densities[form] + 0.025 * densities[2];
          }));
          error_shares.push_back({share, (1 - KNOB(CLEAN, 0.15)) * prior * form_priors[form] / 3});
        }
      }
    }
    // The normal has about half the prior chance, and the others less the further they are from it.
    std::vector<std::pair<Member, double>> shapes;
    for (const double skew : {0.0, -0.25, 0.25, -0.55, 0.55, -1.0, 1.0}) {
      for (const double weight : {0.0, 0.06, 0.13, KNOB(HMAX, 0.25)}) {
        const bool normal = skew == 0 && weight == 0;
        shapes.emplace_back(Member(skew, weight), normal ? KNOB(NORMAL, 18) : std::exp(-KNOB(PG, 1) * std::abs(skew) - KNOB(PH, 4) * weight));
      }
    }
    const Index count = length(errors);
    normal_values.resize(kNodes, length(shapes));
    log_densities.resize(count * length(shapes), kNodes);
    log_priors.resize(log_densities.rows());
    for (Index k = 0; k < length(shapes); ++k) {
      const auto& [shape, prior] = shapes[k];
      for (Index node = 0; node < kNodes; ++node) {
        normal_values(node, k) = shape.normal_value(score_at(node));
        const double good = shape.density(normal_values(node, k));
        for (Index e = 0; e < count; ++e) {
          const double share = error_shares[e][0];
          // The floor keeps a lump in the middle from ruling a shape out.
          const double floor = std::abs(score_at(node)) < 3 ? KNOB(FLOOR, 1e-3) : 1e-30;
          log_densities(k * count + e, node) =
              std::log((1 - share) * good + share * errors[e][node] + floor);
          log_priors[k * count + e] = std::log(prior * error_shares[e][1]);
        }
      }
    }
  }
};

// The sorted scores in runs that are short beside the spacing of the nodes, as means and counts.
std::vector<std::array<double, 2>> group_scores(const Vector& scores, const Vector& mass) {
  std::vector<std::array<double, 2>> groups;
  double end = -kInfinity;
  for (const Index i : ascending_order(scores)) {
    if (scores[i] >= end) {
      groups.push_back({scores[i], 0});
      end = scores[i] + 0.25 * kNodeStep * std::hypot(1, scores[i]);
    }
    auto& [mean, count] = groups.back();
    count += mass[i];
    mean += (scores[i] - mean) * mass[i] / count;
  }
  return groups;
}

}  // namespace

Shape learn_shape(const Vector& scores, const Vector& mass, double rows) {
  static const Family family;
  const double worth = std::min(rows, kMostEvidence);
  const double row_worth = worth / mass.sum();
  const double far = score_at(kNodes - 1);
  const auto groups = group_scores(scores.cwiseMax(-2 * far).cwiseMin(2 * far), mass);

  // The centre and the scale are integrated out, on a grid about a standard error apart.
  constexpr Index kCentres = 5;
  constexpr Index kPoints = kCentres * 7;
  const double spacing = std::max(0.9 / std::sqrt(worth), KNOB(SPACING, 0.04));
  Array centres(kPoints);
  Array log_scales(kPoints);
  Array jacobians = Array::Zero(kPoints);
  Matrix counts = Matrix::Zero(kNodes, kPoints);
  for (Index point = 0; point < kPoints; ++point) {
    const Index scale_step = point / kCentres - 3;
    centres[point] = spacing * as_real(point % kCentres - 2);
    log_scales[point] = spacing * as_real(scale_step);
    const double factor = std::exp(-log_scales[point]);
    for (const auto& [score, count] : groups) {
      // Beyond the nodes only errors lie, and how far makes no difference.
      const bool within = std::abs(score) < far / 2;
      const auto [node, share] = locate(within ? (score - centres[point]) * factor : score);
      counts(node, point) += row_worth * count * (1 - share);
      counts(node + 1, point) += row_worth * count * share;
      if (within) jacobians[point] -= row_worth * count * log_scales[point];
    }
  }
  Matrix posterior = product(family.log_densities, counts);
  posterior = (posterior.colwise() + family.log_priors).rowwise() + jacobians.matrix().transpose();
  const Index shapes = family.normal_values.cols();
  const Index mixtures = posterior.rows() / shapes;
  posterior.bottomRows(posterior.rows() - mixtures).array() -= std::log1p(std::pow(KNOB(SMALLS, 25) / rows, 2));
  const double top = posterior.maxCoeff();
  Array weights = Array::Zero(shapes);
  Array centre = weights;
  Array log_scale = weights;
  for (Index point = 0; point < kPoints; ++point) {
    for (Index row = 0; row < posterior.rows(); ++row) {
      if (posterior(row, point) < top - 16) continue;
      const double weight = std::exp(posterior(row, point) - top);
      weights[row / mixtures] += weight;
      centre[row / mixtures] += weight * centres[point];
      log_scale[row / mixtures] += weight * log_scales[point];
    }
  }
  // For the normal shape the scores are standard already.
  if (KNOB(STD, 1) > 0) centre[0] = log_scale[0] = 0;
  const Array factors = (-log_scale / weights).exp();
  centre /= weights;
  double log_likelihood = (top + std::log(weights.sum())) / row_worth;
  weights /= weights.sum();
  for (Index i = 0; i < scores.size(); ++i) {
    if (std::abs(scores[i]) <= far) continue;
    log_likelihood += mass[i] * std::log(error_densities(std::abs(scores[i]))[2] / error_densities(far)[2]);
  }
  if (KNOB(DEBUG, 0) > 0) for (Index k = 0; k < shapes; ++k) if (weights[k] > .03) printf("shape g%d h%d w %.2f centre %.2f scale %.2f\n", int(k / 4), int(k % 4), weights[k], centre[k], 1 / factors[k]);

  const Tails tails([&](double score) {
    double chance = 0;
    for (const Index k : positive_rows(weights)) {
      const double standard = (score - centre[k]) * factors[k];
      const auto [node, share] = locate(standard);
      const auto values = family.normal_values.col(k);
      // Past the last node the normal value goes on rising as it did.
      const double beyond = std::max(std::asinh(std::abs(standard)) / kNodeStep - kSideNodes, 0.0);
      const double normal = values[node] + (share + std::copysign(beyond, score)) *
                                               (values[node + 1] - values[node]);
      // No tail is taken to be shorter than a normal one.
      const double outward = std::min(score > 0 ? normal : -normal, std::abs(standard));
      chance += weights[k] * std::erfc(outward / std::sqrt(2.0)) / 2;
    }
    return chance;
  });
  return {tails, log_likelihood};
}

}  // namespace svrtrim
