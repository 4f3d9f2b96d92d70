#include "core/learn/robust_start.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/data/quantiles.h"
#include "core/data/sampling.h"
#include "core/linear/cholesky.h"
#include "core/linear/linear_solver.h"
#include "core/linear/passes.h"
#include "core/profile/robust_distance.h"
#include "core/simd/products.h"

namespace svrtrim {
namespace {

constexpr Index kSampleRows = 300;
constexpr Index kFinalists = 2;
constexpr int kMostConcentrations = 10;
// Products this small take less time than any way to share them out.
constexpr Index kFewColumns = 100;
// With more, a step is costly, and one that leaves this share of its objective is the last.
constexpr double kLittleGain = 0.97;

struct Candidate {
  Vector theta;
  double objective = kInfinity;
};

class Trimmer {
 public:
  Trimmer(Matrix z, Vector y, Vector weights, const Runtime& runtime)
      : z_(std::move(z)),
        features_(z_),
        runtime_(runtime),
        y_(std::move(y)),
        weights_(std::move(weights)),
        equal_weights_(weights_.minCoeff() == weights_.maxCoeff()),
        share_(std::min(0.5 + 0.5 * as_real(z_.cols()) / as_real(z_.rows()), 1.0)) {}

  // The hyperplane through the first rows, in a scrambled order, that are linearly independent.
  // Passing over dependent rows is what lets a start cope with dummies.
  Candidate elemental(Index stream) const {
    const Index p = z_.cols();
    Candidate start{Vector::Zero(p)};
    Matrix directions(p, p);
    Vector row(p);
    Vector loadings(p);
    Index rank = 0;
    for (Index draw = 0; draw < 6 * p + 20 && rank < p; ++draw) {
      const Index i = hashed_below(z_.rows(), draw, 100 + stream);
      row = z_.row(i).transpose();
      loadings.setZero();
      add_cross(directions.leftCols(rank), row, loadings.head(rank));
      auto fresh = directions.col(rank);
      multiply_into(directions.leftCols(rank), loadings.head(rank), fresh);
      fresh = row - fresh;
      const double length = fresh.norm();
      if (!(length > 1e-6 * row.norm())) continue;
      fresh /= length;
      start.theta += fresh * ((y_[i] - row.dot(start.theta)) / length);
      ++rank;
    }
    return start;
  }

  // Reweighted steps towards least absolute deviations. With many columns hardly any elemental set
  // is clean, and this start still resists outliers in the response.
  Candidate absolute() const {
    Candidate start{Vector::Zero(z_.cols())};
    double before = kInfinity;
    for (int step = 0; step < kMostConcentrations; ++step) {
      const Vector residual = residuals(start);
      const double small = 0.3 * quantile(residual.cwiseAbs(), 0.5) + 1e-12;
      if (z_.cols() > kFewColumns && small > kLittleGain * std::exchange(before, small)) break;
      move(start, residual, weights_.array() * small / residual.array().abs().max(small));
    }
    return start;
  }

  // Refits to the best-fitting half, up to `steps` times, and scores the result.
  void concentrate(Candidate& candidate, int steps) const {
    for (int step = 0;; ++step) {
      const Vector residual = residuals(candidate);
      const auto size = residual.cwiseAbs();
      const double limit =
          equal_weights_ ? quantile(size, share_) : weighted_quantile(size, weights_, share_);
      Vector inside(size.size());
      // With no branch, since half the rows are inside.
      for (Index i = 0; i < size.size(); ++i) {
        inside[i] = weights_[i] * static_cast<int>(size[i] <= limit * (1 + 1e-9) + 1e-13);
      }
      const double objective = inside.dot(size.cwiseMin(limit).cwiseAbs2()) / inside.sum();
      const double enough = z_.cols() > kFewColumns ? kLittleGain : 1 - 1e-6;
      const bool settled = step > 0 && !(objective < enough * candidate.objective);
      candidate.objective = std::isnan(objective) ? kInfinity : objective;
      if (settled || step == steps) return;
      move(candidate, residual, inside);
    }
  }

 private:
  Vector residuals(const Candidate& candidate) const {
    Vector values(y_.size());
    multiply_into(z_, candidate.theta, values);
    values = y_ - values;
    return values;
  }

  // Of the rows with a positive weight.
  Matrix products(const Vector& weights) const {
    if (z_.cols() > kFewColumns) return gram(features_, weights, runtime_);
    Rows rows(weights.size() + 1);
    Index count = 0;
    for (Index i = 0; i < weights.size(); count += static_cast<Index>(weights[i++] > 0)) {
      rows[count] = i;
    }
    rows.resize(count);
    Matrix scaled = pick_rows(z_, rows);
    Vector roots = pick(weights, rows);
    roots = roots.cwiseSqrt();
    scaled.array().colwise() *= roots.array();
    Matrix sums = Matrix::Zero(z_.cols(), z_.cols());
    simd::loops().add_cross(panel(scaled), panel(scaled), true, sums.data(), sums.rows());
    sums.triangularView<Eigen::StrictlyLower>() = sums.transpose();
    return sums;
  }

  void move(Candidate& candidate, const Vector& residual, const Vector& weights) const {
    // A trace of damping leaves alone the coefficients that these rows say nothing about.
    Matrix damped = products(weights);
    damped.diagonal().array() += 1e-12 * (damped.diagonal().array() + weights.sum());
    Vector gradient = Vector::Zero(z_.cols());
    add_cross(z_, Vector(weights.cwiseProduct(residual)), gradient);
    Cholesky system;
    if (system.factor(std::move(damped), &runtime_))
      candidate.theta += system.solve(std::move(gradient));
  }

  Matrix z_;
  StandardisedColumns features_;
  const Runtime& runtime_;
  Vector y_;
  Vector weights_;
  bool equal_weights_;
  double share_;
};

// Enough for several clean elemental sets when 40% of the rows are bad, as far as work allows.
Index start_count(Index rows, Index cols) {
  const double wanted = 5 / std::pow(0.6, as_real(cols));
  return static_cast<Index>(std::min(wanted, 2e5 / as_real(rows * cols * cols)));
}

// The columns that trimming the rows could leave with no variation: those of factors, those that
// are mostly one value, and those that share a variable with either.
Rows fragile_columns(const Table& table) {
  const Rows numeric = table.numeric_columns();
  Flags steady = Flags::Zero(table.x.cols());
  for (const Index j : numeric) steady[j] = true;
  for (const Index k : concentrated_columns(table.x.select(numeric))) steady[numeric[k]] = false;
  Flags involved = Flags::Zero(length(table.variables));
  for (Index j = 0; j < steady.size(); ++j) {
    for (const Index k : table.sources[j]) involved[k] = involved[k] || !steady[j];
  }
  return rows_where(steady.size(), [&](Index j) {
    return std::any_of(table.sources[j].begin(), table.sources[j].end(),
                       [&](Index k) { return involved[k]; });
  });
}

Vector least_trimmed_squares(const Features& design, const VectorView& y, const Vector& weights,
                             const Runtime& runtime) {
  const Rows rows = sample_rows(weights, std::max(kSampleRows, 20 * design.cols()));
  const Matrix sample = gather(design, rows, runtime);
  // In these coordinates no step depends on how the factors were coded.
  const Matrix basis = whiten(gram(StandardisedColumns(sample),
                                   pick(weights, rows) / as_real(length(rows)), runtime),
                              runtime)
                           .transform;
  const Index p = basis.cols();
  if (p == 0) return Vector::Zero(design.cols());
  const Trimmer trimmer(gather(design, rows, runtime, &basis), pick(y, rows), pick(weights, rows),
                        runtime);
  std::vector<Candidate> candidates(start_count(length(rows), p) + 1);
  for (Index k = 0; k < length(candidates); ++k) {
    runtime.poll();
    candidates[k] = k == 0 ? trimmer.absolute() : trimmer.elemental(k);
    trimmer.concentrate(candidates[k], 2);
  }
  const auto by_objective = [](const Candidate& a, const Candidate& b) {
    return a.objective < b.objective;
  };
  std::stable_sort(candidates.begin(), candidates.end(), by_objective);
  candidates.resize(std::min(kFinalists, length(candidates)));
  for (Candidate& candidate : candidates) trimmer.concentrate(candidate, kMostConcentrations);
  return basis * std::min_element(candidates.begin(), candidates.end(), by_objective)->theta;
}

}  // namespace

Vector robust_plane(const Table& table, const Scaling& scaling, bool intercept,
                    const Vector& weights, const Runtime& runtime) {
  const StandardisedColumns columns(table.x, scaling);
  Vector theta = least_trimmed_squares(Design(columns, intercept), table.y(), weights, runtime);
  const Rows fragile = fragile_columns(table);
  if (fragile.empty()) return theta;
  const Index groups = intercept ? 1 : 0;
  for (const Index j : fragile) theta[groups + j] = 0;
  Problem problem;
  problem.y = within_reach(table.y() - predict(columns, theta.tail(columns.cols()), runtime));
  problem.cost = weights;
  problem.intercepts = intercept ? Intercepts::kShared : Intercepts::kNone;
  const StandardisedColumns features(
      table.x.select(fragile), {pick(scaling.centre, fragile), pick(scaling.spread, fragile)});
  // So slight a penalty that a level whose rows disagree is fitted between them, not to one.
  LinearSolver solver(features, Vector::Constant(length(fragile), 1e-14), runtime);
  const Solution fit = solver.solve(problem, {1e-6, 100});
  theta.head(groups) = fit.intercepts.head(groups);
  for (Index k = 0; k < length(fragile); ++k) theta[groups + fragile[k]] = fit.slopes[k];
  return theta;
}

}  // namespace svrtrim
