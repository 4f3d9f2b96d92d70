// Finds the wrong cells of a table, by the model in explain/priors.h.
#pragma once

#include "core/explain/blame.h"

namespace svrtrim {

struct Audit {
  std::vector<WrongCell> cells;  // Of the rows that may be wrong, and of those with a wild score.
  std::vector<Record> model;
  Rows logged;  // Columns that were judged on a log scale.
};

Audit audit_sheet(const Sheet& sheet, const Runtime& runtime);

// The same for other rows, by an audit's `model`.
std::vector<WrongCell> judge_sheet(const Sheet& sheet, const std::vector<Record>& model,
                                   const Runtime& runtime);

}  // namespace svrtrim
