// How flexible a curve the data support, by leave-one-out error of a ridge fit to a sample.
#pragma once

#include <algorithm>

#include "core/model/curve.h"
#include "core/model/engine.h"

namespace svrtrim {

struct CurveChoice : Curve {
  double noise = 0;

  // The epsilon loss bends like a squared loss with this cost and the same ridge.
  double cost() const { return 1.5 * std::max(noise, 1e-3) / ridge; }
};

// For a fit's defaults: gamma, if the model leaves it open, and a ridge within the cost's ceiling.
CurveChoice choose_curve(const Columns& x, const Vector& y, const Vector& weights,
                         const ModelSpec& model, double cost_ceiling, const Runtime& runtime);

// For the rule, which need not keep to the model's radial basis kernel: it picks its own width, so
// that no choice of gamma can hide a row from it, and shrinks the columns that do not matter.
Curve choose_rule_curve(const CurveData& data, ModelSpec model, Rows straight,
                        const Runtime& runtime);

}  // namespace svrtrim
