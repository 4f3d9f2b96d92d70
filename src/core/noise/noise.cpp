#include "core/noise/noise.h"

#include <algorithm>
#include <cmath>

#include "core/data/quantiles.h"
#include "core/simd/functions.h"

namespace svrtrim {

Covariates::Covariates(const Table& table, const double* fitted)
    : all{{fitted}, {}}, precise_(table.precisions() != nullptr) {
  if (table.weights != nullptr) {
    log_weights_ = Eigen::Map<const Array>(table.weights, table.rows()).max(1e-300).log();
    all[kLogWeight].values = log_weights_.data();
  }
  const Variables& variables = table.spread ? *table.spread : table.variables;
  all.insert(all.end(), variables.begin(), variables.end());
}

Estimate Noise::log_scale(const Covariates& covariates, Index i) const {
  Estimate estimate = log_spread.at(covariates.all, i);
  estimate.mean += covariates.offset(i);
  return estimate;
}

Eigen::Array2Xd Noise::log_scales(const Covariates& covariates, Index first, Index count) const {
  Eigen::Array2Xd estimates = log_spread.at(covariates.all, first, count);
  for (Index k = 0; k < count; ++k) estimates(0, k) += covariates.offset(first + k);
  return estimates;
}

double Noise::variance(const Residual& residual) const {
  return std::max(std::exp(2 * residual.log_scale.mean), least_scale * least_scale);
}

double Noise::typical_scale_variance() const {
  double scale_variance = 0;
  for (const Term& term : log_spread.terms) scale_variance += quantile(term.variance, 0.5);
  return scale_variance;
}

double Noise::score(const Residual& residual) const {
  const double size = std::max(std::abs(residual.value) - step / 2, 0.0);
  return std::copysign(size / std::sqrt(variance(residual) + residual.fit_variance),
                       residual.value);
}

Array Noise::variances(const Array& log_scales) const {
  Array values = exp_of(2 * log_scales);
  values = values.max(least_scale * least_scale);
  return values;
}

Array Noise::scores(const Array& residuals, const Array& variances) const {
  return (residuals - residuals.min(step / 2).max(-step / 2)) / variances.sqrt();
}

void Noise::save(Record& record) const {
  log_spread.save("spread", record);
  record.set("tails", tails.table());
  // How much further than a normal one each tail reaches, at one row in a thousand.
  const auto reach = [](const Tails& of, double side) { return side * of.cutoff(side, 1e-3, 0); };
  record.set("tail_reach",
             Eigen::Vector2d(reach(tails, -1), reach(tails, 1)) / reach(normal_tails, 1));
  record.set("step", step);
  record.set("rounding", rounding);
  record.set("least_scale", least_scale);
  record.set("atoms", atoms);
}

Noise Noise::load(const Record& record, const Covariates& covariates) {
  const Additive log_spread = Additive::load("spread", record, covariates.all);
  return {log_spread,
          Tails(record.matrix("tails", Tails::kNodes, 2)),
          Tails::normal().studentised(degrees_of_freedom(log_spread)),
          record.number("step"),
          record.number("rounding"),
          record.number("least_scale"),
          record.vector("atoms")};
}

}  // namespace svrtrim
