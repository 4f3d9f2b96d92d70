// The kernel matrix times the dual values, updated by the values that change. It outlives a solve,
// so a refit pays only for what it moves.
#pragma once

#include <cmath>

#include "core/kernel/kernel.h"

namespace svrtrim {

class Expansion {
 public:
  Expansion(const Kernel& kernel, const Matrix& points, SharedValues shared = {})
      : kernel_(kernel), points_(points), shared_(shared) {
    clear();
  }

  const Vector& values() const { return values_; }

  // Needed whenever the points change.
  void clear() { values_ = dual_ = Vector::Zero(points_.rows()); }

  // A new cost or new units scale all the dual values alike, which takes no kernel to follow.
  // Clears the sum if `dual` is not a multiple of the last.
  void rescale_to(const Vector& dual) {
    Index largest = 0;
    dual_.cwiseAbs().maxCoeff(&largest);
    const double ratio = dual[largest] / dual_[largest];
    values_ *= ratio;
    dual_ *= ratio;
    if (!values_.allFinite() || !dual.isApprox(dual_, 1e-12)) clear();
  }

  // Returns the number of dual values that changed by more than rounding.
  Index move_to(const Vector& dual, const Runtime& runtime) {
    const Vector change = dual - dual_;
    const Rows changed = rows_where(change.size(), [&](Index i) {
      return std::abs(change[i]) > 4 * kUnitRoundoff * std::abs(dual[i]);
    });
    if (shared_) {
      for (const Index i : changed) add_shared(shared_.column(i), change[i]);
    } else {
      values_ += expand(kernel_, pick_rows(points_, changed), pick(change, changed),
                        StandardisedColumns(points_), runtime);
    }
    for (const Index i : changed) dual_[i] = dual[i];
    return length(changed);
  }

 private:
  void add_shared(const double* column, double factor) {
    for (Index i = 0; i < values_.size(); ++i) values_[i] += factor * column[(*shared_.places)[i]];
  }

  const Kernel& kernel_;
  const Matrix& points_;
  SharedValues shared_;
  Vector dual_;
  Vector values_;
};

}  // namespace svrtrim
