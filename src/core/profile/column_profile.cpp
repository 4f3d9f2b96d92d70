#include "core/profile/column_profile.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/data/quantiles.h"
#include "core/priors.h"

namespace svrtrim {
namespace {

using prior::kHandful;
using prior::kNotableShare;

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
  ColumnProfile profile;
  const auto [values, counts] = tally(sorted, rounding);
  const Index distinct = values.size();
  const double rows = as_real(sorted.size());
  // One or two rows off a constant show no scale of readings.
  if (rows - counts.maxCoeff() < 3) return profile;
  const Array gaps = values.tail(distinct - 1) - values.head(distinct - 1);
  profile.step =
      common_step(gaps, counts.tail(distinct - 1).min(counts.head(distinct - 1)), rounding);
  // Brackets of income, or the logs of ratings, are uneven steps.
  if (weighted_quantile(counts, counts, 0.25) >= kHandful) {
    const Vector nearest = Vector::NullaryExpr(distinct, [&](Index k) {
      return std::min(gaps[std::max<Index>(k - 1, 0)], gaps[std::min(k, distinct - 2)]);
    });
    profile.step = std::max(profile.step, weighted_quantile(nearest, counts, 0.5));
  }
  const double beyond_next = 1.5 * profile.step;
  profile.coarse = quantile(gaps, 0.5) < beyond_next;

  // Values on either side of a gap that is nearly the whole range are not neighbours.
  const Flags near = gaps < 0.8 * gaps.sum();
  // The share of an atom's excuse that a value has grows with its rows, so no one row decides it.
  const Array shares = (counts - kHandful + 1) / std::max(kNotableShare * rows - kHandful + 1, 1.0);
  const Rows spikes = rows_where(distinct, [&, &counts = counts](Index k) {
    const double beside = std::max(k > 0 && near[k - 1] ? counts[k - 1] : 0,
                                   k + 1 < distinct && near[k] ? counts[k + 1] : 0);
    return shares[k] >= 0.1 && counts[k] >= 3 * beside;
  });
  Vector others = counts;
  for (const Index k : spikes) others[k] = 0;
  if (spikes.empty() || others.sum() < kHandful) return profile;
  // A code is as far from the others as 4 standard deviations would be from a normal centre.
  const double middle = weighted_quantile(values, others, 0.5);
  const auto fence = [&, &values = values](double share) {
    return middle + 2.5 * (weighted_quantile(values, others, share) - middle);
  };
  const double low = fence(prior::kNotableShare) - beyond_next;
  const double high = fence(1 - prior::kNotableShare) + beyond_next;
  Rows atoms;
  Rows codes;
  Rows ties;
  for (const Index k : spikes) {
    const bool apart = (values[k] < low || values[k] > high) && 2 * counts[k] < rows;
    if (shares[k] >= 1) {
      (apart ? codes : atoms).push_back(k);
    } else if (!apart) {
      ties.push_back(k);
    }
  }
  profile.atoms = pick(values, atoms);
  profile.codes = pick(values, codes);
  profile.ties = pick(values, ties);
  profile.tie_shares = pick(shares, ties);
  return profile;
}

}  // namespace svrtrim
