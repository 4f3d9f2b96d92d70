#include "core/noise/noise_fit.h"

#include <utility>

#include "core/data/quantiles.h"
#include "core/noise/spread_fit.h"

namespace svrtrim {

Noise learn_noise(const Table& table, const Vector& fitted, const Array& residuals,
                  Noise resolution) {
  const Index rows = table.rows();
  SpreadFit spread(table, fitted, std::move(resolution));
  const Array sizes = residuals.abs();
  Flags counted = sizes <= 10 * quantile(sizes, 0.5);
  for (int step = 0; step < kMostSteps; ++step) {
    const double change = spread.update(residuals, Array::Zero(rows), counted, fitted);
    const Flags before = std::exchange(counted, spread.inliers());
    if (has_settled(before, counted) && !(change > kSettledScale)) break;
  }
  return spread.model(Vector::Ones(rows));
}

}  // namespace svrtrim
