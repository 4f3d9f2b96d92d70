// The default rule for a regression.
#pragma once

#include "core/model/engine.h"
#include "core/rules/rule.h"
#include "core/trim/noise.h"

namespace svrtrim {

struct RobustSpec {
  double level = 0.05;
};

class RobustRule : public Rule {
 public:
  RobustRule(const RobustSpec& spec, const ModelSpec& model) : spec_(spec), model_(model) {}

  bool reads_fit() const override { return false; }
  Verdict learn(const Table& table, const Vector& weights, const Runtime& runtime) override;
  Verdict judge(const Table& table, const MatrixView& fitted,
                const Runtime& runtime) const override;
  Record save() const override { return learnt_; }
  void load(const Record& record, const Table& /*table*/) override { learnt_ = record; }

 private:
  RobustSpec spec_;
  ModelSpec model_;
  Record learnt_;
};

}  // namespace svrtrim
