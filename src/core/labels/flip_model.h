// From scores to the chance that a label is wrong. A row has a true class, whose chances are a
// softmax of the scores, and its label is that class or, at some rate, another:
//
//   P(label j | x) = sum over k of  P(class k | x) * flips(k, j).
//
// Overlap fades with the distance from a boundary and flips do not, which tells the two apart.
#pragma once

#include <string>

#include "core/data/record.h"

namespace svrtrim {

// Several kinds of score, each with a row for each row of the data and a column for each class.
using Evidence = std::vector<Matrix>;

// Only the differences between a row's scores carry meaning.
Evidence centred(Evidence evidence);

// Odds are kept within this many powers of e, so that no chance is zero.
constexpr double kLargestExponent = 200;

// Each row's chances, from their logs.
Matrix softmax(Matrix values);

struct FlipModel {
  Vector blend;   // The weight of each kind of score; never negative.
  Vector slopes;  // By class, as are the offsets.
  Vector offsets;
  Matrix flips;      // From a true class, by row, to a label. Each row sums to 1.
  Matrix natural;    // The part of each rate that is put down to overlap after all.
  double share = 1;  // Of the belief, among rival models.

  // The evidence must be centred.
  Matrix blended(const Evidence& evidence) const;
  // Each true class's chance, given the predictors alone.
  Matrix chances(const Matrix& blended) const;

  void save(Record& record, const std::string& name) const;
  void load(const Record& record, const std::string& name, Index kinds, Index classes);
};

}  // namespace svrtrim
