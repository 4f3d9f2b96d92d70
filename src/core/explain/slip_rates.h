// Learns how often each slip occurs in a table, and so how likely each hypothesis of a row is.
#pragma once

#include "core/explain/hypotheses.h"

namespace svrtrim {

// Sets the chance of every hypothesis. The posteriors come from `rows` rows, of which `expected`
// were thought to have a slip beforehand. A row is weighed at the rates that the other rows show.
// Errors of no known cause are not taken to gather in one column, or else the values in a column's
// long tail would condemn each other.
void weigh_hypotheses(std::vector<RowPosterior>& posteriors, double rows, double expected);

}  // namespace svrtrim
