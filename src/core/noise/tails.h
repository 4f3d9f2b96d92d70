// The chance that a good row's score lies as far out as a given one.
#pragma once

#include "core/types.h"

namespace svrtrim {

class Tails {
 public:
  static constexpr Index kNodes = 64;

  // From table().
  explicit Tails(const Matrix& table);
  // From the chance of lying beyond each of the scores(), on that score's side.
  static Tails from_chances(const Array& beyond);
  static const Array& scores();
  static Tails normal();

  Matrix table() const { return table_.leftCols(2); }

  // For scores in a scale that was estimated with these degrees of freedom, as in Student's t.
  Tails studentised(double df) const;

  // Two-sided. `scale_variance` is the variance of a further, normal error in the log of the row's
  // scale. Not for several threads at once.
  double p_value(double score, double scale_variance) const;
  Array p_values(const Array& scores, const Array& scale_variances) const;
  // The score on one side, 1 or -1, that has this p-value.
  double cutoff(double side, double p, double scale_variance) const;

 private:
  struct Blur;

  double scale_mixture(Index node, Index side, const Blur& blur) const;
  double code_at(double score, double log_size, double scale_variance) const;
  double entry(Index node, Index side, Index level) const;

  // log(-log(chance)), which a normal tail makes nearly straight in the log of the score. There is
  // a column for each side at each level of scale variance, and entries are worked out when first
  // needed.
  mutable Matrix table_;
};

// Benjamini and Hochberg's procedure among `tests` p-values, of which those above `level` may be
// left out. Returns the largest p-value that is flagged, or that one more flag would need.
double false_discovery_cutoff(std::vector<double> p_values, Index tests, double level);

}  // namespace svrtrim
