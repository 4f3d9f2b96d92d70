#include "core/linear/barrier.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace svrtrim {

Barrier::Barrier(const Problem& problem, const Vector& residuals, const Runtime& runtime)
    : problem_(problem), runtime_(runtime) {
  const Index rows = problem.rows();
  if (problem.one_sided()) {
    sign_ = problem.side;
  } else {
    sign_ = Array::Ones(2 * rows);
    sign_.tail(rows) = -1;
  }
  const Array cost = by_piece(problem.cost);
  curvature_ = problem.loss.softness / cost;
  const Array gain = sign_ * by_piece(residuals) - problem.loss.epsilon;
  runtime_.poll();
  const double typical = gain.abs().mean();
  const double barrier = cost.mean() * (typical > 0 ? typical : 1);
  // The smaller root of barrier / value - barrier / room + gain = 0.
  const Array strength = gain.abs() * (cost / (2 * barrier));
  const Array smaller = cost / (1 + strength + (1 + strength.square()).sqrt());
  runtime_.poll();
  value_ = (gain > 0).select(cost - smaller, smaller);
  room_ = (gain > 0).select(smaller, cost - smaller);
  runtime_.poll();
  floor_price_ = barrier / value_;
  cap_price_ = barrier / room_;
}

Vector Barrier::by_row(const Array& pieces) const {
  if (problem_.one_sided()) return pieces;
  return pieces.head(problem_.rows()) + pieces.tail(problem_.rows());
}

Array Barrier::by_piece(const Vector& rows) const {
  if (problem_.one_sided()) return rows;
  Array pieces(2 * rows.size());
  pieces.head(rows.size()) = rows;
  pieces.tail(rows.size()) = rows;
  return pieces;
}

Barrier::Direction Barrier::direction(NewtonSystem& system, const Array& floor_target,
                                      const Array& cap_target) const {
  Direction d;
  runtime_.poll();
  d.value = piece_compliance_ * (gain_ + floor_target - cap_target);
  d.value -= piece_compliance_ * sign_ * by_piece(system.solve(by_row(sign_ * d.value), dual_));
  runtime_.poll();
  d.floor_price = floor_target - floor_price_ * (1 + d.value * inverse_value_);
  d.cap_price = cap_target - cap_price_ * (1 - d.value * inverse_room_);
  runtime_.poll();
  const double fastest_fall = (d.value * inverse_value_)
                                  .min(-d.value * inverse_room_)
                                  .min(d.floor_price / floor_price_)
                                  .min(d.cap_price / cap_price_)
                                  .minCoeff();
  d.longest = fastest_fall < 0 ? -1 / fastest_fall : kInfinity;
  return d;
}

// A step is cut short by the few products of value and price that stray far from `target`. Aiming
// those back towards it lengthens the step (Gondzio's centrality correctors).
Barrier::Direction Barrier::centred_direction(NewtonSystem& system, Array floor_target,
                                              Array cap_target, double target) const {
  const auto correction = [&](const Array& products) -> Array {
    return (products.max(0.1 * target).min(10 * target) - products).max(-10 * target);
  };
  Direction best = direction(system, floor_target, cap_target);
  for (Index round = 0; round < system.spare_solves() && best.longest < 0.9; ++round) {
    const double hoped = std::min(best.longest + 0.3, 1.0);
    Array floor_trial =
        floor_target + inverse_value_ * correction((value_ + hoped * best.value) *
                                                   (floor_price_ + hoped * best.floor_price));
    Array cap_trial =
        cap_target + inverse_room_ * correction((room_ - hoped * best.value) *
                                                (cap_price_ + hoped * best.cap_price));
    Direction trial = direction(system, floor_trial, cap_trial);
    // The system keeps the step that it solved for last.
    if (!(trial.longest > best.longest)) return direction(system, floor_target, cap_target);
    best = std::move(trial);
    floor_target = std::move(floor_trial);
    cap_target = std::move(cap_trial);
  }
  return best;
}

bool Barrier::step(NewtonSystem& system, const Vector& residuals, double stiffness) {
  dual_ = dual();
  inverse_value_ = value_.inverse();
  inverse_room_ = room_.inverse();
  runtime_.poll();
  gain_ = sign_ * by_piece(residuals) - problem_.loss.epsilon - curvature_ * value_;
  piece_compliance_ =
      (curvature_ + floor_price_ * inverse_value_ + cap_price_ * inverse_room_ + stiffness)
          .inverse();
  compliance_ = by_row(piece_compliance_);
  if (!system.factor(compliance_)) return false;

  const Array zero = Array::Zero(value_.size());
  const Direction probe = direction(system, zero, zero);
  const double probed = std::min(probe.longest, 1.0);
  const double now = complementarity();
  runtime_.poll();
  const double predicted =
      ((value_ + probed * probe.value) * (floor_price_ + probed * probe.floor_price) +
       (room_ - probed * probe.value) * (cap_price_ + probed * probe.cap_price))
          .sum();
  const double target =
      std::pow(std::min(predicted / now, 1.0), 3) * now / as_real(2 * zero.size());
  // The second-order term misleads when the probe could hardly move.
  const double damping = probed < 0.1 ? probed : 1;
  const Direction d = centred_direction(
      system, (target - damping * probe.value * probe.floor_price) * inverse_value_,
      (target + damping * probe.value * probe.cap_price) * inverse_room_, target);
  if (!d.value.allFinite() || !(d.longest > 0)) return false;

  runtime_.poll();
  const double length = std::min(0.995 * d.longest, 1.0);
  value_ += length * d.value;
  room_ -= length * d.value;
  floor_price_ += length * d.floor_price;
  cap_price_ += length * d.cap_price;
  system.advance(length);
  return true;
}

}  // namespace svrtrim
