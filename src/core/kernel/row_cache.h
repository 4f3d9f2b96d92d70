// Kernel rows in a fixed amount of memory. A hand goes round them, and the first that has not been
// used since it last passed makes way.
#pragma once

#include <algorithm>
#include <utility>

#include "core/types.h"

namespace svrtrim {

template <typename Real>
class RowCache {
 public:
  struct Entry {
    Real* values;
    bool filled;
  };

  // Room for two rows at least. Pages that no row reaches are never touched.
  RowCache(double megabytes, Index longest, bool cheap_rows)
      : misses_to_grow_(cheap_rows ? 2 : 0),
        memory_(static_cast<Index>(std::clamp(megabytes * kPerMegabyte, 2 * as_real(longest),
                                              as_real(longest * longest)))) {
    prefer_large_pages(reinterpret_cast<double*>(memory_.data()),
                       memory_.size() * Index{sizeof(Real)} / Index{sizeof(double)});
  }

  // Forgets every row, and holds rows of this length from now on.
  void reset(Index row_length) {
    row_length_ = row_length;
    rows_.assign(row_length, {});
    holders_.clear();
    hand_ = 0;
  }

  // The caller must fill a row that is not yet filled. The row fetched before it stays valid.
  Entry fetch(Index row) {
    const bool filled = rows_[row].values != nullptr;
    if (!filled) place(row);
    rows_[row].used = true;
    last_ = row;
    return {rows_[row].values, filled};
  }

 private:
  static constexpr Index kPerMegabyte = (Index{1} << 20) / Index{sizeof(Real)};

  struct Row {
    Real* values = nullptr;
    int misses = 0;
    bool used = false;
  };

  void place(Index row) {
    const Index end = (length(holders_) + 1) * row_length_;
    // Touching new pages takes longer than a cheap row does, and many rows are needed only once or
    // twice. So past the first megabytes, the cache grows only for a row that keeps coming back.
    const bool earned = rows_[row].misses >= misses_to_grow_;
    if (!earned) ++rows_[row].misses;
    if (length(holders_) < 2 || (end <= memory_.size() && (earned || end <= touched_))) {
      touched_ = std::max(touched_, end);
      rows_[row].values = memory_.data() + end - row_length_;
      holders_.push_back(row);
      return;
    }
    do {
      hand_ = (hand_ + 1) % length(holders_);
    } while (std::exchange(rows_[holders_[hand_]].used, false) || holders_[hand_] == last_);
    std::swap(rows_[row].values, rows_[holders_[hand_]].values);
    holders_[hand_] = row;
  }

  int misses_to_grow_;
  Eigen::Matrix<Real, Eigen::Dynamic, 1> memory_;
  Index touched_ = 8 * kPerMegabyte;
  Index row_length_ = 0;
  std::vector<Row> rows_;
  Rows holders_;  // Of each place in the memory.
  Index hand_ = 0;
  Index last_ = 0;
};

}  // namespace svrtrim
