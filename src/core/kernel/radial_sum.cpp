#include "core/kernel/radial_sum.h"

#include <algorithm>
#include <cmath>

#include "core/simd/kernel_set.h"
#include "core/simd/products.h"

namespace svrtrim {
namespace {

// In gamma times the squared distance from the middle. A near query's kernel values are right to
// about 1e-14, and those of a centre out of reach are below exp(-100).
constexpr double kNear = 16;
constexpr double kReach = 196;
// A block's exponents for this many queries stay in the first-level cache.
constexpr Index kBlockRows = 192;
constexpr Index kQueriesAtOnce = 8;

}  // namespace

RadialSum::RadialSum(double gamma, const Matrix& centres, const Vector& coefficients)
    : gamma_(gamma),
      middle_(centres.colwise().mean()),
      unit_(std::max(coefficients.cwiseAbs().maxCoeff(), std::numeric_limits<double>::min())),
      weights_(Vector::Zero(simd::padded(centres.rows()))) {
  for (Index first = 0; first < centres.rows(); first += kBlockRows) {
    const Index count = std::min(kBlockRows, centres.rows() - first);
    Matrix& block = blocks_.emplace_back(Matrix::Zero(simd::padded(count), centres.cols()));
    for (Index k = 0; k < count; ++k) {
      const auto offset = centres.row(first + k) - middle_.transpose();
      const double distance = gamma * offset.squaredNorm();
      if (!(distance <= kReach)) continue;
      block.row(k) = offset * gamma * (2 / std::log(2.0));
      weights_[first + k] = coefficients[first + k] / unit_ * std::exp(-distance);
    }
  }
}

Rows RadialSum::set_near(const Matrix& by_query, double* out) const {
  Rows near;
  Rows far;
  Matrix offsets(by_query.rows(), by_query.cols());
  for (Index q = 0; q < by_query.cols(); ++q) {
    auto offset = offsets.col(length(near));
    offset = by_query.col(q) - middle_;
    (gamma_ * offset.squaredNorm() <= kNear ? near : far).push_back(q);
  }
  const auto sum_of_powers = simd::kernel_loops<double>().sum_of_powers;
  Vector sums = Vector::Zero(length(near));
  Matrix exponents(kBlockRows, kQueriesAtOnce);
  const double* weights = weights_.data();
  for (const Matrix& block : blocks_) {
    for (Index first = 0; first < length(near); first += kQueriesAtOnce) {
      const Index count = std::min(kQueriesAtOnce, length(near) - first);
      multiply_into(block, offsets.middleCols(first, count),
                    exponents.topLeftCorner(block.rows(), count));
      for (Index k = 0; k < count; ++k)
        sums[first + k] += sum_of_powers(exponents.col(k).data(), weights, block.rows());
    }
    weights += block.rows();
  }
  for (Index k = 0; k < length(near); ++k) {
    const auto offset = by_query.col(near[k]) - middle_;
    out[near[k]] = sums[k] * std::exp(-gamma_ * offset.squaredNorm()) * unit_;
  }
  return far;
}

}  // namespace svrtrim
