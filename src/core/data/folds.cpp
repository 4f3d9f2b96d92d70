#include "core/data/folds.h"

#include <algorithm>

#include "core/data/sampling.h"

namespace svrtrim {

Rows assign_folds(const Vector& weights, Index folds, const Vector* strata) {
  const Rows present = positive_rows(weights);
  Rows order = shuffled(length(present), 2);
  if (strata != nullptr) {
    std::stable_partition(order.begin(), order.end(),
                          [&](Index k) { return (*strata)[present[k]] > 0; });
  }
  Rows fold_of(weights.size(), -1);
  for (Index k = 0; k < length(order); ++k) fold_of[present[order[k]]] = k % folds;
  return fold_of;
}

Vector training_weights(const Vector& weights, const Rows& fold_of, Index fold) {
  Vector training = weights;
  for (Index i = 0; i < weights.size(); ++i) {
    if (fold_of[i] == fold) training[i] = 0;
  }
  return training;
}

}  // namespace svrtrim
