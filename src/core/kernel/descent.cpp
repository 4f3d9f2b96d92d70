#include "core/kernel/descent.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <type_traits>
#include <utility>

namespace svrtrim {
namespace {

// At first. A check takes as long as fifty steps, so a long solve spaces them out.
constexpr Index kStepsBetweenChecks = 200;
// Shrinking empties the cache, so it waits until it can drop this share of the rows.
constexpr double kWorthShrinking = 0.3;
constexpr Index kCheapColumns = 32;

template <typename Real>
MatrixOf<Real> points_as_columns(const KernelProblem& whole) {
  if constexpr (std::is_same_v<Real, double>) return whole.points.transpose();
  // A radial kernel sees only differences, which keep more digits about the centre.
  return (whole.points.rowwise() - whole.points.colwise().mean()).transpose().cast<Real>();
}

}  // namespace

bool suits_single_precision(const KernelProblem& whole, const Rows& present) {
  if (whole.kernel.type != KernelType::kRbf || whole.shared || whole.points.cols() == 0)
    return false;
  const auto moderate = [](double size) { return size > 1e-9 && size < 1e9; };
  const double reach =
      (whole.points.rowwise() - whole.points.colwise().mean()).cwiseAbs().maxCoeff();
  const Vector cost = pick(whole.problem.cost, present);
  return moderate(whole.kernel.gamma) && reach * std::sqrt(whole.kernel.gamma) < 1e3 &&
         moderate(cost.minCoeff()) && moderate(cost.maxCoeff()) &&
         moderate(1 + pick(whole.problem.y, present).cwiseAbs().maxCoeff() +
                  whole.problem.loss.epsilon + whole.problem.loss.softness);
}

template <typename Real>
Descent<Real>::Descent(const KernelProblem& whole, const Limits& limits, DualState& state,
                       const Runtime& runtime)
    : whole_(whole),
      limits_(limits),
      state_(state),
      runtime_(runtime),
      by_point_(points_as_columns<Real>(whole)),
      cache_(limits.cache_mb, simd::padded(count_positive(whole.problem.cost)) + simd::kPadding,
             whole.points.cols() <= kCheapColumns),
      team_(runtime) {}

template <typename Real>
void Descent<Real>::run(Rows active, Effort& effort,
                        const std::function<bool(const Optimality&)>& done) {
  set_aside_.clear();
  std::optional<SmoSteps<Real>> steps;
  Index since_shrinking = 0;
  for (bool first = true; effort.steps < limits_.max_iterations; first = false) {
    const Optimality now(whole_.problem, state_, active);
    if (done(now) && !first) return;
    if (shrink(now, since_shrinking, active) || first) {
      if (active.empty()) return;
      steps.emplace(whole_, by_point_, active, now.intercepts, state_, cache_, team_);
      since_shrinking = 0;
    }
    const Index interval =
        std::clamp(effort.steps / 16, kStepsBetweenChecks, 5 * kStepsBetweenChecks);
    const Index taken = steps->take(
        std::min({interval, 10 * length(active), limits_.max_iterations - effort.steps}));
    if (taken == 0) return;
    since_shrinking += taken;
    effort.steps += taken;
    effort.work +=
        as_real(taken) * (200 + 3 * as_real(length(active)) * sizeof(Real) / sizeof(double));
  }
}

template <typename Real>
void Descent<Real>::recall() {
  for (const SetAside& batch : set_aside_) catch_up(batch.rows, batch.dual);
  set_aside_.clear();
}

template <typename Real>
bool Descent<Real>::shrink(const Optimality& now, Index steps, Rows& active) {
  Rows settled;
  Rows unsettled;
  for (const Index i : active) (now.settled(i) ? settled : unsettled).push_back(i);
  const double share = as_real(length(settled)) / as_real(length(active));
  // Shorter rows pay for their refill if there are as many steps to come as there have been.
  const double refill = 0.02 * as_real(now.free_rows * (by_point_.rows() + 10));
  if (share < kWorthShrinking && !(share > 0.03 && share * as_real(steps) > refill)) return false;
  set_aside_.push_back({std::move(settled), state_.dual});
  active = std::move(unsettled);
  return true;
}

template <typename Real>
void Descent<Real>::catch_up(const Rows& rows, const Vector& earlier) {
  const Vector change = state_.dual - earlier;
  const Rows changed = rows_where(change.size(), [&](Index i) { return change[i] != 0; });
  const auto columns = [&](const Index* first, Index count) {
    MatrixOf<Real> picked(by_point_.rows(), count);
    for (Index k = 0; k < count; ++k) picked.col(k) = by_point_.col(first[k]);
    return picked;
  };
  const KernelSum<Real> sum(whole_.kernel, columns(changed.data(), length(changed)),
                            pick(change, changed));
  runtime_.parallel((length(rows) + kQueriesPerTask - 1) / kQueriesPerTask, [&](Index task) {
    runtime_.poll();
    const Index* first = rows.data() + task * kQueriesPerTask;
    const Index count = std::min(kQueriesPerTask, length(rows) - task * kQueriesPerTask);
    Vector sums = Vector::Zero(count);
    sum.add_at(columns(first, count).data(), count, sums.data());
    for (Index k = 0; k < count; ++k) state_.residual[first[k]] -= sums[k];
  });
}

template class Descent<float>;
template class Descent<double>;

}  // namespace svrtrim
