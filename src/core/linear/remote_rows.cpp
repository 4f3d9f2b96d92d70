#include "core/linear/remote_rows.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/data/quantiles.h"
#include "core/linear/screening.h"
#include "core/linear/whitening.h"
#include "core/simd/products.h"

namespace svrtrim {
namespace {

// The share of the sample, nearest an edge, whose density stands for the loss's curvature.
constexpr double kWindowShare = 0.25;
// The share of that curvature that is spread over all rows, so that no direction lacks it.
constexpr double kPooledShare = 0.1;

Problem problem_of(const FetchedRows& rows, const Loss& loss) {
  return {rows.y, rows.cost, Vector(), loss};
}

class RemoteRows : public RowSource {
 public:
  RemoteRows(const RemoteTable& table, const RemoteProblem& posed, const LinearProblem& sampled,
             const Runtime& runtime)
      : table_(table), posed_(posed), sampled_(sampled), runtime_(runtime) {}

  Index present() const override { return std::lround(posed_.distinct.sum()); }

  double width_for(const Vector& theta, Index size) const override {
    const Vector fitted = product(posed_.sample.design, theta);
    if (!posed_.loss.bounded) return kInfinity;
    const Vector distances = edge_distances(sampled_.problem, fitted, posed_.sample.sensitivity);
    return past_ties(value_at_mass(distances, posed_.distinct, as_real(size)), fitted);
  }

  Screened screen(const Vector& theta, double width) override {
    filter_.theta = theta;
    filter_.width = width;
    const FoldedRows folded = table_.fold(filter_);
    FetchedRows near{Matrix(0, theta.size()), {}, {}, {}};
    if (posed_.loss.bounded) near = table_.fetch(filter_);
    near.y -= product(near.design, theta);
    const StandardisedColumns design(near.design);
    const Problem problem = problem_of(near, posed_.loss);
    const Matrix& basis = sampled_.basis;
    Band band(
        {design, problem, sampled_.regulariser, basis, sampled_.basis_penalty, sampled_.total_cost},
        positive_rows(near.cost), theta, runtime_);
    band.rest.constant += folded.loss;
    band.rest.slope += cross(basis, folded.pull);
    band.rest.curvature += cross(basis, product(folded.curvature, basis));
    double loss = folded.loss;
    for (const Index i : band.rows) loss += problem.row_loss(i, problem.y[i]);
    Vector sensitivity = pick(near.sensitivity, band.rows);
    return {std::move(band), std::move(sensitivity), loss};
  }

  Outside verify(const Vector& theta, const Band& /*band*/, const Vector& /*dual*/) override {
    return table_.verify(filter_, theta);
  }

  bool pin_crossed() override { return false; }

  void pin_most_sensitive(Index count) override {
    filter_.pinned = -value_at_mass(-posed_.sample.sensitivity, posed_.distinct, as_real(count));
  }

 private:
  const RemoteTable& table_;
  const RemoteProblem& posed_;
  const LinearProblem& sampled_;
  const Runtime& runtime_;
  BandFilter filter_;
};

// A Newton step with the table's slope and the sample's curvature. It takes one pass, where a step
// of screening takes two.
void refine_start(const RemoteTable& table, const RemoteProblem& posed,
                  const LinearProblem& sampled, Vector& theta, const Runtime& runtime) {
  const Problem& problem = sampled.problem;
  const Loss& loss = problem.loss;
  const Array sizes = (problem.y - product(posed.sample.design, theta)).cwiseAbs();
  Array density;
  if (loss.softness > 0) {
    density = (sizes < loss.softness).cast<double>() / loss.softness;
  } else {
    const Array distances = (sizes - loss.epsilon).abs();
    const double window = weighted_quantile(distances, problem.cost, kWindowShare);
    if (!(window > 1e-9)) return;
    // Where the window is wider than the tube, a row is near both edges.
    density =
        ((distances < window).cast<double>() + (sizes + loss.epsilon < window).cast<double>()) /
        (2 * window);
  }
  const double mean = problem.cost.dot(density.matrix()) / sampled.total_cost;
  const Vector bend = problem.cost.array() * (density + kPooledShare * (mean - density));
  const Quadratic rest = sampled.regulariser_around(theta);
  const Matrix& basis = sampled.basis;
  const Eigen::LLT<Matrix> hessian(
      cross(basis, product(gram(sampled.design, bend, runtime), basis)) + rest.curvature);
  if (hessian.info() != Eigen::Success) return;
  const Vector move = hessian.solve(Vector(rest.slope + cross(basis, table.pull(theta))));
  // The sample's optimum is within a small share of the noise, which is about 1 / mean.
  if (move.norm() * mean < 0.5) theta += basis * move;
}

}  // namespace

Solution solve_remote(const RemoteTable& table, const RemoteProblem& posed, Vector& theta,
                      const Limits& limits, const Runtime& runtime) {
  const StandardisedColumns design(posed.sample.design);
  const Problem problem = problem_of(posed.sample, posed.loss);
  const double total_cost = problem.cost.sum();
  Matrix products = gram(design, problem.cost / total_cost, runtime);
  Whitening whitening = whiten(products, runtime);
  // Only the whole table can show that no row holds up a direction.
  const bool deficient = !whitening.aliased.empty();
  if (deficient) {
    products = table.gram() / total_cost;
    whitening = whiten(products, runtime);
  }
  const Matrix penalty = posed.penalty.asDiagonal();
  const Matrix basis = least_penalised_basis(whitening, products, penalty);
  const LinearProblem sampled{design,
                              problem,
                              {0, Vector::Zero(theta.size()), penalty},
                              basis,
                              cross(basis, product(penalty, basis)),
                              total_cost};
  // The search moves along the basis only, so it must start within it.
  if (deficient) theta = basis * cross(whitening.transform, products * theta);
  RemoteRows rows(table, posed, sampled, runtime);
  if (posed.loss.bounded && rows.present() > 2 * band_size(rows.present(), theta.size())) {
    refine_start(table, posed, sampled, theta, runtime);
  }
  Solution solution = solve_by_screening(sampled, rows, theta, limits, runtime);
  solution.rank = whitening.rank();
  solution.norm = std::sqrt(theta.cwiseAbs2().dot(posed.penalty));
  return solution;
}

}  // namespace svrtrim
