// What a column's values show by themselves: their range, their gaps, their digits, and the values
// that recur. Each method leaves out `own`, the row's own value if it was counted, and else NaN.
#pragma once

#include <array>

#include "core/explain/column_basis.h"
#include "core/explain/digits.h"

namespace svrtrim {

class Marginal {
 public:
  Marginal(Vector values, const Scale& scale);
  Marginal(const Record& record, const Scale& scale);
  void save(Record& record) const;

  const Digits& digits() const { return digits_; }
  double least() const { return ends_[0]; }
  // How often a value was seen, if more than once.
  double repeats(double value, double own) const;
  // The least and the greatest, on the scale.
  std::pair<double, double> range(double own) const;

  // A histogram on the scale, with an open bin at each end.
  Index bins() const { return counts_.size(); }
  double upper_edge(Index bin) const { return scaled_ends_[0] + as_real(bin) * bin_width_; }
  Index bin(double z) const;
  double count(Index bin, double own) const;
  double density(double z, double own) const;

  // The chance of exactly this value, for a density of 1 on the scale.
  double width(double value, double own) const;

 private:
  void place_bins();

  Scale scale_;
  Digits digits_;
  std::map<double, double> recurring_;
  Vector ends_ = Vector(4);  // The least two values and the greatest two.
  Vector scaled_ends_;
  Vector counts_;
  Vector distinct_;  // Values in each bin.
  double total_ = 0;
  double bin_width_ = 1;
};

}  // namespace svrtrim
