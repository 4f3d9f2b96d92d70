// Shares work on many rows, or levels, among the threads.
#pragma once

#include <algorithm>

#include "core/runtime.h"

namespace svrtrim {

// Calls visit(first, count) for runs of the positions below `size`.
template <typename Visit>
void in_blocks(Index size, const Runtime& runtime, Visit visit) {
  constexpr Index kBlockSize = 4096;
  runtime.parallel((size + kBlockSize - 1) / kBlockSize, [&](Index block) {
    runtime.poll();
    visit(block * kBlockSize, std::min(kBlockSize, size - block * kBlockSize));
  });
}

}  // namespace svrtrim
