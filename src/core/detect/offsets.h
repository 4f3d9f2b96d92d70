// Runs of rows that leave a series by a jump and come back by another. A jump that does not come
// back is a real step, and one that comes back slowly is a storm.
//
// If the level is real, the two jumps are independent. So a run of L rows has
//
//   p = 2 L P(a jump so far out) P(a jump so far back),
//
// both at the smaller of the two sizes. A jump is as likely as the noise model says, or as the
// series' own lone jumps of that size are common, whichever is more.
#pragma once

#include "core/detect/sequence_verdict.h"

namespace svrtrim {

// The rows of a series that are still believed. Each is seen from before and from after.
struct TwoSides {
  Array r;
  Array before;  // The level, by the earlier rows.
  Array after;
  Array before_sd;  // Of r - before; infinite in the first row.
  Array after_sd;
};

class Offsets {
 public:
  // `least` is the smallest error that matters.
  Offsets(const TwoSides& sides, const Tails& jumps, double least);

  // Those of two rows or more with p below `cutoff`. One that reaches an end of the series, from
  // within `open_rows` of it, may be a real step and is a suspect.
  std::vector<Event> events(double cutoff, Index open_rows) const;
  // That a real jump is as large as this many standard deviations, in its direction.
  double chance_of_jump(double score) const;
  // Whether steady offsets of about this size are so many, or so long, as to be a second state. A
  // heater that is often on is no fault of the thermometer. So it is if lone jumps of this size
  // cross the whole range both ways, as a compass does at north.
  bool is_state(double size) const;

 private:
  struct Excursion {
    Index first;
    Index last;
    double out;  // The two jumps as scores, each at the smaller size.
    double back;
    double size;
  };

  void follow(Index first);
  double wander(Index rows) const;
  bool is_the_exception(const Excursion& run) const;
  bool is_steady(const Excursion& run) const;
  std::vector<Event> wild_runs() const;
  std::vector<Event> open_ends(double cutoff, Index open_rows) const;

  const TwoSides& sides_;
  const Tails& tails_;
  double least_;
  std::vector<double> wander_;  // The median change over 1, 2, 4, ... rows.
  std::vector<Excursion> excursions_;
  std::vector<std::pair<double, Index>> steady_;  // Their sizes and rows, sorted.
  std::vector<double> crossings_;                 // The lone jumps across most of the range.
  std::vector<double> lone_jumps_;                // Their scores, sorted.
};

}  // namespace svrtrim
