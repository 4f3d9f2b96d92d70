// Sequential minimal optimisation on a fixed set of rows, with second-order choice of the pair
// (Fan, Chen and Lin 2005).
#pragma once

#include <array>

#include "core/kernel/kernel.h"
#include "core/kernel/optimality.h"
#include "core/kernel/row_cache.h"
#include "core/kernel/team.h"
#include "core/simd/kernel_set.h"

namespace svrtrim {

struct KernelProblem {
  const Problem& problem;
  const Kernel& kernel;
  const Matrix& points;
  SharedValues shared = {};
};

class SmoSteps {
 public:
  SmoSteps(const KernelProblem& whole, const Rows& rows, DualState& state, RowCache& cache,
           Team& team);

  // Takes up to `count` steps and updates the state of these rows. Returns the number taken.
  Index take(Index count);

 private:
  bool step_pair();
  bool step_single();
  Index choose_partner(Index group, Index up, RowCache::Entry row);
  // How far the slot's dual value can move in this direction before a bound or the kink.
  double room(Index slot, double direction) const;
  void move(Index slot, double change);
  void fill(Index slot, RowCache::Entry row, Index from, Index to) const;
  // Lowers the residuals by length * (up - down), filling `row` of `slot` on the way.
  void apply(double length, const double* up, const double* down, Index slot, RowCache::Entry row);
  simd::DualScan<double> scan();

  const Problem& problem_;
  const Kernel& kernel_;
  SharedValues shared_;
  DualState& state_;
  RowCache& cache_;
  Team& team_;
  // Each intercept's rows fill a padded run of slots; a padding slot has row -1.
  Rows row_of_;
  Rows run_starts_;
  Rows places_;  // Among the shared values.
  Matrix points_;
  Matrix by_point_;
  Vector residual_;
  Vector rise_;
  Vector fall_;
  Vector diagonal_;
  Vector zeros_;
  std::array<simd::Extremes, 2> extremes_{};
  struct alignas(64) PartResult {
    std::array<simd::Extremes, 2> extremes;
    simd::Best partner;
  };
  std::vector<PartResult> parts_;
};

}  // namespace svrtrim
