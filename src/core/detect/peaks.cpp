#include "core/detect/peaks.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/data/quantiles.h"
#include "core/kernel/kernel.h"
#include "core/linear/passes.h"

namespace svrtrim {
namespace {

constexpr double kRaised = 2;
// The chance that scattered outliers surround a row.
constexpr double kCoincidence = 1e-3;

// Positions in `closeness` of its `count` largest entries.
Rows closest(const Vector& closeness, Index size, Index count) {
  Rows best;
  for (Index i = 0; i < size; ++i) {
    if (length(best) == count && closeness[i] <= closeness[best.back()] * (1 + 1e-12)) continue;
    const auto place = std::find_if(best.begin(), best.end(), [&](Index k) {
      return closeness[i] > closeness[k] * (1 + 1e-12);
    });
    best.insert(place, i);
    if (length(best) > count) best.pop_back();
  }
  return best;
}

Index root(Rows& parent, Index i) {
  while (parent[i] != i) i = parent[i] = parent[parent[i]];
  return i;
}

class PeakFinder {
 public:
  PeakFinder(const Features& points, const Rows& searched, const Runtime& runtime)
      : points_(points),
        searched_(searched),
        padded_(pad_rows(gather(points, searched_, runtime))),
        runtime_(runtime) {
    // A kernel far wider than the data ranks the rows by distance, and never underflows.
    const Matrix offsets = padded_.topRows(length(searched_)).rowwise() - padded_.row(0);
    closeness_ = {KernelType::kRbf,
                  0.01 / std::max(quantile(offsets.rowwise().squaredNorm(), 0.9), 1e-300)};
  }

  // `heights` are the scores, signed so that the side of interest is positive.
  void spare(const Vector& heights, Flags& flagged) const {
    const Rows far =
        rows_where(heights.size(), [&](Index i) { return flagged[i] && heights[i] > 0; });
    const double raised =
        as_real((pick(heights, searched_).array() > kRaised).count()) / as_real(length(searched_));
    const auto count = static_cast<Index>(
        std::ceil(std::log(kCoincidence) / std::log(std::clamp(raised, 0.01, 0.5))));
    if (far.empty() || length(searched_) <= 4 * count) return;
    const std::vector<Rows> near = neighbours(far, count);

    // A row whose neighbours are all raised joins them into one patch.
    Rows parent(heights.size());
    std::iota(parent.begin(), parent.end(), 0);
    Flags in_patch = Flags::Zero(heights.size());
    for (Index k = 0; k < length(far); ++k) {
      if (pick(heights, near[k]).minCoeff() <= kRaised) continue;
      in_patch[far[k]] = true;
      for (const Index i : near[k]) {
        in_patch[i] = true;
        parent[root(parent, i)] = root(parent, far[k]);
      }
    }
    Vector low = Vector::Constant(heights.size(), kInfinity);
    Vector high = -low;
    const auto is_spike = [&](Index k) {
      return heights[far[k]] > 2 * pick(heights, near[k]).maxCoeff() + kRaised;
    };
    Flags spike = Flags::Zero(heights.size());
    for (Index k = 0; k < length(far); ++k) spike[far[k]] = is_spike(k);
    for (Index i = 0; i < heights.size(); ++i) {
      if (!in_patch[i] || spike[i]) continue;
      const Index patch = root(parent, i);
      low[patch] = std::min(low[patch], heights[i]);
      high[patch] = std::max(high[patch], heights[i]);
    }
    const auto on_peak = [&](Index i) {
      return in_patch[i] && low[root(parent, i)] < 0.5 * high[root(parent, i)];
    };
    for (Index k = 0; k < length(far); ++k) {
      const Index i = far[k];
      if (!spike[i] && (on_peak(i) || std::any_of(near[k].begin(), near[k].end(), on_peak)))
        flagged[i] = false;
    }
  }

 private:
  std::vector<Rows> neighbours(const Rows& rows, Index count) const {
    const Matrix by_row = gather(points_, rows, runtime_).transpose();
    std::vector<Rows> near(rows.size());
    runtime_.parallel(length(rows), [&](Index k) {
      runtime_.poll();
      Vector closeness(padded_.rows());
      closeness_.row(padded_, by_row.data() + k * by_row.rows(), closeness.data());
      for (const Index at : closest(closeness, length(searched_), count + 1)) {
        if (searched_[at] != rows[k] && length(near[k]) < count) near[k].push_back(searched_[at]);
      }
    });
    return near;
  }

  const Features& points_;
  Kernel closeness_;
  Rows searched_;
  Matrix padded_;
  const Runtime& runtime_;
};

}  // namespace

Rows rows_on_peaks(const Features& points, const Rows& searched, const Vector& scores,
                   const Flags& flagged, const Runtime& runtime) {
  const PeakFinder finder(points, searched, runtime);
  Flags left = flagged;
  finder.spare(scores, left);
  finder.spare(-scores, left);
  return rows_where(flagged.size(), [&](Index i) { return flagged[i] && !left[i]; });
}

}  // namespace svrtrim
