// Kernel functions, and sums of them.
#pragma once

#include "core/data/features.h"
#include "core/runtime.h"

namespace svrtrim {

enum class KernelType { kLinear, kRbf, kPolynomial };

struct Kernel {
  KernelType type = KernelType::kLinear;
  double gamma = 1;
  double offset = 1;
  int degree = 3;

  // The kernel between `point` and each row of `points`, whose number of rows must be padded.
  void row(const MatrixView& points, const double* point, double* out) const;
  // The kernel between each row and itself.
  Vector diagonal(const Matrix& points) const;
  Matrix matrix(const Matrix& points) const;
};

// Kernel values that several problems share: a matrix, and the places in it of one problem's rows.
struct SharedValues {
  const Matrix* values = nullptr;
  const Rows* places = nullptr;

  explicit operator bool() const { return values != nullptr; }
  // The column of the problem's row i.
  const double* column(Index i) const { return values->col((*places)[i]).data(); }
};

// Adds rows of zeros up to a length that the kernel loops accept.
Matrix pad_rows(const Matrix& points);

// For each query q, the sum over the centres c of coefficient_c * kernel(q, c).
Vector expand(const Kernel& kernel, const Matrix& centres, const Vector& coefficients,
              const Features& queries, const Runtime& runtime);

}  // namespace svrtrim
