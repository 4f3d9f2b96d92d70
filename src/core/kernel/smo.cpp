#include "core/kernel/smo.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "core/data/quantiles.h"
#include "core/kernel/descent.h"
#include "core/kernel/dual_start.h"
#include "core/linear/interior_point.h"

namespace svrtrim {
namespace {

// Shrunk rows are looked at again each time the gap has fallen by this factor.
constexpr double kStage = 1e-2;
// Rounding in single precision hides a gap that has fallen by more than this.
constexpr double kSingleReach = 1e-7;
constexpr Index kLargestBlock = 1200;
constexpr int kPatience = 20;

class Solver {
 public:
  Solver(const KernelProblem& whole, const Limits& limits, Expansion& expansion,
         const Runtime& runtime)
      : whole_(whole),
        problem_(whole.problem),
        limits_(limits),
        runtime_(runtime),
        present_(positive_rows(problem_.cost)),
        largest_diagonal_(pick(whole.kernel.diagonal(whole.points), present_).maxCoeff()),
        expansion_(expansion) {}

  Solution solve(const Solution* start) {
    state_.dual = feasible_dual(problem_, start);
    if (start == nullptr)
      expansion_.clear();
    else
      expansion_.rescale_to(start->dual);
    if (suits_single_precision(whole_, present_))
      single_.emplace(whole_, limits_, state_, runtime_);
    double best_dual_objective = -kInfinity;
    double best_gap = kInfinity;
    for (int stalled = 0; stalled < kPatience;) {
      refresh();
      const Optimality now(problem_, state_, present_);
      const double wanted = assess(now, expansion_.values());
      if (now.gap <= wanted || effort_.steps >= limits_.max_iterations) break;
      if (!(first_gap_ > 0)) first_gap_ = now.gap;
      final_gap_ = wanted;
      const double dual_objective = solution_.certificate.objective - now.gap;
      const bool progress =
          now.gap < 0.99 * best_gap || dual_objective > best_dual_objective + 1e-4 * now.gap;
      stalled = progress ? 0 : stalled + 1;
      // Rounding may be what holds the gap up.
      if (now.gap > 0.5 * best_gap) single_.reset();
      best_gap = std::min(best_gap, now.gap);
      best_dual_objective = std::max(best_dual_objective, dual_objective);
      if (stalled == kPatience) break;
      if (block_is_due(now)) {
        solve_block(now);
        effort_.work = 0;
      } else if (single_) {
        descend_roughly(now.gap);
      } else {
        if (!double_) double_.emplace(whole_, limits_, state_, runtime_);
        descend(*double_, now.gap);
      }
    }
    solution_.iterations = effort_.steps;
    solution_.dual = std::move(state_.dual);
    return std::move(solution_);
  }

 private:
  // Brings every row's residual up to date with the dual values.
  void refresh() {
    const Index changed = expansion_.move_to(state_.dual, runtime_);
    state_.residual = problem_.y - expansion_.values();
    if (!state_.dual.allFinite() || !pick(state_.residual, present_).allFinite()) throw Overflow();
    effort_.work += 4 * as_real(changed * problem_.rows());
  }

  // One stage, from this gap. False if it was cut short.
  template <typename Real>
  bool descend(Descent<Real>& descent, double gap) {
    const double target = std::max(0.5 * final_gap_, kStage * gap);
    bool reached = false;
    descent.run(present_, effort_, [&](const Optimality& now) {
      runtime_.report(std::log(first_gap_ / now.gap) / std::log(first_gap_ / final_gap_));
      reached = now.gap <= target;
      return reached || block_is_due(now);
    });
    return reached;
  }

  // Stages in single precision, for as far as its residuals can be trusted.
  void descend_roughly(double gap) {
    const double floor = kSingleReach * gap;
    while (descend(*single_, gap)) {
      single_->recall();
      const Optimality now(problem_, state_, present_);
      final_gap_ = assess(now, problem_.y - state_.residual);
      if (!(now.gap > std::max(0.8 * final_gap_, floor) && now.gap < gap)) return;
      gap = now.gap;
    }
  }

  bool block_is_due(const Optimality& now) const {
    return effort_.work >= block_work(now.free_rows);
  }

  // Records the solution so far, whose kernel `sums` are given, and returns the gap that would be
  // small enough.
  double assess(const Optimality& now, const Vector& sums) {
    solution_.intercepts = now.intercepts;
    solution_.fitted = sums;
    for (Index i = 0; i < problem_.rows(); ++i)
      solution_.fitted[i] += now.intercepts[problem_.group(i)];
    const double squared_norm =
        std::max(pick(state_.dual, present_).dot(pick(sums, present_)), 0.0);
    solution_.norm = std::sqrt(squared_norm);
    const Vector residuals = pick(problem_.y - solution_.fitted, present_);
    // A wild row can make up nearly all of the objective, so accuracy is judged without it.
    const double wild = 10 * quantile(residuals.cwiseAbs(), 0.5) + problem_.loss.epsilon + 1e-3;
    const double noise = 8 * kUnitRoundoff * (1 + largest_diagonal_ * state_.dual.norm());
    Certificate& certificate = solution_.certificate;
    certificate = {0.5 * squared_norm + problem_.totals.dot(now.intercepts), now.gap, 0};
    double tame_objective = certificate.objective;
    for (Index k = 0; k < length(present_); ++k) {
      const Index i = present_[k];
      certificate.objective += problem_.row_loss(i, residuals[k]);
      tame_objective += problem_.row_loss(i, std::clamp(residuals[k], -wild, wild));
      certificate.rounding += problem_.gap_from_noise(i, residuals[k], noise);
    }
    const double size = std::min(std::abs(certificate.objective), std::abs(tame_objective));
    // On a small problem the extra digits cost next to nothing, unless a rough fit was asked for.
    const double overshoot = length(present_) <= 1000 && limits_.tolerance < 1e-4 ? 1e-3 : 1;
    return overshoot * limits_.tolerance * size + certificate.rounding;
  }

  Index block_size(Index free_rows) const {
    const auto fits_cache =
        static_cast<Index>(std::sqrt(std::min(limits_.cache_mb, 1e3) * 0x1p17 / 3));
    return std::min(
        {2 * free_rows + 100, length(present_), kLargestBlock, std::max<Index>(fits_cache, 50)});
  }

  // In the unit of Effort::work.
  double block_work(Index free_rows) const {
    // With no bounds, a block takes three factorisations and not some twenty.
    return (problem_.loss.bounded ? 6 : 0.3) * std::pow(as_real(block_size(free_rows)) + 30, 3);
  }

  // Pairs crawl when the kernel is nearly singular or the cost is high. Once they have taken as
  // long as it would, the interior-point method solves exactly for the free and the worst rows.
  void solve_block(const Optimality& now) {
    const Index size = block_size(now.free_rows);
    Vector rank(length(present_));
    for (Index k = 0; k < rank.size(); ++k) {
      const bool first = now.free_rows < size && now.free(present_[k]);
      rank[k] = first ? -kInfinity : -now.violation(present_[k]);
    }
    Rows rows = ascending_order(rank);
    rows.resize(size);
    for (Index& row : rows) row = present_[row];

    const Matrix kernel = whole_.kernel.matrix(pick_rows(whole_.points, rows));
    const Vector before = pick(state_.dual, rows);
    Problem block = problem_.subset(rows);
    block.y = pick(state_.residual, rows) + kernel * before;
    block.totals.setZero();
    for (Index k = 0; k < size; ++k) block.totals[block.group(k)] += before[k];
    KernelSystem system(kernel, block);
    const DualSolution found = interior_point(block, system, {1e-9, 100}, runtime_);
    effort_.steps += found.iterations;

    const auto dual_objective = [&](const Vector& dual) {
      double value = -0.5 * dual.dot(kernel * dual);
      for (Index k = 0; k < size; ++k) value += block.dual_gain(k, block.y[k], dual[k]);
      return value;
    };
    // Near the optimum the two values agree to rounding, and the certificate has to decide.
    if (!(dual_objective(found.dual) > dual_objective(before)) &&
        !(found.certificate.relative_gap() <= 1e-11)) {
      return;
    }
    solution_.dual = state_.dual;
    for (Index k = 0; k < size; ++k) solution_.dual[rows[k]] = found.dual[k];
    state_.dual = feasible_dual(problem_, &solution_);
  }

  const KernelProblem& whole_;
  const Problem& problem_;
  const Limits& limits_;
  const Runtime& runtime_;
  Rows present_;
  double largest_diagonal_;
  Expansion& expansion_;
  DualState state_;
  Solution solution_;
  std::optional<Descent<float>> single_;
  std::optional<Descent<double>> double_;
  Effort effort_;
  double first_gap_ = 0;
  double final_gap_ = 0;
};

}  // namespace

Solution solve_kernel(const KernelProblem& whole, const Limits& limits, const Solution* start,
                      Expansion& expansion, const Runtime& runtime) {
  return Solver(whole, limits, expansion, runtime).solve(start);
}

}  // namespace svrtrim
