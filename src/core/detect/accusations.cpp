#include "core/detect/accusations.h"

#include <algorithm>
#include <cmath>

#include "core/data/quantiles.h"
#include "core/learn/held_out.h"
#include "core/profile/gaps.h"
#include "core/simd/functions.h"

namespace svrtrim {
namespace {

// Gross errors hide lesser ones, and a half hides the rest, so each fit is made again.
constexpr int kRounds = 2;

// Least squares on some rows, with one spread for all but what precision weights give.
class EvenFit {
 public:
  explicit EvenFit(const InlierSearch& search)
      : fit(search.learner.at(search.start)),
        floor(search.resolution.step / 2 +
              std::max(search.resolution.least_scale, search.resolution.rounding)),
        search_(search),
        precisions_(Array::Ones(fit.residual.size())) {
    if (const double* given = search.table.precisions()) {
      precisions_ = Eigen::Map<const Array>(given, precisions_.size());
      typical_weight = std::exp(log_of(precisions_).mean());
      precisions_ /= typical_weight;
    }
    sizes = fit.residual.array().abs() * precisions_.sqrt();
  }

  void refit(const Flags& chosen) {
    rows = chosen;
    const Array weights = rows.select(precisions_, 0);
    search_.learner.refit(weights, fit);
    const HeldOut held_out(fit, weights, precisions_);
    sizes = (held_out.residuals.abs() / (1 / precisions_ + held_out.variances).sqrt()).min(1e100);
    unsupported_ = held_out.unsupported;
    coefficients_ = (weights * fit.variance.array()).sum();
  }

  // The root mean square size among these rows.
  double scale(const Flags& among) const {
    const Flags counted = among && !unsupported_;
    const double count = std::max(as_real(counted.count()), 1.0);
    return std::max(std::sqrt(counted.select(sizes.square(), 0).sum() / count), floor);
  }

  // The rows that agree with these, by Wallace's approximation to Student's t.
  Flags agreeing(const Flags& among) const {
    const double df = std::max(as_real(among.count()) - coefficients_, 1.0);
    return sizes <= scale(among) * std::sqrt(df * std::expm1(std::pow(prior::kAgreement, 2) / df));
  }

  // A row that the fit must pass through says nothing of where the others lie.
  Vector votes() const {
    return without(search_.mass.cwiseProduct(search_.copies),
                   search_.absurd || (unsupported_ && sizes <= floor));
  }

  Smoothed fit;
  Flags rows;
  Array sizes;  // Of the studentised residuals, in the response's units at the typical weight.
  double floor;
  double typical_weight = 1;

 private:
  const InlierSearch& search_;
  Array precisions_;
  Flags unsupported_;
  double coefficients_ = 0;
};

// Leaves `all` as the last round fitted it.
Flags glaring_rows(const InlierSearch& search, EvenFit& all) {
  Flags glaring = Flags::Zero(search.table.rows());
  for (int round = 0; round < kRounds; ++round) {
    all.refit(!search.absurd && !glaring);
    const Vector votes = without(all.votes(), glaring);
    const double room = search.few - without(search.copies, !glaring).sum();
    const double most = std::min(room / votes.sum(), prior::kLargestCrowd);
    const Flags found = find_gap(all.sizes, votes, {all.floor, true, most}).beyond;
    if (!found.any()) break;
    glaring = glaring || found;
  }
  return glaring;
}

// From the half of the rows that are nearest the start, to all that normal noise would reach.
EvenFit high_breakdown_fit(const InlierSearch& search) {
  EvenFit tight(search);
  const Flags eligible = !search.far && !search.absurd;
  // The start passes through a row for each coefficient.
  const double forced = std::min(as_real(search.start.size()) / as_real(eligible.size()), 0.5);
  const double half =
      weighted_quantile(tight.sizes, without(search.mass, !eligible), (1 + forced) / 2);
  Flags rows = eligible && tight.sizes <= std::max(half, tight.floor) * (1 + 1e-9);
  for (int round = 0; round < kRounds; ++round) {
    tight.refit(rows);
    for (Index count = 0; count < rows.count();) {
      count = rows.count();
      rows = rows || (eligible && tight.agreeing(rows));
    }
  }
  tight.rows = rows || tight.agreeing(rows);
  return tight;
}

// A wider spread scatters its rows on both sides, and a shared fault does not.
bool is_coherent(const Vector& residuals, const Flags& crowd) {
  const Array own = pick(residuals, positive_rows(crowd.cast<double>()));
  return own.size() > 2 &&
         std::sqrt((own - own.mean()).square().mean()) < prior::kCoherence * std::abs(own.mean());
}

}  // namespace

Accusations accuse(const InlierSearch& search) {
  EvenFit all(search);
  Flags glaring = glaring_rows(search, all);
  const EvenFit tight = high_breakdown_fit(search);
  const Flags rejected = !tight.rows && !search.absurd;
  const auto crowd_beyond_gap = [&](bool burden) {
    // Two steps of a rounded response are no empty space.
    Gap gap = find_gap(tight.sizes, tight.votes(), {4 * tight.floor, burden});
    gap.beyond = gap.beyond && rejected;
    const double others = tight.scale(!gap.beyond && !search.absurd);
    if (!(all.scale(all.rows) > prior::kContradiction * others)) gap.beyond.setZero();
    return gap;
  };
  const Gap seen = crowd_beyond_gap(false);
  const Flags crowd =
      search.any_crowd ? rejected : (seen.beyond.any() ? crowd_beyond_gap(true) : seen).beyond;

  // A few rows can tilt the first fit enough to blur their gap.
  const Flags parted = crowd && seen.beyond;
  if (without(search.copies, !(glaring || parted)).sum() <= search.few) {
    glaring = glaring || parted;
  }

  const EvenFit& believed = crowd.any() ? tight : all;
  const Flags accused = glaring || crowd;
  const double rows = as_real(accused.size());
  const double largest = (accused || search.absurd).select(0, believed.sizes).maxCoeff();
  // A crowd has more to show of a wider spread than a few rows have.
  const double gross = prior::gross(rows);
  Flags aside = search.absurd || (glaring && believed.sizes > gross * largest) ||
                (crowd && believed.sizes > (2 * gross - 1) * largest);
  if (search.any_crowd || is_coherent(believed.fit.residual, crowd)) aside = aside || crowd;

  // Nor may the spread start by following a row that contradicts the fit to all rows.
  const double limit = std::max(prior::kBeyondAll, gross) * all.scale(all.rows);
  aside = aside || (!accused && all.sizes > limit);

  KeptCrowd kept{seen.beyond && !accused, tight.fit.theta,
                 seen.edge * std::sqrt(tight.typical_weight)};
  if (as_real(kept.rows.count()) <= search.few) kept.rows.setZero();
  // What follows must not depend on the start, which differs between dummies and codes.
  if (crowd.any()) all.refit(!aside);
  return {glaring, crowd, parted, aside, all.fit.residual, kept};
}

}  // namespace svrtrim
