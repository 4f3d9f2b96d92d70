// The inner loops of the kernel solver, in double and in single precision. All are padded.
#pragma once

#include <type_traits>

#include "core/simd/loops.h"

namespace svrtrim::simd {

// The rows of a column-major matrix, under (gamma a . b + offset)^degree, or under
// exp(-gamma |a - b|^2) if the degree is 0.
template <typename Real>
struct KernelPanel {
  const Real* data;
  Size rows;
  Size cols;
  Size stride;
  Real gamma;
  Real offset;
  int degree;
};

// The state of a run of SMO variables; `rise` and `fall` are subtracted from `residual` to give
// the gain from raising a variable and the cost of lowering it.
template <typename Real>
struct DualScan {
  Real* residual;
  const Real* rise;
  const Real* fall;
  const Real* diagonal;
};

struct Best {
  double value;
  Size at;
};

struct Extremes {
  Best rise;  // The largest gain.
  Best fall;  // The smallest cost.
};

template <typename Real>
struct KernelLoops {
  // The kernel between each of `points` and one more point.
  void (*row)(const KernelPanel<Real>& points, const Real* point, Real* out);
  // The same values, weighted and added up.
  double (*sum)(const KernelPanel<Real>& points, const Real* point, const Real* weights);
  // The sum of weight * 2^exponent, always in double precision. No exponent may pass 1,000 in size.
  double (*sum_of_powers)(const double* exponents, const double* weights, Size count);
  // The best partner, by second-order gain, for a variable with this gain and diagonal.
  Best (*best_partner)(DualScan<Real> scan, const Real* row, Size from, Size to, Real gain,
                       Real diagonal);
  // residual -= step * (row_up - row_down), then the new extremes.
  Extremes (*step_and_scan)(DualScan<Real> scan, const Real* row_up, const Real* row_down,
                            Size from, Size to, Real step);
};

template <typename Real>
const KernelLoops<Real>& kernel_loops() {
  if constexpr (std::is_same_v<Real, float>) {
    return *loops().single_kernel;
  } else {
    return *loops().double_kernel;
  }
}

}  // namespace svrtrim::simd
