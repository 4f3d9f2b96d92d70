#include "core/model/panel_engine.h"

#include <cmath>
#include <utility>

#include "core/linear/passes.h"
#include "core/linear/whitening.h"
#include "core/model/panel_smoother.h"
#include "core/panel/panel_screening.h"
#include "core/simd/products.h"

namespace svrtrim {
namespace {

// The square of a dummy's spread.
constexpr double kScaledDummyPenalty = 0.25;
// The factors explain a column if they leave less than this share of its squared length.
constexpr double kExplained = 1e-12;

// 1 for each of a largest set of orthonormal columns that the factors leave independent.
Vector unexplained(const Matrix& within_gram) {
  Elimination steps(within_gram);
  Vector chosen = Vector::Zero(within_gram.cols());
  for (Index pivot = 0; steps.left.maxCoeff(&pivot) > kExplained; chosen[pivot] = 1) {
    steps.take(pivot, 0);
  }
  return chosen;
}

// It works on a copy of the weighted rows, in the order of the largest factor, and with the dense
// columns made orthonormal.
class PanelEngine : public Engine {
 public:
  PanelEngine(const Columns& x, const Vector& weights, const ModelSpec& spec,
              const Runtime& runtime)
      : x_(x),
        spec_(spec),
        runtime_(runtime),
        scaling_(scaling_for(weights)),
        features_(x, scaling_),
        design_(features_, spec.intercept),
        rows_(Grouping(x.factors[largest_factor(x)], positive_rows(weights)).rows),
        codes_(factors_of(x), rows_),
        level_penalty_(spec.scale ? kScaledDummyPenalty : 1) {
    runtime.require_memory(8 * as_real(length(rows_)) * as_real(design_.cols() + 20));
    if (design_.cols() > 0) {
      const Array factors = scaling_.factors();
      const Vector diagonal =
          (factors > 0 && !Flags::Constant(x.cols(), spec.scale)).select(factors.square(), 1.0);
      const Matrix penalty = design_.with_free_intercepts(diagonal.asDiagonal());
      const Matrix products = gram(design_, long_vector(weights / weights.sum()), runtime);
      basis_ = least_penalised_basis(whiten(products, runtime), products, penalty);
      penalty_ = cross(basis_, product(penalty, basis_));
    }
    values_ =
        basis_.cols() > 0 ? gather(design_, rows_, runtime, &basis_) : Matrix(length(rows_), 0);
    columns_ = beside_factors(values_, codes_);
    measure(pick(weights, rows_) / weights.sum());
  }

  Solution solve(const Problem& problem, const Limits& limits, const Solution* /*start*/) override {
    if (problem.one_sided()) throw std::invalid_argument("Only a regression takes coded factors.");
    const Problem present = problem.subset(rows_);
    const PanelProblem whole{columns_, present, penalty_, level_penalty_, present.cost.sum()};
    Vector coefficients = Vector::Zero(columns_.cols() + x_.levels());
    std::optional<DualSolution> found = screen_panel(whole, coefficients, limits, runtime_);
    if (!found) {
      coefficients.setZero();
      found = solve_panel_rows(whole, coefficients, limits, runtime_);
    }
    const Vector theta = basis_ * coefficients.head(columns_.cols());
    const auto effects = coefficients.tail(x_.levels());
    Solution solution;
    solution.slopes.resize(x_.cols() + x_.levels());
    solution.slopes << theta.tail(x_.cols()), effects;
    if (spec_.intercept) solution.intercepts[0] = theta[0];
    solution.fitted = theta.size() > 0 ? predict(design_, theta, runtime_) : Vector::Zero(x_.rows);
    add_effects(x_, effects, solution.fitted);
    solution.dual = long_vector(Vector::Zero(x_.rows));
    for (Index k = 0; k < length(rows_); ++k) solution.dual[rows_[k]] = found->dual[k];
    solution.norm = std::sqrt(std::max(coefficients.dot(whole.resistance(coefficients)), 0.0));
    solution.certificate = found->certificate;
    solution.iterations = found->iterations;
    solution.rank = rank_;
    return solution;
  }

  bool reweight(const Vector& /*weights*/) override { return false; }

  Predictor predictor(const Solution& solution) const override {
    Vector coefficients = solution.slopes;
    auto slopes = coefficients.head(x_.cols());
    slopes.array() *= scaling_.factors().array();
    return {-slopes.dot(scaling_.centre), coefficients, spec_.kernel, scaling_, {}};
  }

  double penalty_per_unit_fit(const Problem& /*problem*/) override { return resistance_; }
  std::optional<Index> dimension() const override { return rank_ - (spec_.intercept ? 1 : 0); }

 private:
  Scaling scaling_for(const Vector& weights) const {
    Scaling scaling = robust_scaling(x_, weights, runtime_);
    return spec_.intercept ? scaling : uncentred(std::move(scaling));
  }

  // Sets the rank and the resistance. The shares sum to 1.
  void measure(const Vector& shares) {
    const Vector sums = level_sums(columns_, shares);
    resistance_ = (sums.array() > 0).select(sums.cwiseInverse(), 0).sum();
    // To move a reference level, every other effect must move the other way.
    for (Index f = 0; f < length(x_.factors); ++f) {
      const double share = sums[first_level(x_, f)];
      if (!x_.factors[f].has_reference || share == 0) continue;
      resistance_ += as_real(x_.factors[f].levels - 2) / share;
    }
    resistance_ *= level_penalty_;
    rank_ = level_rank(columns_, shares);
    if (scaling_.varying() == 0) return;
    const Columns free = without_references(columns_);
    PanelSystem system(free, runtime_);
    factor_least_squares(system, shares);
    const Vector left = unexplained(system.within_gram());
    const Matrix basis =
        whiten(left.asDiagonal() * system.within_gram() * left.asDiagonal(), runtime_).transform;
    rank_ += basis.cols();
    resistance_ += cross(basis, product(penalty_, basis)).trace() +
                   level_penalty_ * product(system.column_effects(), basis).squaredNorm();
  }

  Columns x_;
  ModelSpec spec_;
  const Runtime& runtime_;
  Scaling scaling_;
  StandardisedColumns features_;
  Design design_;
  Rows rows_;
  ColumnsCopy codes_;
  double level_penalty_;
  Matrix basis_;
  Matrix penalty_;
  Matrix values_;
  Columns columns_;
  Index rank_ = 0;
  double resistance_ = 0;
};

}  // namespace

std::unique_ptr<Engine> make_panel_engine(const Columns& x, const Vector& weights,
                                          const ModelSpec& spec, const Runtime& runtime) {
  if (!spec.linear()) throw std::invalid_argument("Only a linear model takes coded factors.");
  return std::make_unique<PanelEngine>(x, weights, spec, runtime);
}

}  // namespace svrtrim
