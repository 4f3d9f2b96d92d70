// The one model of the noise: how large a good row's residual is, and how far its tails reach.
// It sees a standardised response.
#pragma once

#include <algorithm>

#include "core/noise/additive.h"
#include "core/noise/tails.h"
#include "core/profile/column_profile.h"

namespace svrtrim {

// What the spread may follow: the fitted value, the log of the weight, and then the variables.
class Covariates {
 public:
  static constexpr Index kFitted = 0;
  static constexpr Index kLogWeight = 1;
  static constexpr Index kFirstVariable = 2;

  Covariates(const Table& table, const double* fitted);
  Covariates(const Covariates&) = delete;
  Covariates& operator=(const Covariates&) = delete;

  // The part of the log spread that precision weights give.
  double offset(Index i) const { return precise_ ? -0.5 * log_weights_[i] : 0; }

  Variables all;

 private:
  bool precise_;
  Vector log_weights_;
};

// A row against a fit, and a noise model, that it had no part in.
struct Residual {
  double value = 0;
  double fit_variance = 0;
  Estimate log_scale;
};

// Of the level of a log spread, as the scale of normal rows has them.
inline double degrees_of_freedom(const Additive& log_spread) {
  return std::clamp(0.5 / log_spread.level.variance, 1.0, 1e6);
}

struct Noise {
  Additive log_spread;
  // Both allow for the error in the level of the spread.
  Tails tails = Tails::normal();
  Tails normal_tails = Tails::normal();
  double step = 0;      // A reading stands for an interval this wide.
  double rounding = 0;  // Values closer than this are the same.
  double least_scale = 0;
  Vector atoms;  // Values that the rest of the model does not describe.

  Estimate log_scale(const Covariates& covariates, Index i) const;
  // The same for a run of rows, as Additive::at() gives it.
  Eigen::Array2Xd log_scales(const Covariates& covariates, Index first, Index count) const;
  double variance(const Residual& residual) const;
  // The variance of an ordinary row's log scale.
  double typical_scale_variance() const;
  // In standard deviations, from the nearer end of the reading's interval.
  double score(const Residual& residual) const;

  // The same for many rows. `variances` are those of the noise and the fit together.
  Array variances(const Array& log_scales) const;
  Array scores(const Array& residuals, const Array& variances) const;

  void save(Record& record) const;
  static Noise load(const Record& record, const Covariates& covariates);
};

}  // namespace svrtrim
