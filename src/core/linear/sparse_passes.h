// Passes over the rows of a sparse matrix. As in passes.h, the rows are split by their number alone
// and sums are added in order, so no result depends on the number of threads.
#pragma once

#include <algorithm>

#include "core/data/sparse_columns.h"

namespace svrtrim {

// A column of it holds `kLanes` numbers for one of the matrix's columns, side by side in memory.
template <int kLanes>
using Lanes = Eigen::Array<double, kLanes, Eigen::Dynamic>;
template <int kLanes>
using Lane = Eigen::Array<double, kLanes, 1>;

class SparseRow {
 public:
  SparseRow(const SparseRows& x, Index i)
      : columns_(x.innerIndexPtr() + x.outerIndexPtr()[i]),
        values_(x.valuePtr() + x.outerIndexPtr()[i]),
        size_(x.outerIndexPtr()[i + 1] - x.outerIndexPtr()[i]) {}

  // Calls visit(column, value) for each stored value.
  template <typename Visit>
  void for_each(Visit visit) const {
    for (Index e = 0; e < size_; ++e) visit(columns_[e], values_[e]);
  }

  double dot(const Vector& v) const {
    double sum = 0;
    for_each([&](Index j, double value) { sum += value * v[j]; });
    return sum;
  }

  void add_to(Vector& sum, double factor) const {
    for_each([&](Index j, double value) { sum[j] += factor * value; });
  }

  void prefetch() const {
    __builtin_prefetch(columns_);
    for (Index e = 0; e < std::min<Index>(size_, 32); e += 8) __builtin_prefetch(values_ + e);
  }

 private:
  const int* columns_;
  const double* values_;
  Index size_;
};

class SparsePass {
 public:
  // Over the listed rows, or over all.
  SparsePass(const SparseRows& x, const Runtime& runtime, const Rows* list = nullptr)
      : x_(x), runtime_(runtime), list_(list), rows_(list != nullptr ? length(*list) : x.rows()) {
    const Index per_row = 1 + x.nonZeros() / std::max<Index>(x.rows(), 1);
    // Each part has sums of its own, which must be small beside its work.
    const Index worth = rows_ * per_row / std::max<Index>(10 * x.cols(), 50000);
    parts_ = worth >= 16 ? 4 : (worth >= 2 ? 2 : 1);
    run_ = 1 + 100000 / per_row;
  }

  // Calls visit(i, row) for each row.
  template <typename Visit>
  void for_each(Visit visit) const {
    runtime_.parallel(parts_, [&](Index part) { run_part(part, visit); });
  }

  // Calls add(i, row, sum) for each row, starting from a sum of this size.
  template <typename Sum, typename Add>
  Sum sum(Index rows, Index cols, Add add) const {
    std::vector<Sum> sums(parts_);
    runtime_.parallel(parts_, [&](Index part) {
      Sum& own = sums[part];
      own.setZero(rows, cols);
      run_part(part, [&](Index i, const SparseRow& row) { add(i, row, own); });
    });
    for (Index part = 1; part < parts_; ++part) sums[0] += sums[part];
    return std::move(sums[0]);
  }

 private:
  template <typename Visit>
  void run_part(Index part, Visit visit) const {
    const Index end = (part + 1) * rows_ / parts_;
    for (Index k = part * rows_ / parts_; k < end;) {
      runtime_.poll();
      for (const Index stop = std::min(k + run_, end); k < stop; ++k) {
        if (list_ != nullptr && k + 6 < end) SparseRow(x_, (*list_)[k + 6]).prefetch();
        const Index i = list_ != nullptr ? (*list_)[k] : k;
        visit(i, SparseRow(x_, i));
      }
    }
  }

  const SparseRows& x_;
  const Runtime& runtime_;
  const Rows* list_;
  Index rows_;
  Index parts_;
  Index run_;  // Rows between polls.
};

}  // namespace svrtrim
