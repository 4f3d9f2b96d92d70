// Kernel rows and their weighted sums, in either precision.
#pragma once

#include <algorithm>

#include "core/kernel/kernel.h"
#include "core/simd/kernel_set.h"

namespace svrtrim {

template <typename Real>
using MatrixOf = Eigen::Matrix<Real, Eigen::Dynamic, Eigen::Dynamic>;
template <typename Real>
using VectorOf = Eigen::Matrix<Real, Eigen::Dynamic, 1>;

// A task's queries pass over one block of centres while it is in the first-level cache.
constexpr Index kQueriesPerTask = 128;

// The number of rows must be padded.
template <typename Points, typename Real = typename Points::Scalar>
simd::KernelPanel<Real> kernel_panel(const Kernel& kernel, const Points& points) {
  return {points.data(),
          points.rows(),
          points.cols(),
          points.outerStride(),
          static_cast<Real>(kernel.gamma),
          static_cast<Real>(kernel.offset),
          kernel.type == KernelType::kRbf ? 0 : kernel.degree};
}

// The sum over some centres of a coefficient times the kernel.
template <typename Real>
class KernelSum {
 public:
  // Each column of `by_centre` is a point.
  template <typename Centres>
  KernelSum(const Kernel& kernel, const Centres& by_centre, const Vector& coefficients)
      : kernel_(kernel), weights_(VectorOf<Real>::Zero(simd::padded(coefficients.size()))) {
    weights_.head(coefficients.size()) = coefficients.cast<Real>();
    const Index bytes = std::max<Index>(by_centre.rows(), 1) * Index{sizeof(Real)};
    const Index height = simd::padded(std::clamp<Index>(kBlockBytes / bytes, 1, 512));
    for (Index first = 0; first < by_centre.cols(); first += height) {
      const Index count = std::min(height, by_centre.cols() - first);
      blocks_.push_back(MatrixOf<Real>::Zero(simd::padded(count), by_centre.rows()));
      blocks_.back().topRows(count) = by_centre.middleCols(first, count).transpose();
    }
  }

  // Adds the sum at each of `count` points, which lie one after another, to `out`.
  void add_at(const Real* queries, Index count, double* out) const {
    const auto sum = simd::kernel_loops<Real>().sum;
    const Real* weights = weights_.data();
    for (const MatrixOf<Real>& block : blocks_) {
      const simd::KernelPanel<Real> centres = kernel_panel(kernel_, block);
      for (Index q = 0; q < count; ++q) out[q] += sum(centres, queries + q * block.cols(), weights);
      weights += block.rows();
    }
  }

 private:
  static constexpr Index kBlockBytes = 16000;

  Kernel kernel_;
  VectorOf<Real> weights_;
  std::vector<MatrixOf<Real>> blocks_;
};

}  // namespace svrtrim
