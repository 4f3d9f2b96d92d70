// The posterior that fit_flips() maximises, and the numbers that were chosen for it. With K
// classes, scores e_m(x) of several kinds, and class shares p:
//
//   P(class k | x)  is proportional to  p_k exp(offset_k + slope_k sum_m blend_m e_mk(x)),
//   flips(k, j) / flips(k, k) = 1 / (kLeastLead + (K - 1) exp(-common - pair_kj - direction_kj)),
//   log likelihood = sum_i weight_i log sum_k P(class k | x_i) flips(k, label_i).
//
// A change to one of these needs the section `labels` in bench/.
#pragma once

namespace svrtrim::flip_priors {

// Standard deviations of normal priors. That of the blend and the offsets only keeps them finite
// when the classes are apart. A class's slope stays near the common one.
constexpr double kVague = 10;
constexpr double kLogSlopeSd = 0.15;
// The terms for a pair and a direction have Cauchy priors of this scale. They are near 0 unless the
// rows insist, so that one confusion can stand alone.
constexpr double kTermScale = 0.2;

// The share of the labels that are wrong, averaged over the classes, has a gamma prior of this mean
// and shape.
constexpr double kUsualWrongShare = 0.015;
constexpr double kWrongShape = 0.5;
// A true class gets its own label at least this much more often than any other.
constexpr double kLeastLead = 1.5;
// As a rate of flips, or as a share of the belief, this is next to none.
constexpr double kNextToNone = 1e-4;
// The log odds of a hypothesis with flips against the one with next to none, and how they fall as
// its share of wrong labels passes the usual.
constexpr double kFlipsLogOdds = 4;
constexpr double kFlipsDecay = 1.5;

// Where a gap parts a class from the others, a label among them is a flip and not overlap. The
// likelihood cannot say so, since scores are level on either side of the gap. So overlap is
// penalised once it is above this share of the generous estimate.
constexpr double kFreeOverlap = 0.35;
constexpr double kOverlapPenalty = 4;
// In rows. It is added to a count of overlapping or confused rows, which may be zero.
constexpr double kTrace = 0.05;
// A pair's own flips are half believed if its overlap is this many times as common as they are, or
// if this share of its rows overlaps other classes. The odds rise as this power of either.
constexpr double kOverlapBetween = 1.5;
constexpr double kOverlapBeyond = 0.3;
constexpr double kOverlapPower = 6;

// A row counts half in its class's ellipse if its label's score leads by this, give or take.
constexpr double kHalfTrustLead = -0.2;
constexpr double kTrustWidth = 0.1;
// Imaginary new rows with no more flips than were learnt.
constexpr double kUsualRows = 10;

}  // namespace svrtrim::flip_priors
