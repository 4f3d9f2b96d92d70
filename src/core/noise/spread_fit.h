// The spread of the noise: log sd(i) = level + sum_j effect_j(covariate j of row i), less half the
// log of any precision weight. It is fitted to held-out residuals as if they were Student's t.
#pragma once

#include "core/noise/additive_fit.h"
#include "core/noise/noise.h"

namespace svrtrim {

// An iteration ends after so many steps, or when its log scales and its share of inliers change by
// amounts that move no score by much.
constexpr int kMostSteps = 12;
constexpr double kSettledScale = 0.04;
constexpr double kSettledShare = 0.005;

inline bool has_settled(const Flags& before, const Flags& after) {
  return as_real((before != after).count()) <= kSettledShare * as_real(after.size());
}

class SpreadFit {
 public:
  // `resolution` holds the step and the rounding.
  SpreadFit(const Table& table, const Vector& fitted, Noise resolution);

  // One step towards the spread of the `counted` rows, about a fit with these values. Returns the
  // root mean square change in their log scales.
  double update(const Array& residuals, const Array& fit_variances, const Flags& counted,
                const Vector& fitted);

  const AdditiveFit& effects() const { return effects_; }
  Array log_scales() const;
  // Row i against the spread of the others.
  Residual residual(Index i) const;
  Array scores() const;
  // The rows that normal noise would reach, with allowance for the error in their scales.
  Flags inliers() const;
  // With the shape that these rows show, some of which may be wrong.
  Noise model(const Vector& mass) const;

 private:
  void match_level(const Array& squares);

  Noise noise_;
  Array offsets_;
  AdditiveFit effects_;
  Array residuals_;
  Array fit_variances_;
  Array own_;      // The share of each residual's variance that is the row's own noise.
  Array weights_;  // The same, but zero for a row that is not counted.
};

// A factor's effect on the spread, at levels that the noise was not learnt from. Row i is in
// levels[i], where the term holds the prior. Each row's log scale becomes that from the others.
void learn_new_levels(Term& term, const Rows& levels, const Noise& noise,
                      std::vector<Residual>& residuals);

}  // namespace svrtrim
