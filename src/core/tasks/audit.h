// Finds the wrong cells of a table, or of the rows that a regression flagged.
#pragma once

#include "core/explain/blame.h"

namespace svrtrim {

struct Audit {
  std::vector<WrongCell> cells;
  std::vector<bool> sure;  // For each cell: whether it is flagged, and not just suspect.
  Rows unjudged;           // Columns.
  Rows logged;             // Columns that were judged on a log scale.
};

// Flags rows at the false discovery rate `level`.
Audit audit_sheet(const Sheet& sheet, double level, const Runtime& runtime);

// A regression's fitted values for these rows, had they held these values: a line for each.
using Predict = std::function<Vector(const Rows& rows, const Matrix& values)>;

// Explains the `removed` rows and the `suspects`, by a model of the rows with a positive weight.
Audit explain_rows(const Sheet& sheet, const Vector& weights, const Rows& removed,
                   const Rows& suspects, const Predict& predict, const Runtime& runtime);

}  // namespace svrtrim
