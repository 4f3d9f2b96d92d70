#include "core/kernel/smo_steps.h"

#include <algorithm>
#include <cmath>

namespace svrtrim {
namespace {

constexpr double kLeastBend = 1e-12;
// Overshooting each pair's own optimum cuts the zigzag, and still gains on every step.
constexpr double kRelaxation = 1.5;

}  // namespace

SmoSteps::SmoSteps(const KernelProblem& whole, const Rows& rows, DualState& state, RowCache& cache,
                   Team& team)
    : problem_(whole.problem),
      kernel_(whole.kernel),
      shared_(whole.shared),
      state_(state),
      cache_(cache),
      team_(team),
      run_starts_{0},
      parts_(team.threads()) {
  for (Index g = 0; g < std::max<Index>(problem_.groups(), 1); ++g) {
    for (const Index i : rows) {
      if (problem_.group(i) == g) row_of_.push_back(i);
    }
    row_of_.resize(simd::padded(length(row_of_)), -1);
    run_starts_.push_back(length(row_of_));
  }
  const Index slots = length(row_of_);
  points_ = Matrix::Zero(slots, whole.points.cols());
  residual_ = zeros_ = diagonal_ = Vector::Zero(slots);
  rise_ = Vector::Constant(slots, kInfinity);
  fall_ = -rise_;
  places_.assign(slots, 0);
  for (Index slot = 0; slot < slots; ++slot) {
    const Index i = row_of_[slot];
    if (i < 0) continue;
    points_.row(slot) = whole.points.row(i);
    if (shared_) places_[slot] = (*shared_.places)[i];
    residual_[slot] = state.residual[i];
    diagonal_[slot] = problem_.curvature(i);
    move(slot, 0);
  }
  by_point_ = points_.transpose();
  diagonal_ += kernel_.diagonal(points_);
  cache_.reset(slots);
  apply(0, zeros_.data(), zeros_.data(), 0, {nullptr, true});
}

Index SmoSteps::take(Index count) {
  Index taken = 0;
  team_.run(length(row_of_), [&] {
    while (taken < count && (problem_.groups() == 0 ? step_single() : step_pair())) ++taken;
  });
  for (Index slot = 0; slot < length(row_of_); ++slot) {
    if (row_of_[slot] >= 0) state_.residual[row_of_[slot]] = residual_[slot];
  }
  return taken;
}

bool SmoSteps::step_pair() {
  const auto violation = [&](Index g) { return extremes_[g].rise.value - extremes_[g].fall.value; };
  const Index group = problem_.groups() == 2 && violation(1) > violation(0) ? 1 : 0;
  if (!(violation(group) > 0)) return false;
  const Index up = extremes_[group].rise.at;
  const RowCache::Entry up_row = cache_.fetch(up);
  const Index down = choose_partner(group, up, up_row);
  const double slope = extremes_[group].rise.value - (residual_[down] - fall_[down]);
  const double bend = diagonal_[up] + diagonal_[down] - 2 * up_row.values[down];
  const double length =
      std::min({kRelaxation * slope / std::max(bend, kLeastBend), room(up, 1), room(down, -1)});
  move(up, length);
  move(down, -length);
  const RowCache::Entry down_row = cache_.fetch(down);
  apply(length, up_row.values, down_row.values, down, down_row);
  return true;
}

bool SmoSteps::step_single() {
  const auto [rise, fall] = extremes_[0];
  const double direction = rise.value >= -fall.value ? 1 : -1;
  const simd::Best best = direction > 0 ? rise : fall;
  if (!(direction * best.value > 0)) return false;
  const double change =
      direction * std::min(std::abs(best.value) / std::max(diagonal_[best.at], kLeastBend),
                           room(best.at, direction));
  move(best.at, change);
  const RowCache::Entry row = cache_.fetch(best.at);
  apply(change, row.values, zeros_.data(), best.at, row);
  return true;
}

Index SmoSteps::choose_partner(Index group, Index up, RowCache::Entry row) {
  const auto search = [&](int part, Index from, Index to) {
    fill(up, row, from, to);
    parts_[part].partner = simd::kernel_loops<double>().best_partner(
        scan(), row.values, std::max(from, run_starts_[group]),
        std::min(to, run_starts_[group + 1]), extremes_[group].rise.value, diagonal_[up]);
  };
  const int parts = team_.split(length(row_of_), std::cref(search));
  simd::Best best = {0, extremes_[group].fall.at};
  for (int part = 0; part < parts; ++part) {
    if (parts_[part].partner.value > best.value) best = parts_[part].partner;
  }
  return best.at;
}

double SmoSteps::room(Index slot, double direction) const {
  const Index i = row_of_[slot];
  const double position = direction * state_.dual[i];
  if (position < 0 && problem_.loss.epsilon > 0) return -position;
  return (direction > 0 ? problem_.upper(i) : -problem_.lower(i)) - position;
}

void SmoSteps::move(Index slot, double change) {
  const Index i = row_of_[slot];
  double& dual = state_.dual[i];
  // A move that uses up the room must land on the bound, not a rounding error short of it.
  if (change != 0 && change == problem_.upper(i) - dual) {
    dual = problem_.upper(i);
  } else if (change != 0 && change == problem_.lower(i) - dual) {
    dual = problem_.lower(i);
  } else {
    dual += change;
  }
  rise_[slot] = rise_threshold(problem_, i, dual);
  fall_[slot] = fall_threshold(problem_, i, dual);
}

void SmoSteps::fill(Index slot, RowCache::Entry row, Index from, Index to) const {
  if (row.filled) return;
  if (shared_) {
    const double* column = shared_.column(row_of_[slot]);
    for (Index other = from; other < to; ++other) row.values[other] = column[places_[other]];
    return;
  }
  kernel_.row(points_.middleRows(from, to - from), by_point_.data() + slot * by_point_.rows(),
              row.values + from);
}

void SmoSteps::apply(double length, const double* up, const double* down, Index slot,
                     RowCache::Entry row) {
  const Index runs = svrtrim::length(run_starts_) - 1;
  const auto update = [&](int part, Index from, Index to) {
    fill(slot, row, from, to);
    for (Index g = 0; g < runs; ++g) {
      parts_[part].extremes[g] = simd::kernel_loops<double>().step_and_scan(
          scan(), up, down, std::max(from, run_starts_[g]), std::min(to, run_starts_[g + 1]),
          length);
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

simd::DualScan<double> SmoSteps::scan() {
  return {residual_.data(), rise_.data(), fall_.data(), diagonal_.data()};
}

}  // namespace svrtrim
