// The default rule for a regression. It scores each row against a fit and a noise model that the
// row had no part in, and flags at a false discovery rate.
#pragma once

#include "core/detect/detector.h"
#include "core/detect/rule.h"

namespace svrtrim {

// The noise is learnt from this many rows. Its error is then a few per cent, and is allowed for.
constexpr Index kLearningRows = 3000;
// A larger table is sampled by position before it is sorted.
constexpr Index kMostSortedRows = 200000;

class RobustRule : public Rule {
 public:
  RobustRule(const RobustSpec& spec, const ModelSpec& model) : spec_(spec), model_(model) {}

  bool reads_fit() const override { return false; }
  bool fits_levels(const Table& /*table*/) const override { return detector_ && model_.linear(); }
  Verdict learn(const Table& table, const Vector& weights, const Runtime& runtime) override;
  Verdict judge(const Table& table, const MatrixView& fitted,
                const Runtime& runtime) const override;
  Record save() const override;
  void load(const Record& record, const Table& table) override;

 private:
  Verdict learn_typed(const Table& table, const Vector& weights, const Runtime& runtime);

  RobustSpec spec_;
  ModelSpec model_;
  std::optional<Detector> detector_;
  double largest_p_ = 0;  // That was flagged among the rule's own rows.
};

// At most about `size` of the weighted rows, in their canonical order and spread evenly along it.
Rows canonical_sample(const Table& table, const Vector& weights, Index size);

}  // namespace svrtrim
