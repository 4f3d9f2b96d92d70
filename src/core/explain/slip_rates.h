// Learns how often each slip occurs in a table, and so how likely each account of a row is.
#pragma once

#include "core/explain/accounts.h"

namespace svrtrim {

// Sets the chance of every account. The doubts come from `rows` rows, of which `expected` were
// thought to have a slip beforehand. A row is weighed at the rates that the other rows show.
// Errors of no known cause may gather in one column only if the rows are `known_odd`. Otherwise the
// values in a column's long tail would condemn each other.
void weigh_accounts(std::vector<Doubt>& doubts, double rows, double expected,
                    bool known_odd = false);

}  // namespace svrtrim
