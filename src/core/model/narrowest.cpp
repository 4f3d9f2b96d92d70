#include "core/model/narrowest.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/data/quantiles.h"
#include "core/data/sampling.h"

namespace svrtrim {
namespace {

// With this much weight on the width, the penalty only breaks ties between hyperplanes.
constexpr double kLinearEmphasis = 1e8;
constexpr double kLargestKernelEmphasis = 1e6;
constexpr int kBisections = 14;

// Each row bounds the tube from above, and a copy of it from below. Only a few rows touch the
// tube, so the problem is solved on a working set that gains the worst of the others.
class TubeSolver {
 public:
  TubeSolver(const Columns& x, const Vector& y, const Vector& weights, const ModelSpec& model,
             const Limits& limits, const Runtime& runtime)
      : x_(x),
        y_(y),
        weights_(weights),
        model_(model),
        limits_(limits),
        runtime_(runtime),
        batch_(std::max<Index>(200, 4 * x.cols())),
        working_(sample_rows(weights, batch_)) {}

  // Minimises |w|^2 / 2 + emphasis * width.
  Tube solve(double emphasis) {
    for (;;) {
      Tube tube = solve_working_set(emphasis);
      Vector misfit = (y_ - tube.solution.fitted).cwiseAbs();
      const double half_width = pick(misfit, working_).maxCoeff();
      const Rows outside = rows_where(y_.size(), [&](Index i) {
        return weights_[i] > 0 && misfit[i] > half_width * (1 + 1e-9) + 1e-12;
      });
      if (outside.empty()) return tube;
      const Rows order = ascending_order(-pick(misfit, outside));
      for (Index k = 0; k < std::min(batch_, length(order)); ++k)
        working_.push_back(outside[order[k]]);
    }
  }

 private:
  Tube solve_working_set(double emphasis) const {
    const Index count = length(working_);
    Rows doubled = working_;
    doubled.insert(doubled.end(), working_.begin(), working_.end());
    runtime_.require_memory(16 * as_real(count) * as_real(x_.cols()));
    Matrix points = x_.gather(doubled);
    Problem problem;
    problem.y = pick(y_, doubled);
    // Dual values sum to the emphasis, so this bound never binds.
    problem.cost = Vector::Constant(2 * count, 2 * emphasis);
    problem.side = Vector::Ones(2 * count);
    problem.side.tail(count).array() = -1;
    problem.intercepts = Intercepts::kPerSide;
    problem.totals = {emphasis, -emphasis};
    if (!model_.intercept) {
      // A tube about a function with no intercept is the tube about the data and its mirror image.
      points.bottomRows(count) *= -1;
      problem.y.tail(count) *= -1;
      problem.side.setOnes();
      problem.intercepts = Intercepts::kShared;
      problem.totals = {2 * emphasis, 0};
      problem.cost *= 2;
    }
    const auto engine = make_engine(Columns::of(points), Vector::Ones(2 * count), model_, runtime_);
    const Solution found = engine->solve(problem, limits_, nullptr);

    Tube tube{engine->predictor(found), found};
    if (model_.intercept) tube.predictor.intercept += found.intercepts.mean();
    tube.solution.fitted = tube.predictor.predict(x_, runtime_);
    tube.solution.dual = Vector::Zero(y_.size());
    for (Index k = 0; k < 2 * count; ++k) {
      tube.solution.dual[doubled[k]] +=
          k < count || model_.intercept ? found.dual[k] : -found.dual[k];
    }
    return tube;
  }

  const Columns& x_;
  const Vector& y_;
  const Vector& weights_;
  ModelSpec model_;
  const Limits& limits_;
  const Runtime& runtime_;
  Index batch_;
  Rows working_;
};

// |w| grows with the emphasis, so bisection finds the most emphasis that keeps it within bounds.
Tube narrowest_within(TubeSolver& solver, double largest_norm) {
  double low = 1e-6;
  double high = kLargestKernelEmphasis;
  Tube best = solver.solve(low);
  for (int step = 0; step < kBisections; ++step) {
    const double middle = std::sqrt(low * high);
    Tube tube = solver.solve(middle);
    if (tube.solution.norm > largest_norm) {
      high = middle;
    } else {
      low = middle;
      best = std::move(tube);
    }
  }
  return best;
}

}  // namespace

Tube narrowest_tube(const RegressionData& data, const Vector& weights, const ModelSpec& model,
                    double largest_norm, const Limits& limits, const Runtime& runtime) {
  const ResponseScale scale(data.y, weights, model.intercept, runtime);
  const Vector y = scale.standardise(data.y);
  Tube tube;
  ModelSpec working = model;
  working.scale = model.linear();
  working.rank = 0;
  if (model.linear()) {
    tube = TubeSolver(data.x, y, weights, working, limits, runtime).solve(kLinearEmphasis);
  } else {
    // The kernel must see the whole data's scaling, not the working set's.
    const Scaling scaling = kernel_inputs(data.x, weights, model.scale, runtime).scaling;
    Matrix points(data.x.rows, data.x.cols());
    StandardisedColumns(data.x, scaling).load({}, points);
    const Columns columns = Columns::of(points);
    TubeSolver solver(columns, y, weights, working, limits, runtime);
    tube = narrowest_within(solver, largest_norm / scale.spread);
    tube.predictor.scaling = scaling;
  }
  tube.predictor.coefficients *= scale.spread;
  tube.predictor.intercept = scale.centre + scale.spread * tube.predictor.intercept;
  tube.solution.fitted = scale.centre + scale.spread * tube.solution.fitted.array();
  tube.solution.dual *= scale.spread;
  tube.solution.norm *= scale.spread;
  return tube;
}

}  // namespace svrtrim
