#include "core/noise/tails.h"

#include <algorithm>
#include <cmath>

#include "core/data/selection.h"
#include "core/simd/functions.h"

namespace svrtrim {
namespace {

constexpr double kFirstNode = -2;  // Logs of scores.
constexpr double kNodeStep = 0.125;
constexpr Index kLevels = 20;
constexpr double kLevelStep = 0.04;  // In the root of the scale variance.

// The code of a chance of 1 would be infinite.
constexpr double kLargestChance = 0.999;

double encode(double chance) {
  return std::log(-std::log(std::clamp(chance, 1e-300, kLargestChance)));
}

// Within the first node, a p-value rises in a straight line to 1.
double p_near_zero(double p, double size) {
  const double share = size * std::exp(-kFirstNode);
  return share < 1 ? 1 - (1 - p) * share : p;
}

double log_size_at(Index node) { return kFirstNode + kNodeStep * as_real(node); }

// Of the log of an estimated scale, given a normal score at this node.
double likeliest_shift(Index node, double df) {
  return -0.5 * std::log1p(std::exp(2 * log_size_at(node)) / df);
}

// Straight between the nodes, and on beyond the last.
template <typename Entry>
double interpolate(double log_size, Entry entry) {
  const double position = std::max(0.0, (log_size - kFirstNode) / kNodeStep);
  const auto node = static_cast<Index>(std::min(position, as_real(Tails::kNodes - 2)));
  const double low = entry(node);
  return low + (position - as_real(node)) * (entry(node + 1) - low);
}

}  // namespace

Tails::Tails(const Matrix& table) : table_(table) {}

Tails Tails::from_chances(const Array& beyond) {
  const Array codes = log_of(-log_of(beyond.max(1e-300).min(kLargestChance)));
  return Tails(Eigen::Map<const Matrix>(codes.data(), kNodes, 2));
}

const Array& Tails::scores() {
  static const Array scores = Array::NullaryExpr(2 * kNodes, [](Index k) {
    return (k < kNodes ? -1 : 1) * std::exp(log_size_at(k % kNodes));
  });
  return scores;
}

Tails Tails::normal() {
  static const Matrix table = Matrix::NullaryExpr(kNodes, 2, [](Index node, Index /*side*/) {
    return encode(std::erfc(std::exp(log_size_at(node)) / std::sqrt(2.0)) / 2);
  });
  return Tails(table);
}

// A grid for the log of the ratio of the estimated scale to the true one, whose distribution is
// about `width` wide. A far score comes mostly of a small ratio, with a log above `lowest`.
struct Tails::Blur {
  static constexpr int kMostPoints = 42;
  using Points = Eigen::Array<double, Eigen::Dynamic, 1, 0, kMostPoints>;

  Blur(double width, double lowest) : shifts(kMostPoints) {
    const double from = lowest - 5 * width;
    const double to = 4 * width;
    const double step = std::max(width, (to - from) / (kMostPoints - 2));
    Index count = 0;
    for (double shift = from; shift < to && count < kMostPoints; shift += step) {
      shifts[count++] = shift;
    }
    shifts.conservativeResize(count);
  }

  static Points exp(Points values) {
    simd::loops().exp(values.data(), values.size());
    return values;
  }

  Points shifts;
  Points weights;
};

// The chance beyond a node, averaged over the grid.
double Tails::scale_mixture(Index node, Index side, const Blur& blur) const {
  const Blur::Points codes = blur.shifts.unaryExpr([&](double shift) {
    return interpolate(log_size_at(node) + shift, [&](Index k) { return table_(k, side); });
  });
  return (blur.weights * Blur::exp(-Blur::exp(codes))).sum() / blur.weights.sum();
}

Tails Tails::studentised(double df) const {
  const bool symmetric = table_.col(0) == table_.col(1);
  Array beyond(2 * kNodes);
  for (Index node = 0; node < kNodes; ++node) {
    Blur blur(std::sqrt(0.5 / df), likeliest_shift(node, df));
    blur.weights = Blur::exp(df * (blur.shifts - 0.5 * (Blur::exp(2 * blur.shifts) - 1)));
    beyond[node] = scale_mixture(node, 0, blur);
    beyond[kNodes + node] = symmetric ? beyond[node] : scale_mixture(node, 1, blur);
  }
  return from_chances(beyond);
}

double Tails::entry(Index node, Index side, Index level) const {
  double& value = table_(node, 2 * level + side);
  if (value < kInfinity) return value;
  const double width = kLevelStep * as_real(level);
  Blur blur(width, likeliest_shift(node, 0.5 / (width * width)));
  blur.weights = Blur::exp(-0.5 * (blur.shifts / width).square());
  return value = encode(scale_mixture(node, side, blur));
}

inline double Tails::code_at(double score, double log_size, double scale_variance) const {
  if (table_.cols() == 2)
    table_.conservativeResizeLike(Matrix::Constant(kNodes, 2 * kLevels, kInfinity));
  const auto side = static_cast<Index>(score > 0);
  const double position =
      scale_variance > 0 ? std::min(std::sqrt(scale_variance) / kLevelStep, as_real(kLevels - 1))
                         : 0;
  const Index level = std::min(static_cast<Index>(position), kLevels - 2);
  const double share = position - as_real(level);
  const auto known = [&](Index node, Index at) {
    const double value = table_(node, 2 * at + side);
    return value < kInfinity ? value : entry(node, side, at);
  };
  return interpolate(log_size, [&](Index node) {
    return (1 - share) * known(node, level) + share * known(node, level + 1);
  });
}

double Tails::p_value(double score, double scale_variance) const {
  const double size = std::clamp(std::abs(score), 1e-300, 1e300);
  const double code = code_at(score, std::log(size), scale_variance);
  return p_near_zero(std::min(2 * std::exp(-std::exp(code)), 1.0), size);
}

Array Tails::p_values(const Array& scores, const Array& scale_variances) const {
  Array values = log_of(scores.abs().max(1e-300).min(1e300));
  for (Index i = 0; i < values.size(); ++i)
    values[i] = code_at(scores[i], values[i], scale_variances[i]);
  values = (2 * exp_of(-exp_of(values))).min(1.0);
  return values.binaryExpr(scores.abs(),
                           [](double p, double size) { return p_near_zero(p, size); });
}

double Tails::cutoff(double side, double p, double scale_variance) const {
  double low = kFirstNode;
  double high = -4 * kFirstNode;
  for (int step = 0; step < 16; ++step) {
    const double middle = (low + high) / 2;
    (p_value(side * std::exp(middle), scale_variance) > p ? low : high) = middle;
  }
  return side * std::exp(high);
}

double false_discovery_cutoff(std::vector<double> p_values, Index tests, double level) {
  // Tightening the cut-off to the number of p-values that pass it ends at the step-up solution.
  double cutoff = level;
  for (Index count = -1; count != length(p_values);) {
    count = length(p_values);
    cutoff = level * as_real(std::max<Index>(count, 1)) / as_real(std::max<Index>(tests, 1));
    p_values.resize(
        move_to_front(p_values.data(), 0, count, [&](double p) { return !(p > cutoff); }));
  }
  return cutoff;
}

}  // namespace svrtrim
