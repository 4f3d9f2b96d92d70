// What is assumed of series and of subjects before their rows are seen. The sizes of samples, which
// only trade precision for time, stand beside the code that draws them.
#pragma once

#include "core/types.h"

namespace svrtrim::sequence_prior {

// A subject with this many visits is a series of its own, and needs nothing from the others.
constexpr Index kSeriesRows = 100;
// Fewer rows than this show neither a level nor a spread.
constexpr Index kLeastRows = 8;
// Models are compared as if their errors were Student's t with these degrees of freedom.
constexpr double kWorkingDf = 4;
// A season or a change of scale must add this much log likelihood a row.
constexpr double kLeastGain = 0.03;

// A step of this many standard deviations is a jump, and a visit so far off is left out of a fit.
constexpr double kJump = 3.5;
// The two sides of a row may differ by this many standard deviations before it is given more room.
constexpr double kSidesAgree = 2;
// An error is at least this many times the series' larger steps. Smaller blips do no harm.
constexpr double kLeastError = 2;
// A spike is also this many times the steps just about it.
constexpr double kBeyondNearby = 3;
// Blips go on up to a gap of this ratio in their sizes, or to this share of the series' range.
constexpr double kBlipGap = 1.4;
constexpr double kBlipShare = 0.12;
// An offset leaves and returns by jumps of which the smaller is at least this share of the larger,
constexpr double kJumpRatio = 0.3;
// between them it stays away by this share of the smaller,
constexpr double kStaysAway = 0.4;
// it ends within this share of the larger from where it began,
constexpr double kComesBack = 0.6;
// and it is this many times the series' median change over as many rows.
constexpr double kBeyondWander = 2;
// A lone jump of this share of another's size shows that such jumps can be real.
constexpr double kLikeJump = 0.7;
// In interquartile ranges of the whole series: where a run of junk starts, and where it must lie.
constexpr double kAwayRanges = 3;
constexpr double kWildRanges = 10;
// A holiday is a change of which another day of the week shows this share.
constexpr double kHolidayReach = 0.75;
// Steady offsets are a second state of the series if they hold this share of it, or are so many.
constexpr double kStateShare = 0.15;
constexpr Index kStateVisits = 8;

// A code lies beyond a gap this many times as wide as the values before it.
constexpr double kCodeGap = 10;
// The chance of a repeat is beta distributed, about its rate nearby, and worth this many rows.
constexpr double kRepeatRows = 12;
// A value at which this many runs stop is a floor, a ceiling or a state of rest.
constexpr Index kRestingRuns = 3;

// The population's spread counts as this many of a subject's own visits.
constexpr double kSpreadVisits = 6;
// However calm a subject has been, its spread is at least this share of the population's.
constexpr double kLeastOwnSpread = 0.8;
// However many others are wrong, a visit within so many standard deviations is only a suspect.
constexpr double kLeastVisitScore = 4.5;
// Of two visits that disagree, one is blamed only at these odds.
constexpr double kBlameOdds = 20;

}  // namespace svrtrim::sequence_prior
