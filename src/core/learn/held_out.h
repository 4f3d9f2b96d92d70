// What every least-squares learner says of a row that it was not shown. With the weight w, the
// residual e and the variance v of the fitted value,
//
//   held-out residual = e / (1 - w v),   its fit's variance = v / (1 - w v).
#pragma once

#include <algorithm>

#include "core/model/smoother.h"
#include "core/priors.h"

namespace svrtrim {

struct HeldOutRow {
  // The weight is the precision, or zero if the fit left the row out.
  HeldOutRow(const Smoothed& fit, Index i, double weight, double precision) {
    const double inflation = 1 / std::max(1 - weight * fit.variance[i], 1e-12);
    unsupported =
        fit.variance[i] * inflation * precision > prior::kUninformative * prior::kUninformative;
    residual = fit.residual[i] * (unsupported ? 1 : inflation);
    variance = unsupported ? 0 : fit.variance[i] * inflation;
  }

  double residual;
  double variance;
  // No other row in the fit bears on it. It keeps its own residual, which alone can bring a level
  // back.
  bool unsupported;
};

// The same for all rows.
struct HeldOut {
  HeldOut(const Smoothed& fit, const Array& weights, const Array& precisions)
      : residuals(weights.size()), variances(weights.size()), unsupported(weights.size()) {
    for (Index i = 0; i < weights.size(); ++i) {
      const HeldOutRow row(fit, i, weights[i], precisions[i]);
      residuals[i] = row.residual;
      variances[i] = row.variance;
      unsupported[i] = row.unsupported;
    }
  }

  Array residuals;
  Array variances;
  Flags unsupported;
};

}  // namespace svrtrim
