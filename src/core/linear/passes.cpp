#include "core/linear/passes.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/simd/products.h"

namespace svrtrim {
namespace {

constexpr Index kMaxParts = 16;
constexpr int kLongestBlock = 504;
constexpr Index kWideBlock = 240;

bool is_wide(const Features& z) { return z.cols() > 100; }

// Each part of a wide sum has a square matrix to itself, which only enough rows repay.
Index most_parts(const Features& z, Index rows) {
  if (!is_wide(z)) return kMaxParts;
  return 2 * std::clamp<Index>(rows / (4 * z.cols()), 1, kMaxParts / 4);
}

class Blocks {
 public:
  explicit Blocks(const Features& z, const Rows* list = nullptr)
      : z_(z),
        list_(list),
        rows_(list == nullptr ? z.rows() : length(*list)),
        // Blocks fit the cache, and their columns do not all map to the same cache sets.
        size_(is_wide(z) ? kWideBlock : kLongestBlock),
        count_((rows_ + size_ - 1) / size_),
        parts_(std::clamp<Index>(is_wide(z) ? count_ : count_ / 3, 1, most_parts(z, rows_))) {}

  Index parts() const { return parts_; }

  // Calls visit(part, first row, block, scratch) for each block. The block has `extra` more
  // columns than Z, and the scratch matrix has `scratch_cols`.
  template <typename Visit>
  void for_each(const Runtime& runtime, Index extra, Index scratch_cols, Visit visit) const {
    runtime.parallel(parts_, [&](Index part) {
      Matrix block(std::min(size_, rows_), z_.cols() + extra);
      Matrix scratch(block.rows(), scratch_cols);
      for (Index b = part * count_ / parts_; b < (part + 1) * count_ / parts_; ++b) {
        runtime.poll();
        const Index first = b * size_;
        const Index rows = std::min(size_, rows_ - first);
        z_.load({first, list_}, block.topLeftCorner(rows, z_.cols()));
        visit(part, first, MatrixSlice(block.topRows(rows)), MatrixSlice(scratch.topRows(rows)));
      }
    });
  }

 private:
  const Features& z_;
  const Rows* list_;
  Index rows_;
  Index size_;
  Index count_;
  Index parts_;
};

using BlockArray = Eigen::Array<double, Eigen::Dynamic, 1, Eigen::ColMajor, kLongestBlock>;

// Problem::best_dual() and row_loss() for a run of rows, with no branches, so that they vectorise.
struct BlockLoss {
  BlockLoss(const Problem& problem, Index first, const BlockArray& residual) {
    const Loss& loss = problem.loss;
    if (problem.one_sided()) {
      dual = problem.side.segment(first, residual.size());
    } else {
      dual = (residual * Loss::kSteep).max(-1.0).min(1.0);
    }
    excess = dual * residual - loss.epsilon;
    const BlockArray share = loss.slope(excess);
    const auto pull = problem.cost.segment(first, residual.size()).array() * share;
    total = (pull * (excess - 0.5 * loss.softness * share)).sum();
    dual *= pull;
  }

  BlockArray excess;
  BlockArray dual;
  double total;
};

// In bands of columns, so that the rows that are read stay in the cache.
void mirror_upper(Matrix& square) {
  for (Index first = 0; first < square.cols(); first += 8) {
    for (Index i = first + 1; i < square.rows(); ++i) {
      for (Index j = first; j < std::min(first + 8, i); ++j) square(i, j) = square(j, i);
    }
  }
}

void append(Rows& to, const Rows& more) { to.insert(to.end(), more.begin(), more.end()); }

}  // namespace

Vector predict(const Features& z, const Vector& theta, const Runtime& runtime) {
  Vector fitted = long_vector(z.rows());
  Blocks(z).for_each(runtime, 0, 0, [&](Index, Index first, MatrixSlice block, MatrixSlice) {
    multiply_into(block, theta, fitted.segment(first, block.rows()));
  });
  return fitted;
}

Matrix gram(const Features& z, const VectorView& weights, const Runtime& runtime, const Vector* y) {
  const Index extra = y == nullptr ? 0 : 1;
  const Index cols = z.cols() + extra;
  // Picking rows out costs more than the products of a few columns do.
  const bool picked = is_wide(z) && 10 * count_positive(weights) < 9 * z.rows();
  const Rows present = picked ? positive_rows(weights) : Rows();
  const Blocks blocks(z, picked ? &present : nullptr);
  std::vector<Matrix> sums(blocks.parts());
  blocks.for_each(runtime, extra, 1, [&](Index part, Index first, auto block, auto root) {
    const auto read = [&](const VectorView& values, auto to) {
      for (Index k = 0; picked && k < to.size(); ++k) to[k] = values[present[first + k]];
      if (!picked) to = values.segment(first, to.size());
    };
    read(weights, root.col(0));
    if (y != nullptr) read(*y, block.col(z.cols()));
    // Often only the few removed rows have a weight other than 1.
    if (8 * (root.col(0).array() != 1).count() > block.rows()) {
      root.col(0) = root.col(0).cwiseSqrt();
      for (Index j = 0; j < cols; ++j) block.col(j).array() *= root.col(0).array();
    } else {
      for (Index k = 0; k < block.rows(); ++k) {
        if (root(k, 0) != 1) block.row(k) *= std::sqrt(root(k, 0));
      }
    }
    if (sums[part].size() == 0) sums[part].setZero(cols, cols);
    simd::loops().add_cross(panel(block), panel(block), true, sums[part].data(), cols);
  });
  Matrix total = sums[0].size() > 0 ? std::move(sums[0]) : Matrix::Zero(cols, cols);
  for (Index part = 1; part < blocks.parts(); ++part) {
    for (Index j = 0; j < cols; ++j) total.col(j).head(j + 1) += sums[part].col(j).head(j + 1);
  }
  mirror_upper(total);
  return total;
}

Vector row_squares(const Features& z, const Matrix& transform, const Runtime& runtime,
                   const Vector* theta, Vector* fitted) {
  Vector squares = long_vector(z.rows());
  Blocks(z).for_each(runtime, 0, transform.cols(), [&](Index, Index first, auto block, auto image) {
    if (theta != nullptr) multiply_into(block, *theta, fitted->segment(first, block.rows()));
    multiply_into(block, transform, image);
    auto sum = squares.segment(first, block.rows());
    sum.setZero();
    const auto square = [&](Index j) { return image.col(j).cwiseAbs2(); };
    Index j = 0;
    for (; j + 4 <= image.cols(); j += 4)
      sum += square(j) + square(j + 1) + square(j + 2) + square(j + 3);
    for (; j < image.cols(); ++j) sum += square(j);
  });
  return squares;
}

Matrix gather(const Features& z, const Rows& rows, const Runtime& runtime,
              const Matrix* transform) {
  Matrix picked(length(rows), transform == nullptr ? z.cols() : transform->cols());
  prefer_large_pages(picked.data(), picked.size());
  Blocks(z, &rows).for_each(runtime, 0, 0, [&](Index, Index first, auto block, auto) {
    auto target = picked.middleRows(first, block.rows());
    if (transform == nullptr) {
      target = block;
    } else {
      multiply_into(block, *transform, target);
    }
  });
  return picked;
}

double dual_total(const Problem& problem, const Vector& fitted, double shift,
                  const Runtime& runtime) {
  Vector totals = Vector::Zero(kMaxParts);
  runtime.parallel(kMaxParts, [&](Index part) {
    const Index end = (part + 1) * problem.rows() / kMaxParts;
    double total = 0;
    for (Index first = part * problem.rows() / kMaxParts; first < end; first += kLongestBlock) {
      const Index rows = std::min<Index>(kLongestBlock, end - first);
      total += BlockLoss(problem, first, (problem.y - fitted).segment(first, rows).array() - shift)
                   .dual.sum();
    }
    totals[part] = total;
  });
  return totals.sum();
}

Screen screen(const Features& z, const Problem& problem, const Vector& theta,
              const Vector& sensitivity, double width, Solution& state, const Runtime& runtime) {
  const Blocks blocks(z);
  std::vector<Screen> parts(blocks.parts(), {{}, Vector::Zero(z.cols()), 0});
  blocks.for_each(runtime, 0, 0, [&](Index part, Index first, auto block, auto) {
    multiply_into(block, theta, state.fitted.segment(first, block.rows()));
    const Index rows = block.rows();
    const BlockLoss loss(problem, first,
                         problem.y.segment(first, rows) - state.fitted.segment(first, rows));
    state.dual.segment(first, rows) = loss.dual;
    parts[part].loss += loss.total;
    const BlockArray room = width * sensitivity.segment(first, rows).array() -
                            (loss.excess - problem.loss.softness).abs();
    for (Index k = 0; problem.loss.bounded && k < rows; ++k) {
      if (!(room[k] > 0) || problem.cost[first + k] == 0) continue;
      parts[part].band.push_back(first + k);
      state.dual[first + k] = 0;
    }
    add_cross(block, state.dual.segment(first, block.rows()), parts[part].pull);
  });
  for (Index part = 1; part < blocks.parts(); ++part) {
    append(parts[0].band, parts[part].band);
    parts[0].pull += parts[part].pull;
    parts[0].loss += parts[part].loss;
  }
  return parts[0];
}

Verification verify(const Features& z, const Problem& problem, const Vector& theta,
                    const Rows& band, Solution& state, const Runtime& runtime) {
  const Blocks blocks(z);
  std::vector<Verification> parts(blocks.parts(), {{}, {0, 0, 0}});
  const double size = theta.cwiseAbs().sum();
  blocks.for_each(runtime, 0, 1, [&](Index part, Index first, auto block, auto fitted) {
    multiply_into(block, theta, fitted);
    const Index rows = block.rows();
    const BlockArray shift = fitted.col(0) - state.fitted.segment(first, rows);
    state.fitted.segment(first, rows) = fitted.col(0);
    const BlockLoss loss(problem, first, problem.y.segment(first, rows) - fitted.col(0));
    Certificate& sums = parts[part].certificate;
    sums.objective += loss.total;
    sums.rounding += 8 * kUnitRoundoff * size * loss.dual.abs().sum();
    for (Index k = 0; k < rows; ++k) {
      const Index i = first + k;
      double& dual = state.dual[i];
      if (dual == loss.dual[k]) continue;
      // On the curved part of a loss, the dual value was folded in as a function of the residual.
      if (problem.loss.softness > 0 && std::abs(dual) < problem.limit(i)) {
        dual -= shift[k] / problem.curvature(i);
        if (std::abs(dual) <= problem.limit(i)) dual = loss.dual[k];
      }
      if (dual == loss.dual[k] || std::binary_search(band.begin(), band.end(), i)) continue;
      const double residual = problem.y[i] - state.fitted[i];
      sums.gap += std::abs(problem.row_gap(i, residual, dual));
      dual = std::clamp(dual, problem.lower(i), problem.upper(i));
      if (edge_distance(problem, i, residual) > 1e-12 * size) parts[part].crossed.push_back(i);
    }
  });
  for (Index part = 1; part < blocks.parts(); ++part) {
    append(parts[0].crossed, parts[part].crossed);
    parts[0].certificate += parts[part].certificate;
  }
  return parts[0];
}

}  // namespace svrtrim
