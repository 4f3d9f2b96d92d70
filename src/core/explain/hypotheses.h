// The hypotheses on a row that does not fit: that nothing is wrong with it, or
// that a few of its cells are, each through some slip.
#pragma once

#include "core/explain/priors.h"
#include "core/explain/row_check.h"
#include "core/explain/slips.h"

namespace svrtrim {

// One slip, in one cell or between two.
struct Slip {
  Cause cause = Cause::kUnknown;
  Index column = 0;
  Index partner = kNoColumn;
  int variant = 0;
  double share = 1;            // Of the slips of its cause, before any has been seen.
  double restored = kMissing;  // The column's true value, if the slip shows it.
  double log_width = 0;        // As from Marginal::width(), for all that it restores.

  bool touches(Index j) const { return j == column || j == partner; }
  bool restores() const { return !std::isnan(restored); }
};

struct Hypothesis {
  std::vector<int> slips;  // Positions in the row's list.
  double log_likelihood = 0;
  double chance = 0;
};

struct RowPosterior {
  Index row = 0;
  std::vector<Slip> slips;
  std::vector<Hypothesis> hypotheses;  // The first has no slip. Empty if the row fits.
  double score = 0;                    // Of its oddest cell.

  double chance_right() const { return hypotheses[0].chance; }
  // The total chance of the hypotheses with a slip that passes the test.
  template <typename Test>
  double chance_of(Test test) const {
    double total = 0;
    for (const Hypothesis& hypothesis : hypotheses) {
      const auto passes = [&](int k) { return test(slips[k]); };
      if (std::any_of(hypothesis.slips.begin(), hypothesis.slips.end(), passes))
        total += hypothesis.chance;
    }
    return total;
  }
};

// The log of a hypothesis's prior odds, from those of each of the row's slips.
double log_prior(const Hypothesis& hypothesis, const std::vector<double>& log_rates);

// Lists the likely hypotheses on the loaded row.
RowPosterior examine(RowCheck& row);

// Puts back the values that a hypothesis restores, and returns the wrong cells that it cannot.
Rows apply(const RowPosterior& posterior, const Hypothesis& hypothesis, RowCheck& row);

}  // namespace svrtrim
