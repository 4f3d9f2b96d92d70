// The chance of a column's value, given its conditional mean: p(z | x) in priors.h. The one model
// of the noise describes the residuals. Its density is then tilted until it also reproduces the
// column's own histogram, which brings in floors, gaps and several modes.
#pragma once

#include "core/explain/marginal.h"
#include "core/explain/precision_matrix.h"
#include "core/noise/noise.h"

namespace svrtrim {

// Where a good value lies, on the column's scale.
struct Predictive {
  double mean = 0;
  double deviation = 1;
};

// A column of the rows that are learnt from, with its wrong cells.
struct ColumnSample {
  Vector values;
  std::vector<ConditionalMean> means;
  double variance = 0;  // About the mean, with nothing hidden.
  Rows trusted;
  Flags explained;                      // By a known slip, and so no evidence on the noise.
  std::vector<std::vector<int>> codes;  // Of the factors that the spread may follow.
  Rows levels;
};

class ColumnNoise {
 public:
  // Until the errors have been set aside they would pass for a long tail, so a `rough` model has
  // only the least.
  ColumnNoise(const ColumnSample& sample, const Scale& scale, bool rough);
  ColumnNoise(const Record& record, const Scale& scale, const Variables& covariates);
  void save(Record& record) const;

  const Scale& scale() const { return scale_; }
  const Marginal& marginal() const { return marginal_; }

  // `factors` describe the row, in the form that Covariates has. Its fitted value is filled in.
  Predictive predictive(const ConditionalMean& given, Variables& factors) const;
  double score(double value, const Predictive& at) const {
    return (scale_(value) - at.mean) / at.deviation;
  }
  // The p-value, lessened where the column has fewer values than the noise would give it.
  double rarity(double value, const Predictive& at, double own) const;
  // On the scale. Marginal::width() turns it into a chance.
  double log_density(double value, const Predictive& at, double own) const;
  // The chance of this value if it is wrong for no known reason.
  double log_chance_if_wrong(double value, const Predictive& at, double own) const;
  // The lower end of a 95% interval, the middle and the upper end, in the column's units.
  std::array<double, 3> interval(const Predictive& at) const;

 private:
  Noise learn_spread(const ColumnSample& sample);
  std::array<double, 2> long_tail_shares(const ColumnSample& sample) const;
  void tabulate(const Tails& tails, const std::array<double, 2>& shares);
  Predictive predictive(const ColumnSample& sample, Index i) const;
  void learn_tilt(const ColumnSample& sample);
  double tilt(double z, const Predictive& at, double own) const;

  Scale scale_;
  Marginal marginal_;
  Additive log_spread_;
  // The noise's tails with the long tail added, tabulated so that threads can share them.
  Matrix log_tail_;
  Matrix log_density_;
  Vector expected_;  // In each bin of the histogram.
  double least_scale_ = 0;
  double log_scale_variance_ = 0;  // Of an ordinary row.
  double variance_ = 0;
  double step_ = 0;  // In the column's units.
  std::array<double, 2> cutoffs_{};
};

}  // namespace svrtrim
