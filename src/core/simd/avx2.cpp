#include "core/simd/loops.h"

#ifdef SVRTRIM_HAS_AVX
#define SVRTRIM_TARGET __attribute__((target("avx2,fma")))
#define SVRTRIM_LANES 4
#define SVRTRIM_SET avx2
#include "core/simd/loop_set.h"
#endif

namespace svrtrim::simd {

const Loops* avx2_loops() {
#ifdef SVRTRIM_HAS_AVX
  __builtin_cpu_init();
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) return &avx2::kLoopSet;
#endif
  return nullptr;
}

}  // namespace svrtrim::simd
