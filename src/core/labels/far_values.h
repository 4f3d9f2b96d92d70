// Values of a predictor, such as a code of -999 for "missing", that a wide gap parts from every
// class. A margin gives such a row a pull in proportion to its distance.
#pragma once

#include "core/data/table.h"
#include "core/runtime.h"

namespace svrtrim {

// A row for each variable, with the lowest and the highest value that is not far.
Matrix value_limits(const Table& table, const Vector& weights, const Runtime& runtime);

struct FarValues {
  Rows rows;       // A row is listed for each of its far values.
  Rows variables;  // Which variable that is.
};

// Rows that the user vouches for have none.
FarValues far_values(const Table& table, const Vector& weights, const Matrix& limits);

}  // namespace svrtrim
