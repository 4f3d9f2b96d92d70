// Sequential minimal optimisation on a fixed set of rows, with second-order choice of the pair
// (Fan, Chen and Lin 2005).
#pragma once

#include <array>

#include "core/kernel/kernel_sums.h"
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

// Kernel values and changes in the residuals have the precision `Real`; dual values are doubles.
template <typename Real>
class SmoSteps {
 public:
  // Each column of `by_point` is one of the whole problem's points.
  SmoSteps(const KernelProblem& whole, const MatrixOf<Real>& by_point, const Rows& rows,
           const Eigen::Vector2d& intercepts, DualState& state, RowCache<Real>& cache, Team& team);

  // Takes up to `count` steps and updates the state of these rows. Returns the number taken.
  Index take(Index count);

 private:
  using Entry = typename RowCache<Real>::Entry;

  // By how much the worst pair, or the worst row if there is no intercept, is out of balance.
  double violation() const;
  double violation(Index group) const;
  void step_pair();
  void step_single();
  Index choose_partner(Index group, Index up, Entry row);
  // How far the slot's dual value can move in this direction before a bound or the kink.
  double room(Index slot, double direction) const;
  void move(Index slot, double change);
  void fill(Index slot, Entry row, Index from, Index to) const;
  // Lowers the residuals by length * (up - down), filling `row` of `slot` on the way.
  void apply(double length, const Real* up, const Real* down, Index slot, Entry row);
  simd::DualScan<Real> scan();

  const Problem& problem_;
  const Kernel& kernel_;
  SharedValues shared_;
  DualState& state_;
  RowCache<Real>& cache_;
  Team& team_;
  // Each intercept's rows fill a padded run of slots; a padding slot has row -1.
  Rows row_of_;
  Rows run_starts_;
  Rows places_;  // Among the shared values.
  const MatrixOf<Real>& by_point_;
  MatrixOf<Real> points_;
  // Residuals and thresholds are measured from each row's first residual and from the intercept.
  // What decides a step is then small, and keeps its digits in single precision.
  Vector first_residual_;
  Vector origin_;
  VectorOf<Real> residual_;
  VectorOf<Real> rise_;
  VectorOf<Real> fall_;
  VectorOf<Real> diagonal_;
  VectorOf<Real> zeros_;
  std::array<simd::Extremes, 2> extremes_{};
  struct alignas(64) PartResult {
    std::array<simd::Extremes, 2> extremes;
    simd::Best partner;
  };
  std::vector<PartResult> parts_;
};

}  // namespace svrtrim
