#define SVRTRIM_TARGET
#define SVRTRIM_LANES 2
#define SVRTRIM_SET portable
#include "core/simd/loop_set.h"

namespace svrtrim::simd {

const Loops& portable_loops() { return portable::kLoopSet; }

}  // namespace svrtrim::simd
