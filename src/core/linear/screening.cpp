#include "core/linear/screening.h"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <optional>
#include <utility>

#include "core/data/quantiles.h"
#include "core/data/sampling.h"
#include "core/linear/passes.h"
#include "core/linear/start.h"
#include "core/simd/products.h"

namespace svrtrim {
namespace {

// The probe that sets the band's width is sized to hold this many of the band's rows.
constexpr Index kProbeHits = 50;
constexpr Index kLargestProbe = 2500;
constexpr int kNewtonSteps = 6;
// A step that moves no row by more than this share of the band's width will stay within it.
constexpr double kSafeShare = 0.7;

Index inner_band_size(Index rows, Index cols) {
  return std::max<Index>(300, static_cast<Index>(3 * std::sqrt(as_real(rows * cols))));
}

class Screener {
 public:
  Screener(const LinearProblem& whole, const Vector& sensitivity, Index present, Index size,
           const Runtime& runtime)
      : whole_(whole),
        problem_(whole.problem),
        sensitivity_(sensitivity),
        runtime_(runtime),
        present_(present),
        first_size_(size),
        probe_rows_(
            sample_rows(problem_.cost, std::min(kLargestProbe, kProbeHits * present / size))),
        probe_(gather(whole.design, probe_rows_, runtime)) {
    state_.fitted = long_vector(problem_.rows());
    state_.dual = long_vector(problem_.rows());
  }

  // Nothing if the band outgrows the problem or the rounds run out.
  std::optional<Solution> solve(Vector& theta, int rounds, const Limits& limits) {
    Index size = first_size_;
    for (int round = 0; 2 * size < present_ && round < rounds; ++round) {
      Band band = approach(theta, size);
      // Ties can put nearly every row on an edge.
      if (2 * length(band.rows) > present_) break;
      const DualSolution small = solve_band(band, limits);
      state_.iterations += small.iterations;
      runtime_.report(0.8);
      const bool capped = small.iterations >= limits.max_iterations;
      if (!capped && !(small.certificate.relative_gap() <= limits.tolerance)) {
        pin_most_sensitive(size / 2);
        size *= 2;
        continue;
      }
      const Vector next = theta + whole_.basis * band.move;
      const Verification outside =
          verify(whole_.design, problem_, next, band.rows, state_, runtime_);
      state_.certificate = small.certificate;
      state_.certificate.gap += outside.certificate.gap;
      state_.certificate.rounding += outside.certificate.rounding;
      state_.certificate.objective = whole_.regulariser.at(next) + outside.certificate.objective;
      for (Index k = 0; k < length(band.rows); ++k) state_.dual[band.rows[k]] = small.dual[k];
      if (outside.crossed.empty() || capped) {
        theta = next;
        return std::move(state_);
      }
      if (state_.certificate.objective < objective_) theta = next;
      // A few violators join the band for good; many mean that it was too narrow.
      if (4 * length(outside.crossed) < size && round < 6) {
        pinned_.insert(pinned_.end(), outside.crossed.begin(), outside.crossed.end());
        size += size / 4;
      } else {
        size *= 2;
      }
    }
    return std::nullopt;
  }

 private:
  // Most of a band's rows do not change sides either, so a large one is screened in its turn.
  DualSolution solve_band(Band& band, const Limits& limits) const {
    const Index size = inner_band_size(band.z.rows(), band.z.cols());
    if (move_ && 3 * size < band.z.rows()) {
      const StandardisedColumns stored(band.z);
      const LinearProblem inner = band.as_whole(stored);
      const Vector sensitivity = pick(sensitivity_, band.rows);
      band.move = *move_;
      std::optional<Solution> found =
          Screener(inner, sensitivity, band.z.rows(), size, runtime_).solve(band.move, 2, limits);
      if (found && found->certificate.relative_gap() <= 0.01 * limits.tolerance) {
        return {std::move(found->dual), found->certificate, found->iterations};
      }
    }
    return band.solve(limits, runtime_, 1e3 * (width_ + (move_ ? move_->norm() : 0)));
  }

  // Takes Newton steps until the optimum should lie within the band around theta.
  Band approach(Vector& theta, Index size) {
    Vector accepted = theta;
    objective_ = kInfinity;
    for (int step = 0;; ++step) {
      runtime_.report(0.2 + 0.1 * step);
      width_ = width_for(theta, size);
      Screen found = screen(whole_.design, problem_, theta, sensitivity_, width_, state_, runtime_);
      const double objective = whole_.regulariser.at(theta) + found.loss;
      if (step > 0 && step <= kNewtonSteps && !(objective <= objective_)) {
        theta = step < kNewtonSteps ? Vector(accepted + 0.3 * (theta - accepted)) : accepted;
        continue;
      }
      accepted = theta;
      objective_ = objective;
      Band band = fold(std::move(found), theta);
      move_ = newton_move(band);
      if (!move_ || step >= kNewtonSteps || stays_inside(band, *move_)) return band;
      theta += whole_.basis * *move_;
    }
  }

  // The width, per unit of sensitivity, that about `size` rows fall within.
  double width_for(const Vector& theta, Index size) const {
    Vector distances = product(probe_, theta);
    const double fitted_size = distances.cwiseAbs().mean();
    for (Index k = 0; k < distances.size(); ++k) {
      const Index i = probe_rows_[k];
      distances[k] = edge_distance(problem_, i, problem_.y[i] - distances[k]) / sensitivity_[i];
    }
    // Rows that tie on an edge are in the band or out of it together.
    return quantile(distances, as_real(size) / as_real(present_)) * (1 + 1e-6) +
           1e-9 * fitted_size + 1e-300;
  }

  Band fold(Screen found, const Vector& theta) {
    const Rows added = add_pinned(found.band);
    found.pull -= cross(gather(whole_.design, added, runtime_), pick(state_.dual, added));
    Band band(whole_, std::move(found.band), theta, runtime_);
    band.problem.y -= pick(state_.fitted, band.rows);
    band.rest.slope += cross(whole_.basis, found.pull);
    band.rest.constant += found.loss;
    for (Index k = 0; k < band.problem.rows(); ++k) {
      band.rest.constant -= band.problem.row_loss(k, band.problem.y[k]);
    }
    if (problem_.loss.softness > 0) {
      Vector bend = problem_.cost / problem_.loss.softness;
      if (problem_.loss.bounded)
        bend = without(bend, state_.dual.array().abs() >= problem_.cost.array());
      for (const Index i : band.rows) bend[i] = 0;
      band.rest.curvature +=
          cross(whole_.basis, product(gram(whole_.design, bend, runtime_), whole_.basis));
    }
    return band;
  }

  // An unbounded band usually lacks the few rows that hold up a direction, as of a rare level.
  void pin_most_sensitive(Index count) {
    const double least =
        quantile(pick(sensitivity_, probe_rows_), 1 - as_real(count) / as_real(present_));
    const Rows far = rows_where(sensitivity_.size(), [&](Index i) {
      return sensitivity_[i] > least && problem_.cost[i] > 0;
    });
    pinned_.insert(pinned_.end(), far.begin(), far.end());
  }

  // Returns the pinned rows that were not in the band already.
  Rows add_pinned(Rows& band) {
    std::sort(pinned_.begin(), pinned_.end());
    pinned_.erase(std::unique(pinned_.begin(), pinned_.end()), pinned_.end());
    Rows added;
    std::set_difference(pinned_.begin(), pinned_.end(), band.begin(), band.end(),
                        std::back_inserter(added));
    const auto middle = band.insert(band.end(), added.begin(), added.end());
    std::inplace_merge(band.begin(), middle, band.end());
    return added;
  }

  // The loss's curvature is the density of the rows at its edges, which the band measures.
  std::optional<Vector> newton_move(const Band& band) const {
    const Problem& near = band.problem;
    Vector bend(near.rows());
    Vector dual(near.rows());
    // With no tube the two edges coincide.
    const double jump = near.loss.epsilon == 0 && !near.one_sided() ? 2 : 1;
    for (Index k = 0; k < near.rows(); ++k) {
      dual[k] = near.best_dual(k, near.y[k]);
      bend[k] = near.loss.softness > 0
                    ? 0.5 / near.curvature(k)
                    : jump * near.cost[k] / (2 * width_ * sensitivity_[band.rows[k]]);
    }
    Eigen::LLT<Matrix> hessian;
    const Matrix curvature =
        gram(StandardisedColumns(band.z), bend, runtime_) + band.rest.curvature;
    if (!factor_with_jitter(curvature, hessian)) return std::nullopt;
    Vector move = hessian.solve(Vector(band.rest.slope + cross(band.z, dual)));
    // A direction with no row in the band has almost no curvature; it waits for a wider band.
    if (!(move.norm() < 1e3 * width_)) return std::nullopt;
    return move;
  }

  bool stays_inside(const Band& band, const Vector& move) const {
    const Array shift = product(band.z, move).array().abs();
    return (shift <= kSafeShare * width_ * pick(sensitivity_, band.rows).array()).all();
  }

  const LinearProblem& whole_;
  const Problem& problem_;
  const Vector& sensitivity_;
  const Runtime& runtime_;
  Index present_;
  Index first_size_;
  Rows probe_rows_;
  Matrix probe_;
  Rows pinned_;
  Solution state_;
  double width_ = 0;
  std::optional<Vector> move_;  // The Newton step from the last band.
  double objective_ = kInfinity;
};

}  // namespace

Index band_size(Index rows, Index cols) {
  const double root = std::sqrt(as_real(rows * cols));
  // A wider band saves a pass over the rows, but only while it is a small share of them.
  return std::max(sample_size(cols),
                  static_cast<Index>(std::clamp(0.1 * as_real(rows), 3 * root, 5 * root)));
}

Solution solve_by_screening(const LinearProblem& whole, const Vector& sensitivity, Vector& theta,
                            const Limits& limits, const Runtime& runtime) {
  const Index present = count_positive(whole.problem.cost);
  std::optional<Solution> found =
      Screener(whole, sensitivity, present, band_size(present, theta.size()), runtime)
          .solve(theta, 40, limits);
  return found ? std::move(*found) : solve_on_all_rows(whole, theta, limits, runtime);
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
