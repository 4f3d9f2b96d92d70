// Held-out residuals over a grid of settings.
#pragma once

#include "core/detect/regression_rules.h"

namespace svrtrim {

struct GridPoint {
  Kernel kernel;
  double cost;
  double epsilon;
};

// Calls record(point, row, residual) once for each grid point and held-out row, perhaps from
// several threads. Each fit starts from the one before, so neighbours should follow each other.
// A fold's training rows are trimmed by `rule` on their own, so no held-out row guides its fit.
// Returns the number of fits that did not converge.
Index cross_validate(const Table& table, const Vector& weights, const RegressionSpec& spec,
                     const std::optional<RuleSpec>& rule, const std::vector<GridPoint>& grid,
                     const Rows& fold_of, const std::function<void(Index, Index, double)>& record,
                     const Runtime& runtime);

}  // namespace svrtrim
