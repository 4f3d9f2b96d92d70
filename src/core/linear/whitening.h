// Cholesky factors of matrices that may be singular, and the coordinates that they give.
#pragma once

#include "core/runtime.h"

namespace svrtrim {

// a is close to factor' factor, and exactly so in the `pivots` columns.
struct PartialCholesky {
  Matrix factor;
  Rows pivots;
};

enum class Pivoting {
  kInOrder,  // As lm() does: a column that the earlier ones explain is passed over.
  kLargest,  // The column that is least explained comes next.
};

// A column counts as explained when no more than `tolerance` of its diagonal is left.
PartialCholesky partial_cholesky(const Matrix& a, Pivoting pivoting, double tolerance,
                                 const Runtime& runtime);

// transform' gram transform is the identity. Aliased columns have a row of zeros.
struct Whitening {
  Matrix transform;
  Rows aliased;

  Index rank() const { return transform.cols(); }
  // A solution of gram x = b, with zeros at the aliased columns.
  Vector solve(const Vector& b) const { return transform * (transform.transpose() * b); }
};

// The one decision on rank, for the solver, the outlier rule and the standard errors.
Whitening whiten(const Matrix& gram, const Runtime& runtime);

// For each aliased column, a direction that moves no fitted value.
Matrix null_directions(const Whitening& whitening, const Matrix& gram);

// The same fitted values as the whitening gives, each at the least possible penalty.
Matrix least_penalised_basis(const Whitening& whitening, const Matrix& gram, const Matrix& penalty);

}  // namespace svrtrim
