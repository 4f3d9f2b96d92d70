// Learns the noise from residuals of which some are wrong. Each row counts by its chance of being
// good, in a mixture of the noise and of errors whose shares are learnt too.
#pragma once

#include "core/noise/noise.h"
#include "core/noise/shape.h"

namespace svrtrim {

class NoiseFit {
 public:
  // `mass` has a mean of 1. The rows that are `far` out in the predictors may be so by mistake,
  // and then have an ordinary response, whatever the fit says. `blank` holds the step and the
  // rounding.
  NoiseFit(const Table& table, const Vector& fitted, const Vector& mass, const Flags& far,
           Noise blank);

  // Forgets what has been learnt of the errors, and takes these rows to be the good ones.
  void assume_good(const Flags& good);
  // One step towards the spread of these left-out residuals, about a fit with these values. Returns
  // the root mean square change in the good rows' log scales.
  double fit_spread(const Array& residuals, const Array& fit_variances, const Flags& informative,
                    const Vector& fitted);
  // Updates each row's chance of being good.
  void weigh_rows();

  const Array& good() const { return good_; }
  const AdditiveFit& spread() const { return spread_; }
  Array log_scales() const;
  Array scales() const;
  Residual residual(Index i) const;
  // Learns the shape. Its log likelihood is that of the residuals, less what the spread costs.
  Shape shape() const;
  Noise model(const Shape& shape) const;

  // Takes the noise to be normal with a constant spread. It cannot be set again once it is cleared.
  bool plain = false;

 private:
  void match_level(const Array& squares, const Array& weights);
  Array deviations(const Array& log_scales) const;

  Noise noise_;
  Vector mass_;
  Flags far_;
  Array strays_;  // For a far row, the odds of a mistake times the density of its response.
  Array offsets_;
  AdditiveFit spread_;
  Array residuals_;
  Array fit_variances_;
  Array own_;  // The share of each residual's variance that is the row's own noise.
  Array good_;
  Eigen::Array3Xd
      wrong_;  // Each row's chance of being an error of each form, on the side where it lies.
  double level_variance_ = 0;
  bool started_ = false;
};

// For a fit that is already made.
Noise learn_noise(const Table& table, const Vector& fitted, const Array& residuals, Noise blank);

// A factor's effect on the spread, at levels that the noise was not learnt from. Row i is in
// levels[i], where the term holds the prior. Each row's log scale becomes that from the others.
void learn_new_levels(Term& term, const Rows& levels, const Noise& noise,
                      std::vector<Residual>& residuals);

}  // namespace svrtrim
