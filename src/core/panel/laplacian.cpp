#include "core/panel/laplacian.h"

#include <algorithm>
#include <utility>

#include "core/data/sampling.h"

namespace svrtrim {

void LaplacianFactor::compute(std::vector<std::vector<Edge>>& edges, Vector diagonal,
                              const Runtime& runtime) {
  pivots_ = std::move(diagonal);
  starts_.assign(1, 0);
  shares_.clear();
  Rows places(edges.size(), -1);
  std::vector<double> from_here;
  for (Index vertex = 0; vertex < length(edges); ++vertex) {
    if (vertex % 1024 == 0) runtime.poll();
    const Index first = length(shares_);
    for (const Edge& edge : edges[vertex]) {
      Index& place = places[edge.to];
      if (place < first) {
        place = length(shares_);
        shares_.push_back({edge.to, 0});
      }
      shares_[place].weight += edge.weight;
    }
    edges[vertex].clear();
    starts_.push_back(length(shares_));
    const auto near = shares_.begin() + first;
    const Index count = shares_.end() - near;
    // The heaviest edges come last, where the tree is exact.
    std::sort(near, shares_.end(), [](Edge a, Edge b) { return a.weight < b.weight; });
    from_here.assign(count + 1, 0);
    for (Index k = count - 1; k >= 0; --k) from_here[k] = from_here[k + 1] + near[k].weight;
    const double own = pivots_[vertex];
    const double pivot = pivots_[vertex] = own + from_here[0];
    for (Index k = 0; k < count; ++k) {
      near[k].weight /= pivot;
      pivots_[near[k].to] += own * near[k].weight;
      if (k + 1 == count) break;
      const double drawn = from_here[k + 1] * hashed_uniform(first + k, 33);
      const auto beyond = std::partition_point(from_here.begin() + k + 2, from_here.end(),
                                               [&](double rest) { return rest > drawn; });
      const auto [early, late] = std::minmax(near[k].to, near[beyond - from_here.begin() - 1].to);
      edges[early].push_back({late, near[k].weight * from_here[k + 1]});
    }
  }
}

void LaplacianFactor::solve_in_place(Vector& b) const {
  for (Index vertex = 0; vertex < b.size(); ++vertex) {
    const double own = b[vertex];
    for (Index k = starts_[vertex]; k < starts_[vertex + 1]; ++k) {
      b[shares_[k].to] += shares_[k].weight * own;
    }
  }
  for (Index vertex = b.size() - 1; vertex >= 0; --vertex) {
    double own = b[vertex] / pivots_[vertex];
    for (Index k = starts_[vertex]; k < starts_[vertex + 1]; ++k) {
      own += shares_[k].weight * b[shares_[k].to];
    }
    b[vertex] = own;
  }
}

}  // namespace svrtrim
