// The levels of coded factors. Those of all the factors are numbered in one run, factor by factor.
#pragma once

#include "core/data/columns.h"

namespace svrtrim {

inline Columns factors_of(const Columns& x) { return {x.rows, {}, x.factors}; }

// The number of the factor's first level.
Index first_level(const Columns& x, Index factor);

// The factor with the most levels.
Index largest_factor(const Columns& x);

// 0 for a reference level, and 1 for any other.
Vector free_levels(const Columns& x);

// The sum of the values in each level.
Vector level_sums(const Columns& x, const VectorView& values);

// Adds to each row the effects of its levels.
void add_effects(const Columns& x, const VectorView& effects, Vector& values);

// The number of independent directions among the levels that have weight. With more than two
// factors it can be a little too high, since only pairs of factors are searched for redundancy.
Index level_rank(const Columns& x, const VectorView& weights);

// Rows in the order of their levels.
struct Grouping {
  Grouping(const Variable& factor, const Rows& chosen);

  Index size(Index level) const { return starts[level + 1] - starts[level]; }

  Rows rows;
  Rows starts;  // Of each level in `rows`, and then their end.
};

// About `size` of the rows, in their order. A row says little without others of its level, so
// levels are thinned only to a fair size, and then whole levels are left out.
Rows sample_levels(const Variable& factor, const Rows& rows, Index size);

}  // namespace svrtrim
