// The detector of one series: its codes and stuck runs, and then its spikes and offsets.
#pragma once

#include <optional>

#include "core/detect/recording.h"
#include "core/learn/series.h"

namespace svrtrim {

class SeriesDetector {
 public:
  // Returns the verdict on the rows that it learnt from.
  SequenceVerdict learn(const Sequence& series, const TestSpec& spec, const Runtime& runtime);
  // The series may start with remembered rows.
  SequenceVerdict judge(const Sequence& series, const TestSpec& spec, const Runtime& runtime) const;
  // How many of the last rows judge() needs.
  Index memory() const;

  Record save() const;
  static SeriesDetector load(const Record& record, Index columns);

 private:
  Recording recording_;
  std::optional<SeriesModel> model_;
  double least_error_ = 0;
  Noise spikes_;  // Of z.
  Noise jumps_;   // Of r - a.
};

}  // namespace svrtrim
