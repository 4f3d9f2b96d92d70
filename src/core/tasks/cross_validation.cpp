#include "core/tasks/cross_validation.h"

#include <algorithm>
#include <atomic>
#include <map>
#include <tuple>

#include "core/data/folds.h"
#include "core/tasks/trimming.h"

namespace svrtrim {
namespace {

bool same_kernel(const Kernel& a, const Kernel& b) {
  return std::tie(a.gamma, a.offset, a.degree) == std::tie(b.gamma, b.offset, b.degree);
}

}  // namespace

Index cross_validate(const Table& table, const Vector& weights, const RegressionSpec& spec,
                     const std::optional<RuleSpec>& rule, const std::vector<GridPoint>& grid,
                     const Rows& fold_of, const std::function<void(Index, Index, double)>& record,
                     const Runtime& runtime) {
  const Index folds = *std::max_element(fold_of.begin(), fold_of.end()) + 1;
  const bool reads_fit = rule && make_rule(*rule, spec.model, nullptr)->reads_fit();
  // A rule that does not read the fit depends only on the degree, so it runs once for each.
  std::vector<std::map<int, Vector>> kept(folds);
  for (Index fold = 0; fold < folds; ++fold) {
    for (const GridPoint& at : grid) {
      const auto [entry, is_new] = kept[fold].try_emplace(at.kernel.degree);
      if (!is_new) continue;
      Vector& training = entry->second = training_weights(weights, fold_of, fold);
      if (!rule || reads_fit) continue;
      ModelSpec model = spec.model;
      model.kernel.degree = at.kernel.degree;
      drop_outliers(flag_rows(*make_rule(*rule, model, nullptr), table, training, runtime),
                    training);
    }
  }

  const Runtime inner = runtime.nested();
  std::atomic<Index> done{0};
  std::atomic<Index> unconverged{0};
  runtime.parallel(folds, [&](Index fold) {
    const Rows held_out = rows_where(weights.size(), [&](Index i) { return fold_of[i] == fold; });
    RegressionSpec settings = spec;
    settings.model.choose_gamma = false;
    settings.limits.cache_mb /= runtime.threads();
    std::optional<Regression> regression;
    for (Index point = 0; point < length(grid); ++point) {
      const GridPoint& at = grid[point];
      const Vector& training = kept[fold].at(at.kernel.degree);
      if (reads_fit || point == 0 || !same_kernel(at.kernel, settings.model.kernel)) {
        settings.model.kernel = at.kernel;
        settings.cost = at.cost;
        settings.epsilon = at.epsilon;
        regression.emplace(RegressionData{table.x, table.y(), table.precisions()}, settings, inner);
        if (!reads_fit) regression->prepare(training);
      }
      if (reads_fit) {
        trim(*make_rule(*rule, settings.model, &*regression), *regression, table, training, inner);
      } else {
        regression->solve(at.cost, at.epsilon);
      }
      const double gap = regression->standardised_solution().certificate.relative_gap();
      if (!(gap <= spec.limits.tolerance)) ++unconverged;
      for (const Index i : held_out) record(point, i, regression->residual(i));
      runtime.report(as_real(++done) / as_real(folds * length(grid)));
    }
  });
  return unconverged;
}

}  // namespace svrtrim
