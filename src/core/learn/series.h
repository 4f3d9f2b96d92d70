// The learner of one series:
//
//   g(y[i]) = x[i]'b + seasons[i] + r[i],
//
// where g is a Stabiliser, the seasons are as in seasons.h, and r follows local_level.h. The slopes
// b come from a robust regression of the steps of g(y) on those of x, which a wandering level does
// not bias. Where the times are irregular, x also holds harmonics of the calendar's cycles.
#pragma once

#include "core/learn/local_level.h"

namespace svrtrim {

struct SeriesModel {
  Stabiliser g;
  Vector cycles;  // Of the harmonics, in units of time.
  Vector slopes;
  Rows periods;  // Of the seasons, in intervals.
  LocalLevel level;

  // `y` is NaN in the rows to leave out, and `seen` in those that the seasons must leave out. A
  // reading stands for an interval as wide as `step`.
  static SeriesModel learn(const Sequence& series, const Array& y, const Array& seen, double step);

  // x'b + seasons, for every row.
  Array foreseen(const Sequence& series, const Array& y) const;
  // The width of each reading's interval, in units of g.
  Array grain(const Sequence& series, double step) const;

  void save(Record& record) const;
  static SeriesModel load(const Record& record, Index columns);
};

}  // namespace svrtrim
