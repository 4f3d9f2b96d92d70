#include "core/simd/loops.h"

#ifdef SVRTRIM_HAS_AVX
#define SVRTRIM_TARGET __attribute__((target("avx512f,avx512dq,fma")))
#define SVRTRIM_LANES 8
#define SVRTRIM_SET avx512
#include "core/simd/loop_set.h"
#endif

namespace svrtrim::simd {

const Loops* avx512_loops() {
#ifdef SVRTRIM_HAS_AVX
  __builtin_cpu_init();
  if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq"))
    return &avx512::kLoopSet;
#endif
  return nullptr;
}

}  // namespace svrtrim::simd
