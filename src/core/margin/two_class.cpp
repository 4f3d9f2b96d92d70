#include "core/margin/two_class.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/data/quantiles.h"
#include "core/margin/criterion.h"
#include "core/margin/validation.h"

namespace svrtrim {
namespace {

constexpr double kSlack = 1 + 1e-9;
// A refit may misclassify this much more of the weight than the first fit did.
constexpr double kRefitTolerance = 0.01;

// The point, midway between two distinct values, that has as nearly `wanted` of the weight above it
// as ties allow. `wanted` is less than half the weight, so some is left below.
double cut_near_weight(const Vector& values, const Vector& weights, double wanted, double unit) {
  const double edge = value_at_mass(values, weights, weights.sum() - wanted);
  const double tie = 1e-6 * unit;
  const double fewer = without(weights, values.array() <= edge + tie).sum();
  const double more = without(weights, values.array() < edge - tie).sum();
  const bool take_ties = more - wanted < wanted - fewer;
  const double cut = take_ties ? edge - tie : edge + tie;
  double below = -kInfinity;
  double above = kInfinity;
  for (const Index i : positive_rows(weights)) {
    if (values[i] <= cut) below = std::max(below, values[i]);
    if (values[i] > cut) above = std::min(above, values[i]);
  }
  return 0.5 * (below + (std::isfinite(above) ? above : below + unit));
}

}  // namespace

TwoClass::TwoClass(Columns x, Vector side, const ClassifierSpec& spec, const Runtime& runtime)
    : x_(std::move(x)), side_(std::move(side)), spec_(spec), runtime_(runtime) {}

void TwoClass::fit(const Vector& weights) {
  const double lighter = lighter_class(side_, weights);
  if (!(lighter > 0)) throw NoMargin(kInfinity, kInfinity, 0);
  balanced_ = false;
  try {
    fit_as_weighted(weights);
  } catch (const NoMargin&) {
    if (spec_.influence || 2 * lighter * kSlack >= weights.sum()) throw;
    fit_balanced(weights);
  }
}

void TwoClass::fit_as_weighted(const Vector& weights) {
  ModelSpec& model = spec_.model;
  if (model.choose_gamma)
    model.kernel.gamma = kernel_inputs(x_, weights, model.scale, runtime_).unit_gamma;
  // An RBF kernel's overlap does not need an engine, and its width is not settled yet.
  const bool rbf = model.kernel.type == KernelType::kRbf;
  if (!rbf) engine_ = make_engine(x_, weights, model, runtime_);
  const Overlap overlap =
      measure_overlap(x_, side_, weights, model, engine_.get(), spec_.limits, runtime_);
  double least_k = smallest_k(overlap, weights);
  const double largest_k = lighter_class(side_, weights);
  // Weighted classes need not add up to a whole number of rows.
  if (least_k > largest_k && overlap.half_hinge * (1 + 1e-6) < largest_k) least_k = largest_k;
  double k = spec_.influence ? 1 / *spec_.influence : least_k;
  if (k > largest_k * kSlack || k <= overlap.half_hinge * kSlack)
    throw NoMargin(k, least_k, largest_k);

  if (!spec_.influence) {
    source_ = overlap.informative ? InfluenceSource::kCriterion : InfluenceSource::kCrossValidation;
  }
  if (source_ == InfluenceSource::kCrossValidation || (rbf && model.choose_gamma)) {
    const double total = weights.sum();
    const ValidatedChoice choice = cross_validate_margin(
        x_, side_, weights, model, spec_.influence ? std::optional(k / total) : std::nullopt,
        spec_.limits, runtime_);
    model.kernel.gamma = choice.gamma;
    const double wanted = choice.setting * total;
    if (!spec_.influence)
      k = std::min(std::max(wanted >= 1 ? std::round(wanted) : wanted, least_k), largest_k);
  }
  if (rbf) engine_ = make_engine(x_, weights, model, runtime_, &side_);
  if (!spec_.influence && !overlap.informative && !overlap.hinge_fit) {
    margin_ = solve_within_reach(*engine_, side_, weights, k, spec_.limits);
  } else {
    margin_ = solve_margin(*engine_, side_, weights, k, spec_.limits,
                           overlap.hinge_fit ? &*overlap.hinge_fit : nullptr);
  }
  // Rows that differ can still look the same to the kernel, within rounding.
  if (!margin_.apart() && !spec_.influence)
    margin_ = solve_margin(*engine_, side_, weights, largest_k, spec_.limits, nullptr);
  if (!margin_.apart() && margin_.solution.iterations < spec_.limits.max_iterations)
    throw NoMargin(k, kInfinity, largest_k);
}

// Equal weights give a direction, but would hand the rare class a large part of the common one. So
// the boundary moves along it until the rare class's side holds about that class's weight.
void TwoClass::fit_balanced(const Vector& weights) {
  const double total = weights.sum();
  const double rare = lighter_class(side_, weights);
  const double rare_side = 2 * without(weights, side_.array() < 0).sum() < total ? 1 : -1;
  fit_as_weighted(
      (side_.array() == rare_side)
          .select(weights * (0.5 * total / rare), weights * (0.5 * total / (total - rare))));
  const double shift = rare_side * cut_near_weight(rare_side * decisions(), weights, rare,
                                                   margin_.upper() - margin_.lower());
  margin_.solution.intercepts.array() -= shift;
  margin_.solution.fitted.array() -= shift;
  balanced_ = true;
}

// Each threshold has k rows of its class on its wrong side. As k nears all that is left of a class,
// that threshold runs out to the class's far end and drags the boundary after it. A smaller k
// cures that, since the kept rows are separable.
void TwoClass::refit(const Vector& weights, const Vector& first_weights, const Boundary& first) {
  source_ = first.source;
  balanced_ = false;
  bool warm = engine_ && engine_->reweight(weights);
  if (!warm) engine_ = make_engine(x_, weights, spec_.model, runtime_, &side_);
  const double lighter = lighter_class(side_, weights);
  const double least_k = std::min(lighter, weights.sum() / as_real(count_positive(weights)));
  const double tolerated = first.errors + kRefitTolerance * first_weights.sum();
  const auto halved = [&](double k) {
    return std::max(k >= 2 ? std::floor(k / 2) : k / 2, least_k);
  };
  for (double k = first.k * kSlack < lighter ? first.k : halved(lighter);; k = halved(k)) {
    margin_ = solve_margin(*engine_, side_, weights, k, spec_.limits,
                           std::exchange(warm, true) ? &margin_.solution : nullptr);
    if (margin_.solution.iterations >= spec_.limits.max_iterations) return;
    if (margin_.apart() && errors(first_weights) <= tolerated) return;
    if (!margin_.apart() || k <= least_k) break;
  }
  // Misclassified rows were kept, so k has to be chosen again.
  spec_.influence.reset();
  fit(weights);
}

double TwoClass::errors(const Vector& weights) const {
  return without(weights, decisions().array() * side_.array() > 0).sum();
}

Predictor TwoClass::predictor() const {
  Predictor model = engine_->predictor(margin_.solution);
  model.intercept += margin_.solution.intercepts.mean();
  return model;
}

Boundary TwoClass::boundary(const Vector& weights) const {
  const double shift = -engine_->predictor(margin_.solution).intercept;
  return {margin_.k,
          source_,
          balanced_,
          margin_.lower() + shift,
          margin_.upper() + shift,
          0.5 * (margin_.upper() - margin_.lower()),
          margin_.solution.norm,
          errors(weights)};
}

}  // namespace svrtrim
