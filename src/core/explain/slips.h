// The ordinary ways in which a value comes to be wrong.
#pragma once

#include <cstdint>
#include <string>

#include "core/explain/digits.h"

namespace svrtrim {

enum class Cause : std::uint8_t {
  kUnknown,
  kDecimalPoint,
  kSwap,
  kTransposition,
  kSign,
  kUnit,
  kCode,
  kLabel,
  kUndecided,  // Not a slip: this value or another is wrong.
};

constexpr Index kSlipKinds = static_cast<Index>(Cause::kUndecided);

// A slip of one number, undone.
struct Undoing {
  Cause cause;
  int variant;   // Tells apart the slips of one cause.
  double share;  // Of the slips of that cause.
  double value;
  double slope;    // Of the true value in the recorded one.
  double rounded;  // The chance that the slip was followed by rounding, and so lost digits.
};

std::vector<Undoing> undoings(double value, const Digits& digits);

// The units and the factor of a variant of the change of unit, as a phrase.
std::string conversion_phrase(int variant);

// Of the codes that stand for a missing value, the share that are this number.
double code_share(double value);

}  // namespace svrtrim
