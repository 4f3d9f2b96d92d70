#include "core/noise/effect_forms.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/noise/knots.h"
#include "core/priors.h"
#include "core/simd/loops.h"

namespace svrtrim {
namespace {

using Knots = Eigen::Matrix<double, Eigen::Dynamic, 1, 0, kMostKnots>;

// The mean and variance of a mixture of posteriors.
template <typename Values>
class Average {
 public:
  // The effect's absence comes first.
  Average(Index size, double absence)
      : top_(std::log(absence)), mean_(Values::Zero(size)), square_(Values::Zero(size)) {}

  void add(double chance, double log_ratio, const Values& mean, const Values& variance) {
    const double log_weight = std::log(chance) + log_ratio;
    const double smaller = std::exp(-std::abs(log_weight - top_));
    const double kept = log_weight > top_ ? smaller : 1;
    const double weight = log_weight > top_ ? 1 : smaller;
    top_ = std::max(top_, log_weight);
    total_ = kept * total_ + weight;
    mean_ = kept * mean_ + weight * mean;
    square_ = kept * square_ + weight * (variance + mean.cwiseAbs2());
  }

  void set(Term& term) const {
    term.mean = mean_ / total_;
    term.variance = (square_ / total_ - term.mean.cwiseAbs2()).cwiseMax(0);
  }

 private:
  double top_;
  double total_ = 1;
  Values mean_;
  Values square_;
};

struct Walk {
  Knots mean;
  Knots variance;
  double evidence = 0;
};

// The posterior of a random walk about its weighted mean, by a Kalman filter and smoother. `steps`
// holds the prior variance from each knot to the next, and the rows' weights sum to `mass`.
Walk smooth_walk(const EffectSums& sums, const Knots& centred_response, const Knots& steps,
                 double mass) {
  const Index last = steps.size();
  Walk walk{Knots(last + 1), Knots(last + 1)};
  Knots follows(last);
  double precision = sums.diagonal[0];
  double information = centred_response[0];
  double determinant = 1;
  for (Index k = 0; k < last; ++k) {
    const double widening = 1 + precision * steps[k];
    const double coupling = precision + sums.beside[k];
    // Given the next knot's value.
    walk.variance[k] = steps[k] / widening;
    walk.mean[k] = walk.variance[k] * information;
    follows[k] = 1 - walk.variance[k] * coupling;
    walk.evidence += walk.mean[k] * information;
    determinant *= widening;
    precision = sums.diagonal[k + 1] + sums.beside[k] + follows[k] * coupling;
    information = centred_response[k + 1] + follows[k] * information;
  }
  walk.variance[last] = 1 / precision;
  walk.mean[last] = information / precision;
  walk.evidence += walk.mean[last] * information - std::log(determinant * precision / mass);
  for (Index k = last - 1; k >= 0; --k) {
    walk.mean[k] += follows[k] * walk.mean[k + 1];
    walk.variance[k] += follows[k] * follows[k] * walk.variance[k + 1];
  }
  walk.variance.array() -= 1 / mass;
  return walk;
}

}  // namespace

void average_curves(const EffectSums& sums, const EffectPrior& forms, const Vector& scores,
                    Term& term) {
  const Index count = term.knots.size();
  Knots mass = sums.diagonal;
  mass.head(count - 1) += sums.beside;
  mass.tail(count - 1) += sums.beside;
  // Knots at an end where the rows count for next to nothing, such as wild values, follow the
  // nearest other knot.
  Index first = 0;
  Index last = count - 1;
  const double least_mass = std::min(forms.least_mass, 0.1 * mass.sum());
  while (first < last && mass.head(first + 1).sum() < least_mass) ++first;
  while (last > first && mass.tail(count - last).sum() < least_mass) --last;
  const auto held = [&](const Vector& values) -> Knots {
    return values.cwiseMax(values[first]).cwiseMin(values[last]);
  };
  const Knots shares = mass / mass.sum();
  const Knots response = sums.response;

  Average<Knots> average(count, 1 - forms.presence);
  const auto add_slope = [&](double share, Knots basis, double slope, double prior_sd) {
    if (share == 0 || first == last) return;
    basis.array() -= shares.dot(basis);
    const double prior_precision = 1 / (prior_sd * prior_sd);
    const double precision =
        prior_precision + basis.cwiseAbs2().dot(sums.diagonal) +
        2 * basis.head(count - 1).cwiseProduct(basis.tail(count - 1)).dot(sums.beside);
    const double fitted = (basis.dot(response) + slope * prior_precision) / precision;
    const double evidence = fitted * fitted * precision - slope * slope * prior_precision -
                            std::log(precision / prior_precision);
    average.add(forms.presence * share, evidence / 2, fitted * basis,
                basis.cwiseAbs2() / precision);
  };
  const Knots values = held(term.knots);
  add_slope(forms.inverse, term.knots, -0.5, 0.1);
  for (const auto& [size, chance] : prior::kEffectSizes)
    add_slope(forms.trend * chance, held(scores), 0, size * 0.7 * forms.size);
  // Spread often grows as a power, from a half for counts to one, of the distance from some origin.
  const double middle = shares.dot(values);
  for (const Index end : {first, last}) {
    for (const double beyond : {0.03, 0.15, 0.75}) {
      if (forms.power == 0 || middle == values[end]) continue;
      Knots distances = (values.array() - values[end]) / (middle - values[end]) + beyond;
      simd::loops().log(distances.data(), count);
      add_slope(forms.power / 6, distances, prior::kPower, prior::kPowerSd);
    }
  }

  const double walk = 1 - forms.trend - forms.power - forms.inverse;
  Knots steps = Knots::Zero(count - 1);
  for (Index k = first; k < last; ++k) {
    // A few rows at one end cannot have an effect to themselves, or errors there would hide in it.
    const double below = shares.head(k + 1).sum();
    if (std::min(below, 1 - below) < forms.least_share) continue;
    steps[k] = scores[k + 1] - scores[k];
  }
  const Knots centred = response - response.sum() * shares;
  for (const auto& [size, chance] : prior::kEffectSizes) {
    if (walk <= 0) break;
    const Walk found =
        smooth_walk(sums, centred, std::pow(size * forms.size, 2) * steps, mass.sum());
    average.add(forms.presence * walk * chance, found.evidence / 2, found.mean, found.variance);
  }
  average.set(term);
}

void average_levels(const EffectSums& sums, const EffectPrior& forms, Term& term) {
  const Array mass = sums.diagonal;
  const Array means = sums.response.array() / mass.max(1e-300);
  const Array shares = mass / mass.sum();
  // The common level is integrated out, so that only differences between levels count as evidence.
  double centre = 0;
  const auto evidence = [&](const Array& shrunk) {
    const Array precision = mass * shrunk;
    centre = (precision * means).sum() / precision.sum();
    return 0.5 * ((shrunk.log() - precision * (means - centre).square()).sum() -
                  std::log(precision.sum()));
  };
  const double absent = evidence(Array::Ones(mass.size()));
  Average<Vector> average(mass.size(), 1 - forms.presence);
  for (const auto& [size, chance] : prior::kEffectSizes) {
    const double variance = std::pow(size * forms.size, 2);
    const Array shrunk = (1 + variance * mass).inverse();
    const double log_ratio = evidence(shrunk) - absent;
    const Array effects = (1 - shrunk) * (means - centre);
    average.add(forms.presence * chance, log_ratio, effects - (shares * effects).sum(),
                variance * shrunk * (1 - shares));
  }
  average.set(term);
}

}  // namespace svrtrim
