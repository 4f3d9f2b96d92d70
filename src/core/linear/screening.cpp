#include "core/linear/screening.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "core/linear/local_rows.h"
#include "core/linear/start.h"
#include "core/simd/products.h"

namespace svrtrim {
namespace {

constexpr int kRounds = 40;
constexpr Index kNarrowestBand = 300;
constexpr int kNewtonSteps = 6;
// A step that moves no row by more than this share of the band's width will stay within it.
constexpr double kSafeShare = 0.7;

Index inner_band_size(Index rows, Index cols) {
  return std::max(kNarrowestBand, static_cast<Index>(3 * std::sqrt(as_real(rows * cols))));
}

struct Effort {
  Index present;
  Index size;  // Of the first band.
  int rounds;
};

std::optional<Solution> screen_local(const LinearProblem& whole, const Vector& sensitivity,
                                     Effort effort, Vector& theta, const Limits& limits,
                                     const Runtime& runtime);

// It reads the regulariser and the basis of `whole`, and meets the rows only through the source.
class Screener {
 public:
  Screener(const LinearProblem& whole, RowSource& rows, const Runtime& runtime)
      : whole_(whole), rows_(rows), runtime_(runtime) {}

  // False if the band outgrows the problem or the rounds run out.
  bool solve(Vector& theta, Index size, int rounds, const Limits& limits) {
    for (int round = 0; 2 * size < rows_.present() && round < rounds; ++round) {
      Screened found = approach(theta, size);
      // Ties can put nearly every row on an edge.
      if (2 * length(found.band.rows) > rows_.present()) break;
      const DualSolution small = solve_band(found, limits);
      iterations += small.iterations;
      runtime_.report(0.8);
      const bool capped = small.iterations >= limits.max_iterations;
      if (!capped && !(small.certificate.relative_gap() <= limits.tolerance)) {
        rows_.pin_most_sensitive(size / 2);
        size *= 2;
        continue;
      }
      const Vector next = theta + whole_.basis * found.band.move;
      const Index crossed = verify(next, found.band, small);
      if (crossed == 0 || capped) {
        theta = next;
        return true;
      }
      if (certificate.objective < objective_) theta = next;
      // A few violators join the band for good; many mean that it was too narrow.
      size += 4 * crossed < size && round < 6 && rows_.pin_crossed() ? size / 4 : size;
    }
    return false;
  }

  // With every row in the band.
  void solve_unfolded(Vector& theta, const Limits& limits) {
    Band band = rows_.screen(theta, kInfinity).band;
    const DualSolution found = band.solve(limits, runtime_);
    iterations += found.iterations;
    theta += whole_.basis * band.move;
    verify(theta, band, found);
  }

  Certificate certificate;
  Index iterations = 0;

 private:
  // Extends the band's certificate to all rows, and returns the number that have changed sides.
  Index verify(const Vector& theta, const Band& band, const DualSolution& small) {
    const Outside outside = rows_.verify(theta, band, small.dual);
    certificate = small.certificate;
    certificate.gap += outside.certificate.gap;
    certificate.rounding += outside.certificate.rounding;
    certificate.objective = whole_.regulariser.at(theta) + outside.certificate.objective;
    return outside.crossed;
  }

  // Most of a band's rows do not change sides either, so a large one is screened in its turn.
  DualSolution solve_band(Screened& found, const Limits& limits) const {
    Band& band = found.band;
    const Index size = inner_band_size(band.z.rows(), band.z.cols());
    if (move_ && 3 * size < band.z.rows()) {
      const StandardisedColumns stored(band.z);
      band.move = *move_;
      std::optional<Solution> inner =
          screen_local(band.as_whole(stored), found.sensitivity, {band.z.rows(), size, 2},
                       band.move, limits, runtime_);
      if (inner && inner->certificate.relative_gap() <= 0.01 * limits.tolerance) {
        return {std::move(inner->dual), inner->certificate, inner->iterations};
      }
    }
    return band.solve(limits, runtime_, 1e3 * (width_ + (move_ ? move_->norm() : 0)));
  }

  // Takes Newton steps until the optimum should lie within the band around theta.
  Screened approach(Vector& theta, Index size) {
    Vector accepted = theta;
    objective_ = kInfinity;
    for (int step = 0;; ++step) {
      runtime_.report(0.2 + 0.1 * step);
      width_ = rows_.width_for(theta, size);
      Screened found = rows_.screen(theta, width_);
      const double objective = whole_.regulariser.at(theta) + found.loss;
      if (step > 0 && step <= kNewtonSteps && !(objective <= objective_)) {
        theta = step < kNewtonSteps ? Vector(accepted + 0.3 * (theta - accepted)) : accepted;
        continue;
      }
      accepted = theta;
      objective_ = objective;
      move_ = newton_move(found);
      if (!move_ || step >= kNewtonSteps || stays_inside(found, *move_)) return found;
      theta += whole_.basis * *move_;
    }
  }

  // The loss's curvature is the density of the rows at its edges, which the band measures.
  std::optional<Vector> newton_move(const Screened& found) const {
    const Band& band = found.band;
    const Problem& near = band.problem;
    Vector bend(near.rows());
    Vector dual(near.rows());
    // With no tube the two edges coincide.
    const double jump = near.loss.epsilon == 0 && !near.one_sided() ? 2 : 1;
    for (Index k = 0; k < near.rows(); ++k) {
      dual[k] = near.best_dual(k, near.y[k]);
      bend[k] = near.loss.softness > 0 ? 0.5 / near.curvature(k)
                                       : jump * near.cost[k] / (2 * width_ * found.sensitivity[k]);
    }
    Cholesky hessian;
    const Matrix curvature =
        gram(StandardisedColumns(band.z), bend, runtime_) + band.rest.curvature;
    if (!hessian.factor(curvature, &runtime_)) return std::nullopt;
    Vector move = hessian.solve(Vector(band.rest.slope + cross(band.z, dual)));
    // A direction with no row in the band has almost no curvature; it waits for a wider band.
    if (!(move.norm() < 1e3 * width_)) return std::nullopt;
    return move;
  }

  bool stays_inside(const Screened& found, const Vector& move) const {
    const Array shift = product(found.band.z, move).array().abs();
    return (shift <= kSafeShare * width_ * found.sensitivity.array()).all();
  }

  const LinearProblem& whole_;
  RowSource& rows_;
  const Runtime& runtime_;
  double width_ = 0;
  std::optional<Vector> move_;  // The Newton step from the last band.
  double objective_ = kInfinity;
};

std::optional<Solution> screen_local(const LinearProblem& whole, const Vector& sensitivity,
                                     Effort effort, Vector& theta, const Limits& limits,
                                     const Runtime& runtime) {
  LocalRows rows(whole, sensitivity, effort.present, effort.size, runtime);
  Screener screener(whole, rows, runtime);
  if (!screener.solve(theta, effort.size, effort.rounds, limits)) return std::nullopt;
  rows.state.certificate = screener.certificate;
  rows.state.iterations = screener.iterations;
  return std::move(rows.state);
}

}  // namespace

Index band_size(Index rows, Index cols) {
  const double root = std::sqrt(as_real(rows * cols));
  // A wider band saves a pass over the rows, but only while it is a small share of them.
  const auto wide = static_cast<Index>(std::clamp(0.1 * as_real(rows), 2 * root, 5 * root));
  return std::max({kNarrowestBand, std::min(sample_size(cols), rows / 4), wide});
}

Solution solve_by_screening(const LinearProblem& whole, const Vector& sensitivity, Vector& theta,
                            const Limits& limits, const Runtime& runtime) {
  const Index present = count_positive(whole.problem.cost);
  const Index size = band_size(present, theta.size());
  std::optional<Solution> found =
      screen_local(whole, sensitivity, {present, size, kRounds}, theta, limits, runtime);
  return found ? std::move(*found) : solve_on_all_rows(whole, theta, limits, runtime);
}

Solution solve_by_screening(const LinearProblem& whole, RowSource& rows, Vector& theta,
                            const Limits& limits, const Runtime& runtime) {
  Screener screener(whole, rows, runtime);
  if (!screener.solve(theta, band_size(rows.present(), theta.size()), kRounds, limits)) {
    screener.solve_unfolded(theta, limits);
  }
  Solution solution;
  solution.certificate = screener.certificate;
  solution.iterations = screener.iterations;
  return solution;
}

Solution solve_on_all_rows(const LinearProblem& whole, Vector& theta, const Limits& limits,
                           const Runtime& runtime) {
  Band all(whole, positive_rows(whole.problem.cost), Vector::Zero(whole.design.cols()), runtime);
  const DualSolution found = all.solve(limits, runtime);
  theta = whole.basis * all.move;
  Solution solution;
  solution.fitted = predict(whole.design, theta, runtime);
  solution.dual = Vector::Zero(whole.problem.rows());
  for (Index k = 0; k < length(all.rows); ++k) solution.dual[all.rows[k]] = found.dual[k];
  solution.certificate = found.certificate;
  solution.iterations = found.iterations;
  return solution;
}

}  // namespace svrtrim
