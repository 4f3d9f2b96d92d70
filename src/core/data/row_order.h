// For a caller that orders every row of a long table, and not just a sample.
#pragma once

#include "core/data/table.h"
#include "core/runtime.h"

namespace svrtrim {

// The order of table.h, found so that it can be interrupted.
Rows canonical_order(const Table& table, const VectorView& weights, const Runtime& runtime);

}  // namespace svrtrim
