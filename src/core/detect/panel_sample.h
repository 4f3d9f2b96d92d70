// A sample of a table with coded factors, and the way back from its levels to the table's.
#pragma once

#include "core/detect/detector.h"

namespace svrtrim {

// The rows that share each of their levels with another of the rows.
Rows accompanied(const Columns& x, Rows rows);

// At least about `size` of the weighted rows, in their canonical order. None is alone in a level.
Rows panel_sample(const Table& table, const Vector& weights, Index size);

// A copy of some rows, whose factors have only the levels that occur there. They are numbered as
// they appear, so that their names play no part. One more level stands for all the others.
class CompactCopy : public TableCopy {
 public:
  CompactCopy(const Table& table, const Rows& rows);

 private:
  void compact(Variable& factor);

  std::vector<std::vector<int>> codes_;
};

// Moves the detector from the copy's levels to the table's.
void widen(Detector& detector, const Table& copy, const Table& table, const Rows& rows);

}  // namespace svrtrim
