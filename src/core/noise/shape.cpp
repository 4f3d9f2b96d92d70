#include "core/noise/shape.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/data/selection.h"
#include "core/noise/errors.h"
#include "core/simd/functions.h"
#include "core/simd/products.h"

namespace svrtrim {
namespace {

// Densities are tabulated at scores that are evenly spaced in their inverse hyperbolic sine.
constexpr Index kSideNodes = 40;
constexpr Index kNodes = 2 * kSideNodes + 1;
constexpr double kNodeStep = 0.125;
// No family fits real noise exactly, so a large sample may not be sure of one member.
constexpr double kMostEvidence = 1500;
// A mixture whose log posterior is this far below the best has no say.
constexpr double kNegligible = 16;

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
    const Array normal = Array::LinSpaced(81, -4, 4);
    const Array mass = (-0.5 * normal.square()).exp() * (0.1 / kRootTwoPi);
    const Array values = normal.unaryExpr([&](double u) { return raw(u); });
    centre_ = (mass * values).sum();
    for (int step = 0; step < 30; ++step) {
      const Array squares = ((values - centre_) / (kWorkingScale * scale_)).square();
      scale_ *= std::sqrt((mass * (kWorkingDf + 1) * squares / (kWorkingDf + squares)).sum());
    }
  }

  double score(double u) const { return (raw(u) - centre_) / scale_; }
  double density(double u) const {
    return std::exp(-u * u / 2) / kRootTwoPi * 2e-5 / (score(u + 1e-5) - score(u - 1e-5));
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

// A share of wrong rows, where they lie, and the prior chance of both.
struct Errors {
  double share;
  Vector densities;
  double prior;
};

// There is a share of none, and then the others, each in all of its places.
constexpr Index kShares = 6;
constexpr int kPlaces = 3 * kErrorForms;

// Most tables that are searched for errors have some, and few have a crowd.
std::vector<Errors> possible_errors() {
  std::vector<Errors> all = {{0, Vector::Zero(kNodes), 0.15}};
  const Eigen::Array3d form_priors(0.45, 0.25, 0.3);
  for (const auto& [share, prior] :
       {std::array{0.003, 0.255}, {0.015, 0.255}, {0.05, 0.187}, {0.15, 0.051}, {0.35, 0.0085}}) {
    for (const double upper : {0.0, 0.5, 1.0}) {
      for (Index form = 0; form < kErrorForms; ++form) {
        const auto density = [&](Index node) {
          const double score = score_at(node);
          const Eigen::Array3d densities = error_densities(std::abs(score));
          // No crowd is without its strays.
          return 0.95 * (score > 0 ? upper : 1 - upper) * densities[form] + 0.025 * densities[2];
        };
        all.push_back({share, Vector::NullaryExpr(kNodes, density), prior * form_priors[form] / 3});
      }
    }
  }
  return all;
}

// A skew of 1 is the exponential's, and a weight of 0.25 that of t with about 3 degrees of freedom.
// The normal comes first and has three fifths of the prior chance; the others have less the further
// they are from it.
std::vector<std::pair<Member, double>> possible_shapes() {
  std::vector<std::pair<Member, double>> shapes;
  for (const double skew : {0.0, -0.25, 0.25, -0.55, 0.55, -1.0, 1.0}) {
    for (const double weight : {0.0, 0.06, 0.13, 0.25}) {
      shapes.emplace_back(Member(skew, weight),
                          shapes.empty() ? 18 : std::exp(-std::abs(skew) - 4 * weight));
    }
  }
  return shapes;
}

// Every shape, mixed with every kind of errors.
struct Family {
  Matrix normal_values;  // Nodes by shapes.
  Matrix log_densities;  // Mixtures by nodes; the mixtures of one shape are together.
  Vector log_priors;
  // No error lies this near the middle node, so there a shape needs only a row for each share.
  Index inner_nodes = static_cast<Index>(std::asinh(kNearestError) / kNodeStep);
  Matrix inner_log_densities;

  Family() {
    const std::vector<Errors> errors = possible_errors();
    const auto shapes = possible_shapes();
    const Index count = length(errors);
    normal_values.resize(kNodes, length(shapes));
    log_densities.resize(count * length(shapes), kNodes);
    log_priors.resize(log_densities.rows());
    for (Index k = 0; k < length(shapes); ++k) {
      const auto& [shape, prior] = shapes[k];
      for (Index node = 0; node < kNodes; ++node) {
        normal_values(node, k) = shape.normal_value(score_at(node));
        const double good = shape.density(normal_values(node, k));
        // The floor keeps a few rows on a skewed shape's short side from ruling it out.
        const double floor = std::abs(score_at(node)) < 3 ? 1e-3 : 1e-30;
        for (Index e = 0; e < count; ++e) {
          const double share = errors[e].share;
          log_densities(k * count + e, node) =
              std::log((1 - share) * good + share * errors[e].densities[node] + floor);
          log_priors[k * count + e] = std::log(prior * errors[e].prior);
        }
      }
    }
    inner_log_densities = pick_rows(log_densities, rows_where(log_densities.rows(), [&](Index row) {
                                      return row % count % kPlaces == 0;
                                    }));
  }
};

const Family& family() {
  static const Family built;
  return built;
}

// The sorted scores in runs that are short beside the spacing of the nodes, as means and counts.
std::vector<WeightedValue> group_scores(const Vector& scores, const Vector& mass) {
  std::vector<WeightedValue> rows(scores.size());
  for (Index i = 0; i < scores.size(); ++i) rows[i] = {scores[i], mass[i]};
  sort_items(rows.data(), length(rows));
  std::vector<WeightedValue> groups;
  double end = -kInfinity;
  for (const auto& [score, weight] : rows) {
    if (groups.empty() || score >= end) {
      groups.push_back({0, 0});
      end = score + 0.25 * kNodeStep * std::sqrt(1 + score * score);
    }
    groups.back().value += weight * score;
    groups.back().weight += weight;
  }
  for (WeightedValue& group : groups) group.value /= group.weight;
  return groups;
}

// The centre and the scale are integrated out, on a grid about a standard error apart. Each of its
// points has the scores counted at the nodes.
struct Grid {
  static constexpr Index kCentres = 5;
  static constexpr Index kPoints = kCentres * 7;

  Array centres{kPoints};
  Array log_scales{kPoints};
  Vector jacobians = Vector::Zero(kPoints);
  Matrix counts = Matrix::Zero(kNodes, kPoints);

  Grid(const Vector& scores, const Vector& mass) {
    const double far = score_at(kNodes - 1);
    const auto groups = group_scores(scores.cwiseMax(-2 * far).cwiseMin(2 * far), mass);
    const double spacing = std::max(0.9 / std::sqrt(mass.sum()), 0.04);
    for (Index point = 0; point < kPoints; ++point) {
      const Index scale_step = point / kCentres - 3;
      centres[point] = spacing * as_real(point % kCentres - 2);
      log_scales[point] = spacing * as_real(scale_step);
      const double factor = std::exp(-log_scales[point]);
      // Near the last node only errors lie, and they say nothing of the centre or the scale.
      const Array positions = positions_of(Array::NullaryExpr(length(groups), [&](Index k) {
        const double score = groups[k].value;
        return std::abs(score) < far / 2 ? (score - centres[point]) * factor : score;
      }));
      for (Index k = 0; k < length(groups); ++k) {
        const auto [score, count] = groups[k];
        const auto [node, share] = locate(positions[k]);
        counts(node, point) += count * (1 - share);
        counts(node + 1, point) += count * share;
        if (std::abs(score) < far / 2) jacobians[point] -= count * log_scales[point];
      }
    }
  }
};

// Mixtures by points. `departure` is added for every shape but the normal.
Matrix log_posterior(const Grid& grid, double departure) {
  const Family& all = family();
  Rows inner;
  Rows outer;
  for (const Index node : positive_rows(grid.counts.rowwise().sum())) {
    (std::abs(node - kSideNodes) <= all.inner_nodes ? inner : outer).push_back(node);
  }
  const auto at_nodes = [](const Matrix& values, const Rows& nodes) {
    Matrix picked(values.rows(), length(nodes));
    for (Index k = 0; k < picked.cols(); ++k) picked.col(k) = values.col(nodes[k]);
    return picked;
  };
  Matrix shared = product(at_nodes(all.inner_log_densities, inner), pick_rows(grid.counts, inner));
  shared.rowwise() += grid.jacobians.transpose();
  shared.bottomRows(shared.rows() - kShares).array() += departure;
  Matrix posterior = product(at_nodes(all.log_densities, outer), pick_rows(grid.counts, outer));
  for (Index point = 0; point < Grid::kPoints; ++point) {
    for (Index k = 0, row = 0; k < shared.rows(); ++k) {
      if (k % kShares == 0) {
        posterior(row, point) += all.log_priors[row] + shared(k, point);
        ++row;
      } else {
        posterior.col(point).segment<kPlaces>(row).array() +=
            all.log_priors.segment<kPlaces>(row).array() + shared(k, point);
        row += kPlaces;
      }
    }
  }
  return posterior;
}

// The chance of lying beyond a score on its side, for a shape with these normal values.
double chance_beyond(const VectorView& values, double standard, double position, double side) {
  const auto [node, share] = locate(position);
  // Past the last node the normal value goes on rising as it did.
  const double past = std::max(std::abs(position) - kSideNodes, 0.0);
  const double normal = values[node] + (share + side * past) * (values[node + 1] - values[node]);
  // No tail is taken to be shorter than a normal one.
  return std::erfc(std::min(side * normal, std::abs(standard)) / std::sqrt(2.0)) / 2;
}

}  // namespace

Tails Shape::tails() const {
  if (chances.size() == 0) return Tails::normal();
  const Array& scores = Tails::scores();
  Array beyond = Array::Zero(scores.size());
  for (const Index k : positive_rows(chances)) {
    const Array standard = (scores - centres[k]) * std::exp(-log_scales[k]);
    const Array positions = positions_of(standard);
    const VectorView values = family().normal_values.col(k);
    for (Index i = 0; i < scores.size(); ++i) {
      beyond[i] +=
          chances[k] * chance_beyond(values, standard[i], positions[i], scores[i] > 0 ? 1 : -1);
    }
  }
  return Tails::from_chances(beyond);
}

Shape learn_shape(const Vector& scores, const Vector& mass, double rows) {
  const double row_worth = std::min(rows, kMostEvidence) / mass.sum();
  const Grid grid(scores, row_worth * mass);
  const Index shapes = family().normal_values.cols();
  const Index mixtures = family().log_priors.size() / shapes;
  const Matrix posterior = log_posterior(grid, std::log(departure_credit(rows)));
  // A column for each shape at each point.
  const Eigen::Map<const Matrix> blocks(posterior.data(), mixtures, shapes * Grid::kPoints);
  const Vector tops = blocks.colwise().maxCoeff();
  const double top = tops.maxCoeff();
  Array weights = Array::Zero(shapes);
  Array centres = weights;
  Array log_scales = weights;
  Array terms(mixtures);
  for (Index block = 0; block < blocks.cols(); ++block) {
    if (tops[block] < top - kNegligible) continue;
    Index count = 0;
    for (Index k = 0; k < mixtures; ++k) {
      terms[count] = blocks(k, block) - top;
      count += static_cast<Index>(terms[count] >= -kNegligible);
    }
    simd::loops().exp(terms.data(), count);
    const double weight = terms.head(count).sum();
    weights[block % shapes] += weight;
    centres[block % shapes] += weight * grid.centres[block / shapes];
    log_scales[block % shapes] += weight * grid.log_scales[block / shapes];
  }
  // For the normal shape the scores are standard already.
  centres[0] = log_scales[0] = 0;

  double log_likelihood = (top + std::log(weights.sum())) / row_worth;
  const double far = score_at(kNodes - 1);
  for (Index i = 0; i < scores.size(); ++i) {
    if (std::abs(scores[i]) <= far) continue;
    log_likelihood +=
        mass[i] * std::log(error_densities(std::abs(scores[i]))[2] / error_densities(far)[2]);
  }
  return {weights / weights.sum(), centres / weights, log_scales / weights, log_likelihood};
}

}  // namespace svrtrim
