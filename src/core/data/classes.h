// Rows by class.
#pragma once

#include "core/data/sampling.h"
#include "core/data/table.h"

namespace svrtrim {

// Some rows' classes, counted from 0, and their weights.
struct Labels {
  Rows classes;
  Vector weights;
  Index count = 0;  // Of the classes.

  Index rows() const { return length(classes); }

  // A column for each class, with a 1 in its rows.
  Matrix indicators() const {
    Matrix marks = Matrix::Zero(rows(), count);
    for (Index i = 0; i < rows(); ++i) marks(i, classes[i]) = 1;
    return marks;
  }

  Vector totals() const {
    Vector sums = Vector::Zero(count);
    for (Index i = 0; i < rows(); ++i) sums[classes[i]] += weights[i];
    return sums;
  }
};

// The listed rows of each class, in the order listed.
inline std::vector<Rows> rows_by_class(const Variable& response, const Rows& rows) {
  std::vector<Rows> members(response.levels);
  for (const Index i : rows) members[response.level(i)].push_back(i);
  return members;
}

// At most `size` of the listed rows, in the order listed.
inline Rows sample_of(const Rows& rows, Index size) {
  Rows sample = sample_rows(Vector::Ones(length(rows)), size);
  for (Index& row : sample) row = rows[row];
  return sample;
}

// The best-scoring class but for `own`.
inline Index best_rival(const MatrixView& scores, Index row, Index own) {
  Index best = own == 0 ? 1 : 0;
  for (Index k = best + 1; k < scores.cols(); ++k) {
    if (k != own && scores(row, k) > scores(row, best)) best = k;
  }
  return best;
}

struct ClassSample {
  Rows rows;
  Vector weights;  // Raised by as much as the row's class was thinned.
};

// About `size` of the listed rows, in the order listed. A class keeps `least` rows, if it has them.
ClassSample sample_classes(const Variable& response, const Rows& rows, const Vector& weights,
                           Index size, Index least);

}  // namespace svrtrim
