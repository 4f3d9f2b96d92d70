// What every least-squares learner says of a row that it was not shown. With the weight w, the
// residual e and the variance v of the fitted value,
//
//   held-out residual = e / (1 - w v),   its fit's variance = v / (1 - w v).
#pragma once

#include "core/model/smoother.h"
#include "core/priors.h"

namespace svrtrim {

struct HeldOut {
  // The weights are the precisions, or zero for the rows that the fit left out.
  HeldOut(const Smoothed& fit, const Array& weights, const Array& precisions) {
    const Array others = (1 - weights * fit.variance.array()).max(1e-12);
    variances = fit.variance.array() / others;
    unsupported = variances * precisions > prior::kUninformative * prior::kUninformative;
    residuals = unsupported.select(fit.residual, fit.residual.array() / others);
    variances = unsupported.select(0, variances);
  }

  Array residuals;
  Array variances;
  // No other row in the fit bears on these. They keep their own residuals, which alone can bring a
  // level back.
  Flags unsupported;
};

}  // namespace svrtrim
