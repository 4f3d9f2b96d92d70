// The detector of repeated measures. A visit's score is its held-out error (learn/subjects.h) over
//
//   sd * exp(spread(time, level)) * own,   own^2 = (k + sum of the other visits' z^2) / (k + n -
//   1),
//
// where the spread and the tails are the noise model's, and k visits' worth of the population's
// spread is the prior of the subject's own. So an erratic subject gets more room.
#pragma once

#include <optional>

#include "core/detect/recording.h"
#include "core/learn/subjects.h"

namespace svrtrim {

class SubjectDetector {
 public:
  // `ordered` is false if the rows have no times.
  SequenceVerdict learn(const Sequence& visits, bool ordered, const TestSpec& spec,
                        const Runtime& runtime);
  SequenceVerdict judge(const Sequence& visits, bool ordered, const TestSpec& spec,
                        const Runtime& runtime) const;
  // How many of each subject's last visits judge() needs.
  static constexpr Index kMemory = 8;

  Record save() const;
  static SubjectDetector load(const Record& record, Index columns);

 private:
  struct Scores;

  Scores score(const Sequence& visits, const std::vector<Rows>& subjects, const Scores* last,
               const Runtime& runtime) const;
  SequenceVerdict decide(const Sequence& visits, const Array& y, const TestSpec& spec,
                         SequenceVerdict verdict, const Runtime& runtime) const;

  Recording recording_;
  std::optional<SubjectModel> model_;
  std::optional<Noise> noise_;
};

}  // namespace svrtrim
