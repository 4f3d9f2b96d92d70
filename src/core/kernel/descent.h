// Chooses the rows that SMO works on, by setting aside those that have settled.
#pragma once

#include <functional>

#include "core/kernel/smo_steps.h"

namespace svrtrim {

struct Effort {
  Index steps = 0;
  double work = 0;  // Roughly in processor cycles.
};

// Whether floats can hold the problem's points, responses and costs.
bool suits_single_precision(const KernelProblem& whole, const Rows& present);

template <typename Real>
class Descent {
 public:
  Descent(const KernelProblem& whole, const Limits& limits, DualState& state,
          const Runtime& runtime);

  // Steps on ever fewer of the rows, until `done` says so of those left or no step is possible.
  void run(Rows active, Effort& effort, const std::function<bool(const Optimality&)>& done);
  // Updates the residuals of the rows that the last run set aside.
  void recall();

 private:
  struct SetAside {
    Rows rows;
    Vector dual;  // Of every row, when these left.
  };

  // False if too few rows have settled, given the `steps` since it last shrank.
  bool shrink(const Optimality& now, Index steps, Rows& active);
  // Updates these rows' residuals from the `earlier` dual values.
  void catch_up(const Rows& rows, const Vector& earlier);

  const KernelProblem& whole_;
  const Limits& limits_;
  DualState& state_;
  const Runtime& runtime_;
  MatrixOf<Real> by_point_;
  RowCache<Real> cache_;
  Team team_;
  std::vector<SetAside> set_aside_;
};

}  // namespace svrtrim
