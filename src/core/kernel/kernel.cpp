#include "core/kernel/kernel.h"

#include <algorithm>
#include <optional>

#include "core/kernel/kernel_sums.h"
#include "core/kernel/radial_sum.h"

namespace svrtrim {

void Kernel::row(const MatrixView& points, const double* point, double* out) const {
  simd::kernel_loops<double>().row(kernel_panel(*this, points), point, out);
}

Vector Kernel::diagonal(const Matrix& points) const {
  if (type == KernelType::kRbf) return Vector::Ones(points.rows());
  return (gamma * points.rowwise().squaredNorm().array() + offset).pow(degree);
}

Matrix Kernel::matrix(const Matrix& points) const {
  const Matrix padded = pad_rows(points);
  const Matrix by_point = points.transpose();
  Matrix values(padded.rows(), points.rows());
  for (Index i = 0; i < points.rows(); ++i) {
    row(padded, by_point.data() + i * by_point.rows(), values.col(i).data());
  }
  if (!values.allFinite()) throw Overflow();
  return values.topRows(points.rows());
}

Matrix pad_rows(const Matrix& points) {
  Matrix padded = Matrix::Zero(simd::padded(points.rows()), points.cols());
  padded.topRows(points.rows()) = points;
  return padded;
}

Vector expand(const Kernel& kernel, const Matrix& centres, const Vector& coefficients,
              const Features& queries, const Runtime& runtime) {
  const KernelSum<double> sum(kernel, centres.transpose(), coefficients);
  std::optional<RadialSum> radial;
  if (kernel.type == KernelType::kRbf && centres.size() > 0)
    radial.emplace(kernel.gamma, centres, coefficients);
  Vector sums = Vector::Zero(queries.rows());
  runtime.parallel((queries.rows() + kQueriesPerTask - 1) / kQueriesPerTask, [&](Index task) {
    runtime.poll();
    const Index first = task * kQueriesPerTask;
    Matrix block(std::min(kQueriesPerTask, queries.rows() - first), queries.cols());
    queries.load({first}, block);
    const Matrix by_query = block.transpose();
    if (!radial) return sum.add_at(by_query.data(), by_query.cols(), sums.data() + first);
    const Rows far = radial->set_near(by_query, sums.data() + first);
    Vector far_sums = Vector::Zero(length(far));
    const Matrix by_far = pick_rows(block, far).transpose();
    sum.add_at(by_far.data(), length(far), far_sums.data());
    for (Index k = 0; k < length(far); ++k) sums[first + far[k]] = far_sums[k];
  });
  return sums;
}

}  // namespace svrtrim
