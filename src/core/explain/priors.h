// The model of an audit's numbers, and the priors that it adds to those in core/priors.h.
//
// A good row. On its scale z_j, column j given any set S of the other columns has the density
//
//   p(z_j | x_S) = t_j(z_j) * max{ f_j(s), a_j * 1.5 / (1 + |s|)^4 } / sigma,
//   s = (z_j - mu_j(x_S)) / sigma,
//
// where mu_j is the least-squares fit without the row, f_j and sigma come from the one model of the
// noise, and t_j is the column's histogram over the histogram that the rest would give it. The
// second term is the long tail: a right value may be rarer than any that the sample shows. On each
// side, a_j is what the scores from kShoulder to twice that imply, and at least kRareShare.
// A label's chance comes from linear discriminant analysis. It is at least its level's share times
// kNegligible if the numbers foretell that level, and times kRareShare if they do not.
//
// A wrong row. A hypothesis H names some slips, which turn the true row x_H into the recorded one.
//
//   P(H | row)  is proportional to  P(x_H) * prod over the slips k of H of rate_k,
//   rate_k = (n_c + kSlipsExpected / kSlipKinds) / n * s_k,
//   s_k = (r_k + kConcentration * share_k) / (n_c + kConcentration),
//   r_k = n_k^2 / (n_k + prior::kHandful),
//
// where n counts the rows, n_c the other rows' slips of the same cause c, and n_k those that are
// also in the same column and of the same size. So the causes are equally likely beforehand, and a
// handful alike may be a coincidence. A slip of unknown cause leaves its cell out of x_H, and
// has the density of another row's value or of an error of any size, with equal chances. With
// b = log(|s| / prior::kNearestError), the latter is b / ((1 + b)^3 |s|), which sets no scale.
//
// The decision. A row is flagged if P(no slip | row) is at most the level, which bounds the false
// discovery rate by the level too. A cell or a cause is named if it holds kSure of the rest.
#pragma once

#include "core/priors.h"

namespace svrtrim::audit_priors {

// Of the right rows, the share that the model does not describe.
constexpr double kRareShare = 0.01;
// The score at which a normal tail ends.
constexpr double kShoulder = 4;
// No table is long enough for a smaller chance to matter.
constexpr double kNegligible = 1e-6;

constexpr double kSlipsExpected = 1;
// The share of wrong rows that is assumed until the rates have been learnt.
constexpr double kRoughRate = 0.02;
// The shares within a cause are believed as if so many slips had shown them.
constexpr double kConcentration = 10;

// A decimal point moves by up to so many places, with chances of 1 over their square. Digits
// are then lost to rounding as often as not.
constexpr int kMostPlaces = 6;
constexpr double kRoundedAfterShift = 0.5;
// Of the codes for a missing value, the share of each: zero, -1, or a run of one digit.
constexpr double kCodeShare = 0.05;

constexpr double kSure = 0.8;
// A row that is not flagged is a suspect from this chance of being wrong, or from this score.
constexpr double kSuspectChance = 0.3;
constexpr double kSuspectScore = 10;

}  // namespace svrtrim::audit_priors
