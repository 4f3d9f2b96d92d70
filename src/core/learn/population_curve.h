// The columns of the subjects' common mean: a cubic spline in time, the predictors, and a spline
// for each predictor that is constant within subjects, such as sex or treatment.
#pragma once

#include "core/learn/sequence.h"

namespace svrtrim {

struct PopulationCurve {
  Vector knots;  // Quantiles of the times. There is one if the rows have no order.
  Vector centres;
  Vector spreads;
  Rows groups;  // The predictors with a curve of their own.

  static PopulationCurve of(const Sequence& visits);

  Index splines() const { return knots.size() == 1 ? 1 : knots.size() + 2; }
  Index cols() const { return splines() * (1 + length(groups)) + centres.size(); }
  // Beyond the knots the curves go on straight.
  Matrix design(const Sequence& visits, const Rows& rows) const;
  // The time as a share of all visits. Studies measure most often where change is quickest.
  double progress(double time) const;

  void save(Record& record) const;
  static PopulationCurve load(const Record& record, Index columns);

 private:
  Vector spline(double time) const;
};

}  // namespace svrtrim
