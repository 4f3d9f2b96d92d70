// What the searches for two classes and for several have in common. Each follows a path from a
// smooth fit to a tight one, and judges by the misclassification of held-out rows.
#pragma once

#include <algorithm>
#include <cmath>

#include "core/margin/soft_margin.h"

namespace svrtrim {

constexpr Index kSearchFolds = 5;

// A fit on trial need only classify about right.
inline Limits trial_limits(Limits limits, Index rows, double tolerance) {
  limits.tolerance = tolerance;
  limits.max_iterations = 20 * rows + 1000;
  return limits;
}

struct SearchPath {
  Index rows = 0;  // That were held out.
  std::vector<double> settings;
  std::vector<double> errors;  // As shares of the weight.

  void add(double setting, double error) {
    settings.push_back(setting);
    errors.push_back(error);
  }
  double least() const { return *std::min_element(errors.begin(), errors.end()); }
  double standard_error() const { return std::sqrt(least() / as_real(rows)); }
  bool has_risen() const { return errors.back() > least() + standard_error(); }

  // The middle of the stretch that is as good as the best, give or take chance. If the best hardly
  // beats guessing, a tighter fit would only chase noise, so it is the stretch's start.
  double choice(double guessing_error) const {
    const bool noise = least() > 0.9 * guessing_error;
    const double good = least() + (noise ? 2 : 0.5) * standard_error() + 1e-12;
    const Rows plateau = rows_where(length(errors), [&](Index k) { return errors[k] <= good; });
    return settings[plateau[noise ? 0 : (length(plateau) - 1) / 2]];
  }
};

struct ValidatedChoice {
  double setting;  // For two classes, k over the total weight. For more, the cost.
  double gamma;
};

// `follow(gamma)` gives a path. A narrower kernel has to earn its place by more than chance, and
// the search goes on past one that fails only while the best is little better than guessing.
template <typename Follow>
ValidatedChoice search_paths(const ModelSpec& model, double guessing_error, Follow follow) {
  constexpr int kNarrowings = 4;
  constexpr double kNarrowing = 4;
  const bool narrows = model.choose_gamma && model.kernel.type == KernelType::kRbf;
  double gamma = model.kernel.gamma;
  SearchPath best = follow(gamma);
  for (int step = 1; narrows && step <= kNarrowings; ++step) {
    const double narrower = model.kernel.gamma * std::pow(kNarrowing, step);
    const SearchPath next = follow(narrower);
    if (next.least() < best.least() - best.standard_error()) {
      best = next;
      gamma = narrower;
    } else if (best.least() < 0.7 * guessing_error) {
      break;
    }
  }
  return {best.choice(guessing_error), gamma};
}

}  // namespace svrtrim
