#include "core/data/sparse_columns.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "core/data/sampling.h"

namespace svrtrim {
namespace {

// The values of one block of rows are written while they all lie in the cache.
constexpr Index kBlockValues = 500000;
constexpr Index kColumnsPerPoll = 256;

Eigen::SparseMatrix<double> copy_rows(const SparseColumns& whole, const Rows& which) {
  // Each row's places in the copy, as a linked list.
  std::vector<int> head(whole.rows(), -1);
  std::vector<int> next(which.size());
  for (Index k = length(which); k-- > 0;) {
    next[k] = std::exchange(head[which[k]], static_cast<int>(k));
  }
  const auto visit = [&](Index j, auto take) {
    const auto values = whole.values(j);
    for (Index e = 0; e < values.size(); ++e) {
      for (int k = head[whole.positions(j)[e]]; k >= 0; k = next[k]) take(k, values[e]);
    }
  };
  Index count = 0;
  for (Index j = 0; j < whole.cols(); ++j) visit(j, [&](int, double) { ++count; });
  if (count > std::numeric_limits<int>::max()) throw std::bad_alloc();
  Eigen::SparseMatrix<double> copy(length(which), whole.cols());
  copy.reserve(count);
  std::vector<std::pair<int, double>> entries;
  for (Index j = 0; j < whole.cols(); ++j) {
    entries.clear();
    visit(j, [&](int k, double value) { entries.emplace_back(k, value); });
    std::sort(entries.begin(), entries.end());
    copy.startVec(j);
    for (const auto& [k, value] : entries) copy.insertBack(k, j) = value;
  }
  copy.finalize();
  return copy;
}

}  // namespace

SparseColumns::SparseColumns(const View& view) : view_(view) {
  const int* starts = view_.outerIndexPtr();
  bool sound = starts[0] == 0 && std::is_sorted(starts, starts + cols() + 1);
  for (Index j = 0; sound && j < cols(); ++j) {
    int last = -1;
    for (const int* row = positions(j); row != positions(j + 1); last = *row++) {
      sound &= *row > last;
    }
    sound &= last < rows();
  }
  if (!sound) throw std::invalid_argument("The sparse matrix is not valid.");
}

SparseColumns::SparseColumns(const SparseColumns& whole, const Rows& which)
    : copy_(copy_rows(whole, which)),
      view_(copy_.rows(), copy_.cols(), copy_.nonZeros(), copy_.outerIndexPtr(),
            copy_.innerIndexPtr(), copy_.valuePtr()) {}

void SparseColumns::expand(Index j, Index from, Eigen::Ref<Vector> out) const {
  out.setZero();
  const int* end = positions(j + 1);
  for (const int* row = std::lower_bound(positions(j), end, from);
       row != end && *row < from + out.size(); ++row) {
    out[*row - from] = view_.valuePtr()[row - view_.innerIndexPtr()];
  }
}

void SparseColumns::add_column(Index j, double factor, Eigen::Ref<Vector> out) const {
  for (View::InnerIterator entry(view_, j); entry; ++entry) {
    out[entry.row()] += factor * entry.value();
  }
}

Vector SparseColumns::times(const Vector& coefficients, const Runtime& runtime) const {
  Vector product = long_vector(Vector::Zero(rows()));
  for (Index j = 0; j < cols(); ++j) {
    if (j % kColumnsPerPoll == 0) runtime.poll();
    add_column(j, coefficients[j], product);
  }
  return product;
}

// Eigen's own conversion cannot be interrupted, and misses the cache at every value.
const SparseRows& SparseColumns::by_row(const Runtime& runtime) const {
  const std::lock_guard<std::mutex> guard(lock_);
  if (by_row_.rows() == rows() && by_row_.cols() == cols()) return by_row_;
  runtime.require_memory(bytes());
  const Index count = view_.nonZeros();
  const int* row_of = view_.innerIndexPtr();
  SparseRows made(rows(), cols());
  made.resizeNonZeros(count);
  prefer_large_pages(made.valuePtr(), count);
  int* starts = made.outerIndexPtr();
  for (Index e = 0; e < count; ++e) ++starts[row_of[e] + 1];
  std::partial_sum(starts, starts + rows() + 1, starts);
  std::vector<int> places(starts, starts + rows());
  // Each block visits every column, so there are no more blocks than a column has values.
  const Index blocks = 1 + count / std::max(kBlockValues, 4 * cols());
  const Index parts = std::min<Index>(blocks, runtime.threads());
  runtime.parallel(parts, [&](Index part) {
    Index block = part * blocks / parts;
    std::vector<Index> cursors(cols());
    for (Index j = 0; j < cols(); ++j) {
      cursors[j] =
          std::lower_bound(positions(j), positions(j + 1), block * rows() / blocks) - row_of;
    }
    for (; block < (part + 1) * blocks / parts; ++block) {
      runtime.poll();
      const Index end = (block + 1) * rows() / blocks;
      for (Index j = 0; j < cols(); ++j) {
        const Index ahead = cursors[std::min(j + 8, cols() - 1)];
        __builtin_prefetch(row_of + ahead);
        __builtin_prefetch(view_.valuePtr() + ahead);
        Index e = cursors[j];
        for (const Index last = first(j + 1); e < last && row_of[e] < end; ++e) {
          const int place = places[row_of[e]]++;
          made.innerIndexPtr()[place] = static_cast<int>(j);
          made.valuePtr()[place] = view_.valuePtr()[e];
        }
        cursors[j] = e;
      }
    }
  });
  by_row_.swap(made);
  return by_row_;
}

std::vector<std::uint64_t> SparseColumns::fingerprints() const {
  std::vector<std::uint64_t> prints(rows());
  for (Index j = 0; j < cols(); ++j) {
    const auto column = values(j);
    const double largest = column.size() > 0 ? column.cwiseAbs().maxCoeff() : 0;
    // Coarse enough that a change of units does not move a value to another step.
    const auto step = [&](Index e) {
      return static_cast<std::uint64_t>(std::abs(column[e]) / largest * 4096 + 0.382);
    };
    std::uint64_t signature = 0;
    for (Index e = 0; e < column.size(); ++e) signature += column[e] != 0 ? hash(step(e), 5) : 0;
    for (Index e = 0; e < column.size(); ++e) {
      if (column[e] != 0) prints[positions(j)[e]] += hash(step(e), signature);
    }
  }
  return prints;
}

}  // namespace svrtrim
