#include "core/model/sparse_engine.h"

#include <algorithm>
#include <utility>

#include "core/linear/sparse_solver.h"

namespace svrtrim {
namespace {

constexpr Index kFewColumns = 100;
constexpr Index kLargestSystem = 1000;
constexpr double kSmallCells = 5e6;

// Centring would fill the zeros in, and only moves the intercept, so the columns stay as they are.
class SparseEngine : public Engine {
 public:
  SparseEngine(Columns x, const Vector& weights, const ModelSpec& spec, const Runtime& runtime)
      : x_(std::move(x)),
        spec_(spec),
        runtime_(runtime),
        scaling_(scaling_for(weights)),
        solver_(x_.sparse->by_row(runtime), runtime) {}

  Solution solve(const Problem& problem, const Limits& limits, const Solution* start) override {
    return solver_.solve(problem, factors(), limits, start);
  }

  bool reweight(const Vector& weights) override {
    scaling_ = scaling_for(weights);
    return true;
  }

  Predictor predictor(const Solution& solution) const override {
    return {0, solution.slopes, spec_.kernel, scaling_, {}};
  }

  // A typical column's, against the loss of all the rows that it moves. The dense engine's far
  // safer figure would only slow this solver down.
  double penalty_per_unit_fit(const Problem& problem) override {
    const double mean_cost = problem.cost.sum() / as_real(count_positive(problem.cost));
    const Array squares = solver_.squares(problem, factors()) / mean_cost;
    return (squares > 0).select(squares.inverse(), 0.0).sum() /
           as_real(std::max<Index>(scaling_.varying(), 1));
  }

  std::optional<Index> dimension() const override { return scaling_.varying(); }

 private:
  Scaling scaling_for(const Vector& weights) const {
    Scaling scaling = robust_scaling(x_, weights, runtime_);
    return spec_.intercept ? scaling : uncentred(std::move(scaling));
  }

  Vector factors() const {
    return spec_.scale ? scaling_.factors() : Vector((scaling_.spread.array() > 0).cast<double>());
  }

  Columns x_;
  ModelSpec spec_;
  const Runtime& runtime_;
  Scaling scaling_;
  SparseSolver solver_;
};

}  // namespace

bool needs_first_order(Index rows, Index cols) {
  const bool small =
      as_real(rows) * as_real(cols) <= kSmallCells && std::min(rows, cols) <= kLargestSystem;
  return cols > kFewColumns && !small;
}

std::unique_ptr<Engine> make_sparse_engine(const Columns& x, const Vector& weights,
                                           const ModelSpec& spec, const Runtime& runtime) {
  return std::make_unique<SparseEngine>(x, weights, spec, runtime);
}

}  // namespace svrtrim
