// Eigen's view of the exponential and the logarithm in the inner loops.
#pragma once

#include "core/simd/loops.h"
#include "core/types.h"

namespace svrtrim {

inline Array exp_of(Array values) {
  simd::loops().exp(values.data(), values.size());
  return values;
}

inline Array log_of(Array values) {
  simd::loops().log(values.data(), values.size());
  return values;
}

}  // namespace svrtrim
