#include "core/data/classes.h"

#include <algorithm>

namespace svrtrim {

ClassSample sample_classes(const Variable& response, const Rows& rows, const Vector& weights,
                           Index size, Index least) {
  Vector raised = Vector::Zero(weights.size());
  for (const Rows& members : rows_by_class(response, rows)) {
    if (members.empty()) continue;
    const Rows drawn = sample_of(members, std::max(least, size * length(members) / length(rows)));
    const double factor = pick(weights, members).sum() / pick(weights, drawn).sum();
    for (const Index i : drawn) raised[i] = factor * weights[i];
  }
  ClassSample sample;
  std::copy_if(rows.begin(), rows.end(), std::back_inserter(sample.rows),
               [&](Index i) { return raised[i] > 0; });
  sample.weights = pick(raised, sample.rows);
  return sample;
}

}  // namespace svrtrim
