// The bounded variables of the interior-point method. A row's dual value is a signed sum of one
// or two pieces, each between zero and the row's cost.
#pragma once

#include "core/linear/newton_system.h"

namespace svrtrim {

class Barrier {
 public:
  // Starts on the central path for these residuals.
  Barrier(const Problem& problem, const Vector& residuals, const Runtime& runtime);

  Vector dual() const;
  double complementarity() const { return (value_ * floor_price_ + room_ * cap_price_).sum(); }
  const Vector& compliance() const { return compliance_; }

  // One predictor-corrector step. `stiffness` damps the dual values, which keeps the system
  // solvable without moving the optimum. False if no step could be taken.
  bool step(NewtonSystem& system, const Vector& residuals, double stiffness);

 private:
  struct Direction {
    // What the prices are aimed at.
    Array floor_target;
    Array cap_target;
    Array value;
    Array floor_price;
    Array cap_price;
    double longest = 0;  // The step length that reaches a bound.
  };

  template <typename Pieces>
  void sum_by_row(const Pieces& pieces, Vector& rows) const;
  // Calls visit(segment), where segment(pieces) is one piece of every row.
  template <typename Visit>
  void for_each_piece(Visit visit) const;
  // Solves for the rest of a direction whose targets are set.
  void aim(NewtonSystem& system, Direction& d);
  void centre(NewtonSystem& system, double target);

  const Problem& problem_;
  const Runtime& runtime_;
  Array sign_;
  Array curvature_;
  // `room_` is the cost less the value, kept apart because it can be far below the cost's rounding.
  Array value_;
  Array room_;
  Array floor_price_;
  Array cap_price_;
  // Of the current step. They are kept, since fresh memory costs more than the arithmetic.
  Array gain_;
  Array piece_compliance_;
  Array inverse_value_;
  Array inverse_room_;
  Vector compliance_;
  Vector dual_;
  Vector pull_;
  Direction best_;
  Direction trial_;
};

}  // namespace svrtrim
