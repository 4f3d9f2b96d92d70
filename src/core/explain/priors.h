// The model of an audit's numbers, and every number that was chosen for it.
//
// A good row. On its scale z_j, column j given any set S of the other columns has the density
//
//   p(z_j | x_S) = t_j(z_j) * max{ f_j(s), a_j * 1.5 / (1 + |s|)^4 } / sigma,
//   s = (z_j - mu_j(x_S)) / sigma,
//
// where mu_j is the least-squares fit without the row, f_j and sigma come from the one model of the
// noise, and t_j is the column's histogram over the histogram that the rest would give it. The
// second term is the long tail: a right value may be rarer than any that the sample shows. On each
// side, a_j is what the scores within kShoulder imply, and at least kRareShare.
// A label's chance comes from linear discriminant analysis. It is at least its level's share times
// kRareLabel if the numbers foretell that level, and times kRareShare if they do not.
//
// A wrong row. A hypothesis H names some slips, which turn the true row x_H into the recorded one.
//
//   P(H | row)  is proportional to  P(x_H) * prod over the slips k of H of rate_k,
//   rate_k = (n_c + kSlipsExpected * kCauseShares[c]) / n  *  (r_k + kConcentration * share_k)
//                                                           / (n_c + kConcentration),
//   r_k = n_k^2 / (n_k + kCoincidences),
//
// where n counts the rows, n_c the other rows' slips of the same cause c, and n_k those that are
// also in the same column and of the same size. A slip of unknown cause leaves its cell out of x_H,
// and has the density of another row's value or of an error of any size, with equal chances.
//
// The decision. A row is flagged if P(no slip | row) is at most the level, which bounds the false
// discovery rate by the level too. A cell or a cause is named if it holds kSure of the rest.
#pragma once

#include <array>

#include "core/types.h"

namespace svrtrim::audit_priors {

constexpr double kRareShare = 0.01;
constexpr std::array<double, 2> kShoulder = {4, 8};
constexpr double kRareLabel = 1e-6;

// Nothing nearer than this can be told from noise. With b = log(|s| / kNearestError), an error of
// any size has the density b / ((1 + b)^3 |s|), which falls so slowly that it sets no scale.
constexpr double kNearestError = 2.5;

constexpr double kSlipsExpected = 1;
// In the order of `Cause`.
constexpr std::array<double, 8> kCauseShares = {0.35, 0.2, 0.1, 0.06, 0.04, 0.05, 0.1, 0.1};
constexpr double kConcentration = 10;
constexpr double kCoincidences = 4;
// The share of wrong rows that is assumed until the rates have been learnt.
constexpr double kRoughRate = 0.02;

// By how many places a decimal point moves, and how often; and how often digits are then lost.
constexpr std::array<std::pair<int, double>, 5> kShifts = {
    {{1, 0.3}, {2, 0.1}, {3, 0.08}, {4, 0.01}, {6, 0.01}}};
constexpr double kRoundedAfterShift = 0.2;

// Of the codes for a missing value, the share of zero, of -1 or of a run of nines, and of another
// run of one digit.
constexpr double kZeroCode = 0.3;
constexpr double kUsualCode = 0.05;
constexpr double kRareCode = 0.003;

constexpr double kSure = 0.8;
// A row that is not flagged is a suspect from this chance of being wrong, or from this score.
constexpr double kSuspectChance = 0.3;
constexpr double kSuspectScore = 10;

}  // namespace svrtrim::audit_priors
