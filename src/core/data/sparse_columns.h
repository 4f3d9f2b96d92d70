// Predictors of which most values are zero, read where they lie.
#pragma once

#include <Eigen/SparseCore>
#include <cstdint>
#include <mutex>

#include "core/data/columns.h"
#include "core/runtime.h"

namespace svrtrim {

using SparseRows = Eigen::SparseMatrix<double, Eigen::RowMajor>;

class SparseColumns {
 public:
  using View = Eigen::Map<const Eigen::SparseMatrix<double>>;

  // Throws unless the view is a well-formed compressed matrix.
  explicit SparseColumns(const View& view);
  // A copy of some rows, which may repeat.
  SparseColumns(const SparseColumns& whole, const Rows& which);

  Index rows() const { return view_.rows(); }
  Index cols() const { return view_.cols(); }
  double bytes() const { return 12 * as_real(view_.nonZeros()); }

  // A column's stored values, and their rows in rising order.
  Eigen::Map<const Vector> values(Index j) const {
    return {view_.valuePtr() + first(j), first(j + 1) - first(j)};
  }
  const int* positions(Index j) const { return view_.innerIndexPtr() + first(j); }

  double at(Index i, Index j) const { return view_.coeff(i, j); }
  // Fills `out` with a column's values from row `from` on.
  void expand(Index j, Index from, Eigen::Ref<Vector> out) const;
  // out += factor * column
  void add_column(Index j, double factor, Eigen::Ref<Vector> out) const;
  Vector times(const Vector& coefficients, const Runtime& runtime) const;

  // The same values by row: a second copy, made on first use.
  const SparseRows& by_row(const Runtime& runtime) const;

  // For each row, a hash that does not depend on the order of the columns or on their units.
  std::vector<std::uint64_t> fingerprints() const;

 private:
  Index first(Index j) const { return view_.outerIndexPtr()[j]; }

  Eigen::SparseMatrix<double> copy_;
  View view_;
  mutable std::mutex lock_;
  mutable SparseRows by_row_;
};

}  // namespace svrtrim
