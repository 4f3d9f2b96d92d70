// Named arrays, in which the core hands what it has learnt to its host and gets it back.
#pragma once

#include <map>
#include <string>

#include "core/types.h"

namespace svrtrim {

// Thrown when a record that has come back is not what was handed over.
class Damaged : public std::runtime_error {
 public:
  explicit Damaged(const std::string& name) : std::runtime_error(name) {}
};

class Record {
 public:
  static constexpr Index kAnySize = -1;

  void set(const std::string& name, Matrix values) { arrays[name] = std::move(values); }
  void set(const std::string& name, double value) { set(name, Matrix::Constant(1, 1, value)); }
  void set(const std::string& name, const Rows& rows) {
    set(name, Vector::NullaryExpr(length(rows), [&](Index k) { return as_real(rows[k]); }));
  }

  bool has(const std::string& name) const { return arrays.count(name) > 0; }

  const Matrix& matrix(const std::string& name, Index rows = kAnySize,
                       Index cols = kAnySize) const {
    if (!has(name)) throw Damaged(name);
    const Matrix& values = arrays.at(name);
    const bool fits =
        (rows == kAnySize || values.rows() == rows) && (cols == kAnySize || values.cols() == cols);
    if (!fits || values.hasNaN()) throw Damaged(name);
    return values;
  }

  Vector vector(const std::string& name, Index size = kAnySize) const {
    return matrix(name, size, 1);
  }

  double number(const std::string& name) const { return matrix(name, 1, 1)(0, 0); }

  // Positions below `limit`.
  Rows positions(const std::string& name, Index limit) const {
    const Vector values = vector(name);
    if (!(values.array() >= 0 && values.array() < as_real(limit)).all()) throw Damaged(name);
    return {values.data(), values.data() + values.size()};
  }

  std::map<std::string, Matrix> arrays;
};

}  // namespace svrtrim
