// Learns a sum of effects, any of which may be absent. Each effect is averaged over the forms that
// it might take, absence among them, by their posterior chances. So weak evidence gives a small
// effect with a large variance, and nothing is decided.
#pragma once

#include <memory>

#include "core/noise/additive.h"

namespace svrtrim {

// The forms that an effect may take, as shares of its chance of being present.
struct EffectPrior {
  double presence = 0;
  double trend = 0;    // Straight in the covariate's normal score.
  double power = 0;    // The log of the distance from a point just beyond one end of its range.
  double inverse = 0;  // Minus half the covariate, as the log spread is in the log of a precision.
  double size = 1;     // The typical size of the remaining form: a random walk, or level effects.
  double least_share = 0;  // Of the rows, on each side of any step of that walk.
  double least_mass =
      0.1;  // Of precision, that an end knot needs if it is to differ from the next.
};

// Fits by backfitting, on responses with normal errors of known precisions.
class AdditiveFit {
 public:
  // The last `shared` covariates may be those of another fit, whose knots then serve.
  AdditiveFit(const Variables& covariates, std::vector<EffectPrior> priors, Index rows,
              const AdditiveFit* other = nullptr, Index shared = 0);

  // For a covariate whose values have changed.
  void place_knots(Index covariate, const Variable& values);
  void shift(double by);
  // Updates the level and each effect once. The precisions may have been
  // cut to a `share` so that no knot is too sure; a factor of very many levels is spared in
  // proportion to their number.
  void sweep(const Array& response, const Array& precision, double share = 1);

  const Array& mean() const { return mean_; }
  // What the last sweep would have given without row i, to first order.
  Estimate left_out(Index i) const { return {left_out_mean_[i], left_out_variance_[i]}; }
  const Array& left_out_means() const { return left_out_mean_; }
  const Array& left_out_variances() const { return left_out_variance_; }
  // Without the effects that are sure to be negligible.
  Additive model() const;

 private:
  // Where the rows lie along a covariate. Copies of a fit share it.
  struct Placement;
  struct Effect {
    Term term;
    EffectPrior prior;
    std::shared_ptr<const Placement> placement;  // Null if the effect is absent.
  };

  std::vector<Effect> effects_;
  Estimate level_;
  Array mean_;
  Array left_out_mean_;
  Array left_out_variance_;
};

}  // namespace svrtrim
