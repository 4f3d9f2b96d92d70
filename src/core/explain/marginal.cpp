#include "core/explain/marginal.h"

namespace svrtrim {
namespace {

constexpr Index kMostBins = 40;
// Absolute discounting: each value seen gives up this much of its count to those not seen.
constexpr double kDiscount = 0.9;

}  // namespace

Marginal::Marginal(const Vector& values, const Scale& scale)
    : scale_(scale), digits_(values), sorted_(values.data(), values.data() + values.size()) {
  std::sort(sorted_.begin(), sorted_.end());
  const Index last = values.size() - 1;
  ends_ = {scale(sorted_[0]), scale(sorted_[std::min<Index>(1, last)]),
           scale(sorted_[std::max<Index>(last - 1, 0)]), scale(sorted_[last])};
  const Index inner = std::min(static_cast<Index>(std::sqrt(as_real(last + 1))), kMostBins);
  bin_width_ = std::max(ends_[3] - ends_[0], 1e-6) * (1 + 1e-9) / as_real(inner);
  distinct_ = counts_ = Vector::Zero(inner + 2);
  for (Index i = 0; i <= last; ++i) {
    const Index place = bin(scale(sorted_[i]));
    ++counts_[place];
    if (i == 0 || sorted_[i] > sorted_[i - 1]) ++distinct_[place];
  }
}

double Marginal::repeats(double value, double own) const {
  const auto [first, last] = std::equal_range(sorted_.begin(), sorted_.end(), value);
  return as_real(last - first) - (own == value ? 1 : 0);
}

std::pair<double, double> Marginal::range(double own) const {
  return {ends_[own == sorted_.front() ? 1 : 0], ends_[own == sorted_.back() ? 2 : 3]};
}

Index Marginal::bin(double z) const {
  return static_cast<Index>(std::clamp((z - ends_[0]) / bin_width_ + 1, 0.0, as_real(bins() - 1)));
}

double Marginal::count(Index bin, double own) const {
  return counts_[bin] - (!std::isnan(own) && this->bin(scale_(own)) == bin ? 1 : 0);
}

double Marginal::density(double z, double own) const {
  return count(bin(z), own) / (as_real(length(sorted_)) * bin_width_);
}

double Marginal::width(double value, double own) const {
  const Index place = bin(scale_(value));
  // The chance that a value in this bin is not drawn from those already seen there.
  const double novelty = (kDiscount * distinct_[place] + 1) / (counts_[place] + 1);
  const double fresh = novelty * scale_.slope(value) * digits_.width(value, own);
  const double recurring = (repeats(value, own) - kDiscount) / as_real(length(sorted_));
  return recurring > 0 ? fresh + recurring / density(scale_(value), own) : fresh;
}

}  // namespace svrtrim
