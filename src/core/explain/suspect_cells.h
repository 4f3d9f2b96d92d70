// Narrows a row down to the few cells that an account of it could blame.
#pragma once

#include "core/explain/sheet_model.h"

namespace svrtrim {

struct SuspectCells {
  Rows cells;  // The oddest last.
  // How many had to be hidden before the rest agreed. The others could be to blame in their stead.
  Index odd = 0;
  double score = 0;  // Of the oddest.
};

// If the row is `flagged`, its response counts as odd.
SuspectCells suspect_cells(RowCheck& row, bool flagged);

inline double log_width_of(const RowCheck& row, Index j, double value) {
  return std::log(row.model().noise(j).margin().width(value, row.own(j)) + 1e-300);
}

}  // namespace svrtrim
