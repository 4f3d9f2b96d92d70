#include "core/model/engine.h"

#include <utility>

#include "core/data/sparse_columns.h"
#include "core/kernel/landmarks.h"
#include "core/kernel/low_rank.h"
#include "core/kernel/smo.h"
#include "core/linear/linear_solver.h"
#include "core/linear/passes.h"
#include "core/model/panel_engine.h"
#include "core/model/sparse_engine.h"
#include "core/panel/panel_system.h"

namespace svrtrim {
namespace {

// The solver always works on standardised columns; `scale` decides only what is penalised.
class LinearEngine : public Engine {
 public:
  LinearEngine(const Columns& x, const Vector& weights, const ModelSpec& spec,
               const Runtime& runtime)
      : x_(x),
        spec_(spec),
        runtime_(runtime),
        working_(scaling_for(weights)),
        current_(working_),
        features_(x, working_),
        solver_(features_, penalty(), runtime) {}

  Solution solve(const Problem& problem, const Limits& limits, const Solution* start) override {
    return solver_.solve(problem, limits, start);
  }

  bool reweight(const Vector& weights) override {
    if (!solver_.geometry_suits(weights)) return false;
    if (spec_.scale) current_ = scaling_for(weights);
    solver_.set_penalty(penalty());
    return current_.varying() == working_.varying();
  }

  Predictor predictor(const Solution& solution) const override {
    const Vector slopes = solution.slopes.cwiseProduct(working_.factors());
    return {-slopes.dot(working_.centre), slopes, spec_.kernel, current_, {}};
  }

  double penalty_per_unit_fit(const Problem& problem) override {
    return solver_.penalty_per_unit_fit(problem);
  }

  std::optional<Index> dimension() const override { return working_.varying(); }

 private:
  Scaling scaling_for(const Vector& weights) const {
    Scaling scaling = robust_scaling(x_, weights, runtime_);
    return spec_.intercept ? scaling : uncentred(std::move(scaling));
  }

  Matrix penalty() const {
    Array root = working_.factors();
    if (spec_.scale) root *= current_.spread.array();
    return (root > 0).select(root.square(), 1.0);
  }

  Columns x_;
  ModelSpec spec_;
  const Runtime& runtime_;
  Scaling working_;
  Scaling current_;
  StandardisedColumns features_;
  LinearSolver solver_;
};

class ExactKernelEngine : public Engine {
 public:
  ExactKernelEngine(Columns x, const Vector& weights, const ModelSpec& spec, const Runtime& runtime)
      : x_(std::move(x)),
        spec_(spec),
        runtime_(runtime),
        scaling_(scaling_for(weights)),
        points_(standardised()),
        expansion_(spec_.kernel, points_) {}

  Solution solve(const Problem& problem, const Limits& limits, const Solution* start) override {
    return solve_kernel({problem, spec_.kernel, points_}, limits, start, expansion_, runtime_);
  }

  bool reweight(const Vector& weights) override {
    if (!spec_.scale) return true;
    scaling_ = scaling_for(weights);
    points_ = standardised();
    expansion_.clear();
    return true;
  }

  Predictor predictor(const Solution& solution) const override {
    const Rows support = positive_rows(solution.dual.cwiseAbs());
    return {0, pick(solution.dual, support), spec_.kernel, scaling_, pick_rows(points_, support)};
  }

  double penalty_per_unit_fit(const Problem& /*problem*/) override { return 1; }
  std::optional<Index> dimension() const override { return std::nullopt; }

 private:
  Scaling scaling_for(const Vector& weights) const {
    return kernel_inputs(x_, weights, spec_.scale, runtime_).scaling;
  }

  Matrix standardised() const {
    Matrix points(x_.rows, x_.cols());
    StandardisedColumns(x_, scaling_).load({}, points);
    return points;
  }

  Columns x_;
  ModelSpec spec_;
  const Runtime& runtime_;
  Scaling scaling_;
  Matrix points_;
  Expansion expansion_;
};

class LowRankEngine : public Engine {
 public:
  LowRankEngine(const Columns& x, const Vector& weights, const ModelSpec& spec,
                const Runtime& runtime, const Vector* target)
      : kernel_(spec.kernel),
        scaling_(kernel_inputs(x, weights, spec.scale, runtime).scaling),
        points_(x, scaling_),
        features_(points_, kernel_, landmarks(weights, spec.rank, runtime, target)),
        solver_(features_, features_.penalty(), runtime) {}

  Solution solve(const Problem& problem, const Limits& limits, const Solution* start) override {
    return solver_.solve(problem, limits, start);
  }

  // The landmarks, and with them the scaling, stay as they are.
  bool reweight(const Vector& weights) override { return solver_.geometry_suits(weights); }

  Predictor predictor(const Solution& solution) const override {
    return {0, solution.slopes, kernel_, scaling_, features_.landmarks()};
  }

  double penalty_per_unit_fit(const Problem& /*problem*/) override { return 1; }
  std::optional<Index> dimension() const override { return features_.cols(); }

 private:
  Matrix landmarks(const Vector& weights, Index rank, const Runtime& runtime,
                   const Vector* target) const {
    Matrix placed = place_landmarks(points_, weights, kernel_, rank, runtime);
    // Landmarks to spare, or nearly one for each row, describe the kernel well enough already.
    const bool scarce = placed.rows() == rank && count_positive(weights) > 10 * rank;
    if (target == nullptr || kernel_.type != KernelType::kRbf || !scarce) return placed;
    return adapt_landmarks(std::move(placed), points_, *target, weights, kernel_, runtime);
  }

  Kernel kernel_;
  Scaling scaling_;
  StandardisedColumns points_;
  LandmarkFeatures features_;
  LinearSolver solver_;
};

}  // namespace

Vector Predictor::predict(const Columns& x, const Runtime& runtime) const {
  if (!x.factors.empty()) return panel_product(x, coefficients).array() + intercept;
  if (x.sparse && kernel.type == KernelType::kLinear) {
    return x.sparse->times(coefficients, runtime).array() + intercept;
  }
  const Vector values =
      kernel.type == KernelType::kLinear
          ? svrtrim::predict(StandardisedColumns(x, Scaling::identity(x.cols())), coefficients,
                             runtime)
          : expand(kernel, centres, coefficients, StandardisedColumns(x, scaling), runtime);
  return values.array() + intercept;
}

std::unique_ptr<Engine> make_engine(const Columns& x, const Vector& weights, const ModelSpec& spec,
                                    const Runtime& runtime, const Vector* target) {
  if (!x.factors.empty()) return make_panel_engine(x, weights, spec, runtime);
  if (spec.linear() && needs_first_order(x)) return make_sparse_engine(x, weights, spec, runtime);
  if (spec.linear()) return std::make_unique<LinearEngine>(x, weights, spec, runtime);
  if (spec.rank > 0) return std::make_unique<LowRankEngine>(x, weights, spec, runtime, target);
  return std::make_unique<ExactKernelEngine>(x, weights, spec, runtime);
}

KernelInputs kernel_inputs(const Columns& x, const Vector& weights, bool scale,
                           const Runtime& runtime) {
  const Scaling scaling = robust_scaling(x, weights, runtime);
  const double squared_length = scale ? as_real(scaling.varying()) : scaling.spread.squaredNorm();
  return {scale ? scaling : Scaling::identity(x.cols()),
          squared_length > 0 ? 1 / squared_length : 1};
}

}  // namespace svrtrim
