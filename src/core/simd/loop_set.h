// Every loop, for the instruction set that the including file chose.
#pragma once

#include "core/simd/column_loops.h"
#include "core/simd/function_loops.h"
#include "core/simd/kernel_loops.h"
#include "core/simd/product_loops.h"
#include "core/simd/smo_loops.h"

namespace svrtrim::simd::SVRTRIM_SET {

template <typename Real>
constexpr KernelLoops<Real> kernel_set() {
  return {kernel_row<Real>, kernel_sum<Real>, sum_of_powers, best_partner<Real>,
          step_and_scan<Real>};
}

constexpr KernelLoops<double> kDoubleKernel = kernel_set<double>();
constexpr KernelLoops<float> kSingleKernel = kernel_set<float>();

constexpr Loops kLoopSet = {
    kLanes,         all_finite,    standardise,           moments,
    add_cross,      multiply,      apply_in_place<false>, apply_in_place<true>,
    &kDoubleKernel, &kSingleKernel};

}  // namespace svrtrim::simd::SVRTRIM_SET
