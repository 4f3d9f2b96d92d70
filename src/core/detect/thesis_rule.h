// Malik's rule: a support vector is an outlier if its slack, its distance outside the tube, is at
// least so many standard deviations of the support vectors' slacks.
#pragma once

#include "core/detect/rule.h"
#include "core/model/regression.h"

namespace svrtrim {

struct ThesisSpec {
  double deviations = 4;
  bool by_distance = false;  // Measures from the fit, not from the tube's edge.
  Index passes = 1;
};

class ThesisRule : public Rule {
 public:
  // `fit` may be null if the rule is only to be loaded.
  ThesisRule(const ThesisSpec& spec, const Regression* fit) : spec_(spec), fit_(fit) {}

  bool reads_fit() const override { return true; }
  Index passes() const override { return spec_.passes; }
  Verdict learn(const Table& table, const Vector& weights, const Runtime& runtime) override;
  Verdict judge(const Table& table, const MatrixView& fitted,
                const Runtime& runtime) const override;
  Record save() const override;
  void load(const Record& record, const Table& table) override;

 private:
  template <typename Residual>
  Verdict score(const Table& table, Residual residual, const Runtime& runtime) const;

  ThesisSpec spec_;
  const Regression* fit_;
  double deviation_ = 0;
  double epsilon_ = 0;
  double resolution_ = 0;
};

}  // namespace svrtrim
