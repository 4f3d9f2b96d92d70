#include "core/panel/panel_problem.h"

namespace svrtrim {
namespace {

// `position` holds the coefficients.
class PanelNewtonSystem : public NewtonSystem {
 public:
  PanelNewtonSystem(const PanelProblem& posed, const Vector& start, const Runtime& runtime)
      : posed_(posed),
        x_(posed.x),
        system_(x_, runtime),
        ridge_(Vector::Constant(x_.levels(), posed.level_penalty)),
        free_(free_levels(x_)) {
    position = start;
    Matrix penalty = posed.penalty;
    penalty.diagonal().array() += kNominalPenalty * posed.total_cost;
    if (!penalty_factor_.factor(penalty)) throw Overflow();
  }

  Vector fitted(const Vector& /*dual*/) const override { return panel_product(x_, position); }

  Certificate certify(const Vector& dual) const override {
    const Vector excess = imbalance(dual);
    const Vector by_column = excess.head(x_.cols());
    const double level_penalty =
        posed_.level_penalty + kNominalPenalty * posed_.total_cost / as_real(x_.levels());
    double objective = posed_.constant + 0.5 * position.dot(posed_.resistance(position));
    if (posed_.pull.size() > 0) objective -= posed_.pull.dot(position);
    return {objective,
            0.5 * (by_column.dot(penalty_factor_.solve(by_column)) +
                   excess.tail(x_.levels()).squaredNorm() / level_penalty),
            0};
  }

  bool factor(const Vector& compliance) override {
    return system_.factor(compliance, posed_.penalty, ridge_);
  }

  Vector solve(const Vector& pull, const Vector& dual) override {
    step_ = system_.solve(imbalance(dual + pull));
    step_.tail(x_.levels()).array() *= free_.array();
    return panel_product(x_, step_);
  }

  void advance(double length) override { position += length * step_; }

 private:
  Vector imbalance(const Vector& dual) const {
    Vector excess = panel_sums(x_, dual) - posed_.resistance(position);
    if (posed_.pull.size() > 0) excess += posed_.pull;
    excess.tail(x_.levels()).array() *= free_.array();
    return excess;
  }

  const PanelProblem& posed_;
  const Columns& x_;
  PanelSystem system_;
  Vector ridge_;
  Vector free_;
  Cholesky penalty_factor_;
};

}  // namespace

Vector PanelProblem::resistance(const Vector& coefficients) const {
  Vector gradient = level_penalty * coefficients;
  gradient.head(x.cols()) = penalty * coefficients.head(x.cols());
  return gradient;
}

DualSolution solve_panel_rows(const PanelProblem& posed, Vector& coefficients, const Limits& limits,
                              const Runtime& runtime) {
  // The barrier holds about 25 numbers for each of a row's two pieces.
  runtime.require_memory(400 * as_real(posed.x.rows));
  PanelNewtonSystem system(posed, coefficients, runtime);
  const double radius = posed.pull.size() > 0 ? 10 * (coefficients.norm() + 1) : kInfinity;
  DualSolution found = interior_point(posed.problem, system, limits, runtime, radius);
  coefficients = system.position;
  clear_inactive_duals(posed.problem, panel_product(posed.x, coefficients), found.dual);
  return found;
}

}  // namespace svrtrim
