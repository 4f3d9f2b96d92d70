// The one loop that learns a fit and its spread in turn, from the rows that agree with both. The
// spread first has its chance to explain the accused rows. After that they must agree more closely
// than the others.
#pragma once

#include "core/detect/accusations.h"
#include "core/noise/spread_fit.h"

namespace svrtrim {

struct Inliers {
  Smoothed fit;  // Its variances are in units of the squared `typical_scale`.
  SpreadFit spread;
  Flags rows;
  KeptCrowd crowd;
  Flags accused;           // Parted from the rest under least squares on all rows.
  Flags glaring = {};      // Those that the spread does not explain either, and the absurd.
  Flags unsupported = {};  // No inlier but itself bears on its fitted value.
  Noise noise = {};
  double typical_scale = 1;
};

Inliers find_inliers(const InlierSearch& search);

}  // namespace svrtrim
