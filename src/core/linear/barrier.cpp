#include "core/linear/barrier.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace svrtrim {

template <typename Pieces>
void Barrier::sum_by_row(const Pieces& pieces, Vector& rows) const {
  if (problem_.one_sided()) {
    rows = pieces;
  } else {
    rows = pieces.head(problem_.rows()) + pieces.tail(problem_.rows());
  }
}

template <typename Visit>
void Barrier::for_each_piece(Visit visit) const {
  for (Index first = 0; first < sign_.size(); first += problem_.rows()) {
    visit([&](auto& pieces) { return pieces.segment(first, problem_.rows()); });
  }
}

Barrier::Barrier(const Problem& problem, const Vector& residuals, const Runtime& runtime)
    : problem_(problem), runtime_(runtime) {
  const Index rows = problem.rows();
  if (problem.one_sided()) {
    sign_ = problem.side;
  } else {
    sign_ = Array::Ones(2 * rows);
    sign_.tail(rows) = -1;
  }
  Array cost(sign_.size());
  gain_.resize(sign_.size());
  for_each_piece([&](auto piece) {
    piece(cost) = problem.cost;
    piece(gain_) = piece(sign_) * residuals.array() - problem.loss.epsilon;
  });
  curvature_ = problem.loss.softness / cost;
  runtime_.poll();
  const double typical = gain_.abs().mean();
  const double barrier = cost.mean() * (typical > 0 ? typical : 1);
  // The smaller root of barrier / value - barrier / room + gain = 0.
  const Array strength = gain_.abs() * (cost / (2 * barrier));
  const Array smaller = cost / (1 + strength + (1 + strength.square()).sqrt());
  runtime_.poll();
  value_ = (gain_ > 0).select(cost - smaller, smaller);
  room_ = (gain_ > 0).select(smaller, cost - smaller);
  runtime_.poll();
  floor_price_ = barrier / value_;
  cap_price_ = barrier / room_;
}

Vector Barrier::dual() const {
  Vector rows;
  sum_by_row(sign_ * value_, rows);
  return rows;
}

void Barrier::aim(NewtonSystem& system, Direction& d) {
  runtime_.poll();
  d.value = piece_compliance_ * (gain_ + d.floor_target - d.cap_target);
  sum_by_row(sign_ * d.value, pull_);
  const Vector moves = system.solve(pull_, dual_);
  for_each_piece([&](auto piece) {
    piece(d.value) -= piece(piece_compliance_) * piece(sign_) * moves.array();
  });
  runtime_.poll();
  d.floor_price = d.floor_target - floor_price_ * (1 + d.value * inverse_value_);
  d.cap_price = d.cap_target - cap_price_ * (1 - d.value * inverse_room_);
  runtime_.poll();
  const double fastest_fall = (d.value * inverse_value_)
                                  .min(-d.value * inverse_room_)
                                  .min(d.floor_price / floor_price_)
                                  .min(d.cap_price / cap_price_)
                                  .minCoeff();
  d.longest = fastest_fall < 0 ? -1 / fastest_fall : kInfinity;
}

// A step is cut short by the few products of value and price that stray far from `target`. Aiming
// those back towards it lengthens the step (Gondzio's centrality correctors).
void Barrier::centre(NewtonSystem& system, double target) {
  const auto correction = [&](const auto& products) {
    return (products.max(0.1 * target).min(10 * target) - products).max(-10 * target);
  };
  for (Index round = 0; round < system.spare_solves() && best_.longest < 0.9; ++round) {
    const double hoped = std::min(best_.longest + 0.3, 1.0);
    trial_.value = (value_ + hoped * best_.value) * (floor_price_ + hoped * best_.floor_price);
    trial_.floor_target = best_.floor_target + inverse_value_ * correction(trial_.value);
    trial_.value = (room_ - hoped * best_.value) * (cap_price_ + hoped * best_.cap_price);
    trial_.cap_target = best_.cap_target + inverse_room_ * correction(trial_.value);
    aim(system, trial_);
    // The system keeps the step that it solved for last.
    if (!(trial_.longest > best_.longest)) return aim(system, best_);
    std::swap(best_, trial_);
  }
}

bool Barrier::step(NewtonSystem& system, const Vector& residuals, double stiffness) {
  sum_by_row(sign_ * value_, dual_);
  inverse_value_ = value_.inverse();
  inverse_room_ = room_.inverse();
  runtime_.poll();
  for_each_piece([&](auto piece) {
    piece(gain_) = piece(sign_) * residuals.array() - problem_.loss.epsilon -
                   piece(curvature_) * piece(value_);
  });
  piece_compliance_ =
      (curvature_ + floor_price_ * inverse_value_ + cap_price_ * inverse_room_ + stiffness)
          .inverse();
  sum_by_row(piece_compliance_, compliance_);
  if (!system.factor(compliance_)) return false;

  Direction& d = best_;
  d.floor_target.setZero(value_.size());
  d.cap_target.setZero(value_.size());
  aim(system, d);
  const double probed = std::min(d.longest, 1.0);
  const double now = complementarity();
  runtime_.poll();
  const double predicted = ((value_ + probed * d.value) * (floor_price_ + probed * d.floor_price) +
                            (room_ - probed * d.value) * (cap_price_ + probed * d.cap_price))
                               .sum();
  const double target =
      std::pow(std::min(predicted / now, 1.0), 3) * now / as_real(2 * value_.size());
  // The second-order term misleads when the probe could hardly move.
  const double damping = probed < 0.1 ? probed : 1;
  d.floor_target = (target - damping * d.value * d.floor_price) * inverse_value_;
  d.cap_target = (target + damping * d.value * d.cap_price) * inverse_room_;
  aim(system, d);
  centre(system, target);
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
