// Fit, flag, remove, refit: the one loop above every rule and model.
#pragma once

#include "core/detect/rule.h"
#include "core/model/fitter.h"

namespace svrtrim {

// One pass of the rule, with no row that the user vouches for and no whole level or class among the
// outliers.
Verdict flag_rows(Rule& rule, const Table& table, const Vector& weights, const Runtime& runtime);

// Sets to zero the weights of the outliers and of the rows that have no say, and returns their
// number.
Index drop_outliers(const Verdict& verdict, Vector& weights);

// Leaves `fitter` fitted to the rows that remain. A row keeps the finding and the score from the
// last pass that it took part in.
Verdict trim(Rule& rule, Fitter& fitter, const Table& table, Vector weights,
             const Runtime& runtime);

}  // namespace svrtrim
