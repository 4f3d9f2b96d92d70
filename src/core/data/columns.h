// The predictors, read where they lie.
#pragma once

#include <memory>

#include "core/types.h"

namespace svrtrim {

// Numbers, or a factor's codes, which count from 1.
struct Variable {
  const double* values = nullptr;
  const int* codes = nullptr;
  Index levels = 0;

  bool is_factor() const { return codes != nullptr; }
  Index level(Index i) const { return codes[i] - 1; }
};

using Variables = std::vector<Variable>;

// A factor that stands for a dummy for each of its levels.
struct CodedFactor : Variable {
  bool has_reference = true;  // Whether the first level's effect is held at zero.
};

using CodedFactors = std::vector<CodedFactor>;

class SparseColumns;

// cols() counts the dense or the sparse columns. The levels of any factors come after them.
struct Columns {
  Index rows = 0;
  std::vector<const double*> data;
  CodedFactors factors = {};
  std::shared_ptr<const SparseColumns> sparse = nullptr;

  static Columns of(const Matrix& values);

  Index cols() const;
  Index levels() const;
  Eigen::Map<const Vector> col(Index j) const { return {data[j], rows}; }

  // These leave out the factors.
  Columns select(const Rows& which) const;
  Matrix gather(const Rows& which) const;
};

// A copy of some rows, stored as the original is.
class ColumnsCopy : public Columns {
 public:
  ColumnsCopy(const Columns& x, const Rows& which);
  ColumnsCopy(const ColumnsCopy&) = delete;
  ColumnsCopy& operator=(const ColumnsCopy&) = delete;

 private:
  Matrix values_;
  std::vector<std::vector<int>> codes_;
};

}  // namespace svrtrim
