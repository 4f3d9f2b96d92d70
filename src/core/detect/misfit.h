// Signs that the model is at fault, not the rows.
#pragma once

#include "core/detect/inliers.h"

namespace svrtrim {

// A smooth trend in the residuals, along the fitted value or the numeric variables, in units of the
// typical scale. It is learnt from the inliers, and then from the rows that it leads to.
struct Bend {
  Additive model;
  std::vector<Estimate> left_out;
  double share = 0;  // Of those rows' squared scores, that it explains.
};

Variables bend_covariates(const Table& table, const double* fitted);

Bend find_bend(const Table& table, const Inliers& inliers);

// The residual less the bend, which is `scale` times this estimate.
inline Residual straightened(Residual residual, const Estimate& bend, double scale) {
  residual.value -= scale * bend.mean;
  residual.fit_variance += scale * scale * bend.variance;
  return residual;
}

// The flagged rows that agree with most of their replicates. `y` and `fitted` are standardised.
Rows agreeing_replicates(const Vector& y, const Vector& fitted, const Vector& scores,
                         const Vector& weights, const Flags& flagged, const Rows& sample);

}  // namespace svrtrim
