#include "core/kernel/smo_steps.h"

#include <algorithm>
#include <cmath>

namespace svrtrim {
namespace {

constexpr double kLeastBend = 1e-12;
// What many steps can add to the rounding error of a dual value.
constexpr double kDrift = 1e-13;
// Overshooting each pair's own optimum cuts the zigzag, and still gains on every step.
constexpr double kRelaxation = 1.7;

}  // namespace

template <typename Real>
SmoSteps<Real>::SmoSteps(const KernelProblem& whole, const MatrixOf<Real>& by_point,
                         const Rows& rows, const Eigen::Vector2d& intercepts, DualState& state,
                         RowCache<Real>& cache, Team& team)
    : problem_(whole.problem),
      kernel_(whole.kernel),
      shared_(whole.shared),
      state_(state),
      cache_(cache),
      team_(team),
      run_starts_{0},
      by_point_(by_point),
      parts_(team.threads()) {
  for (Index g = 0; g < std::max<Index>(problem_.groups(), 1); ++g) {
    for (const Index i : rows) {
      if (problem_.group(i) == g) row_of_.push_back(i);
    }
    row_of_.resize(simd::padded(length(row_of_)), -1);
    run_starts_.push_back(length(row_of_));
  }
  const Index slots = length(row_of_);
  points_ = MatrixOf<Real>::Zero(slots, by_point.rows());
  first_residual_ = origin_ = Vector::Zero(slots);
  residual_ = zeros_ = diagonal_ = VectorOf<Real>::Zero(slots);
  rise_ = VectorOf<Real>::Constant(slots, std::numeric_limits<Real>::infinity());
  fall_ = -rise_;
  places_.assign(slots, 0);
  for (Index slot = 0; slot < slots; ++slot) {
    const Index i = row_of_[slot];
    if (i < 0) continue;
    points_.row(slot) = by_point.col(i);
    if (shared_) places_[slot] = (*shared_.places)[i];
    first_residual_[slot] = state.residual[i];
    origin_[slot] = state.residual[i] - intercepts[problem_.group(i)];
    diagonal_[slot] = static_cast<Real>(problem_.curvature(i));
    move(slot, 0);
  }
  diagonal_ += kernel_.diagonal(points_.template cast<double>()).template cast<Real>();
  cache_.reset(slots);
  apply(0, zeros_.data(), zeros_.data(), 0, {nullptr, true});
}

template <typename Real>
Index SmoSteps<Real>::take(Index count) {
  Index taken = 0;
  team_.run(length(row_of_) * Index{sizeof(Real)} / Index{sizeof(double)}, [&] {
    for (; taken < count && violation() > 0; ++taken) {
      problem_.groups() == 0 ? step_single() : step_pair();
    }
  });
  for (Index slot = 0; slot < length(row_of_); ++slot) {
    if (row_of_[slot] >= 0)
      state_.residual[row_of_[slot]] = first_residual_[slot] + residual_[slot];
  }
  return taken;
}

template <typename Real>
double SmoSteps<Real>::violation(Index group) const {
  return extremes_[group].rise.value - extremes_[group].fall.value;
}

template <typename Real>
double SmoSteps<Real>::violation() const {
  if (problem_.groups() == 0) return std::max(extremes_[0].rise.value, -extremes_[0].fall.value);
  return std::max(violation(0), violation(problem_.groups() - 1));
}

template <typename Real>
void SmoSteps<Real>::step_pair() {
  const Index group = problem_.groups() == 2 && violation(1) > violation(0) ? 1 : 0;
  const Index up = extremes_[group].rise.at;
  const Entry up_row = cache_.fetch(up);
  const Index down = choose_partner(group, up, up_row);
  const double slope = extremes_[group].rise.value - (residual_[down] - fall_[down]);
  const double bend = diagonal_[up] + diagonal_[down] - 2 * up_row.values[down];
  const double length =
      std::min({kRelaxation * slope / std::max(bend, kLeastBend), room(up, 1), room(down, -1)});
  move(up, length);
  move(down, -length);
  const Entry down_row = cache_.fetch(down);
  apply(length, up_row.values, down_row.values, down, down_row);
}

template <typename Real>
void SmoSteps<Real>::step_single() {
  const auto [rise, fall] = extremes_[0];
  const double direction = rise.value >= -fall.value ? 1 : -1;
  const simd::Best best = direction > 0 ? rise : fall;
  const double change =
      direction * std::min(std::abs(best.value) / std::max<double>(diagonal_[best.at], kLeastBend),
                           room(best.at, direction));
  move(best.at, change);
  const Entry row = cache_.fetch(best.at);
  apply(change, row.values, zeros_.data(), best.at, row);
}

template <typename Real>
Index SmoSteps<Real>::choose_partner(Index group, Index up, Entry row) {
  const auto search = [&](int part, Index from, Index to) {
    fill(up, row, from, to);
    parts_[part].partner = simd::kernel_loops<Real>().best_partner(
        scan(), row.values, std::max(from, run_starts_[group]),
        std::min(to, run_starts_[group + 1]), static_cast<Real>(extremes_[group].rise.value),
        diagonal_[up]);
  };
  const int parts = team_.split(length(row_of_), std::cref(search));
  simd::Best best = {0, extremes_[group].fall.at};
  for (int part = 0; part < parts; ++part) {
    if (parts_[part].partner.value > best.value) best = parts_[part].partner;
  }
  return best.at;
}

template <typename Real>
double SmoSteps<Real>::room(Index slot, double direction) const {
  const Index i = row_of_[slot];
  const double position = direction * state_.dual[i];
  if (position < 0 && problem_.loss.epsilon > 0) return -position;
  return (direction > 0 ? problem_.upper(i) : -problem_.lower(i)) - position;
}

template <typename Real>
void SmoSteps<Real>::move(Index slot, double change) {
  const Index i = row_of_[slot];
  double& dual = state_.dual[i];
  dual = std::clamp(dual + change, problem_.lower(i), problem_.upper(i));
  // A value that is a rounding error off a bound or the kink would count as free, and would pin an
  // intercept that belongs midway in its range.
  for (const double stop : {problem_.lower(i), 0.0, problem_.upper(i)}) {
    if (std::abs(dual - stop) <= kDrift * std::abs(change) + 2 * kUnitRoundoff * std::abs(dual))
      dual = stop;
  }
  rise_[slot] = static_cast<Real>(rise_threshold(problem_, i, dual) - origin_[slot]);
  fall_[slot] = static_cast<Real>(fall_threshold(problem_, i, dual) - origin_[slot]);
}

template <typename Real>
void SmoSteps<Real>::fill(Index slot, Entry row, Index from, Index to) const {
  if (row.filled) return;
  if (shared_) {
    const double* column = shared_.column(row_of_[slot]);
    for (Index other = from; other < to; ++other)
      row.values[other] = static_cast<Real>(column[places_[other]]);
    return;
  }
  simd::kernel_loops<Real>().row(kernel_panel(kernel_, points_.middleRows(from, to - from)),
                                 by_point_.data() + row_of_[slot] * by_point_.rows(),
                                 row.values + from);
}

template <typename Real>
void SmoSteps<Real>::apply(double length, const Real* up, const Real* down, Index slot, Entry row) {
  const Index runs = svrtrim::length(run_starts_) - 1;
  const auto update = [&](int part, Index from, Index to) {
    fill(slot, row, from, to);
    for (Index g = 0; g < runs; ++g) {
      parts_[part].extremes[g] = simd::kernel_loops<Real>().step_and_scan(
          scan(), up, down, std::max(from, run_starts_[g]), std::min(to, run_starts_[g + 1]),
          static_cast<Real>(length));
    }
  };
  const int parts = team_.split(run_starts_.back(), std::cref(update));
  extremes_ = parts_[0].extremes;
  for (int part = 1; part < parts; ++part) {
    for (Index g = 0; g < runs; ++g) {
      const simd::Extremes& found = parts_[part].extremes[g];
      if (found.rise.value > extremes_[g].rise.value) extremes_[g].rise = found.rise;
      if (found.fall.value < extremes_[g].fall.value) extremes_[g].fall = found.fall;
    }
  }
}

template <typename Real>
simd::DualScan<Real> SmoSteps<Real>::scan() {
  return {residual_.data(), rise_.data(), fall_.data(), diagonal_.data()};
}

template class SmoSteps<float>;
template class SmoSteps<double>;

}  // namespace svrtrim
