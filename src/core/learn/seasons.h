// The seasons of a series. A season's step from one row to the next is the median of the same step
// in the cycles on either side, so it takes any shape, drifts, and owes nothing to the row itself.
#pragma once

#include "core/learn/sequence.h"

namespace svrtrim {

// How many cycles on each side are read.
constexpr Index kSeasonCycles = 8;

// The usual time between rows.
double usual_interval(const Array& time);

class Seasons {
 public:
  Seasons(const Array& time, double interval);

  // Whether most rows are a whole number of intervals apart.
  bool regular() const { return regular_; }
  // A day, a week and a year, in whichever of seconds, days and years the times could be.
  std::vector<double> calendar_cycles() const;

  // The periods, in intervals, that make the steps of `values` easier to foresee. NaN is skipped.
  Rows find(Array values, const Array& grain) const;
  // The sum of those seasons, up to a constant.
  Array of(const Array& values, const Rows& periods) const;
  // The row that lies so many intervals from row i, or -1.
  Index row_at(Index i, Index intervals) const;

 private:
  Array steps(const Array& values, Index period, const Rows& rows) const;
  Index likeliest_period(const Array& values) const;

  Rows slots_;  // Each row's time, in intervals.
  double interval_;
  bool regular_ = false;
};

}  // namespace svrtrim
