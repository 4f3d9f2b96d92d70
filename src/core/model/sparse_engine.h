// The linear model on sparse columns that are too many for Newton steps.
#pragma once

#include "core/model/engine.h"

namespace svrtrim {

// For a sparse matrix of this size. A Newton system is dense, and so are the rows that it is
// formed from, so it serves only where the columns are few or all of it is small.
bool needs_first_order(Index rows, Index cols);

inline bool needs_first_order(const Columns& x) {
  return x.sparse && needs_first_order(x.rows, x.cols());
}

std::unique_ptr<Engine> make_sparse_engine(const Columns& x, const Vector& weights,
                                           const ModelSpec& spec, const Runtime& runtime);

}  // namespace svrtrim
