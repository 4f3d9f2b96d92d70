// The choice of k where the theorem's criterion says nothing.
#pragma once

#include "core/margin/search.h"

namespace svrtrim {

// By five-fold cross-validated misclassification on a sample. A given `share` is left as it is.
ValidatedChoice cross_validate_margin(const Columns& x, const Vector& side, const Vector& weights,
                                      const ModelSpec& model, std::optional<double> share,
                                      const Limits& limits, const Runtime& runtime);

// The margin at a k that a sample chose. More rows overlap more, so k is raised if they need it.
Margin solve_within_reach(Engine& engine, const Vector& side, const Vector& weights, double k,
                          const Limits& limits);

}  // namespace svrtrim
