// Weighted sums of a radial basis kernel, by way of inner products:
//
//   exp(-gamma |q - c|^2) = exp(-gamma |q|^2) exp(2 gamma q . c) exp(-gamma |c|^2).
//
// The middle factor's exponents are a matrix product, which takes half the work of the distances.
// They lose digits far from the origin, so this serves only queries near the middle of the centres.
#pragma once

#include "core/types.h"

namespace svrtrim {

class RadialSum {
 public:
  // Each row of `centres` is a point.
  RadialSum(double gamma, const Matrix& centres, const Vector& coefficients);

  // Writes the sum at each column of `by_query` that is near enough, and returns the others.
  Rows set_near(const Matrix& by_query, double* out) const;

 private:
  double gamma_;
  Vector middle_;
  double unit_;  // Of the weights, which would otherwise underflow with tiny coefficients.
  std::vector<Matrix> blocks_;
  Vector weights_;
};

}  // namespace svrtrim
