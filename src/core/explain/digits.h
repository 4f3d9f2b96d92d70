// Numbers as they were written down.
#pragma once

#include <cstdint>
#include <map>
#include <optional>

#include "core/data/record.h"

namespace svrtrim {

// whole * 10^place, where `whole` does not end in a zero.
struct Decimal {
  std::int64_t whole = 0;
  int place = 0;

  // None for zero, or for a number with more digits than anyone would type.
  static std::optional<Decimal> of(double value);
};

// value * 10^places. For a whole value, it is the double that R would read from those digits.
double shift_point(double value, int places);

// A table of counts, in a record and back.
inline void save_counts(const std::map<double, double>& counts, const std::string& name,
                        Record& record) {
  Matrix lines(length(counts), 2);
  Index k = 0;
  for (const auto& [key, count] : counts) lines.row(k++) << key, count;
  record.set(name, std::move(lines));
}

inline std::map<double, double> load_counts(const Record& record, const std::string& name) {
  const Matrix& lines = record.matrix(name, Record::kAnySize, 2);
  std::map<double, double> counts;
  for (Index k = 0; k < lines.rows(); ++k) counts[lines(k, 0)] = lines(k, 1);
  return counts;
}

// How finely a column is recorded. It turns a density into the chance of a written number, so a
// number with a digit too many is unlikely, and a tenth or ten times of it may not be.
class Digits {
 public:
  Digits() = default;
  explicit Digits(const Vector& values);
  explicit Digits(const Record& record);
  void save(Record& record) const;

  // The chance of this number, for a density of 1. `own` is a counted value to leave out, or NaN.
  double width(double value, double own) const;
  // To the column's usual last digit.
  double rounded(double value) const;
  // The place of that digit, unless the numbers were computed.
  std::optional<int> place() const;

 private:
  int kind(double value) const;

  int place_ = 0;
  bool computed_ = false;
  double total_ = 0;
  std::map<double, double> counts_;
};

}  // namespace svrtrim
