// Makes the rule that the user asked for.
#pragma once

#include <memory>
#include <variant>

#include "core/detect/held_out_rule.h"
#include "core/detect/robust_rule.h"
#include "core/detect/thesis_rule.h"

namespace svrtrim {

using RuleSpec = std::variant<RobustSpec, ThesisSpec>;

// `fit` may be null if the rule is only to be loaded.
inline std::unique_ptr<Rule> make_rule(const RuleSpec& spec, const ModelSpec& model,
                                       const Regression* fit) {
  if (const auto* thesis = std::get_if<ThesisSpec>(&spec)) {
    return std::make_unique<ThesisRule>(*thesis, fit);
  }
  const auto& robust = std::get<RobustSpec>(spec);
  auto direct = std::make_unique<RobustRule>(robust, model);
  if (!model.linear()) return direct;
  return std::make_unique<HeldOutRule>(std::move(direct),
                                       std::make_unique<RobustRule>(robust, ModelSpec()));
}

}  // namespace svrtrim
