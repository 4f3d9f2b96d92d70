// Columns of zeros and ones that never overlap are a factor, whoever coded it.
#pragma once

#include "core/data/table.h"

namespace svrtrim {

// The table with each such set as one factor, in the place of its first variable. The others are
// left empty, so that no variable changes its position. The columns stay as they are.
class DummiesAsFactors : public Table {
 public:
  explicit DummiesAsFactors(const Table& table);
  DummiesAsFactors(const DummiesAsFactors&) = delete;
  DummiesAsFactors& operator=(const DummiesAsFactors&) = delete;

  // Each set's variables. The k-th, from 1, marks level k, and level 0 has none.
  std::vector<Rows> sets;

 private:
  std::vector<std::vector<int>> codes_;
};

}  // namespace svrtrim
