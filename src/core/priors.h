// What the regression detector believes before it sees a table, and what evidence it asks for.
// vignette("methods") has the equations.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>

namespace svrtrim::prior {

// ---- Columns

// Fewer rows than this are a handful of errors, not a feature of the distribution.
constexpr double kHandful = 5;
// The share of the rows from which a common value matters to the whole.
constexpr double kNotableShare = 0.05;
// In robust standard deviations: far out in a sample of any size,
constexpr double kWild = 30;
// and no part of the column's tail if this many times as far out as the rest.
constexpr double kWildGap = 4;
// A fit whose variance is this many times the noise's says next to nothing about a row.
constexpr double kUninformative = 100;

// ---- The noise

// No model fits real noise exactly, and rows come in runs, so no sample counts for more rows.
constexpr double kMostEvidence = 1000;

// The share of its prior chance that a departure from even, normal noise keeps in so many rows. A
// handful of rows can show none, and the mere chance of one would hide every error among them.
inline double shrinkage(double rows) { return 1 / (1 + (25 / rows) * (25 / rows)); }

// The chance that the spread follows the fitted value, and again that it follows some variable.
constexpr double kUnevenSpread = 0.3;
// A typical effect on the log spread, which changes the spread by half.
constexpr double kSpreadEffect = 0.45;
// No one size suits both a mild effect and a steep one. These multiples have these chances.
constexpr std::array<std::array<double, 2>, 2> kEffectSizes = {{{1, 0.75}, {3, 0.25}}};
// The mean and standard deviation of a power, which is a half for counts and one for amounts.
constexpr double kPower = 0.85;
constexpr double kPowerSd = 0.25;

// A skew of 1 is the exponential's, and a weight of 0.25 that of t with about 3 degrees of freedom.
constexpr std::array<double, 5> kSkews = {0, 0.25, 0.55, 1, 1.7};
constexpr std::array<double, 5> kTailWeights = {0, 0.06, 0.13, 0.25, 0.5};
// The normal has half of the chance. The others have less, the further they are from it.
inline double shape_log_prior(double skew, double weight) {
  return skew == 0 && weight == 0 ? 3 : -std::max(skew, -skew) - 4 * weight;
}
// The shares of the rows, on each side, that may be errors with no empty space before them.
constexpr std::array<double, 3> kErrorShares = {0, 0.008, 0.03};
// In standard deviations. Nothing nearer can be told from noise.
constexpr double kNearestError = 2;
// Real noise has no wall, so no shape's density is taken to be below this near the centre.
constexpr double kLeastDensity = 0.01;

// ---- The burden of proof

// In normal standard deviations: the rows that the fit and the spread are learnt from,
constexpr double kInlier = 3.3;
// and how near a row must be to agree with others.
constexpr double kAgreement = 3;

// In root mean squares of all the rows. At most one row in sixteen can lie so far out.
constexpr double kBeyondAll = 4;

// More rows than this are a crowd.
inline double few(double rows) { return std::max(std::clamp(rows / 8, 1.0, 3.0), 0.04 * rows); }
// No crowd of errors is a larger share of the rows.
constexpr double kLargestCrowd = 0.46;
// The least ratio between the sizes on the two sides of a gap. It is squared for one row.
constexpr double kLeastGap = 1.5;
// What a crowd of this share adds to that.
inline double burden(double share) {
  return std::max(75 * share * share * share, 10 * (share - 0.09));
}
// The 90% point of the other sizes over their median, from which they have a long tail. It is 2.4
// for normal noise.
constexpr double kLongTail = 2.8;
// What the chance that a crowd is a group, or a place where the model fails, multiplies its gap by.
// Errors fall on any row alike, so it takes both a crowd that keeps to some fitted values and a
// model that is already strained by the other rows. The first is Kuiper's statistic, beyond a
// notable size and what chance adds in so many rows. The second is the standard deviation of the
// log spread, beyond what even noise may show.
inline double group_doubt(double kuiper, double rows, double unevenness) {
  return 1 +
         200 * std::max(kuiper - 0.1 - 1 / std::sqrt(rows), 0.0) * std::max(unevenness - 0.2, 0.0);
}
// A crowd contradicts the fit to all rows if it widens that fit's noise by this factor.
constexpr double kContradiction = 1.08;
// A crowd agrees with itself if its residuals vary by less than this share of their mean.
constexpr double kCoherence = 0.3;
// How many times the largest other residual a wider spread might explain. A small table cannot show
// its spread without the very rows that are in doubt, and a handful can show none.
inline double gross(double rows) { return 1 + std::min((60 / rows) * (60 / rows), rows / 3); }

}  // namespace svrtrim::prior
