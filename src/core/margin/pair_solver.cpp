#include "core/margin/pair_solver.h"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <tuple>
#include <utility>

#include "core/kernel/smo.h"

namespace svrtrim {

struct PairSolver::PairData {
  Rows places;  // In rows_.
  Rows rows;    // In the table.
  Matrix points;
  std::optional<ColumnsCopy> sparse;  // In their place, if the table is sparse.
  Vector side;
  Vector weights;
};

struct PairSolver::PairFit {
  Boundary boundary;
  Predictor predictor;  // In half-widths of the margin. An exact kernel's centres are the support.
  Rows support;
  Vector dual;
  Certificate certificate{0, 0, 0};
  Index iterations = 0;

  // For classes that nothing tells apart, or of which one has no rows: the heavier wins everywhere.
  static PairFit level(const PairData& data) {
    PairFit fit;
    const double total = data.weights.sum();
    fit.predictor.intercept = total > 0 ? data.weights.dot(data.side) / total : 0;
    fit.boundary.k = lighter_class(data.side, data.weights);
    fit.boundary.source = InfluenceSource::kCriterion;
    return fit;
  }

  void take_support(const PairData& data, const Solution& solution, double factor) {
    const Rows held = positive_rows(solution.dual.cwiseAbs());
    for (const Index k : held) support.push_back(data.rows[k]);
    dual = factor * pick(solution.dual, held);
    certificate = solution.certificate;
    iterations = solution.iterations;
  }

  void rescale(double factor) {
    predictor.intercept *= factor;
    predictor.coefficients *= factor;
  }
};

PairSolver::PairSolver(const Table& table, Rows rows, Scaling scaling, const ClassifierSpec& spec,
                       const Runtime& runtime)
    : table_(table),
      rows_(std::move(rows)),
      places_(table.response.levels),
      pairs_(pairs_of(table.response.levels)),
      scaling_(std::move(scaling)),
      spec_(spec),
      runtime_(runtime) {
  for (Index k = 0; k < length(rows_); ++k) places_[table.response.level(rows_[k])].push_back(k);
  spec_.model.choose_gamma = false;
  spec_.model.scale = spec.model.scale && spec.model.linear();
}

Matrix PairSolver::points(const Rows& rows) const {
  Matrix values(length(rows), table_.x.cols());
  StandardisedColumns(table_.x, scaling_).load({0, &rows}, values);
  return values;
}

PairFits PairSolver::fit_by_influence(const Vector& weights) const {
  return fit_all(weights, [&](Index, const PairData& data, const Runtime& runtime) {
    return by_influence(
        data, [&](TwoClass& pair) { pair.fit(data.weights); }, runtime);
  });
}

PairFits PairSolver::refit_by_influence(const Vector& weights, const Vector& first_weights,
                                        const std::vector<Boundary>& first) const {
  return fit_all(weights, [&](Index k, const PairData& data, const Runtime& runtime) {
    const auto refit = [&](TwoClass& pair) {
      pair.refit(data.weights, pick(first_weights, data.rows), first[k]);
    };
    return by_influence(data, refit, runtime);
  });
}

PairFits PairSolver::fit_by_cost(const Vector& weights, double cost, const Limits& limits,
                                 std::vector<Solution>& starts) {
  const double megabytes = std::pow(as_real(length(rows_)), 2) / 0x1p17;
  if (spec_.model.rank == 0 && kernel_values_.size() == 0 && megabytes <= limits.cache_mb / 2) {
    kernel_values_ = spec_.model.kernel.matrix(points(rows_));
  }
  starts.resize(pairs_.size());
  Limits each = limits;
  each.cache_mb /= runtime_.threads() * (kernel_values_.size() > 0 ? 2 : 1);
  const double unit = as_real(count_positive(weights)) / weights.sum();
  return fit_all(weights, [&](Index k, const PairData& data, const Runtime& runtime) {
    return by_cost(data, cost * unit, each, starts[k], runtime);
  });
}

PairFits PairSolver::fit_all(const Vector& weights, const Solve& solve) const {
  std::vector<PairFit> fits(pairs_.size());
  std::vector<std::optional<NoMargin>> failures(pairs_.size());
  const Runtime inner = runtime_.nested();
  std::atomic<Index> done{0};
  runtime_.parallel(length(pairs_), [&](Index k) {
    const Rows& first = places_[pairs_[k].first];
    const Rows& second = places_[pairs_[k].second];
    PairData data;
    std::merge(first.begin(), first.end(), second.begin(), second.end(),
               std::back_inserter(data.places));
    for (const Index place : data.places) data.rows.push_back(rows_[place]);
    if (table_.x.sparse) {
      data.sparse.emplace(table_.x, data.rows);
    } else {
      data.points = points(data.rows);
    }
    data.side = Vector::NullaryExpr(length(data.rows), [&](Index i) {
      return table_.response.level(data.rows[i]) == pairs_[k].second ? 1.0 : -1.0;
    });
    data.weights = pick(weights, data.rows);
    try {
      const bool both = lighter_class(data.side, data.weights) > 0;
      fits[k] = both ? solve(k, data, inner) : PairFit::level(data);
    } catch (const NoMargin& failure) {
      fits[k] = PairFit::level(data);
      if (spec_.influence) failures[k].emplace(failure).pair = k;
    }
    runtime_.report(as_real(++done) / as_real(length(pairs_)));
  });
  // In order, so that the error does not depend on the threads.
  for (const auto& failure : failures) {
    if (failure) throw NoMargin(*failure);
  }
  return assemble(fits);
}

PairSolver::PairFit PairSolver::by_influence(const PairData& data,
                                             const std::function<void(TwoClass&)>& fit,
                                             const Runtime& runtime) const {
  ClassifierSpec spec = spec_;
  spec.limits.cache_mb /= runtime_.threads();
  TwoClass pair(data.sparse ? Columns(*data.sparse) : Columns::of(data.points), data.side, spec,
                runtime);
  fit(pair);
  PairFit found;
  found.boundary = pair.boundary(data.weights);
  found.predictor = pair.predictor();
  found.take_support(data, pair.solution(), 1);
  // Only a solver that was cut short leaves no margin.
  found.rescale(found.boundary.half_width > 0 ? 1 / found.boundary.half_width : 1);
  return found;
}

PairSolver::PairFit PairSolver::by_cost(const PairData& data, double cost, const Limits& limits,
                                        Solution& start, const Runtime& runtime) const {
  // The first row's class is solved for as the positive one, whatever the order of the levels.
  const double turn = data.side[0];
  const Vector side = turn * data.side;
  const Problem problem{side, cost * data.weights, side, {}};
  PairFit found;
  if (spec_.model.rank > 0) {
    const auto engine =
        make_engine(Columns::of(data.points), data.weights, spec_.model, runtime, &side);
    start = engine->solve(problem, limits, nullptr);
    found.predictor = engine->predictor(start);
  } else {
    const SharedValues shared{kernel_values_.size() > 0 ? &kernel_values_ : nullptr, &data.places};
    Expansion expansion(spec_.model.kernel, data.points, shared);
    start = solve_kernel({problem, spec_.model.kernel, data.points, shared}, limits,
                         start.dual.size() > 0 ? &start : nullptr, expansion, runtime);
    found.predictor.coefficients = pick(start.dual, positive_rows(start.dual.cwiseAbs()));
  }
  found.predictor.intercept = start.intercepts[0];
  found.rescale(turn);
  // Dividing by each class's total of the dual values gives the solution of (P2).
  const double half_width = 2 / std::max(start.dual.lpNorm<1>(), kUnitRoundoff);
  found.take_support(data, start, turn * half_width);
  Boundary& boundary = found.boundary;
  boundary.k = 1 / (half_width * cost);
  boundary.source = InfluenceSource::kCrossValidation;
  boundary.lower = (-1 - found.predictor.intercept) * half_width;
  boundary.upper = (1 - found.predictor.intercept) * half_width;
  boundary.half_width = half_width;
  boundary.norm = start.norm * half_width;
  return found;
}

PairFits PairSolver::assemble(const std::vector<PairFit>& fits) const {
  PairFits all;
  Solution& total = all.solution;
  total.dual = Vector::Zero(table_.rows());
  double worst_gap = 0;
  for (const PairFit& fit : fits) {
    all.boundaries.push_back(fit.boundary);
    for (Index k = 0; k < length(fit.support); ++k)
      total.dual[fit.support[k]] += std::abs(fit.dual[k]);
    total.norm = std::hypot(total.norm, fit.boundary.norm);
    total.iterations += fit.iterations;
    if (!(fit.certificate.relative_gap() <= worst_gap)) worst_gap = fit.certificate.relative_gap();
  }
  const double objective = -0.5 * total.norm * total.norm;
  total.certificate = {objective, -worst_gap * objective, 0};

  PairFunctions& functions = all.functions;
  functions = {
      table_.response.levels, spec_.model.kernel, scaling_, {}, Vector(length(fits)), {}, {}, {}};
  const bool on_rows = !spec_.model.linear() && spec_.model.rank == 0;
  const Rows support = on_rows ? positive_rows(total.dual) : Rows();
  Index landmarks = 0;
  for (const PairFit& fit : fits) landmarks += on_rows ? 0 : fit.predictor.centres.rows();
  functions.centres = on_rows ? points(support) : Matrix(landmarks, table_.x.cols());
  std::vector<std::tuple<Index, Index, double>> terms;
  for (Index pair = 0, first = 0; pair < length(fits); ++pair) {
    const Predictor& predictor = fits[pair].predictor;
    functions.intercepts[pair] = predictor.intercept;
    for (Index k = 0; k < predictor.coefficients.size(); ++k) {
      const Index source =
          on_rows ? std::lower_bound(support.begin(), support.end(), fits[pair].support[k]) -
                        support.begin()
                  : first + k;
      terms.emplace_back(source, pair, predictor.coefficients[k]);
    }
    if (on_rows || predictor.centres.rows() == 0) continue;
    functions.centres.middleRows(first, predictor.centres.rows()) = predictor.centres;
    first += predictor.centres.rows();
  }
  std::sort(terms.begin(), terms.end());
  functions.coefficients.resize(length(terms));
  for (const auto& [source, pair, coefficient] : terms) {
    functions.coefficients[length(functions.sources)] = coefficient;
    functions.sources.push_back(source);
    functions.pairs.push_back(pair);
  }
  return all;
}

}  // namespace svrtrim
