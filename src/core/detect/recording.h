// The faults that show in the readings themselves, before any model: codes and stuck runs.
#pragma once

#include "core/detect/sequence_verdict.h"

namespace svrtrim {

// The values that lie far from all others, and that recur or are all nines. They are sorted.
Vector far_codes(const Vector& values);

struct Recording {
  double step = 0;  // A reading stands for an interval this wide.
  Vector codes;
  Vector atoms;  // Floors, ceilings and states of rest, which no model here describes.
  Vector apart;  // Those of the atoms that lie far from the other values.

  static Recording of(const Sequence& rows);
  // Adds the values that later rows show to be special.
  Recording with(const Sequence& rows) const;

  // Marks the codes and the stuck runs, and returns y with NaN in their place and in the atoms'.
  // `cutoff` is the p-value at which one row among so many is flagged.
  Array screen(const Sequence& rows, double cutoff, SequenceVerdict& verdict) const;
  // Puts the atoms back, which belong to a season as the night's zeros do.
  Array with_atoms(const Sequence& rows, Array y) const;

  void save(Record& record) const;
  static Recording load(const Record& record);
};

}  // namespace svrtrim
