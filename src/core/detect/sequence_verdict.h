// What the detectors of series and of subjects make of a sequence's rows.
#pragma once

#include "core/detect/rule.h"
#include "core/learn/sequence.h"
#include "core/noise/noise.h"

namespace svrtrim {

struct TestSpec {
  double level = 0.05;  // The false discovery rate.
  bool normal_tails = false;
  bool any_crowd = false;  // Whether a second state is removed too.
};

enum class EventKind : std::uint8_t { kNone, kSpike, kStuck, kOffset, kCode };

// The rows from `first` to `last`, which are judged together.
struct Event {
  Index first;
  Index last;
  EventKind kind;
  double p_value;
  Finding finding = Finding::kOutlier;
};

struct SequenceVerdict {
  std::vector<Finding> findings;
  std::vector<EventKind> kinds;
  Array scores;
  Array p_values;
  // What the other rows say of each row, in the units of y: its mean, and two standard deviations
  // to either side.
  Array expected;
  Array lower;
  Array upper;

  explicit SequenceVerdict(const Array& y)
      : findings(y.size(), Finding::kGood),
        kinds(y.size(), EventKind::kNone),
        scores(Array::Zero(y.size())),
        p_values(Array::Ones(y.size())),
        expected(y),
        lower(y),
        upper(y) {}

  // The rows of an earlier event stay in it, unless this one removes them and that did not.
  void mark(const Event& event) {
    for (Index i = event.first; i <= event.last; ++i) {
      if (findings[i] == Finding::kOutlier) continue;
      if (findings[i] != Finding::kGood && event.finding != Finding::kOutlier) continue;
      findings[i] = event.finding;
      kinds[i] = event.kind;
      p_values[i] = event.p_value;
    }
  }
};

// A table of scores for the noise model, whose spread may follow `fitted` and one more covariate.
class ScoreTable : public Table {
 public:
  ScoreTable(Vector fitted_values, Vector covariate)
      : fitted(std::move(fitted_values)), covariate_(std::move(covariate)) {
    x.rows = fitted.size();
    response.values = fitted.data();
    if (covariate_.size() > 0) variables.push_back({covariate_.data()});
  }
  ScoreTable(const ScoreTable&) = delete;
  ScoreTable& operator=(const ScoreTable&) = delete;

  const Vector fitted;

 private:
  const Vector covariate_;
};

// One record inside another.
inline void nest(const Record& part, const std::string& name, Record& whole) {
  for (const auto& [key, values] : part.arrays) whole.set((name + '/').append(key), values);
}

inline Record nested(const Record& whole, const std::string& name) {
  const std::string prefix = name + '/';
  Record part;
  for (auto at = whole.arrays.lower_bound(prefix);
       at != whole.arrays.end() && at->first.rfind(prefix, 0) == 0; ++at) {
    part.set(at->first.substr(prefix.size()), at->second);
  }
  return part;
}

}  // namespace svrtrim
