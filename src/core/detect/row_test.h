// The robust rule's test, which is the same for the rows that the detector was learnt from and for
// any others.
#pragma once

#include "core/detect/detector.h"
#include "core/detect/rule.h"

namespace svrtrim {

class RowTest {
 public:
  RowTest(const Detector& detector, const Table& table, const Runtime& runtime);

  // Tests the weighted rows at a false discovery rate. Those in `own` are seen as left out.
  Verdict run(const Vector& weights, const Learnt& own, double level);

  Vector fitted;  // Standardised.
  Vector variances;
  Flags glaring;         // No tail explains these rows.
  Flags absurd;          // Those of its own that hold a code or a wild predictor.
  double largest_p = 0;  // That run() flagged, or would have.

 private:
  // A row that might be flagged.
  struct Candidate {
    Index row;
    double scale_variance;
    Finding if_flagged;
    Finding if_suspect;
    double normal_p = 1;
  };
  // What a thread needs. Its tails fill in as they are used.
  struct Context {
    const Covariates& covariates;
    const Variables& bend_covariates;
    const Learnt& own;
    const std::vector<int>& places;  // Of each row in `own`, or -1.
    Noise noise;
    double level;
    double least_score;  // That normal noise could flag.
  };

  void score(Index first, const VectorView& weights, const Context& context, Verdict& verdict,
             std::vector<Candidate>& candidates);
  std::optional<Candidate> examine(Index i, const LeftOut& row, const Context& context,
                                   Verdict& verdict);
  void decide(const std::vector<Candidate>& candidates, Index tests, double level,
              Verdict& verdict);

  const Detector& detector_;
  const Table& table_;
  const Runtime& runtime_;
};

}  // namespace svrtrim
