// The search for the spikes and offsets of one series. With the row's level foreseen from before
// (a, variance A) and from after (b, variance B), its held-out mean is m = (a B + b A) / (A + B),
// and its score is
//
//   z = (r - m) / (sd max(1, |a - b| / (2 sd(a - b)))).
//
// The last factor gives room where the two sides disagree, as they do at a real step or a storm.
// The noise model turns z into a p-value. Spikes and offsets (offsets.h) are then tested together
// at one false discovery rate, set aside, and the rest is judged again.
#pragma once

#include "core/detect/recording.h"
#include "core/learn/series.h"

namespace svrtrim {

class SeriesSearch {
 public:
  SeriesSearch(const SeriesModel& model, const Sequence& series, const Array& y,
               const Recording& recording);
  // The smallest error that matters: twice the series' larger steps. Real sensors also have blips
  // of every size, so it rises with those until empty space ends them, but stays within a share of
  // the series' range.
  double least_error() const;
  Noise spike_noise() const;
  Noise jump_noise() const;
  void run(const Noise& spikes, const Noise& jumps, double least, const TestSpec& spec,
           SequenceVerdict& verdict, const Runtime& runtime);

 private:
  // Foresees each row from the believed rows on both sides.
  void look();
  Array side_sd(const OneSide& side) const;
  // How far a row lies beyond the levels on both sides. It is negative between them.
  double beyond_both(Index i) const;
  Array scores() const;
  std::vector<Event> candidates(const Tails& tails, const Tails& jump_tails, double level,
                                Index tests) const;
  // With a weekly season, an event is a holiday if its rows would be ordinary on another day.
  void spare_holidays(std::vector<Event>& events) const;
  // A season that comes early or late, as after a change of clocks, makes events a cycle apart,
  // with an edge at which the values themselves do not jump.
  void spare_late_seasons(std::vector<Event>& events) const;
  // In daily rows, what recurs month after month or year after year is a season too.
  void spare_anniversaries(std::vector<Event>& events) const;
  void describe(const Tails& tails, SequenceVerdict& verdict) const;

  const SeriesModel& model_;
  const Sequence& series_;
  Array known_;
  Array all_;  // g(y) less what is known, in every row.
  Array r_;    // The same, but NaN in the rows that are set aside.
  Flags parted_;
  Array grain_;
  Array step_scale_;
  Array error_scale_;
  double jump_factor_ = 1;
  double least_ = 0;
  OneSide before_;
  OneSide after_;
  Array mean_;
  Array sd_;
  Array room_;
};

}  // namespace svrtrim
