#include "core/model/curve_search.h"

#include <cmath>
#include <utility>

#include "core/data/quantiles.h"
#include "core/data/sampling.h"
#include "core/linear/passes.h"

namespace svrtrim {
namespace {

constexpr Index kPilotRows = 1200;
constexpr double kFirstRidge = 0.1;
constexpr double kRidgeStep = 4;
// A setting must beat the best so far by this share, which also keeps rounding out of the choice.
constexpr double kImprovement = 2e-3;
constexpr double kRuleCostCeiling = 1e3;
// The rule can shrink idle columns, so it needs fewer landmarks to follow the same curve.
constexpr Index kDefaultsRank = 200;
constexpr Index kRuleRank = 120;

struct Trial {
  CurveChoice choice;
  double error = kInfinity;
  Vector theta;

  bool beats(const Trial& other) const { return error < (1 - kImprovement) * other.error - 1e-9; }
};

class Search {
 public:
  Search(const Columns& x, const Vector& y, const Vector& weights, const ModelSpec& model,
         double cost_ceiling, Index rank, const Runtime& runtime)
      : rows_(sample_rows(weights, kPilotRows)),
        sample_(x.gather(rows_)),
        x_(Columns::of(sample_)),
        y_(pick(y, rows_)),
        weights_(capped_weights(pick(weights, rows_), 1)),
        trusted_(weights_),
        intercept_(model.intercept),
        open_width_(model.choose_gamma && model.kernel.type == KernelType::kRbf),
        cost_ceiling_(cost_ceiling),
        rank_(rank),
        runtime_(runtime) {
    const KernelInputs inputs = kernel_inputs(x, weights, model.scale, runtime);
    first_ = {model.kernel, inputs.scaling, kFirstRidge, {}};
    if (model.choose_gamma) first_.kernel.gamma = inputs.unit_gamma;
    if (model.kernel.type == KernelType::kPolynomial) {
      // Ridge and cost are measured against the kernel's typical value.
      const double typical = std::pow(first_.kernel.gamma / inputs.unit_gamma + model.kernel.offset,
                                      model.kernel.degree);
      first_.ridge *= typical;
      cost_ceiling_ /= typical;
    }
    if (!(first_.ridge > 0 && first_.ridge < kInfinity)) throw Overflow();
  }

  CurveChoice run(bool shrink_columns, Rows straight = {}) {
    first_.straight = std::move(straight);
    distrust_wild_rows(first_, rank_ / 3 + 1, 4, 0.75);
    best_ = best_ridge(first_);
    const Trial start = best_;
    walk(start, 0.25, 1);
    walk(start, 4, 2);
    if (shrink_columns) shrink_idle_columns();
    // With a curve that follows the signal, the wrong rows stand out better.
    trusted_ = weights_;
    distrust_wild_rows(best_.choice, rank_, 6, 0.5);
    best_ = best_ridge(best_.choice);
    if (shrink_columns) shrink_idle_columns();
    const Trial middle = best_;
    walk(middle, 2, 1);
    if (!best_.beats(middle)) walk(middle, 0.5, 1);
    return best_.choice;
  }

 private:
  CurveData data() const { return {x_, y_, trusted_, intercept_}; }

  // Keeps the rows far from a resistant fit from steering the search. `share` of the rows are taken
  // to be good.
  void distrust_wild_rows(const Curve& curve, Index rank, int steps, double share) {
    const CurveBasis basis(data(), curve, rank, runtime_);
    const Vector theta = resistant_fit(data(), basis, curve.ridge, steps, runtime_);
    const Vector sizes = (y_ - predict(basis.design, theta, runtime_)).cwiseAbs();
    trusted_ = without(weights_, sizes.array() > 3 / share * quantile(sizes, share) + 1e-9);
  }

  // The best ridge for this kernel, by steps from the given one.
  Trial best_ridge(const Curve& from) const {
    const CurveBasis basis(data(), from, rank_, runtime_);
    const Matrix rows = gather(basis.design, positive_rows(Vector::Ones(y_.size())), runtime_);
    const StandardisedColumns stored(rows);
    const Smoother smoother(stored, y_, basis.penalty(), runtime_);
    const Smoothed flat = smoother.at(Vector::Zero(rows.cols()));
    const Matrix products = smoother.products(trusted_, flat);
    const auto attempt = [&](double ridge) {
      Smoothed fit = flat;
      smoother.finish(products, ridge, fit);
      const Vector sizes =
          without(deleted_residuals(fit, trusted_).cwiseAbs(), trusted_.array() == 0);
      const CurveChoice choice{{from.kernel, from.scaling, ridge, from.straight},
                               weighted_quantile(sizes, trusted_, 0.5) / kNormalQuartile};
      // Between absolute and squared error: it notices a missed peak, but is not ruled by it.
      const double error = trusted_.dot(sizes.cwiseProduct(sizes.cwiseSqrt())) / trusted_.sum();
      return Trial{choice, choice.cost() > cost_ceiling_ ? kInfinity : error, fit.theta};
    };
    Trial best = attempt(from.ridge);
    for (const double step : {1 / kRidgeStep, kRidgeStep}) {
      const double before = best.choice.ridge;
      for (int count = 0; count < 12; ++count) {
        const Trial next = attempt(best.choice.ridge * step);
        if (!next.beats(best) && !(step > 1 && best.error == kInfinity)) break;
        best = next;
      }
      if (best.choice.ridge != before) break;
    }
    return best;
  }

  // Multiplies gamma by `step` until `patience` steps in a row have not helped.
  void walk(Trial from, double step, int patience) {
    for (int misses = 0; open_width_ && misses < patience;) {
      Curve next = from.choice;
      next.kernel.gamma *= step;
      const double relative = next.kernel.gamma / first_.kernel.gamma;
      if (relative < 0.01 || relative > 5000) return;
      from = best_ridge(next);
      if (from.beats(best_)) {
        best_ = from;
        misses = 0;
      } else if (from.error > 1.3 * best_.error) {
        return;
      } else if (patience == 1 || from.error > 1.1 * best_.error) {
        // On a plateau the kernel may still be so wide that the signal looks like noise.
        ++misses;
      }
    }
  }

  // Scales each column by the root of how much the curve changes when that column is shuffled.
  void shrink_idle_columns() {
    const Array active = (first_.scaling.spread.array() > 0).cast<double>();
    if (active.sum() < 2) return;
    Matrix altered = sample_;
    const Columns columns = Columns::of(altered);
    const CurveBasis basis({columns, y_, trusted_, intercept_}, best_.choice, rank_, runtime_);
    const Vector fitted = predict(basis.design, best_.theta, runtime_);
    const Rows order = shuffled(sample_.rows(), 3);
    Array effects(sample_.cols());
    for (Index j = 0; j < sample_.cols(); ++j) {
      altered.col(j) = pick(sample_.col(j), order);
      effects[j] = std::sqrt(
          trusted_.dot((predict(basis.design, best_.theta, runtime_) - fitted).cwiseAbs2()));
      altered.col(j) = sample_.col(j);
    }
    if (!(effects.maxCoeff() > 1e-6)) return;
    effects = active * (effects / effects.maxCoeff()).max(1e-3);
    Curve next = best_.choice;
    next.scaling.spread =
        first_.scaling.spread.array() / (effects * active.sum() / effects.sum()).max(1e-9).sqrt();
    const Trial trial = best_ridge(next);
    if (trial.beats(best_)) best_ = trial;
  }

  Rows rows_;
  Matrix sample_;
  Columns x_;
  Vector y_;
  Vector weights_;
  Vector trusted_;
  bool intercept_;
  bool open_width_;
  double cost_ceiling_;
  Index rank_;
  const Runtime& runtime_;
  Curve first_;
  Trial best_;
};

}  // namespace

CurveChoice choose_curve(const Columns& x, const Vector& y, const Vector& weights,
                         const ModelSpec& model, double cost_ceiling, const Runtime& runtime) {
  return Search(x, y, weights, model, cost_ceiling,
                model.rank > 0 ? std::min(model.rank, kDefaultsRank) : kDefaultsRank, runtime)
      .run(false);
}

Curve choose_rule_curve(const CurveData& data, ModelSpec model, Rows straight,
                        const Runtime& runtime) {
  const bool rbf = model.kernel.type == KernelType::kRbf;
  if (rbf) model.choose_gamma = model.scale = true;
  return Search(data.x, data.y, data.weights, model, kRuleCostCeiling, kRuleRank, runtime)
      .run(rbf, std::move(straight));
}

}  // namespace svrtrim
