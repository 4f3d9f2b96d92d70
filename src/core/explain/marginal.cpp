#include "core/explain/marginal.h"

namespace svrtrim {

Marginal::Marginal(Vector values, const Scale& scale) : scale_(scale), digits_(values) {
  std::sort(values.data(), values.data() + values.size());
  const Index last = values.size() - 1;
  ends_ << values[0], values[std::min<Index>(1, last)], values[std::max<Index>(last - 1, 0)],
      values[last];
  const auto inner = static_cast<Index>(std::sqrt(as_real(last + 1)));
  distinct_ = counts_ = Vector::Zero(inner + 2);
  place_bins();
  for (Index i = 0; i <= last; ++i) {
    const Index place = bin(scale(values[i]));
    ++counts_[place];
    if (i == 0 || values[i] > values[i - 1]) {
      ++distinct_[place];
    } else {
      ++recurring_.emplace(values[i], 1).first->second;
    }
  }
  total_ = counts_.sum();
}

Marginal::Marginal(const Record& record, const Scale& scale)
    : scale_(scale),
      digits_(record),
      recurring_(load_counts(record, "recurring")),
      ends_(record.vector("ends", 4)),
      counts_(record.vector("counts")),
      distinct_(record.vector("distinct", counts_.size())),
      total_(counts_.sum()) {
  if (bins() < 3) throw Damaged("counts");
  place_bins();
}

void Marginal::save(Record& record) const {
  digits_.save(record);
  save_counts(recurring_, "recurring", record);
  record.set("ends", ends_);
  record.set("counts", counts_);
  record.set("distinct", distinct_);
}

void Marginal::place_bins() {
  scaled_ends_ = ends_.unaryExpr(scale_);
  bin_width_ = std::max(scaled_ends_[3] - scaled_ends_[0], 1e-6) * (1 + 1e-9) / as_real(bins() - 2);
}

double Marginal::repeats(double value, double own) const {
  const auto found = recurring_.find(value);
  return found == recurring_.end() ? 0 : found->second - (own == value ? 1 : 0);
}

std::pair<double, double> Marginal::range(double own) const {
  return {scaled_ends_[own == ends_[0] ? 1 : 0], scaled_ends_[own == ends_[3] ? 2 : 3]};
}

Index Marginal::bin(double z) const {
  const double place = (z - scaled_ends_[0]) / bin_width_ + 1;
  return static_cast<Index>(std::fmin(std::fmax(place, 0.0), as_real(bins() - 1)));
}

double Marginal::count(Index bin, double own) const {
  return counts_[bin] - (!std::isnan(own) && this->bin(scale_(own)) == bin ? 1 : 0);
}

double Marginal::density(double z, double own) const {
  return count(bin(z), own) / (total_ * bin_width_);
}

// Absolute discounting: each value seen gives up one of its count to those not seen.
double Marginal::width(double value, double own) const {
  const Index place = bin(scale_(value));
  const double novelty = (distinct_[place] + 1) / (counts_[place] + 1);
  const double fresh = novelty * scale_.slope(value) * digits_.width(value, own);
  const double recurring = (repeats(value, own) - 1) / total_;
  return recurring > 0 ? fresh + recurring / density(scale_(value), own) : fresh;
}

}  // namespace svrtrim
