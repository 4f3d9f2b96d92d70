// What the fit-flag-refit loop needs of a model.
#pragma once

#include "core/types.h"

namespace svrtrim {

class Fitter {
 public:
  virtual ~Fitter() = default;
  // Fits the rows with a positive weight. A later call may start from the earlier fit.
  virtual void fit(const Vector& weights) = 0;
};

}  // namespace svrtrim
