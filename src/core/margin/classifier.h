// A classifier of any number of classes, as the fit-flag-refit loop sees it.
#pragma once

#include "core/margin/pair_validation.h"
#include "core/model/fitter.h"

namespace svrtrim {

struct Classification {
  // For two classes, one column that is positive on the second's side; or else each class's score.
  Matrix decisions;
  double half_width = 1;  // Of the margin, in the decisions' units.
  std::vector<Boundary> boundaries;
  Solution solution;
  Predictor predictor;      // For two classes.
  PairFunctions functions;  // For more.
  HeldOutScores held_out;   // Empty where the fit cannot bend to single rows.
};

class Classifier : public Fitter {
 public:
  // One for each call of fit(). The first chooses the settings, and the others keep them.
  std::vector<Classification> fits;
};

// The table's response must be a factor. Rows that are fitted later must have `weights` here.
std::unique_ptr<Classifier> make_classifier(const Table& table, const Vector& weights,
                                            const ClassifierSpec& spec, const Runtime& runtime);

}  // namespace svrtrim
