// The robust rule's test, which is the same for the rows that the detector was learnt from and for
// any others.
#pragma once

#include "core/rules/detector.h"
#include "core/rules/rule.h"

namespace svrtrim {

class RowTest {
 public:
  RowTest(const Detector& detector, const Table& table, const Runtime& runtime);

  // Tests the weighted rows at a false discovery rate. Those in `own` are seen as left out.
  Verdict run(const Vector& weights, const Learnt& own, double level);

  Vector fitted;  // Standardised.
  Vector variances;
  double largest_p = 0;  // That run() flagged, or would have.

 private:
  // A row that might be flagged.
  struct Candidate {
    Index row;
    double normal_p;
    Finding if_flagged;
    Finding if_suspect;
  };
  // What a thread needs. Its tails fill in as they are used.
  struct Context {
    const Covariates& covariates;
    const Variables& bend_covariates;
    Noise noise;
    double level;
    double least_score;  // That normal noise could flag.
  };

  std::optional<Candidate> score(Index i, const LeftOut* left_out, const Context& context,
                                 Verdict& verdict) const;
  void decide(const std::vector<Candidate>& candidates, Index tests, double level,
              Verdict& verdict);

  const Detector& detector_;
  const Table& table_;
  const Runtime& runtime_;
};

}  // namespace svrtrim
