// The one interface of the rules that decide which rows are outliers.
#pragma once

#include <cstdint>

#include "core/data/record.h"
#include "core/data/table.h"
#include "core/runtime.h"

namespace svrtrim {

// What a rule makes of a row. Only an outlier is removed.
enum class Finding : std::uint8_t {
  kGood,
  kOutlier,
  kKnownGood,        // An outlier, but the user vouches for it.
  kLastOfLevel,      // An outlier, but nothing else is left of its level or class.
  kOneOfTwo,         // It and the only other row of its level disagree.
  kInTail,           // An outlier only if the noise were normal.
  kInCrowd,          // One of a crowd, which needs more evidence than it has.
  kOnBend,           // Off the model as its neighbours are.
  kReplicatesAgree,  // Off the model as its replicates are.
  kSharedValue,      // Off the model, but at a floor, a ceiling or another very common value.
  kMisclassified,    // But overlap can explain that.
  kOwnCoefficient,   // The fit passes through it, whatever its value.
  kFarValue,         // A predictor is so wild that the row has no say in the fit.
  kOwnClass,
  kTooFewRows,
  kSmallBlip,       // Off its neighbours, but by less than the series often moves.
  kLikeAnotherDay,  // Ordinary for another day of the week, as a holiday is.
  kSecondState,     // In an offset so common or so long that it may be real.
  kOpenEnded,       // After a jump from which the series has not come back.
  kVisitsDisagree,  // One of two visits, either of which may be the wrong one.
  kFewInSeries,
};

struct Verdict {
  std::vector<Finding> findings;
  Vector scores;
  Vector p_values;  // Empty if the rule has none.
  Record more;      // Any other results by row.

  explicit Verdict(Index rows, Finding finding = Finding::kGood)
      : findings(rows, finding), scores(long_vector(Vector::Zero(rows))) {}
};

class Rule {
 public:
  virtual ~Rule() = default;

  // Whether learn() reads the model's fit to the same rows. Such a rule is given its fitter when it
  // is made, and may ask for several passes of flagging and refitting.
  virtual bool reads_fit() const = 0;
  virtual Index passes() const { return 1; }
  // Whether it gives each level of a factor an effect that is free to pass through a row.
  virtual bool fits_levels(const Table& table) const { return !table.x.factors.empty(); }

  // Learns what a good row is like from those with a positive weight, and judges them.
  virtual Verdict learn(const Table& table, const Vector& weights, const Runtime& runtime) = 0;
  // Judges new rows by what was learnt. `fitted` is what the final model makes of them.
  virtual Verdict judge(const Table& table, const MatrixView& fitted,
                        const Runtime& runtime) const = 0;

  // All that judge() needs, which is small. load() checks it against the table to be judged.
  virtual Record save() const = 0;
  virtual void load(const Record& record, const Table& table) = 0;
};

}  // namespace svrtrim
