#include "core/linear/cluster_scores.h"

#include <Eigen/Eigenvalues>

#include "core/linear/passes.h"
#include "core/simd/products.h"

namespace svrtrim {

ClusterScores cluster_scores(const Features& z, const Matrix& basis, const VectorView& roots,
                             const VectorView& slopes, const std::vector<Rows>& clusters,
                             double full_leverage, const Runtime& runtime) {
  ClusterScores scores{Matrix::Zero(length(clusters), basis.cols()), {}, {}};
  std::vector<Vector> own;
  Eigen::SelfAdjointEigenSolver<Matrix> hat;
  for (Index g = 0; g < length(clusters); ++g) {
    const Rows& rows = clusters[g];
    if (rows.empty()) continue;
    const Matrix points =
        pick(roots, rows).asDiagonal() * gather(z, rows, runtime.nested(), &basis);
    // The cluster's block of the hat matrix has the eigenvalues of its columns' cross products, so
    // the smaller of the two serves. Each direction's length is the root of its leverage, or 1.
    const bool few_rows = points.rows() < points.cols();
    hat.compute(few_rows ? product(points, points.transpose()) : cross(points, points));
    const Matrix directions = few_rows ? cross(points, hat.eigenvectors()) : hat.eigenvectors();
    Vector along = few_rows ? cross(hat.eigenvectors(), pick(slopes, rows))
                            : cross(directions, cross(points, pick(slopes, rows)));
    for (Index k = 0; k < along.size(); ++k) {
      const double leverage = hat.eigenvalues()[k];
      along[k] = leverage > full_leverage ? 0 : along[k] / (1 - leverage);
      if (leverage <= full_leverage) continue;
      own.emplace_back(directions.col(k));
      scores.owners.push_back(g);
    }
    scores.sums.row(g) = product(directions, along).transpose();
  }
  scores.own_directions.resize(basis.cols(), length(own));
  for (Index k = 0; k < length(own); ++k) scores.own_directions.col(k) = own[k];
  return scores;
}

}  // namespace svrtrim
