// The chance of a column's value, given a guess at it. The noise model describes the residuals.
// Its density is then tilted until it also reproduces the column's own histogram, which brings in
// floors, gaps and several modes.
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

// A column of the rows that are learnt from.
struct ColumnSample {
  Vector values;
  std::vector<ConditionalMean> guesses;
  double variance = 0;  // Of a guess with nothing hidden.
  Flags trusted;
  Flags explained;                      // Known to be a slip, and so no evidence on the tails.
  std::vector<std::vector<int>> codes;  // Of the factors that the spread may follow.
  Rows levels;
};

// The noise's tails, tabulated so that threads can share them.
class ScoreChances {
 public:
  ScoreChances() = default;
  ScoreChances(const Tails& tails, double doubt);

  double beyond(double score) const { return std::exp(at(log_tail_, score)); }
  double log_density(double score) const { return at(log_density_, score); }

 private:
  static double at(const Matrix& table, double score);

  Matrix log_tail_;
  Matrix log_density_;
};

class ColumnNoise {
 public:
  ColumnNoise() = default;
  ColumnNoise(const ColumnSample& sample, const Scale& scale);

  const Scale& scale() const { return scale_; }
  const Marginal& margin() const { return margin_; }

  // `factors` describe the row, in the form that Covariates has. Its fitted value is filled in.
  Predictive forecast(const ConditionalMean& guess, Variables& factors) const;
  double score(double value, const Predictive& forecast) const {
    return (scale_(value) - forecast.mean) / forecast.deviation;
  }
  double p_value(double value, const Predictive& forecast) const {
    return 2 * chances_.beyond(score(value, forecast));
  }
  // The p-value, lessened where the column has fewer values than the noise would give it.
  double rarity(double value, const Predictive& forecast, double own) const;
  // On the scale. Marginal::width() turns it into a chance.
  double log_density(double value, const Predictive& forecast, double own) const;
  // The chance of this value if it is wrong for no known reason.
  double log_chance_if_wrong(double value, const Predictive& forecast, double own) const;
  // The share of the rows with much the same forecast that hold exactly this value, as replicates
  // do. They vouch for each other, however far off the forecast is. `counted` if this is one.
  double replicate_share(double value, const Predictive& forecast, bool counted) const;
  // The lower end of a 95% interval, the middle and the upper end, in the column's units.
  std::array<double, 3> interval(const Predictive& forecast) const;

 private:
  void learn_spread(const ColumnSample& sample);
  void learn_tilt(const ColumnSample& sample);
  void learn_replicates(const ColumnSample& sample);
  double tilt(double z, const Predictive& forecast, double own) const;

  Scale scale_;
  Marginal margin_;
  Additive log_spread_;
  ScoreChances chances_;
  double least_scale_ = 0;
  double typical_doubt_ = 0;
  double variance_ = 0;
  double step_ = 0;  // In the column's units.
  double floor_ = -kInfinity;
  std::array<double, 2> cutoffs_{};
  std::vector<double> means_;  // Sorted, as are the pairs of a value and its mean.
  std::vector<std::pair<double, double>> pairs_;
  Vector expected_;  // In each bin of the margin.
};

}  // namespace svrtrim
