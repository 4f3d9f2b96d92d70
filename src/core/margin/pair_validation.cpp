#include "core/margin/pair_validation.h"

#include <algorithm>

#include "core/data/classes.h"
#include "core/data/quantiles.h"

namespace svrtrim {
namespace {

constexpr Index kEnoughHeldOut = 1000;
constexpr Index kSharedSearchRows = 3000;
constexpr Index kLeastClassRows = 60;
// A sample this large is split in two, and a smaller one in five.
constexpr Index kHalvedRows = 2400;
// Costs are in units of the kernel's typical diagonal.
constexpr double kFirstCost = 0.5;
constexpr double kCostStep = 4;
constexpr Index kCosts = 5;
constexpr double kRoughTolerance = 0.03;

double misclassification(const HeldOutScores& held_out, const Variable& response,
                         const Vector& weights) {
  double wrong = 0;
  for (Index k = 0; k < length(held_out.rows); ++k) {
    const Index own = response.level(held_out.rows[k]);
    const double rival = held_out.scores(k, best_rival(held_out.scores, k, own));
    if (rival >= held_out.scores(k, own)) wrong += weights[held_out.rows[k]];
  }
  return wrong / pick(weights, held_out.rows).sum();
}

// The error of naming the commonest class every time.
double guessing_error(const Variable& response, const Vector& weights) {
  Vector totals = Vector::Zero(response.levels);
  for (Index i = 0; i < weights.size(); ++i) totals[response.level(i)] += weights[i];
  return 1 - totals.maxCoeff() / totals.sum();
}

}  // namespace

std::vector<Rows> some_folds(const Variable& response, const Rows& rows, Index folds) {
  std::vector<Rows> members(folds);
  Rows next(response.levels, -1);
  for (Index k = 0; k < length(rows); ++k) {
    Index& turn = next[response.level(rows[k])];
    if (turn < 0) turn = k;
    members[turn++ % folds].push_back(rows[k]);
  }
  Index count = 0;
  for (Index held = 0; count < folds && held < kEnoughHeldOut;) held += length(members[count++]);
  members.resize(count);
  return members;
}

HeldOutScores hold_out(PairSolver& solver, const Table& table, const Vector& weights,
                       const std::vector<Rows>& folds, double cost, const Limits& limits,
                       std::vector<std::vector<Solution>>& starts, const Runtime& runtime) {
  const Limits rough = trial_limits(limits, count_positive(weights), kRoughTolerance);
  HeldOutScores held_out;
  for (const Rows& fold : folds)
    held_out.rows.insert(held_out.rows.end(), fold.begin(), fold.end());
  held_out.scores.resize(length(held_out.rows), table.response.levels);
  for (Index k = 0, first = 0; k < length(folds); first += length(folds[k++])) {
    Vector training = weights;
    for (const Index i : folds[k]) training[i] = 0;
    const PairFits fits = solver.fit_by_cost(training, cost, rough, starts[k % length(starts)]);
    held_out.scores.middleRows(first, length(folds[k])) =
        fits.functions.scores(Columns::of(table.x.gather(folds[k])), runtime);
  }
  return held_out;
}

ValidatedChoice cross_validate_pairs(const Table& table, const Rows& rows, const Vector& weights,
                                     const Scaling& scaling, const ClassifierSpec& spec,
                                     const Runtime& runtime) {
  const ClassSample drawn =
      sample_classes(table.response, rows, weights, kSharedSearchRows, kLeastClassRows);
  const TableCopy sample(table, drawn.rows);
  const Rows all = positive_rows(drawn.weights);
  const std::vector<Rows> folds =
      some_folds(sample.response, all, length(all) >= kHalvedRows ? 2 : kSearchFolds);
  // Rows that no fit learns from need no kernel values.
  Rows learnt;
  const Rows unused = length(folds) == 1 ? folds[0] : Rows();
  std::set_difference(all.begin(), all.end(), unused.begin(), unused.end(),
                      std::back_inserter(learnt));
  Matrix points(sample.rows(), sample.x.cols());
  StandardisedColumns(sample.x, scaling).load({}, points);

  ClassifierSpec trial = spec;
  trial.model.rank = 0;
  // Raises the cost, each fit starting from the last, until the error has turned up.
  return search_paths(
      spec.model, guessing_error(sample.response, drawn.weights), [&](double gamma) {
        trial.model.kernel.gamma = gamma;
        PairSolver solver(sample, learnt, scaling, trial, runtime);
        std::vector<std::vector<Solution>> starts(folds.size());
        const double diagonal = quantile(trial.model.kernel.diagonal(points), 0.5);
        SearchPath path;
        for (double cost = kFirstCost / (diagonal > 0 ? diagonal : 1); length(path.errors) < kCosts;
             cost *= kCostStep) {
          const HeldOutScores held_out =
              hold_out(solver, sample, drawn.weights, folds, cost, spec.limits, starts, runtime);
          path.rows = length(held_out.rows);
          path.add(cost, misclassification(held_out, sample.response, drawn.weights));
          if (path.has_risen()) break;
        }
        return path;
      });
}

}  // namespace svrtrim
