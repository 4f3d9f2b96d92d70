#include "core/detect/held_out_rule.h"

#include <algorithm>
#include <cmath>
#include <string>
#include <utility>

#include "core/data/quantiles.h"
#include "core/data/row_order.h"
#include "core/data/sampling.h"
#include "core/data/scaling.h"
#include "core/priors.h"

namespace svrtrim {
namespace {

// With fewer rows, a poor prediction cannot be told from a wrong response.
constexpr Index kFewestRows = 20;
constexpr Index kVarianceSample = 10000;

std::string model_name(Index position) { return "ridge" + std::to_string(position + 1); }

// Least squares needs half as many rows again as it has columns. Where those are mostly levels of
// factors, a row that is alone in its level must stay unjudged, so a ridge is no remedy.
bool too_wide(const Table& table, const Vector& weights, const Runtime& runtime) {
  const Index rows = count_positive(weights);
  const auto outnumber = [&](Index cols) { return rows < cols + 1 + (cols + 1) / 2; };
  return table.response.values != nullptr && table.x.factors.empty() && rows >= kFewestRows &&
         outnumber(table.x.cols()) && 2 * length(table.numeric_columns()) > table.x.cols() &&
         outnumber(robust_scaling(table.x, weights, runtime).varying());
}

double precision(const Table& table, Index i) {
  return table.precisions() != nullptr ? table.weights[i] : 1;
}

// Two classes need one model between them.
Index model_count(const Table& table) {
  return table.response.levels > 2 ? table.response.levels : 1;
}

}  // namespace

struct HeldOutRule::Predicted : Table {
  Predicted(const Table& table, std::vector<RidgePrediction> made, const Eigen::Vector2d& parts)
      : forecasts(std::move(made)) {
    x.rows = table.rows();
    response = table.response;
    known_good = table.known_good;
    spread = table.spread;
    for (const RidgePrediction& forecast : forecasts) {
      x.data.push_back(forecast.values.data());
      sources.emplace_back();
      // A regression's noise already follows the fitted value, which is all that this one is.
      if (!response.is_factor()) continue;
      sources.back().push_back(length(variables));
      variables.push_back({forecast.values.data()});
    }
    if (response.is_factor()) return;
    // Each leverage gives way to the precision of its row's residual.
    Vector& values = forecasts[0].leverages;
    for (Index i = 0; i < x.rows; ++i) {
      const double own = parts[0] / precision(table, i);
      const double variance = own + parts[1] * values[i];
      if (variance > prior::kUninformative * std::max(own / parts[0], own))
        unsupported.push_back(i);
      values[i] = 1 / variance;
    }
    weights = values.data();
    precise = true;
  }

  Predicted(const Predicted&) = delete;
  Predicted& operator=(const Predicted&) = delete;

  Verdict with_unsupported(Verdict verdict) const {
    for (const Index i : unsupported) {
      if (verdict.findings[i] == Finding::kGood) verdict.findings[i] = Finding::kOwnCoefficient;
    }
    return verdict;
  }

  std::vector<RidgePrediction> forecasts;
  Rows unsupported;  // The other rows say next to nothing about these.
};

Verdict HeldOutRule::learn(const Table& table, const Vector& weights, const Runtime& runtime) {
  models_.clear();
  if (!table.x.sparse && !too_wide(table, weights, runtime)) {
    return direct_->learn(table, weights, runtime);
  }
  if (count_positive(weights) < kFewestRows) return Verdict(table.rows(), Finding::kTooFewRows);
  const Rows order = canonical_order(table, weights, runtime);
  const CrossFit cross_fit(table.x, order, runtime);
  Vector says = Vector::Zero(table.rows());
  for (const Index i : order) says[i] = precision(table, i);
  says *= as_real(length(order)) / says.sum();
  std::vector<RidgePrediction> held_out;
  const Variable& response = table.response;
  for (Index k = 0; k < model_count(table); ++k) {
    const auto member = [&](Index i) { return response.level(i) == k ? 1.0 : 0.0; };
    CrossFit::Result found =
        response.is_factor() ? cross_fit.fit(Vector::NullaryExpr(table.rows(), member), says, false)
                             : cross_fit.fit(table.y(), says, true);
    models_.push_back(std::move(found.model));
    held_out.push_back(std::move(found.held_out));
  }
  if (!response.is_factor()) learn_variance_parts(table, order, held_out[0]);
  const Predicted predicted(table, std::move(held_out), variance_parts_);
  return predicted.with_unsupported(on_predictions_->learn(predicted, weights, runtime));
}

// Leverages take the columns to be uncorrelated, and overstate the error of a prediction from many
// that agree. So their share is the one under which the residuals are likeliest, as a t on 4 df.
void HeldOutRule::learn_variance_parts(const Table& table, const Rows& order,
                                       const RidgePrediction& held_out) {
  Rows rows = sample_rows(Vector::Ones(length(order)), kVarianceSample);
  for (Index& row : rows) row = order[row];
  Array residuals = pick(table.y(), rows) - pick(held_out.values, rows);
  residuals -= quantile(residuals, 0.5);
  const Array own =
      Array::NullaryExpr(length(rows), [&](Index k) { return 1 / precision(table, rows[k]); });
  const Array leverages = pick(held_out.leverages, rows);
  const double unit = 1 / own.inverse().mean();
  double least = kInfinity;
  for (const double share : {1.0, 1 / 4.0, 1 / 16.0, 1 / 64.0, 4.0}) {
    const Array variances = own + share * unit * leverages;
    const Array sizes = residuals.abs() / variances.sqrt();
    const double scale = sizes.min(3 * quantile(sizes, 0.75)).mean() + 1e-300;
    const double loss = 0.5 * variances.log().mean() + std::log(scale) +
                        2.5 * ((sizes / scale).min(1e100).square() / 4).log1p().mean();
    if (!(loss < least)) continue;
    least = loss;
    // A typical row keeps the precision that it was given.
    variance_parts_ = Eigen::Vector2d(1, share * unit) / quantile(variances / own, 0.5);
  }
}

Verdict HeldOutRule::judge(const Table& table, const MatrixView& fitted,
                           const Runtime& runtime) const {
  if (models_.empty()) {
    if (table.x.sparse) throw std::invalid_argument("This rule was learnt from dense columns.");
    return direct_->judge(table, fitted, runtime);
  }
  std::vector<RidgePrediction> forecasts(models_.size());
  std::transform(models_.begin(), models_.end(), forecasts.begin(),
                 [&](const RidgeModel& model) { return model.forecast(table.x, runtime); });
  const Predicted predicted(table, std::move(forecasts), variance_parts_);
  return predicted.with_unsupported(on_predictions_->judge(predicted, fitted, runtime));
}

Record HeldOutRule::save() const {
  if (models_.empty()) return direct_->save();
  Record record = on_predictions_->save();
  if (record.arrays.empty()) return record;
  for (Index k = 0; k < length(models_); ++k) models_[k].save(record, model_name(k));
  record.set("ridge_doubt", variance_parts_);
  return record;
}

void HeldOutRule::load(const Record& record, const Table& table) {
  if (!record.has("ridge_doubt")) {
    if (!table.x.sparse) direct_->load(record, table);
    return;
  }
  variance_parts_ = record.vector("ridge_doubt", 2);
  for (Index k = 0; k < model_count(table); ++k) {
    models_.push_back(RidgeModel::load(record, model_name(k), table.x.cols()));
  }
  const RidgePrediction blank{Vector::Zero(table.rows()), Vector::Zero(table.rows())};
  on_predictions_->load(record,
                        Predicted(table, std::vector(models_.size(), blank), variance_parts_));
}

}  // namespace svrtrim
