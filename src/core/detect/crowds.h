// The last word on a crowd. More than a few flagged rows go only as far as empty space parts their
// scores from the rest. Short of that, a few go at most. The others are kept, as suspects.
#pragma once

#include "core/detect/row_test.h"

namespace svrtrim {

// The score up to which a flagged row stays: zero if only a few of these sampled rows are flagged.
double crowd_score(const Detector& detector, const Table& table, const RowTest& test,
                   const Verdict& verdict, const Rows& sample);

void spare_crowd(double up_to, const Flags& glaring, Verdict& verdict);

// Lists the rows of a crowd that was never accused, and returns the share of the weighted rows that
// are in either kind, if they are more than a few.
double list_kept_crowd(const Learnt& learnt, const Table& table, const Vector& weights,
                       Verdict& verdict, const Runtime& runtime);

}  // namespace svrtrim
