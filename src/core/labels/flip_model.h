// From scores to the chance that a label is wrong. A row has a true class, whose chances are a
// softmax of the scores, and its label is that class or, at some rate, another:
//
//   P(label j | x) = sum over k of  P(class k | x) * flips(k, j).
//
// Overlap fades with the distance from a boundary and flips do not, which tells the two apart.
#pragma once

#include "core/data/classes.h"
#include "core/data/record.h"
#include "core/runtime.h"

namespace svrtrim {

// Several kinds of score, each with a row for each row of the data and a column for each class.
using Evidence = std::vector<Matrix>;

struct FlipModel {
  Vector blend;   // The weight of each kind of score; never negative.
  Vector slopes;  // By class, as are the offsets.
  Vector offsets;
  Matrix flips;  // From a true class, by row, to a label. Each row sums to 1.

  // Each true class's chance, given the predictors alone.
  Matrix chances(const Evidence& evidence) const;

  void save(Record& record) const;
  void load(const Record& record, Index kinds, Index classes);
};

// The posterior mode. No row's scores may have seen its own label. `guess` is any rough scores.
FlipModel fit_flips(const Evidence& evidence, const Matrix& guess, const Labels& labels,
                    const Runtime& runtime);

}  // namespace svrtrim
