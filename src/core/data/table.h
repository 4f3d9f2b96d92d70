// The user's table as the core is told it: typed variables, the model's columns, and the rows'
// roles. Nothing here is guessed from the values, and nothing is copied.
#pragma once

#include <optional>

#include "core/data/columns.h"

namespace svrtrim {

struct Table {
  Columns x;
  Variable response;
  Variables variables;        // The predictors, before factors were coded and terms multiplied.
  std::vector<Rows> sources;  // For each column, the variables that it came from.

  const double* weights = nullptr;  // As the user gave them, whatever a refit makes of them.
  bool precise = false;             // Whether they are inverse variances.
  const int* known_good = nullptr;  // Not zero for a row that may not be removed.
  const double* time = nullptr;     // Orders the rows, if they are a series or visits.
  std::optional<Variable> subject;  // Rows that belong together.
  std::optional<Variables> spread;  // What the noise's spread may follow, if the user has said.

  Index rows() const { return x.rows; }
  Eigen::Map<const Vector> y() const { return {response.values, x.rows}; }
  const double* precisions() const { return precise ? weights : nullptr; }
  // The columns that come from numbers alone.
  Rows numeric_columns() const;
  // The columns that show how large the numbers are. A contrast can put a rare level at any
  // distance, so a product with a factor counts only for a number that has no column of its own.
  Rows size_columns() const;
};

// A copy of some rows, as a table of its own.
class TableCopy : public Table {
 public:
  TableCopy(const Table& table, const Rows& rows);
  TableCopy(const TableCopy&) = delete;
  TableCopy& operator=(const TableCopy&) = delete;

 private:
  ColumnsCopy columns_;
  std::vector<std::vector<double>> numbers_;
  std::vector<std::vector<int>> codes_;
};

// The rows with a positive weight, in an order that depends on their contents alone: not on the
// order of the rows, columns or levels, nor on their units. A numeric response rises along it.
Rows canonical_order(const Table& table, const VectorView& weights);

}  // namespace svrtrim
