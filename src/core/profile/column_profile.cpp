#include "core/profile/column_profile.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/data/quantiles.h"

namespace svrtrim {
namespace {

// Fewer rows than this are a handful of errors, not a feature of the distribution.
constexpr double kManyRows = 5;
// The share of the rows from which a value, or a set of strays, matters to the whole.
constexpr double kNotableShare = 0.05;
// As a share of the step.
constexpr double kStepTolerance = 1e-4;

struct Tally {
  Array values;
  Array counts;
};

Tally tally(const Vector& sorted, double rounding) {
  const Rows firsts = rows_where(
      sorted.size(), [&](Index i) { return i == 0 || sorted[i] - sorted[i - 1] > rounding; });
  const auto count = [&](Index k) {
    return as_real((k + 1 < length(firsts) ? firsts[k + 1] : sorted.size()) - firsts[k]);
  };
  return {pick(sorted, firsts), Array::NullaryExpr(length(firsts), count)};
}

// Euclid's algorithm on the gaps between values. A few strays, such as imputed means, are ignored
// unless they only show one more digit.
double common_step(const Array& gaps, const Array& support, double rounding) {
  const double finest = std::max(kStepTolerance * quantile(gaps, 0.5), rounding / kStepTolerance);
  for (double step = quantile(gaps, 0.5); step > finest;) {
    const Array multiples = gaps / step;
    const Vector strays = without(support, (multiples - multiples.round()).abs() < kStepTolerance);
    if (strays.sum() == 0) return step;
    double finer = step;
    double larger = pick(gaps, positive_rows(strays)).minCoeff();
    for (double rest = 0; (rest = std::abs(std::remainder(larger, finer))) > finest;) {
      larger = std::exchange(finer, rest);
    }
    if (strays.sum() <= kNotableShare * support.sum() && finer < 0.099 * step) return step;
    if (finer == step) return step;
    step = finer;
  }
  return 0;
}

}  // namespace

ColumnProfile ColumnProfile::of(const Vector& sorted, double rounding) {
  ColumnProfile readings;
  const auto [values, counts] = tally(sorted, rounding);
  const Index distinct = values.size();
  const double rows = as_real(sorted.size());
  // One or two rows off a constant show no scale of readings.
  if (rows - counts.maxCoeff() < 3) return readings;
  const Array gaps = values.tail(distinct - 1) - values.head(distinct - 1);
  readings.step =
      common_step(gaps, counts.tail(distinct - 1).min(counts.head(distinct - 1)), rounding);
  // Brackets of income, or the logs of ratings, are uneven steps.
  if (weighted_quantile(counts, counts, 0.25) >= kManyRows) {
    const Vector nearest = Vector::NullaryExpr(distinct, [&](Index k) {
      return std::min(gaps[std::max<Index>(k - 1, 0)], gaps[std::min(k, distinct - 2)]);
    });
    readings.step = std::max(readings.step, weighted_quantile(nearest, counts, 0.5));
  }
  readings.coarse = quantile(gaps, 0.5) < 1.5 * readings.step;

  // Values on either side of a gap that is nearly the whole range are not neighbours.
  const Flags near = gaps < 0.8 * gaps.sum();
  const Rows spikes = rows_where(distinct, [&, &counts = counts](Index k) {
    const double beside = std::max(k > 0 && near[k - 1] ? counts[k - 1] : 0,
                                   k + 1 < distinct && near[k] ? counts[k + 1] : 0);
    return counts[k] >= std::max({kManyRows, kNotableShare * rows, 3 * beside});
  });
  Vector others = counts;
  for (const Index k : spikes) others[k] = 0;
  if (spikes.empty() || others.sum() < kManyRows) return readings;
  // As far from the others as 4 standard deviations would be from a normal centre.
  const double middle = weighted_quantile(values, others, 0.5);
  const auto fence = [&, &values = values](double share) {
    return middle + 2.5 * (weighted_quantile(values, others, share) - middle);
  };
  const double low = fence(0.05) - 1.5 * readings.step;
  const double high = fence(0.95) + 1.5 * readings.step;
  Rows atoms;
  Rows codes;
  for (const Index k : spikes) {
    const bool apart = (values[k] < low || values[k] > high) && 2 * counts[k] < rows;
    (apart ? codes : atoms).push_back(k);
  }
  readings.atoms = pick(values, atoms);
  readings.codes = pick(values, codes);
  return readings;
}

}  // namespace svrtrim
