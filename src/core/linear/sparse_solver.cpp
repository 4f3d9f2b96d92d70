// Each round pulls the dual values towards those of the last, which rounds the loss's corners over
// some width. The rounded problem is piecewise quadratic, and only the rows on a rounded corner
// curve it, so its Newton steps are found by conjugate gradients over those rows alone.
#include "core/linear/sparse_solver.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/linear/sparse_passes.h"

namespace svrtrim {
namespace {

constexpr Index kMostSteps = 3000;
// Steps in which the gap must fall by a tenth.
constexpr Index kPatience = 300;
constexpr Index kMostProducts = 300;
// A refit goes back to a width this many times that at which the last fit ended.
constexpr double kWarmWidening = 30;
// Responses are standardised. What lies beyond this does not count towards the objective's size,
// or one wild row would excuse any error in the rest.
constexpr double kWildResponse = 10;

// The sums of weight * x and of weight * x^2, for each column.
template <typename Weight>
Lanes<2> column_moments(const SparsePass& pass, Index cols, Weight weight) {
  return pass.sum<Lanes<2>>(2, cols, [&](Index i, const SparseRow& row, Lanes<2>& sum) {
    const double own = weight(i);
    row.for_each([&](Index j, double value) { sum.col(j) += own * value * Lane<2>(1, value); });
  });
}

// Vectors of coefficients hold w, and then two intercepts.
class Lagrangian {
 public:
  Lagrangian(const SparseRows& x, const Problem& problem, const Vector& factors,
             const Runtime& runtime)
      : theta(Vector::Zero(x.cols() + 2)),
        x_(x),
        problem_(problem),
        factors_(factors),
        runtime_(runtime),
        cols_(x.cols()),
        present_(count_positive(problem.cost)),
        tall_(present_ > (factors.array() > 0).count()) {}

  // Wide enough that the first round is an easy problem.
  double cold_width(const Vector& squares) const {
    if (!problem_.loss.bounded) return 0;
    const double size =
        (problem_.y.array().abs().min(kWildResponse) * presence(problem_.cost)).sum();
    const bool ample = present_ > 3 * cols_ && size > 0;
    const double reach =
        0.1 * squares.sum() / as_real(std::min(present_, std::max<Index>(cols_, 1)));
    return std::max({size / as_real(present_), ample ? 0 : reach, 1e-100});
  }

  // Starts afresh from theta, which also clears the rounding in the running sums.
  void restart() {
    fitted = image(theta);
    dual = long_vector(Vector::Zero(problem_.rows()));
    pull_.setZero(cols_ + 2);
    update_dual();
  }

  void next_round(double narrower) {
    shares = (problem_.cost.array() > 0).select(dual.cwiseQuotient(problem_.cost), 0.0);
    width = narrower;
    update_dual();
  }

  // One Newton step, to this relative accuracy. Returns about how far the rounded objective fell.
  double step(double accuracy) {
    const Vector slope = gradient();
    const Vector direction = newton_direction(slope, accuracy);
    const double descent = -slope.dot(direction);
    if (!(descent > 0)) return 0;
    const Vector change = image(direction);
    const double length = best_length(direction, change, descent);
    theta += length * direction;
    fitted += length * change;
    update_dual();
    return 0.5 * descent * std::max(length, 1.0);
  }

  struct Progress {
    Certificate certificate;
    double row_gap;  // The part of the gap that only another round can close.
    double move;     // The penalty on this round's change in the dual values.
    double size;     // Of the objective, without what wild rows add.
  };

  Progress progress() const {
    const Vector slope = gradient();
    Certificate sums{0.5 * theta.head(cols_).squaredNorm() + totals().dot(theta.tail<2>()), 0, 0};
    double tame = sums.objective;
    double move = 0;
    for (Index i = 0; i < problem_.rows(); ++i) {
      if (problem_.cost[i] == 0) continue;
      const double residual = problem_.y[i] - fitted[i];
      const double loss = problem_.row_loss(i, residual);
      sums.objective += loss;
      const bool wild = problem_.loss.bounded && std::abs(problem_.y[i]) > kWildResponse;
      tame += wild ? std::min(loss, kWildResponse * problem_.cost[i]) : loss;
      move += 0.5 * width * std::pow(dual[i] - problem_.cost[i] * shares[i], 2) / problem_.cost[i];
      sums.gap += loss - problem_.dual_gain(i, residual, dual[i]);
      sums.rounding +=
          problem_.gap_from_noise(i, residual, 8 * kUnitRoundoff * std::abs(fitted[i]));
    }
    const double row_gap = sums.gap - sums.rounding;
    // An intercept has no penalty, so its imbalance is charged as if it could move by its own size.
    const double unit = std::sqrt(fitted.squaredNorm() / as_real(fitted.size()));
    sums.gap += 0.5 * slope.head(cols_).squaredNorm() +
                (slope.tail<2>().array().abs() * (unit + theta.tail<2>().array().abs())).sum();
    return {sums, row_gap, move, std::abs(tame)};
  }

  Vector theta;
  Vector shares;  // Of the last round: each dual value over its cost.
  double width = 0;
  Vector fitted;
  Vector dual;

 private:
  Eigen::Vector2d totals() const {
    Eigen::Vector2d used = Eigen::Vector2d::Zero();
    used.head(problem_.groups()) = problem_.totals.head(problem_.groups());
    return used;
  }

  // Problem::best_dual() for the rounded loss, over the cost.
  double share_at(Index i, double residual) const {
    const double shifted = residual + width * shares[i];
    const double share = std::max(problem_.excess(i, shifted), 0.0) / span();
    return std::copysign(problem_.loss.bounded ? std::min(share, 1.0) : share, shifted);
  }

  double span() const { return problem_.loss.softness + width; }

  Vector image(const Vector& v) const {
    const Vector slopes = v.head(cols_).cwiseProduct(factors_);
    Vector values = long_vector(problem_.rows());
    SparsePass(x_, runtime_).for_each([&](Index i, const SparseRow& row) {
      values[i] = row.dot(slopes) + v[cols_ + problem_.group(i)];
    });
    return values;
  }

  // Z'u over these rows, where u(i, row) is a row's number.
  template <typename Number>
  Vector transposed(const Rows& rows, Number u) const {
    auto sum = SparsePass(x_, runtime_, &rows)
                   .sum<Vector>(cols_ + 2, 1, [&](Index i, const SparseRow& row, Vector& own) {
                     const double value = u(i, row);
                     row.add_to(own, value);
                     own[cols_ + problem_.group(i)] += value;
                   });
    sum.head(cols_).array() *= factors_.array();
    sum.tail(2 - problem_.groups()).setZero();
    return sum;
  }

  // Most dual values stay on their bounds, so Z'dual is updated from the others.
  void update_dual() {
    const auto best = [&](Index i) { return share_at(i, problem_.y[i] - fitted[i]); };
    const bool smooth = problem_.loss.epsilon == 0 && !problem_.one_sided();
    Rows changed;
    active_.clear();
    for (Index i = 0; i < problem_.rows(); ++i) {
      if (problem_.cost[i] == 0) continue;
      const double share = best(i);
      if (problem_.cost[i] * share != dual[i]) changed.push_back(i);
      if ((smooth || share != 0) && (std::abs(share) < 1 || !problem_.loss.bounded)) {
        active_.push_back(i);
      }
    }
    pull_ += transposed(changed, [&](Index i, const SparseRow&) {
      const double before = std::exchange(dual[i], problem_.cost[i] * best(i));
      return dual[i] - before;
    });
  }

  Vector gradient() const {
    Vector slope = theta - pull_;
    slope.tail<2>() = totals() - pull_.tail<2>();
    return slope;
  }

  Vector newton_direction(const Vector& slope, double accuracy) const {
    const auto curvature = [&](Index i) { return problem_.cost[i] / span(); };
    Vector diagonal = Vector::Ones(cols_ + 2);
    Eigen::Array2d masses = Eigen::Array2d::Zero();
    for (const Index i : active_) masses[problem_.group(i)] += curvature(i);
    // An intercept with no active row has no curvature, so it borrows one row's.
    diagonal.tail<2>() =
        (masses == 0).cast<double>() * (problem_.cost.sum() / as_real(present_) / span());
    diagonal.tail(2 - problem_.groups()).setZero();
    masses += diagonal.tail<2>().array();
    // The preconditioner centres the columns. It scales them only if the rows outnumber them, since
    // the steps otherwise stay among the few directions that the rows span.
    const Lanes<2> moments = column_moments(SparsePass(x_, runtime_, &active_), cols_, curvature);
    Vector means = Vector::Zero(cols_);
    if (problem_.groups() > 0) means = moments.row(0).transpose() * factors_.array() / masses.sum();
    Array scales = Array::Ones(cols_);
    if (tall_) {
      scales += (moments.row(1).transpose() * factors_.array().square() -
                 masses.sum() * means.array().square())
                    .max(0);
    }
    const auto preconditioned = [&](const Vector& v) {
      Vector result = Vector::Zero(cols_ + 2);
      result.head(cols_) = (v.head(cols_) - v.tail<2>().sum() * means).array() / scales;
      const double shift = means.dot(result.head(cols_));
      for (Index g = 0; g < problem_.groups(); ++g)
        result[cols_ + g] = v[cols_ + g] / masses[g] - shift;
      return result;
    };

    Vector direction = Vector::Zero(cols_ + 2);
    Vector residual = -slope;
    Vector search = preconditioned(residual);
    double size = residual.dot(search);
    const double enough = accuracy * accuracy * size;
    for (Index k = 0; k < kMostProducts && size > enough; ++k) {
      const Vector slopes = search.head(cols_).cwiseProduct(factors_);
      const Vector product =
          diagonal.cwiseProduct(search) + transposed(active_, [&](Index i, const SparseRow& row) {
            return curvature(i) * (row.dot(slopes) + search[cols_ + problem_.group(i)]);
          });
      const double length = size / search.dot(product);
      direction += length * search;
      residual -= length * product;
      const Vector next = preconditioned(residual);
      const double before = std::exchange(size, residual.dot(next));
      search = next + size / before * search;
    }
    return direction;
  }

  // Finds where the derivative along the direction, which rises from -descent, is near zero.
  double best_length(const Vector& direction, const Vector& change, double descent) const {
    const double penalty = direction.head(cols_).squaredNorm();
    const auto derivative = [&](double length) {
      runtime_.poll();
      double sum = length * penalty - descent;
      for (Index i = 0; i < problem_.rows(); ++i) {
        const double residual = problem_.y[i] - (fitted[i] + length * change[i]);
        sum += (dual[i] - problem_.cost[i] * share_at(i, residual)) * change[i];
      }
      return sum;
    };
    std::pair<double, double> low{0, -descent};
    std::pair<double, double> high{kInfinity, kInfinity};
    double length = 1;
    for (int trial = 0; trial < 50; ++trial) {
      const double value = derivative(length);
      if (std::abs(value) <= 0.1 * descent) return length;
      (value < 0 ? low : high) = {length, value};
      const double share = std::clamp(low.second / (low.second - high.second), 0.1, 0.9);
      length = high.first < kInfinity ? low.first + share * (high.first - low.first) : 2 * length;
    }
    return low.first;
  }

  const SparseRows& x_;
  const Problem& problem_;
  const Vector& factors_;
  const Runtime& runtime_;
  Index cols_;
  Index present_;
  bool tall_;
  Vector pull_;  // Z'dual
  Rows active_;  // The rows on a rounded corner.
};

// Takes rounds until the gap is within the tolerance. Returns the number of Newton steps.
Index converge(Lagrangian& state, const Limits& limits, const Runtime& runtime) {
  std::pair<double, Index> mark{kInfinity, 0};  // The gap when it last fell.
  double last_move = kInfinity;
  bool last_round = false;
  Index steps = 0;
  for (Index in_round = 1; steps < std::min(limits.max_iterations, kMostSteps); ++in_round) {
    // The last round has only stationarity to gain, which rough steps approach slowly.
    const double gain = state.step(last_round ? 0.01 : 0.1);
    ++steps;
    const auto [certificate, row_gap, move, size] = state.progress();
    if (!std::isfinite(certificate.gap)) throw Overflow();
    const double allowed = limits.tolerance * size;
    if (certificate.relative_gap() <= limits.tolerance && row_gap <= allowed) break;
    if (certificate.gap < 0.9 * mark.first) mark = {certificate.gap, steps};
    if (steps - mark.second > kPatience) break;
    runtime.report(std::log(std::max(certificate.relative_gap(), limits.tolerance)) /
                   std::log(limits.tolerance));
    last_round = row_gap <= 0.7 * allowed;
    if (last_round || gain > 0.1 * move) continue;
    // A narrower width makes the next round harder, so it is taken only when rounds gain little.
    const bool slow = move > 0.4 * std::exchange(last_move, move);
    state.next_round(state.width / (slow ? (in_round == 1 ? 4 : 2) : 1));
    in_round = 0;
  }
  return steps;
}

}  // namespace

Vector SparseSolver::squares(const Problem& problem, const Vector& factors) const {
  const Lanes<2> moments =
      column_moments(SparsePass(x_, runtime_), x_.cols(), [&](Index i) { return problem.cost[i]; });
  Array sums = moments.row(1);
  const Array totals = moments.row(0);
  if (problem.groups() > 0) {
    sums = (sums - totals * (totals / problem.cost.sum())).max(kUnitRoundoff * sums);
  }
  if (!sums.allFinite()) throw Overflow();
  return sums * factors.array().square();
}

Solution SparseSolver::solve(const Problem& problem, const Vector& factors, const Limits& limits,
                             const Solution* start) {
  const Index cols = x_.cols();
  Lagrangian state(x_, problem, factors, runtime_);
  state.width = state.cold_width(squares(problem, factors));
  if (start != nullptr && shares_.size() > 0) {
    state.theta << (factors.array() > 0).select(start->slopes.cwiseQuotient(factors), 0.0),
        start->intercepts;
    state.shares = std::move(shares_);
    const double warm = kWarmWidening * relative_width_ * state.theta.head(cols).norm();
    if (warm > 0) state.width = std::min(state.width, warm);
  } else {
    state.shares = long_vector(Vector::Zero(problem.rows()));
  }
  shares_.resize(0);
  state.restart();

  Solution solution;
  solution.iterations = converge(state, limits, runtime_);
  state.restart();
  solution.certificate = state.progress().certificate;
  solution.slopes = state.theta.head(cols).cwiseProduct(factors);
  solution.intercepts = state.theta.tail<2>();
  solution.norm = state.theta.head(cols).norm();
  solution.fitted = std::move(state.fitted);
  solution.dual = std::move(state.dual);
  // Collinear columns go unnoticed, so this is an upper bound.
  solution.rank =
      std::min((factors.array() > 0).count() + problem.groups(), count_positive(problem.cost));
  shares_ = std::move(state.shares);
  relative_width_ = solution.norm > 0 ? state.width / solution.norm : 0;
  return solution;
}

}  // namespace svrtrim
