// Linear and quadratic discriminant analysis with heavy tails. Unlike a kernel fit, these grow
// surer with the distance from a class, and pass over columns that say nothing.
#pragma once

#include "core/data/classes.h"
#include "core/data/record.h"
#include "core/runtime.h"

namespace svrtrim {

class DiscriminantScores {
 public:
  // Returns each row's scores from the fit without it, with a column for each class: the linear
  // scores and the quadratic ones, or as many of those as the number of columns allows.
  std::vector<Matrix> fit(const Matrix& points, const Labels& labels, const Runtime& runtime);
  std::vector<Matrix> scores(const Matrix& points) const;

  // How many kinds of score there are.
  Index kinds() const { return std::min<Index>(sizes_.size(), 2); }

  void save(Record& record) const;
  void load(const Record& record, Index cols, Index classes);

 private:
  // Squared distances from each class's mean, by the pooled scatter and by the class's own.
  Matrix pooled_distances(const Matrix& points) const;
  Matrix own_distances(const Matrix& points) const;
  void add_scatter(const Matrix& scatter, double size, const Runtime& runtime);
  Matrix as_scores(const Matrix& distances, const Matrix& sizes, const Matrix& log_volumes) const;
  Matrix pooled_scores(const Matrix& distances) const;

  Matrix means_;
  // For the pooled scatter and then for each class's: the whitening, the rows' worth that it holds,
  // and the logarithm of its determinant.
  Matrix transforms_;
  Vector sizes_;
  Vector log_volumes_;
};

}  // namespace svrtrim
