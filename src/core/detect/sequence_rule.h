// The robust rule for rows with a time or a subject. A series, or a subject with many visits, has a
// detector of its own; the other subjects share one. Each gets a share of the false discovery rate
// in proportion to its rows.
//
// Verdict::more holds, by row: `expected`, `lower` and `upper`; `event`, which numbers the runs of
// flagged rows from 1; and `kind`, an EventKind.
#pragma once

#include <map>

#include "core/detect/series_detector.h"
#include "core/detect/subject_detector.h"

namespace svrtrim {

class SequenceRule : public Rule {
 public:
  explicit SequenceRule(TestSpec spec) : spec_(spec) {}

  bool reads_fit() const override { return false; }
  Verdict learn(const Table& table, const Vector& weights, const Runtime& runtime) override;
  // New rows follow the last rows that were kept. A new subject has a level beyond the old ones.
  Verdict judge(const Table& table, const MatrixView& fitted,
                const Runtime& runtime) const override;

  Record save() const override;
  void load(const Record& record, const Table& table) override;

 private:
  Sequence read(const Table& table, const Vector& weights) const;
  TestSpec share_of(const Sequence& part, Index rows) const;

  TestSpec spec_;
  double usual_precision_ = 1;
  std::map<Index, SeriesDetector> series_;  // By subject.
  SubjectDetector subjects_;
  Sequence remembered_;
  Index repeated_times_ = 0;  // In the series.
};

}  // namespace svrtrim
