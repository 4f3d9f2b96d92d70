// The learner of repeated measures, a linear mixed model. For one subject's visits,
//
//   g(y) = D b + f + e,
//   cov(f[i] + e[i], f[j] + e[j]) = v0 + v1 (u[i] - 1/2) (u[j] - 1/2) + v2 exp(-d)
//       + v3 exp(-(d / 0.4)^2) + v4 exp(-(d / 0.15)^2) + v5 exp(-(d / 0.05)^2) + v6 width^2 [i =
//       j],
//
// where g is a Stabiliser, D and u are the design and the progress of population_curve.h, and
// d = |u[i] - u[j]|. The terms are the subject's level, its slope, a rough wander, three smooth
// ones, and noise. b is found by generalised least squares, and the variances v by the
// minorise-maximise steps of Zhou et al. (2019), both without the visits that are set aside.
#pragma once

#include "core/learn/population_curve.h"
#include "core/runtime.h"

namespace svrtrim {

// One subject's visits, each against those of the others that are not set aside.
struct Course {
  Rows rows;
  Array errors;     // In units of the standardised g(y).
  Array variances;  // They include the uncertainty of b.
  Rows aside;       // Positions in `rows`, worst first.
  Rows rivals;      // For each of those, another whose removal would do nearly as well, or -1.
};

struct SubjectModel {
  static constexpr Index kTerms = 7;

  Stabiliser g;
  double centre = 0;  // Of g(y).
  double spread = 1;
  double step = 0;  // A reading stands for an interval this wide.
  PopulationCurve curve;
  Vector b;
  Matrix b_variance;
  Vector v;

  // From the listed rows of each subject.
  static SubjectModel learn(const Sequence& visits, const std::vector<Rows>& subjects, double step,
                            const Runtime& runtime);

  double standardise(double y) const { return (g(y) - centre) / spread; }
  double restore(double value) const { return g.inverse(centre + spread * value); }
  Vector standardised(const Sequence& visits, const Rows& rows) const;
  // A column for each term of the covariance, holding its matrix.
  Matrix covariance_terms(const Sequence& visits, const Rows& rows) const;
  Matrix covariance(const Matrix& terms, const Sequence& visits, const Rows& rows) const;
  // Sets visits aside, worst first, while one is far off. `scales` multiplies each row's standard
  // deviation.
  Course course(const Sequence& visits, const Rows& rows, const Array& scales) const;

  void save(Record& record) const;
  static SubjectModel load(const Record& record, Index columns);
};

}  // namespace svrtrim
