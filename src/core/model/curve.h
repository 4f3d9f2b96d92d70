// A ridge regression on landmarks. It stands in for a kernel SVR where leave-one-out residuals are
// needed, since they show a row that the curve has bent towards. With no landmarks it is a plane.
#pragma once

#include "core/kernel/low_rank.h"
#include "core/model/smoother.h"

namespace svrtrim {

struct Curve {
  Kernel kernel;
  Scaling scaling;  // Of the predictors, before the kernel sees them.
  double ridge = 0;
  Rows straight;  // Columns that also get a term of their own.
};

struct CurveData {
  const Columns& x;
  const Vector& y;
  const Vector& weights;  // From capped_weights().
  bool intercept;
};

// The features that describe a curve. It refers to itself, so it does not move.
struct CurveBasis {
  CurveBasis(const Columns& x, bool intercept, const Curve& curve, const Matrix& landmarks);
  CurveBasis(const CurveData& data, const Curve& curve, Index rank, const Runtime& runtime);
  CurveBasis(const CurveBasis&) = delete;
  CurveBasis& operator=(const CurveBasis&) = delete;

  // For a ridge of 1.
  Matrix penalty() const;

  StandardisedColumns points;
  LandmarkFeatures curved;
  StandardisedColumns straight;
  SideBySide features;
  Design design;
};

// The coefficients after some steps towards least absolute leave-one-out residuals, on a sample.
Vector resistant_fit(const CurveData& data, const CurveBasis& basis, double ridge, int steps,
                     const Runtime& runtime);

// Weights with a mean of 1, held near their median so that no few rows can outvote the rest.
Vector capped_weights(const Vector& weights, Index cols);

}  // namespace svrtrim
