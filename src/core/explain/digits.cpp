#include "core/explain/digits.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/data/quantiles.h"

namespace svrtrim {
namespace {

constexpr int kBase = 10;
constexpr int kMostDigits = 9;
constexpr int kComputed = -1000;  // In place of the last digit's place.

// The powers that a double holds exactly.
constexpr auto kExactTens = [] {
  std::array<double, 23> powers{1};
  for (std::size_t k = 1; k < powers.size(); ++k) powers[k] = kBase * powers[k - 1];
  return powers;
}();

}  // namespace

double shift_point(double value, int places) {
  const int size = std::abs(places);
  const double power = size < length(kExactTens) ? kExactTens[size] : std::pow(kBase, size);
  return places >= 0 ? value * power : value / power;
}

std::optional<Decimal> Decimal::of(double value) {
  const double size = std::abs(value);
  if (!(size > 1e-100 && size < 1e100)) return std::nullopt;
  int place = static_cast<int>(std::floor(std::log10(size))) - kMostDigits + 1;
  const double scaled = shift_point(value, -place);
  std::int64_t whole = std::llround(scaled);
  if (std::abs(scaled - static_cast<double>(whole)) > 1e-14 * std::abs(scaled)) return std::nullopt;
  for (; whole % kBase == 0; whole /= kBase) ++place;
  return Decimal{whole, place};
}

Digits::Digits(const Vector& values) : total_(as_real(values.size())) {
  const Vector others = pick(values, positive_rows(values.cwiseAbs()));
  const auto place_of = [](double value) {
    const std::optional<Decimal> decimal = Decimal::of(value);
    return static_cast<double>(decimal ? decimal->place : kComputed);
  };
  place_ = static_cast<int>(quantile(others.unaryExpr(place_of), 0.25));
  computed_ = place_ < kComputed / 2;
  if (computed_) {
    place_ = static_cast<int>(std::log10(quantile(others.cwiseAbs(), 0.5))) - kMostDigits;
  }
  for (Index i = 0; i < values.size(); ++i) ++counts_[kind(values[i])];
}

Digits::Digits(const Record& record)
    : place_(static_cast<int>(std::clamp<double>(record.number("place"), kComputed, -kComputed))),
      computed_(record.number("computed") != 0),
      counts_(load_counts(record, "places")) {
  for (const auto& entry : counts_) total_ += entry.second;
}

void Digits::save(Record& record) const {
  record.set("place", static_cast<double>(place_));
  record.set("computed", computed_ ? 1.0 : 0.0);
  save_counts(counts_, "places", record);
}

// The place of the last digit. All numbers rounder than usual are of one kind.
int Digits::kind(double value) const {
  if (value == 0) return place_ + 1;
  const std::optional<Decimal> decimal = Decimal::of(value);
  return decimal ? std::min(decimal->place, place_ + 1) : kComputed;
}

double Digits::width(double value, double own) const {
  const int place = kind(value);
  const auto found = counts_.find(place);
  double count = found == counts_.end() ? 0 : found->second;
  if (!std::isnan(own) && (own == value || kind(own) == place)) --count;
  const double share = (count + 0.5) / (total_ + 1);
  if (place == kComputed) return share * shift_point(std::abs(value), -kMostDigits - 2) + 1e-300;
  // Nine in ten multiples of a power of ten end there.
  return shift_point(share, place) / (place > place_ ? 1 : 1 - 1.0 / kBase);
}

double Digits::rounded(double value) const {
  return computed_ ? value : shift_point(std::round(shift_point(value, -place_)), place_);
}

std::optional<int> Digits::place() const {
  return computed_ ? std::nullopt : std::optional<int>(place_);
}

}  // namespace svrtrim
