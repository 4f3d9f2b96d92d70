#include "core/explain/column_basis.h"

#include <map>

#include "core/data/quantiles.h"
#include "core/priors.h"

namespace svrtrim {
namespace {

// Beyond this, a feature would only cost digits.
constexpr double kFarthestFeature = 1e3;

// A column that is still so lopsided on its better scale is crowded against a floor or a ceiling.
constexpr double kLopsided = 0.3;

// In a record, a scale is its knee, origin, centre and spread.
constexpr Index kScaleFields = 4;

Scale standardised(Scale scale, const Vector& values) {
  const Array raw = values.unaryExpr(scale);
  const double spread = Vector(raw - raw.mean()).hypotNorm() / std::sqrt(as_real(raw.size()));
  return {scale.knee, scale.origin, raw.mean(), spread > 0 ? spread : 1};
}

// The median, and the ends of the range but for a notable share on each side.
Eigen::Array3d landmarks(const Vector& values) {
  return {quantile(values, prior::kNotableShare), quantile(values, 0.5),
          quantile(values, 1 - prior::kNotableShare)};
}

double asymmetry(const Eigen::Array3d& points, const Scale& scale) {
  const Eigen::Array3d at = points.unaryExpr(scale);
  return at[2] > at[0] ? std::abs(at[0] + at[2] - 2 * at[1]) / (at[2] - at[0]) : 0;
}

// The scales that suit these numbers, the most symmetric first.
std::vector<Scale> choose_scales(const Vector& values) {
  std::vector<Scale> scales = {Scale()};
  const Eigen::Array3d all = landmarks(values);
  const Vector positive = pick(values, positive_rows(values));
  const Eigen::Array3d points = all[0] == 0 ? landmarks(positive) : all;
  // Over a short range, logs are as good as straight.
  if (all[0] >= 0 && points[2] > 1.5 * points[0]) {
    // A zero must not lie far out if it is an ordinary value, as it is among small counts.
    const bool counts = (positive.array() == positive.array().round()).all();
    const Scale logs{all[0] == 0 ? points[0] : std::max(points[0] / 4, counts ? 1.0 : 0.0)};
    const bool better = asymmetry(points, logs) < asymmetry(points, scales[0]);
    scales.insert(better ? scales.begin() : scales.end(), logs);
  }
  const double edge = points[1] - points[0] < points[2] - points[1] ? points[0] : points[2];
  const Scale from_edge{std::abs(points[1] - edge) / 2, edge};
  if (asymmetry(points, scales[0]) > kLopsided && from_edge.knee > 0) {
    scales.insert(scales.begin(), from_edge);
  }
  return scales;
}

// About four standard deviations each way, were each side half of a normal distribution.
std::pair<double, double> fences(const Vector& values) {
  constexpr double kReach = 2.5;
  const Scale scale = choose_scales(values)[0];
  const Eigen::Array3d at = landmarks(values).unaryExpr(scale);
  const double least = (at[2] - at[0]) / 4;
  return {scale.inverse(at[1] - kReach * std::max(at[1] - at[0], least)),
          scale.inverse(at[1] + kReach * std::max(at[2] - at[1], least))};
}

}  // namespace

ColumnBasis::ColumnBasis(const Vector& values, Index extra) {
  for (const Scale& scale : choose_scales(values)) {
    if (length(scales_) <= extra) scales_.push_back(standardised(scale, values));
  }
  const Eigen::Array3d points = landmarks(values).unaryExpr(scales_[0]);
  const double low = points[0];
  const double high = points[2];
  const Index count = high > low ? extra + 1 - length(scales_) : 0;
  if (count == 0) return;
  step_width_ = (high - low) / as_real(count);
  steps_ =
      Vector::NullaryExpr(count, [&](Index k) { return low + (as_real(k) + 0.5) * step_width_; });
}

ColumnBasis::ColumnBasis(const Record& record)
    : steps_(record.vector("steps")), step_width_(record.number("step_width")) {
  const Matrix& scales = record.matrix("scales", Record::kAnySize, kScaleFields);
  if (scales.rows() == 0) throw Damaged("scales");
  for (Index k = 0; k < scales.rows(); ++k) {
    scales_.push_back({scales(k, 0), scales(k, 1), scales(k, 2), scales(k, 3)});
  }
}

void ColumnBasis::save(Record& record) const {
  Matrix scales(length(scales_), kScaleFields);
  for (Index k = 0; k < scales.rows(); ++k) {
    scales.row(k) << scales_[k].knee, scales_[k].origin, scales_[k].centre, scales_[k].spread;
  }
  record.set("scales", std::move(scales));
  record.set("steps", steps_);
  record.set("step_width", step_width_);
}

void ColumnBasis::fill(double value, double* features) const {
  std::fill_n(features, width(), 0.0);
  if (std::isnan(value)) return;
  if (scales_.empty()) {
    features[static_cast<Index>(value)] = 1;
    return;
  }
  for (Index k = 0; k < length(scales_); ++k) {
    features[k] = std::clamp(scales_[k](value), -kFarthestFeature, kFarthestFeature);
  }
  for (Index k = 0; k < steps_.size(); ++k) {
    const double along = (features[0] - steps_[k]) / step_width_;
    features[length(scales_) + k] = along / std::sqrt(1 + along * along);
  }
}

Flags far_numbers(const Vector& values) {
  const double rows = as_real(values.size());
  std::map<double, double> counts;
  for (Index i = 0; i < values.size(); ++i) ++counts[values[i]];
  // Where half of the rows share a value, it is the others that show how far the numbers reach.
  const Rows varied =
      rows_where(values.size(), [&](Index i) { return counts[values[i]] < rows / 2; });
  if (as_real(length(varied)) < prior::kHandful) return Flags::Zero(values.size());
  const auto [low, high] = fences(pick(values, varied));
  // A far value that many rows share has been weighed as a code already.
  return Flags::NullaryExpr(values.size(), [&, low = low, high = high](Index i) {
    return (values[i] < low || values[i] > high) && counts[values[i]] < prior::kHandful;
  });
}

}  // namespace svrtrim
