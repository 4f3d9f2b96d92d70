#include "core/explain/slips.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/explain/priors.h"

namespace svrtrim {
namespace {

using namespace audit_priors;

// `to` = `from` * factor + offset.
struct Conversion {
  double factor;
  double offset;
  const char* from;
  const char* to;
  const char* formula;
};
constexpr std::array<Conversion, 8> kConversions = {
    {{2.20462262, 0, "kilograms", "pounds", "a factor of 2.205"},
     {2.54, 0, "inches", "centimetres", "a factor of 2.54"},
     {3.2808399, 0, "metres", "feet", "a factor of 3.281"},
     {1.609344, 0, "miles", "kilometres", "a factor of 1.609"},
     {28.3495231, 0, "ounces", "grams", "a factor of 28.35"},
     {60, 0, "hours", "minutes", "a factor of 60"},
     {1.8, 32, "degrees Celsius", "degrees Fahrenheit", "a factor of 1.8, and 32"},
     {1, 273.15, "degrees Celsius", "kelvins", "a shift of 273.15"}}};

void add_shifts(double value, std::vector<Undoing>& found) {
  const std::optional<Decimal> decimal = Decimal::of(value);
  double total = 0;
  for (int size = 1; size <= kMostPlaces; ++size) total += 2.0 / (size * size);
  for (int size = 1; size <= kMostPlaces; ++size) {
    const double share = 1 / (total * size * size);
    for (const int places : {-size, size}) {
      const double shifted =
          decimal ? shift_point(static_cast<double>(decimal->whole), decimal->place + places)
                  : shift_point(value, places);
      found.push_back({Cause::kDecimalPoint, places, share, shifted, shift_point(1, places),
                       kRoundedAfterShift});
    }
  }
}

void add_transpositions(double value, const Digits& digits, std::vector<Undoing>& found) {
  const std::optional<Decimal> decimal = Decimal::of(value);
  const std::optional<int> usual = digits.place();
  if (!decimal || !usual || decimal->place - *usual > kMostPlaces) return;
  const int place = std::min(decimal->place, *usual);
  std::string text = std::to_string(std::abs(decimal->whole));
  text.append(decimal->place - place, '0');
  // The zero of 0.52 is written too.
  const Index missing = 1 - place - length(text);
  if (missing > kMostPlaces) return;
  if (missing > 0) text.insert(0, missing, '0');
  for (Index k = 0; k + 1 < length(text); ++k) {
    std::string other = text;
    std::swap(other[k], other[k + 1]);
    if (other == text || (other[0] == '0' && length(text) + place > 1)) continue;
    const double undone = shift_point(static_cast<double>(std::stoll(other)), place);
    found.push_back({Cause::kTransposition, 0, 1 / as_real(length(text) - 1),
                     std::copysign(undone, value), 1, 0});
  }
}

void add_conversions(double value, const Digits& digits, std::vector<Undoing>& found) {
  const double share = 0.5 / kConversions.size();
  int variant = 0;
  for (const Conversion& conversion : kConversions) {
    const double factor = conversion.factor;
    const double offset = conversion.offset;
    found.push_back(
        {Cause::kUnit, ++variant, share, digits.rounded(value * factor + offset), factor, 1});
    found.push_back(
        {Cause::kUnit, ++variant, share, digits.rounded((value - offset) / factor), 1 / factor, 1});
  }
}

}  // namespace

std::vector<Undoing> undoings(double value, const Digits& digits) {
  std::vector<Undoing> found;
  if (value == 0) return found;
  add_shifts(value, found);
  add_transpositions(value, digits, found);
  found.push_back({Cause::kSign, 0, 1, -value, 1, 0});
  add_conversions(value, digits, found);
  // Any number, divided by enough, rounds to one of the single digits that fill a column of counts.
  const double finest = digits.place() ? shift_point(1, *digits.place() + 1) : 0;
  const auto vanishes = [&](const Undoing& undoing) {
    const bool exact =
        undoing.cause != Cause::kUnit && digits.rounded(undoing.value) == undoing.value;
    return undoing.slope < 1 && !exact && std::abs(undoing.value) < finest;
  };
  found.erase(std::remove_if(found.begin(), found.end(), vanishes), found.end());
  return found;
}

std::string conversion_phrase(int variant) {
  const Conversion& conversion = kConversions.at((variant - 1) / 2);
  const bool forward = variant % 2 == 1;
  return std::string(forward ? conversion.from : conversion.to) + " to " +
         (forward ? conversion.to : conversion.from) + " (" + conversion.formula + ")";
}

double code_share(double value) {
  if (value == 0 || value == -1) return kCodeShare;
  const std::optional<Decimal> decimal = Decimal::of(value);
  if (!decimal || decimal->place > 0) return 0;
  const std::string text = std::to_string(std::abs(decimal->whole));
  const Index before_point = length(text) + decimal->place;
  if (before_point < (value < 0 ? 1 : 2)) return 0;
  const std::size_t nines = text.find_first_not_of('9');
  if (nines == std::string::npos) return kCodeShare;
  if (decimal->place < 0 || before_point < 2) return 0;
  // Surveys tell their kinds of non-response apart by 998 and 997, or by 888 and 777.
  const bool high = text.back() >= '7';
  const bool repeated = text.find_first_not_of(text[0]) == std::string::npos &&
                        (value < 0 || before_point > 2 || high);
  return repeated || (high && nines == text.size() - 1) ? kCodeShare : 0;
}

}  // namespace svrtrim
