// What each cluster of rows adds to a sandwich covariance.
#pragma once

#include "core/data/features.h"
#include "core/runtime.h"

namespace svrtrim {

struct ClusterScores {
  // A row for each cluster: its rows' scores, summed and enlarged for its leverage as the
  // jackknife does (CR3; Bell and McCaffrey, 2002).
  Matrix sums;
  // Orthonormal directions that only one cluster informs, and that cluster. A fit balances the
  // cluster's scores along such a direction, so they say nothing about its variance.
  Matrix own_directions;
  Rows owners;
};

// `basis` makes the rows of Z orthonormal once each is multiplied by its entry of `roots`, and a
// row's score is that product times its entry of `slopes`. A direction is a cluster's own if its
// leverage there is above `full_leverage`.
ClusterScores cluster_scores(const Features& z, const Matrix& basis, const VectorView& roots,
                             const VectorView& slopes, const std::vector<Rows>& clusters,
                             double full_leverage, const Runtime& runtime);

}  // namespace svrtrim
