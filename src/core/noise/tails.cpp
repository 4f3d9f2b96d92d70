#include "core/noise/tails.h"

#include <algorithm>
#include <cmath>

namespace svrtrim {
namespace {

constexpr double kFirstNode = -2;  // Logs of scores.
constexpr double kNodeStep = 0.125;
constexpr Index kLevels = 20;
constexpr double kLevelStep = 0.04;  // In the root of the doubt.

double encode(double chance) { return std::log(-std::log(std::clamp(chance, 1e-300, 0.999))); }

double log_size_at(Index node) { return kFirstNode + kNodeStep * as_real(node); }

// Of the log of an estimated scale, given a normal score at this node.
double likeliest_shift(Index node, double df) {
  return -0.5 * std::log1p(std::exp(2 * log_size_at(node)) / df);
}

// Straight between the nodes, and on beyond the last.
template <typename Entry>
double interpolate(double log_size, Entry entry) {
  const double position = std::fmax((log_size - kFirstNode) / kNodeStep, 0.0);
  const auto node = static_cast<Index>(std::min(position, as_real(Tails::kNodes - 2)));
  const double low = entry(node);
  return low + (position - as_real(node)) * (entry(node + 1) - low);
}

}  // namespace

Tails::Tails(const Matrix& table) : table_(Matrix::Constant(kNodes, 2 * kLevels, kInfinity)) {
  table_.leftCols(2) = table;
}

Tails::Tails(const std::function<double(double)>& beyond)
    : Tails(Matrix(Matrix::NullaryExpr(kNodes, 2, [&](Index node, Index side) {
        const double size = std::exp(log_size_at(node));
        return encode(beyond(side == 0 ? -size : size));
      }))) {}

Tails Tails::normal() {
  static const Matrix table =
      Tails([](double score) { return std::erfc(std::abs(score) / std::sqrt(2.0)) / 2; }).table();
  return Tails(table);
}

// Averages over the log of the ratio of the estimated scale to the true one, whose distribution is
// about `width` wide. A far score comes mostly of a small ratio, with a log above `lowest`.
template <typename LogWeight>
double Tails::blurred(Index node, Index side, double width, double lowest,
                      LogWeight log_weight) const {
  const double from = lowest - 5 * width;
  const double step = std::max(width, (4 * width - from) / 40);
  double chance = 0;
  double total = 0;
  for (double shift = from; shift < 4 * width; shift += step) {
    const double weight = std::exp(log_weight(shift));
    const double code =
        interpolate(log_size_at(node) + shift, [&](Index k) { return table_(k, side); });
    chance += weight * std::exp(-std::exp(code));
    total += weight;
  }
  return encode(chance / total);
}

Tails Tails::studentised(double df) const {
  return Tails(Matrix(Matrix::NullaryExpr(kNodes, 2, [&](Index node, Index side) {
    return blurred(node, side, std::sqrt(0.5 / df), likeliest_shift(node, df),
                   [&](double shift) { return df * (shift - 0.5 * std::expm1(2 * shift)); });
  })));
}

double Tails::entry(Index node, Index side, Index level) const {
  double& value = table_(node, 2 * level + side);
  if (value < kInfinity) return value;
  const double width = kLevelStep * as_real(level);
  return value = blurred(node, side, width, likeliest_shift(node, 0.5 / (width * width)),
                         [&](double shift) { return -0.5 * std::pow(shift / width, 2); });
}

double Tails::p_value(double score, double doubt) const {
  const Index side = score > 0 ? 1 : 0;
  const double position =
      std::fmin(std::sqrt(std::fmax(doubt, 0.0)) / kLevelStep, as_real(kLevels - 1));
  const Index level = std::min(static_cast<Index>(position), kLevels - 2);
  const double share = position - as_real(level);
  const double log_size = std::log(std::clamp(std::abs(score), 1e-300, 1e300));
  const double code = interpolate(log_size, [&](Index node) {
    return (1 - share) * entry(node, side, level) + share * entry(node, side, level + 1);
  });
  const double p = std::min(2 * std::exp(-std::exp(code)), 1.0);
  return log_size < kFirstNode ? 1 - (1 - p) * std::exp(log_size - kFirstNode) : p;
}

double Tails::cutoff(double side, double p, double doubt) const {
  double low = kFirstNode;
  double high = -4 * kFirstNode;
  for (int step = 0; step < 16; ++step) {
    const double middle = (low + high) / 2;
    (p_value(side * std::exp(middle), doubt) > p ? low : high) = middle;
  }
  return side * std::exp(high);
}

double false_discovery_cutoff(std::vector<double> p_values, Index tests, double level) {
  // Tightening the cut-off to the number of p-values that pass it ends at the step-up solution.
  double cutoff = level;
  for (Index count = -1; count != length(p_values);) {
    count = length(p_values);
    cutoff = level * as_real(std::max<Index>(count, 1)) / as_real(std::max<Index>(tests, 1));
    p_values.erase(
        std::remove_if(p_values.begin(), p_values.end(), [&](double p) { return p > cutoff; }),
        p_values.end());
  }
  return cutoff;
}

}  // namespace svrtrim
