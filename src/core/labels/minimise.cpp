#include "core/labels/minimise.h"

#include <deque>
#include <utility>

namespace svrtrim {
namespace {

constexpr Index kMemory = 25;
constexpr int kMostDescents = 200;
// The search ends when a step promises less than this.
constexpr double kLeastGain = 1e-4;

struct Secant {
  Vector move;
  Vector change;  // Of the gradient.
};

// Nocedal's two-loop recursion.
Vector search_direction(const std::deque<Secant>& history, const Vector& metric,
                        const Vector& gradient) {
  Vector direction = -gradient;
  Vector shares(length(history));
  for (Index k = shares.size() - 1; k >= 0; --k) {
    const auto& [move, change] = history[k];
    shares[k] = move.dot(direction) / move.dot(change);
    direction -= shares[k] * change;
  }
  direction.array() *= metric.array();
  if (history.empty()) return direction / std::max(std::sqrt(-direction.dot(gradient)), 1.0);
  const Secant& last = history.back();
  direction *= last.move.dot(last.change) / last.change.cwiseAbs2().dot(metric);
  for (Index k = 0; k < shares.size(); ++k) {
    const auto& [move, change] = history[k];
    direction += (shares[k] - change.dot(direction) / move.dot(change)) * move;
  }
  return direction;
}

}  // namespace

Minimum minimise(const Objective& objective, Vector start, const Vector& steps,
                 const Runtime& runtime) {
  const Vector metric = steps.cwiseAbs2();
  Vector gradient(start.size());
  const double first = objective(start, gradient);
  Minimum best{std::move(start), first};
  std::deque<Secant> history;
  Vector next_gradient(gradient.size());
  for (int step = 0; step < kMostDescents; ++step) {
    runtime.poll();
    Vector move = search_direction(history, metric, gradient);
    if (!move.allFinite() || !(-move.dot(gradient) > kLeastGain)) break;
    double value = objective(best.point + move, next_gradient);
    while (!(value < best.value)) {
      if (!(-move.dot(gradient) > kLeastGain)) return best;
      move /= 2;
      value = objective(best.point + move, next_gradient);
    }
    best = {best.point + move, value};
    Vector change = next_gradient - gradient;
    gradient = next_gradient;
    if (move.dot(change) > 0) {
      history.push_back({std::move(move), std::move(change)});
      if (length(history) > kMemory) history.pop_front();
    } else {
      // The function bends downwards here, which what has been learnt cannot describe.
      history.clear();
    }
  }
  return best;
}

}  // namespace svrtrim
