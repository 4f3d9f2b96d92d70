// From the chances of a row's hypotheses to the cells that are named, and what each should be.
#pragma once

#include "core/explain/hypotheses.h"

namespace svrtrim {

// A label is given as its level, counted from 0.
struct WrongCell {
  Index row = 0;
  Index column = 0;
  Cause cause = Cause::kUnknown;
  double confidence = 0;    // That the cell is wrong.
  Index other = kNoColumn;  // It was swapped with this one, or this one may be wrong in its stead.
  double suggestion = kMissing;
  double expected = kMissing;
  double lower = kMissing;
  double upper = kMissing;
  int variant = 0;          // Of the slip.
  double cause_chance = 0;  // That just this slip was made.
  double row_chance = 0;    // That any cell of the row is wrong.
  double score = 0;         // Of the row's oddest cell.
};

// Supposing that something is wrong with the row. The likeliest cell comes first.
std::vector<WrongCell> blame(const RowPosterior& posterior, RowCheck& row);

}  // namespace svrtrim
