#include "core/panel/level_system.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "core/data/blocks.h"
#include "core/data/quantiles.h"

namespace svrtrim {
namespace {

// Beyond this, a dense factor costs more than the iterations do.
constexpr Index kMostDenseLevels = 300;
// Of the diagonal. It outweighs the rounding in a level's sums.
constexpr double kJitter = 1e-14;
// Of the largest weight: the ridge that holds a reference level.
constexpr double kHeld = 1e30;
// Every caller mends what is left in its next step.
constexpr double kTolerance = 1e-8;
constexpr int kMostIterations = 1000;

Rows all_rows(Index count) {
  Rows rows(count);
  std::iota(rows.begin(), rows.end(), 0);
  return rows;
}

}  // namespace

bool few_other_levels(const Columns& x) {
  return x.levels() - x.factors[largest_factor(x)].levels <= kMostDenseLevels;
}

LevelSystem::LevelSystem(const Columns& x, const Runtime& runtime)
    : x_(x),
      runtime_(runtime),
      largest_(x.factors[largest_factor(x)]),
      first_(first_level(x, largest_factor(x))),
      offsets_{0},
      direct_(few_other_levels(x)),
      groups_(largest_, all_rows(x.rows)),
      cell_starts_{0} {
  for (Index f = 0; f < length(x.factors); ++f) {
    if (f == largest_factor(x)) continue;
    others_.push_back(x.factors[f]);
    offsets_.push_back(offsets_.back() + x.factors[f].levels);
  }
  cell_of_.resize(others_.size() * x.rows);
  cells_.reserve(cell_of_.size());
  Rows places(offsets_.back(), -1);
  Vector degrees = Vector::Zero(offsets_.back());
  for (Index level = 0; level < largest_.levels; ++level) {
    if (level % 1024 == 0) runtime.poll();
    for (Index f = 0; f < length(others_); ++f) {
      for (Index k = groups_.starts[level]; k < groups_.starts[level + 1]; ++k) {
        const Index other = other_level(f, groups_.rows[k]);
        if (places[other] < cell_starts_.back()) {
          places[other] = length(cells_);
          cells_.push_back({other, 0});
          ++degrees[other];
        }
        cell_of_[f * x.rows + groups_.rows[k]] = static_cast<int>(places[other]);
      }
    }
    cell_starts_.push_back(length(cells_));
  }
  if (direct_) return;
  const auto fewer = [](const Variable& a, const Variable& b) { return a.levels < b.levels; };
  const Index second = std::max_element(others_.begin(), others_.end(), fewer) - others_.begin();
  vertices_.assign(offsets_.back(), -1);
  Index vertex = largest_.levels;
  // Eliminating the least linked first keeps the factor sparse.
  for (const Index level :
       ascending_order(degrees.segment(offsets_[second], others_[second].levels))) {
    vertices_[offsets_[second] + level] = vertex++;
  }
  edges_.resize(vertex);
}

Vector LevelSystem::others_of(const VectorView& levels) const {
  Vector others(offsets_.back());
  others << levels.head(first_), levels.tail(others.size() - first_);
  return others;
}

// Calls visit(a, b, weight) for each row and each pair of its other levels.
template <typename Visit>
void LevelSystem::for_each_crossing(Visit visit) const {
  for (Index f = 1; f < length(others_); ++f) {
    for (Index g = 0; g < f; ++g) {
      for (Index i = 0; i < x_.rows; ++i) visit(other_level(f, i), other_level(g, i), weights_[i]);
    }
  }
}

bool LevelSystem::factor(const Vector& weights, const Vector& ridge) {
  if (weights_.size() == 0) weights_ = long_vector(weights.size());
  weights_ = weights;
  const Vector sums = level_sums(x_, weights);
  if (!sums.allFinite()) return false;
  ridge_ = (free_levels(x_).array() > 0).select(ridge + kJitter * sums, kHeld * sums.maxCoeff());
  diagonal_ = sums + ridge_;
  inverse_ = diagonal_.segment(first_, largest_.levels).cwiseInverse();
  other_diagonal_ = others_of(diagonal_);
  for (Cell& cell : cells_) cell.weight = 0;
  for (Index f = 0; f < length(others_); ++f) {
    for (Index i = 0; i < x_.rows; ++i) cells_[cell_of_[f * x_.rows + i]].weight += weights[i];
  }
  // As a sum of positive terms, since a nested factor has nothing left but its ridge.
  schur_diagonal_ = others_of(ridge_);
  for (Index level = 0; level < largest_.levels; ++level) {
    for (Index k = cell_starts_[level]; k < cell_starts_[level + 1]; ++k) {
      const auto [other, weight] = cells_[k];
      schur_diagonal_[other] += weight * ((diagonal_[first_ + level] - weight) * inverse_[level]);
    }
  }
  if (direct_) return factor_directly();
  factor_approximately();
  return true;
}

bool LevelSystem::factor_directly() {
  Matrix half = Matrix::Zero(offsets_.back(), offsets_.back());
  for (Index level = 0; level < largest_.levels; ++level) {
    if (level % 1024 == 0) runtime_.poll();
    for (Index j = cell_starts_[level]; j < cell_starts_[level + 1]; ++j) {
      const double share = cells_[j].weight * inverse_[level];
      double* column = half.col(cells_[j].other).data();
      for (Index k = cell_starts_[level]; k < j; ++k) {
        column[cells_[k].other] -= share * cells_[k].weight;
      }
    }
  }
  for_each_crossing([&](Index a, Index b, double weight) { half(a, b) += weight; });
  Matrix schur = half + half.transpose();
  schur.diagonal() = schur_diagonal_;
  return schur_.factor(std::move(schur));
}

// With the signs of one of them reversed, two factors make a graph's Laplacian.
void LevelSystem::factor_approximately() {
  Vector ridge(length(edges_));
  ridge.head(largest_.levels) = ridge_.segment(first_, largest_.levels);
  const Vector other_ridge = others_of(ridge_);
  for (Index other = 0; other < length(vertices_); ++other) {
    if (vertices_[other] >= 0) ridge[vertices_[other]] = other_ridge[other];
  }
  for (Index level = 0; level < largest_.levels; ++level) {
    for (Index k = cell_starts_[level]; k < cell_starts_[level + 1]; ++k) {
      const auto [other, weight] = cells_[k];
      if (vertices_[other] >= 0 && weight > 0) edges_[level].push_back({vertices_[other], weight});
    }
  }
  graph_.compute(edges_, std::move(ridge), runtime_);
}

// These two take the largest factor's levels first, and then the others'.
Vector LevelSystem::times(const Vector& effects) const {
  Vector image(effects.size());
  const auto others = effects.tail(offsets_.back());
  auto other_image = image.tail(offsets_.back());
  other_image = other_diagonal_.cwiseProduct(others);
  for (Index level = 0; level < largest_.levels; ++level) {
    const double own = effects[level];
    double sum = diagonal_[first_ + level] * own;
    for (Index k = cell_starts_[level]; k < cell_starts_[level + 1]; ++k) {
      sum += cells_[k].weight * others[cells_[k].other];
      other_image[cells_[k].other] += cells_[k].weight * own;
    }
    image[level] = sum;
  }
  for_each_crossing([&](Index a, Index b, double weight) {
    other_image[a] += weight * others[b];
    other_image[b] += weight * others[a];
  });
  return image;
}

Vector LevelSystem::precondition(const Vector& b) const {
  const Index count = largest_.levels;
  Vector graph = b.head(length(edges_));
  for (Index other = 0; other < length(vertices_); ++other) {
    if (vertices_[other] >= 0) graph[vertices_[other]] = -b[count + other];
  }
  graph_.solve_in_place(graph);
  Vector solved(b.size());
  solved.head(count) = graph.head(count);
  for (Index other = 0; other < length(vertices_); ++other) {
    solved[count + other] = vertices_[other] >= 0 ? -graph[vertices_[other]]
                                                  : b[count + other] / other_diagonal_[other];
  }
  return solved;
}

Vector LevelSystem::iterate(const Vector& b) const {
  Vector effects = Vector::Zero(b.size());
  const double size = b.cwiseAbs().maxCoeff();
  if (!(size > 0)) return effects;
  Vector left = b / size;
  const double enough = kTolerance * left.norm();
  Vector direction = effects;
  double before = 1;
  for (int step = 0; step < kMostIterations && left.norm() > enough; ++step) {
    runtime_.poll();
    const Vector solved = precondition(left);
    const double now = left.dot(solved);
    direction = solved + (now / std::exchange(before, now)) * direction;
    const Vector image = times(direction);
    const double curvature = direction.dot(image);
    if (!(curvature > 0)) break;
    effects += (now / curvature) * direction;
    left -= (now / curvature) * image;
  }
  return size * effects;
}

Vector LevelSystem::solve(const VectorView& b) const {
  Vector both(b.size());
  both << b.segment(first_, largest_.levels), others_of(b);
  auto own = both.head(largest_.levels);
  auto others = both.tail(offsets_.back());
  if (direct_) {
    own.array() *= inverse_.array();
    for (Index level = 0; level < largest_.levels; ++level) {
      for (Index k = cell_starts_[level]; k < cell_starts_[level + 1]; ++k) {
        others[cells_[k].other] -= cells_[k].weight * own[level];
      }
    }
    others = schur_.solve(Vector(others));
    for (Index level = 0; level < largest_.levels; ++level) {
      double sum = 0;
      for (Index k = cell_starts_[level]; k < cell_starts_[level + 1]; ++k) {
        sum += cells_[k].weight * others[cells_[k].other];
      }
      own[level] -= sum * inverse_[level];
    }
  } else {
    both = iterate(both);
  }
  Vector effects(b.size());
  effects << both.segment(largest_.levels, first_), both.head(largest_.levels),
      both.tail(offsets_.back() - first_);
  return effects;
}

Vector LevelSystem::variances() const {
  Matrix inverse;
  if (direct_) {
    inverse = Matrix::Identity(offsets_.back(), offsets_.back());
    for (Index j = 0; j < inverse.cols(); ++j)
      inverse.col(j) = schur_.solve(Vector(inverse.col(j)));
  }
  const auto covariance = [&](Index a, Index b) {
    if (direct_) return inverse(a, b);
    return a == b ? 1 / schur_diagonal_[a] : 0;
  };
  Vector variances = long_vector(x_.rows);
  // `shared` takes each cell's covariance with the mean of the level's other effects.
  const auto fill = [&](Index level, std::vector<double>& shared) {
    const Index first = cell_starts_[level];
    const Index count = cell_starts_[level + 1] - first;
    const Cell* cells = cells_.data() + first;
    shared.assign(count, 0);
    double common = inverse_[level];
    for (Index j = 0; j < count; ++j) {
      double sum = 0;
      for (Index k = direct_ ? 0 : j; k < (direct_ ? count : j + 1); ++k) {
        sum += covariance(cells[k].other, cells[j].other) * cells[k].weight;
      }
      shared[j] = sum * inverse_[level];
      common += shared[j] * cells[j].weight * inverse_[level];
    }
    for (Index k = groups_.starts[level]; k < groups_.starts[level + 1]; ++k) {
      const Index i = groups_.rows[k];
      double variance = common;
      for (Index f = 0; f < length(others_); ++f) {
        variance -= 2 * shared[cell_of_[f * x_.rows + i] - first];
        for (Index g = 0; g < length(others_); ++g) {
          variance += covariance(other_level(f, i), other_level(g, i));
        }
      }
      variances[i] = std::clamp(variance, 0.0, 1 / weights_[i]);
    }
  };
  in_blocks(largest_.levels, runtime_, [&](Index first, Index count) {
    std::vector<double> shared;
    for (Index level = first; level < first + count; ++level) fill(level, shared);
  });
  return variances;
}

}  // namespace svrtrim
