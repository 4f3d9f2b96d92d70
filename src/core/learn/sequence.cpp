#include "core/learn/sequence.h"

#include <algorithm>
#include <numeric>

#include "core/data/quantiles.h"
#include "core/data/sampling.h"
#include "core/learn/sequence_priors.h"

namespace svrtrim {

Sequence Sequence::select(const Rows& positions) const {
  Sequence some{{},
                {},
                pick(time, positions),
                pick(y, positions),
                pick(width, positions),
                pick_rows(x, positions)};
  some.rows.reserve(positions.size());
  some.subjects.reserve(positions.size());
  for (const Index i : positions) {
    some.rows.push_back(rows[i]);
    some.subjects.push_back(subjects[i]);
  }
  return some;
}

std::vector<Rows> Sequence::by_subject() const {
  std::vector<Rows> groups;
  for (Index i = 0; i < size(); ++i) {
    if (is_first(i)) groups.emplace_back();
    groups.back().push_back(i);
  }
  return groups;
}

Sequence Sequence::sorted() const {
  const auto before = [&](Index a, Index b) {
    if (subjects[a] != subjects[b]) return subjects[a] < subjects[b];
    if (time[a] != time[b]) return time[a] < time[b];
    if (y[a] != y[b]) return y[a] < y[b];
    for (Index j = 0; j < x.cols(); ++j) {
      if (x(a, j) != x(b, j)) return x(a, j) < x(b, j);
    }
    return width[a] < width[b];
  };
  Rows order(size());
  std::iota(order.begin(), order.end(), 0);
  if (!std::is_sorted(order.begin(), order.end(), before)) {
    std::stable_sort(order.begin(), order.end(), before);
  }
  // Rows at one time have no order, and sorted by value they would show a pattern.
  for (Index first = 0, i = 1; i < size(); ++i) {
    if (subjects[order[i]] != subjects[order[first]] || time[order[i]] != time[order[first]]) {
      first = i;
    } else {
      std::swap(order[i], order[first + hashed_below(i - first + 1, i, 0)]);
    }
  }
  return select(order);
}

Sequence Sequence::followed_by(const Sequence& later) const {
  Matrix both(size() + later.size(), 4 + x.cols());
  both.topRows(size()) = packed();
  both.bottomRows(later.size()) = later.packed();
  Sequence joined = unpack(both);
  std::copy(later.rows.begin(), later.rows.end(), joined.rows.begin() + size());
  return joined;
}

Matrix Sequence::packed() const {
  Matrix values(size(), 4 + x.cols());
  for (Index i = 0; i < size(); ++i) {
    values.row(i).head(4) << as_real(subjects[i]), time[i], y[i], width[i];
  }
  values.rightCols(x.cols()) = x;
  return values;
}

Sequence Sequence::unpack(const Matrix& packed) {
  const Index count = packed.rows();
  return {Rows(count, -1), Rows(packed.data(), packed.data() + count), packed.col(1), packed.col(2),
          packed.col(3),   packed.rightCols(packed.cols() - 4)};
}

std::vector<Stabiliser> Stabiliser::candidates(const Array& y, double step) {
  const Vector values = present(pick(y, sample_positions(y.size(), 2000)));
  // A scale that crosses zero has no natural origin.
  if (quantile(values, 0.05) < 0) return {{}};
  const double middle = quantile(pick(values, positive_rows(values)), 0.5);
  if (middle <= 0) return {{}};
  const Stabiliser logarithm{std::max(middle / 100, step)};
  if (quantile(values, 0.05) > middle / 2) return {{}, logarithm};
  return {{}, {middle}, logarithm};
}

Rows sample_positions(Index count, Index size) {
  Rows positions(std::max<Index>(std::min(count, size), 0));
  for (Index k = 0; k < length(positions); ++k) {
    const Index first = k * count / length(positions);
    positions[k] = first + hashed_below((k + 1) * count / length(positions) - first, k, 1);
  }
  return positions;
}

Vector present(const Array& values) {
  return pick(values, rows_where(values.size(), [&](Index i) { return !std::isnan(values[i]); }));
}

double median_scale(const Array& errors) { return quantile(errors.abs(), 0.5) / kNormalQuartile; }

double working_likelihood(const Array& errors, const Array& grain) {
  constexpr double kDf = sequence_prior::kWorkingDf;
  if (errors.size() == 0) return 0;
  // A rounded reading stands for any value in its interval.
  const Array squares = errors.square() + grain.square() / 6 + 1e-300;
  double variance = quantile(squares, 0.5);
  for (int step = 0; step < 6; ++step) {
    variance = ((kDf + 1) * squares / (kDf + squares / variance)).mean();
  }
  return -0.5 * (std::log(variance) + (kDf + 1) * (1 + squares / (kDf * variance)).log().mean());
}

}  // namespace svrtrim
