// Makes the rule that the user asked for.
#pragma once

#include <memory>
#include <variant>

#include "core/rules/robust_rule.h"
#include "core/rules/thesis_rule.h"

namespace svrtrim {

using RuleSpec = std::variant<RobustSpec, ThesisSpec>;

// `fit` may be null if the rule is only to be loaded.
inline std::unique_ptr<Rule> make_rule(const RuleSpec& spec, const ModelSpec& model,
                                       const Regression* fit) {
  if (const auto* thesis = std::get_if<ThesisSpec>(&spec)) {
    return std::make_unique<ThesisRule>(*thesis, fit);
  }
  return std::make_unique<RobustRule>(std::get<RobustSpec>(spec), model);
}

}  // namespace svrtrim
