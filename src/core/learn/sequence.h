// Rows in order of subject and then of time, and what their two learners share.
#pragma once

#include <cmath>

#include "core/data/record.h"

namespace svrtrim {

constexpr double kAbsent = std::numeric_limits<double>::quiet_NaN();

struct Sequence {
  Rows rows;  // Of the table, or -1 for a row that is remembered from an earlier one.
  Rows subjects;
  Array time;
  Array y;
  Array width;  // The standard deviation that a row's precision weight gives it.
  Matrix x;

  Index size() const { return y.size(); }
  bool is_first(Index i) const { return i == 0 || subjects[i] != subjects[i - 1]; }
  Sequence select(const Rows& positions) const;
  // The positions of each subject's rows.
  std::vector<Rows> by_subject() const;
  // In an order that depends on the rows' contents alone.
  Sequence sorted() const;
  Sequence followed_by(const Sequence& later) const;

  Matrix packed() const;
  static Sequence unpack(const Matrix& packed);
};

// g(y) = asinh(y / c), which is a logarithm well above c and a straight line below it. It evens a
// spread that grows with the level, and takes zeros and negative values. With c = 0, g(y) = y.
struct Stabiliser {
  double c = 0;

  double operator()(double y) const { return c == 0 ? y : std::asinh(y / c); }
  double inverse(double g) const { return c == 0 ? g : c * std::sinh(g); }
  double slope(double y) const { return c == 0 ? 1 : 1 / std::hypot(y, c); }

  // Those worth trying on readings with this step, of which NaN are left out. The first is g = y.
  static std::vector<Stabiliser> candidates(const Array& y, double step);
};

// At most `size` of the positions below `count`, in order.
Rows sample_positions(Index count, Index size);
// The values that are not NaN.
Vector present(const Array& values);
// The standard deviation of normal errors with the same median size.
double median_scale(const Array& errors);
// The mean log likelihood of errors under Student's t, with a scale no less than each row's grain.
double working_likelihood(const Array& errors, const Array& grain);

}  // namespace svrtrim
