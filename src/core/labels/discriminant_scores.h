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
  // scores, the same without heavy tails, and the quadratic ones, as far as the columns allow.
  std::vector<Matrix> fit(const Matrix& points, const Labels& labels, const Runtime& runtime);
  std::vector<Matrix> scores(const Matrix& points) const;

  // Each class's overlap with the others, as a weight, if they were normal with one covariance,
  // though only half as sure as that implies. `blur` is added to each column's variance.
  // Infinite if there are too many columns.
  static Vector linear_overlap(const Matrix& points, const Vector& blur, const Labels& labels,
                               const Runtime& runtime);

  // How many kinds of score there are.
  Index kinds() const { return sizes_.size() == 0 ? 0 : std::min<Index>(sizes_.size(), 2) + 1; }

  void save(Record& record) const;
  void load(const Record& record, Index cols, Index classes);

 private:
  Matrix scatter_of(const Matrix& points, const Labels& labels, Index k,
                    const Runtime& runtime) const;
  // Fits the means, adds the rows' scatter to `pooled`, and returns each row's distances from the
  // fit without it.
  Matrix fit_pooled(const Matrix& points, const Labels& labels, Matrix& pooled,
                    const Runtime& runtime);
  // Squared distances from each class's mean, by the pooled scatter and by the class's own.
  Matrix pooled_distances(const Matrix& points) const;
  Matrix own_distances(const Matrix& points) const;
  void add_scatter(const Matrix& scatter, double size, const Runtime& runtime);
  Matrix as_scores(const Matrix& distances, const Matrix& sizes, const Matrix& log_volumes) const;
  std::vector<Matrix> pooled_scores(const Matrix& distances) const;

  Matrix means_;
  // For the pooled scatter and then for each class's: the whitening, the rows' worth that it holds,
  // and the logarithm of its determinant.
  Matrix transforms_;
  Vector sizes_;
  Vector log_volumes_;
};

}  // namespace svrtrim
