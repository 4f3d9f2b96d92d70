#include "core/detect/misfit.h"

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "core/data/quantiles.h"
#include "core/data/selection.h"
#include "core/priors.h"

namespace svrtrim {
namespace {

// Twice the log of a likelihood ratio of 20.
constexpr double kClearBend = 6;
using prior::kAgreement;

}  // namespace

Variables bend_covariates(const Table& table, const double* fitted) {
  Variables covariates = {{fitted}};
  for (const Variable& variable : table.variables) covariates.push_back({variable.values});
  return covariates;
}

Bend find_bend(const Table& table, const Inliers& inliers) {
  const Index rows = table.rows();
  const Vector fitted = table.y() - inliers.fit.residual;
  const Variables covariates = bend_covariates(table, fitted.data());
  const EffectPrior smooth_or_absent{0.5 / as_real(length(covariates) + 1), 0, 0, 0, 1};
  AdditiveFit fit(covariates, std::vector(covariates.size(), smooth_or_absent), rows,
                  &inliers.spread.effects(), table.spread ? 0 : length(table.variables));
  const double unit = inliers.typical_scale;
  const Array scales = inliers.spread.log_scales().exp() / unit;
  Array residuals(rows);
  Array variances(rows);
  for (Index i = 0; i < rows; ++i) {
    const Residual row = inliers.spread.residual(i);
    residuals[i] = row.value / unit;
    variances[i] = scales[i] * scales[i] + row.fit_variance / (unit * unit);
  }
  Bend bend{{}, std::vector<Estimate>(rows), 0};
  Flags members = inliers.rows && !inliers.unsupported;
  for (int sweep = 0; sweep < kMostSteps; ++sweep) {
    const Array precision = members.select(variances.inverse(), 0);
    const Array response = members.select(residuals, 0);
    fit.sweep(response, precision);
    const Array smooth = Array::NullaryExpr(rows, [&](Index i) { return fit.left_out(i).mean; });
    const double before = (precision * response.square()).sum();
    const double after = (precision * (response - smooth).square()).sum();
    // Unless the inliers bend, one row near the fit by chance could lead it to a cluster of errors.
    if (sweep == 0 && !(before - after > kClearBend)) return bend;
    bend.share = 1 - after / before;
    const Index count = members.count();
    for (Index i = 0; i < rows; ++i) {
      const Estimate at = bend.left_out[i] = fit.left_out(i);
      const bool near = std::pow(residuals[i] - at.mean, 2) <
                        kAgreement * kAgreement * (variances[i] + at.variance);
      members[i] = members[i] || (near && !inliers.unsupported[i]);
    }
    if (sweep > 0 && members.count() == count) break;
  }
  bend.model = fit.model();
  return bend;
}

Rows agreeing_replicates(const Vector& y, const Vector& fitted, const Vector& scores,
                         const Vector& weights, const Flags& flagged, const Rows& sample) {
  // Replicates have the same fitted value, to rounding.
  const auto key = [&](Index i) { return std::nearbyint(fitted[i] * 1e10 + 0.382); };
  // Predictors that tie here and there by chance are not a design with replicates.
  Vector keys = Vector::NullaryExpr(length(sample), [&](Index k) { return key(sample[k]); });
  sort_items(keys.data(), keys.size());
  const Rows singles = rows_where(keys.size(), [&](Index k) {
    return (k == 0 || keys[k - 1] != keys[k]) && (k + 1 == keys.size() || keys[k] != keys[k + 1]);
  });
  if (10 * length(singles) > length(sample)) return {};
  std::unordered_map<double, Rows> groups;
  for (const Index i : rows_where(y.size(), [&](Index row) { return flagged[row]; })) {
    groups[key(i)].push_back(i);
  }
  for (auto group = groups.begin(); group != groups.end();) {
    // Copies of one reading, or of one code, are no second opinion.
    const Vector readings = pick(y, group->second);
    group = readings.minCoeff() == readings.maxCoeff() ? groups.erase(group) : std::next(group);
  }
  for (Index i = 0; !groups.empty() && i < y.size(); ++i) {
    if (flagged[i] || weights[i] == 0) continue;
    if (const auto group = groups.find(key(i)); group != groups.end()) group->second.push_back(i);
  }
  Rows agreeing;
  for (const auto& [place, rows] : groups) {
    const Vector ones = Vector::Ones(length(rows));
    const double middle = weighted_quantile(pick(scores, rows), ones, 0.5);
    Rows near;
    std::copy_if(rows.begin(), rows.end(), std::back_inserter(near),
                 [&](Index i) { return std::abs(scores[i] - middle) < kAgreement; });
    if (2 * near.size() <= rows.size() || std::abs(middle) < kAgreement) continue;
    // Where the fit is extreme, a top standard that falls short is extreme too. Rows that share a
    // wrong value of a predictor have ordinary responses.
    const double ratio = quantile(pick(y, near), 0.5) / fitted[rows[0]];
    if (std::abs(fitted[rows[0]]) > 2 && !(ratio > 1 / 3.0 && ratio < 3)) continue;
    std::copy_if(near.begin(), near.end(), std::back_inserter(agreeing),
                 [&](Index i) { return flagged[i]; });
  }
  return agreeing;
}

}  // namespace svrtrim
