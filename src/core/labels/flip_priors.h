// The posterior that fit_flips() maximises. With K classes, scores e_m(x) of several kinds, and
// class shares p:
//
//   P(class k | x)  is proportional to  p_k exp(offset_k + slope_k sum_m blend_m e_mk(x)),
//   flips(k, j) / flips(k, k) = 1 / (kLeastLead + (K - 1) exp(-common - pair_kj - direction_kj)),
//   log likelihood = sum_i weight_i log sum_k P(class k | x_i) flips(k, label_i).
//
// The priors follow. A change to one needs the section `labels` in bench/.
#pragma once

#include "core/types.h"

namespace svrtrim {

// Standard deviations of normal priors. The blend's keeps it finite when the classes are apart.
constexpr double kBlendPrior = 10;
constexpr double kOffsetPrior = 3;
constexpr double kLogSlopePrior = 0.15;
// The share of the labels that are wrong, averaged over the classes, has a gamma prior.
constexpr double kWrongShape = 0.5;
constexpr double kWrongRate = 30;
// A true class gets its own label at least this much more often than any other.
constexpr double kLeastLead = 1.5;
// The log odds of a hypothesis with flips against the one with kFewFlips, and how they fall as its
// share of wrong labels passes the usual.
constexpr double kFlipsLogOdds = 4;
constexpr double kFlipsDecay = 1.5;
constexpr double kUsualWrongShare = 0.01;
constexpr double kFewFlips = 1e-4;
constexpr double kNegligibleShare = 1e-6;
// Where a gap parts a class from the others, a label among them is a flip and not overlap. The
// likelihood cannot say so, since scores are level on either side of the gap. So overlap is
// penalised once it is above this share of the generous estimate, to which a trace is added.
constexpr double kFreeOverlap = 0.35;
constexpr double kTraceOfOverlap = 0.05;
constexpr double kOverlapPenalty = 4;
// A pair's own flips are half believed if its overlap is this many times as common as they are, or
// if this share of its rows overlaps other classes.
constexpr double kOverlapBetween = 1.5;
constexpr double kOverlapBeyond = 0.3;
// A rate above this excuses no more overlap.
constexpr double kLargestAllowance = 0.2;

// The log odds of a flip are a common value, plus a term for the pair of classes, plus one for the
// direction. Both terms are near 0 unless the rows insist, so that one confusion can stand alone.
struct StudentPrior {
  double degrees;
  double scale;

  // Adds to the gradient, and returns the cost.
  double penalty(const MatrixView& values, Eigen::Ref<Matrix> gradient) const {
    const double unit = degrees * scale * scale;
    gradient.array() += (degrees + 1) * values.array() / (unit + values.array().square());
    return 0.5 * (degrees + 1) * (1 + values.array().square() / unit).log().sum();
  }
};

constexpr StudentPrior kPairPrior{1, 0.2};
constexpr StudentPrior kDirectionPrior{3, 0.25};

}  // namespace svrtrim
