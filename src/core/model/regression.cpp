#include "core/model/regression.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/model/curve_search.h"
#include "core/model/defaults.h"

namespace svrtrim {
namespace {

// The most efficient widths under normal errors, in standard deviations of the noise.
double default_width(LossType loss) {
  if (loss == LossType::kEpsilon) return 0.612;
  return loss == LossType::kHuber ? 0.6725 : 0;
}

Loss loss_for(LossType type, double epsilon) {
  if (type == LossType::kGaussian) return {0, 1, false};
  if (type == LossType::kHuber) return {0, 2 * epsilon, true};
  return {type == LossType::kEpsilon ? epsilon : 0, 0, true};
}

}  // namespace

Regression::Regression(RegressionData data, const RegressionSpec& spec, const Runtime& runtime)
    : data_(std::move(data)), spec_(spec), runtime_(runtime), model_(spec.model) {
  problem_.intercepts = model_.intercept ? Intercepts::kShared : Intercepts::kNone;
  problem_.loss = loss_for(spec.loss, 0);
  if (default_width(spec.loss) == 0) spec_.epsilon = 0;
}

void Regression::fit(const Vector& weights) {
  prepare(weights);
  solve(cost_, epsilon_);
}

void Regression::prepare(const Vector& weights) {
  if (data_.precisions == nullptr || !problem_.loss.bounded) return prepare_weighted(weights);
  // A precision applies to a squared residual, and a bounded loss grows as the residual itself.
  const Eigen::Map<const Array> precisions(data_.precisions, weights.size());
  prepare_weighted((precisions > 0).select(weights.array() / precisions.sqrt(), 0));
}

void Regression::prepare_weighted(const Vector& weights) {
  restandardise(weights);
  const Index rows = count_positive(weights);
  const double mean_weight = weights.sum() / as_real(rows);
  if (problem_.cost.size() == 0) problem_.cost = long_vector(weights.size());
  problem_.cost = weights * cost_factor_;
  double noise = 0;
  double cost = 0;
  if (model_.linear()) {
    attach_engine(weights, 1);
    if (!spec_.epsilon)
      noise = linear_noise(data_.x, problem_.y, weights, model_.intercept, runtime_);
    if (!spec_.cost) cost = linear_cost(*engine_, problem_);
  } else if (spec_.cost && spec_.epsilon && !spec_.model.choose_gamma) {
    attach_engine(weights, spec_.model.kernel.gamma);
  } else {
    const CurveChoice choice = choose_curve(data_.x, problem_.y, weights, spec_.model,
                                            kernel_cost_ceiling(rows, model_), runtime_);
    attach_engine(weights, choice.kernel.gamma);
    noise = choice.noise;
    cost = problem_.loss.bounded ? choice.cost() : 1 / choice.ridge;
  }
  // The squared loss has the units of the penalty already; the others have the response's.
  cost_ = spec_.cost.value_or(cost / mean_weight * (problem_.loss.bounded ? scale_.spread : 1));
  epsilon_ = spec_.epsilon.value_or(default_width(spec_.loss) * noise * scale_.spread);
}

void Regression::solve(double cost, double epsilon) {
  cost_ = cost;
  epsilon_ = epsilon;
  const double factor = problem_.loss.bounded ? cost / scale_.spread : cost;
  // A linear solver does not start from the dual values, and they are large.
  if (solution_ && engine_->dimension()) solution_->dual.resize(0);
  // Dual values at a bound stay there, which is where most of them belong.
  if (solution_ && problem_.loss.bounded) solution_->dual *= factor / cost_factor_;
  problem_.cost *= factor / cost_factor_;
  cost_factor_ = factor;
  problem_.loss = loss_for(spec_.loss, epsilon / scale_.spread);
  const double largest = problem_.cost.maxCoeff();
  if (!(largest > 0 && largest < kInfinity)) throw Overflow();
  solution_ = engine_->solve(problem_, spec_.limits, solution_ ? &*solution_ : nullptr);
  if (!all_finite(solution_->fitted)) throw Overflow();
}

void Regression::restandardise(const Vector& weights) {
  const ResponseScale old = scale_;
  scale_ = ResponseScale(data_.y, weights, model_.intercept, runtime_);
  problem_.y.resize(0);
  problem_.y = scale_.standardise(data_.y);
  if (!solution_) return;
  const double ratio = old.spread / scale_.spread;
  const double shift = (old.centre - scale_.centre) / scale_.spread;
  solution_->slopes *= ratio;
  solution_->intercepts[0] = ratio * solution_->intercepts[0] + shift;
  solution_->fitted = ratio * solution_->fitted.array() + shift;
  if (!problem_.loss.bounded) solution_->dual *= ratio;
}

void Regression::attach_engine(const Vector& weights, double gamma) {
  if (engine_ && gamma == model_.kernel.gamma && engine_->reweight(weights)) return;
  model_.kernel.gamma = gamma;
  solution_.reset();
  engine_.reset();
  engine_ = make_engine(data_.x, weights, model_, runtime_, &problem_.y);
}

double Regression::resolution() const {
  const double solver_error = model_.linear() ? 1e-9 : 10 * spec_.limits.tolerance;
  return scale_.spread * (scale_.rounding() + solver_error);
}

Predictor Regression::predictor() const {
  Predictor model = engine_->predictor(*solution_);
  model.coefficients *= scale_.spread;
  model.intercept = scale_.centre + scale_.spread * (model.intercept + solution_->intercepts[0]);
  if (!model.coefficients.allFinite() || !std::isfinite(model.intercept)) throw Overflow();
  return model;
}

}  // namespace svrtrim
