// Lets a robust rule judge a table that is too wide for it, or sparse. The rule is then shown each
// row's held-out ridge prediction in place of its predictors.
#pragma once

#include <memory>

#include "core/detect/rule.h"
#include "core/learn/cross_fit.h"

namespace svrtrim {

class HeldOutRule : public Rule {
 public:
  // `direct` judges any other table. Neither rule may read the model's fit.
  HeldOutRule(std::unique_ptr<Rule> direct, std::unique_ptr<Rule> on_predictions)
      : direct_(std::move(direct)), on_predictions_(std::move(on_predictions)) {}

  bool reads_fit() const override { return false; }
  bool fits_levels(const Table& table) const override {
    return models_.empty() && !table.x.sparse && direct_->fits_levels(table);
  }
  Verdict learn(const Table& table, const Vector& weights, const Runtime& runtime) override;
  Verdict judge(const Table& table, const MatrixView& fitted,
                const Runtime& runtime) const override;
  Record save() const override;
  void load(const Record& record, const Table& table) override;

 private:
  // A table with the predictions for its columns. It refers to itself, so it does not move.
  struct Predicted;

  void learn_variance_parts(const Table& table, const Rows& order, const RidgePrediction& held_out);

  std::unique_ptr<Rule> direct_;
  std::unique_ptr<Rule> on_predictions_;
  std::vector<RidgeModel> models_;  // For the response, or for each class; none if it is direct.
  // A held-out residual's variance is in proportion to variance_parts_[0] / precision +
  // variance_parts_[1] * leverage.
  Eigen::Vector2d variance_parts_{1, 0};
};

}  // namespace svrtrim
