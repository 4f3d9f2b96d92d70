// Narrows a row down to the few cells that a hypothesis of it could blame.
#pragma once

#include "core/explain/row_check.h"

namespace svrtrim {

struct SuspectCells {
  Rows cells;  // The oddest last.
  // How many had to be hidden before the rest agreed. The others could be to blame in their stead.
  Index odd = 0;
  double score = 0;  // Of the oddest.
};

SuspectCells suspect_cells(RowCheck& row);

// The search follows so many rivals of a cell, and so many hypotheses of each size.
constexpr Index kSearchWidth = 4;

// A cell that is less rare than this is not looked into.
constexpr double kOddRarity = 0.003;

// Whether a slip that restores this value is worth weighing.
inline bool could_be(const RowCheck& row, Index j, double value, const Predictive& at) {
  return row.model().noise(j).rarity(value, at, row.own(j)) >= kOddRarity / 10;
}

inline double log_width_of(const RowCheck& row, Index j, double value) {
  return std::log(row.model().noise(j).marginal().width(value, row.own(j)) + 1e-300);
}

}  // namespace svrtrim
