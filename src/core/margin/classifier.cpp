#include "core/margin/classifier.h"

#include <algorithm>
#include <utility>

#include "core/data/row_order.h"
#include "core/model/sparse_engine.h"

namespace svrtrim {
namespace {

// The rows that a fit holds out to calibrate its probabilities, or a fifth if that is fewer.
constexpr Index kFoldRows = 1500;

class TwoClasses : public Classifier {
 public:
  TwoClasses(const Table& table, const ClassifierSpec& spec, const Runtime& runtime)
      : table_(table), spec_(spec), runtime_(runtime) {}

  void fit(const Vector& weights) override {
    if (pair_) {
      pair_->refit(in_order(weights), first_weights_, fits[0].boundaries[0]);
    } else {
      pair_ = prepare(weights);
      first_weights_ = in_order(weights);
      pair_->fit(first_weights_);
    }
    Classification& found = fits.emplace_back();
    found.boundaries = {pair_->boundary(first_weights_)};
    found.half_width = found.boundaries[0].half_width;
    found.decisions = as_given(pair_->decisions());
    found.predictor = pair_->predictor();
    const Solution& solution = pair_->solution();
    found.solution = {{},
                      {0, 0},
                      {},
                      as_given(solution.dual),
                      solution.norm,
                      solution.certificate,
                      solution.iterations,
                      solution.rank};
  }

 private:
  std::unique_ptr<TwoClass> prepare(const Vector& weights) {
    Columns x = table_.x;
    // Folds and landmarks are drawn by position, and only a narrow linear fit has neither.
    if (!spec_.model.linear() || needs_first_order(x) || x.cols() + 1 >= count_positive(weights)) {
      order_ = canonical_order(table_, weights, runtime_);
      for (Index i = 0; i < x.rows; ++i) {
        if (weights[i] == 0) order_.push_back(i);
      }
      x = ordered_.emplace(table_.x, order_);
    }
    const Vector side = Vector::NullaryExpr(
        x.rows, [&](Index i) { return table_.response.level(i) == 1 ? 1.0 : -1.0; });
    return std::make_unique<TwoClass>(x, in_order(side), spec_, runtime_);
  }

  Vector in_order(const Vector& values) const {
    return order_.empty() ? values : pick(values, order_);
  }

  Vector as_given(const Vector& values) const {
    Vector given = values;
    for (Index k = 0; k < length(order_); ++k) given[order_[k]] = values[k];
    return given;
  }

  const Table& table_;
  ClassifierSpec spec_;
  const Runtime& runtime_;
  Rows order_;  // Empty if the rows are fitted as they lie.
  std::optional<ColumnsCopy> ordered_;
  Vector first_weights_;
  std::unique_ptr<TwoClass> pair_;
};

class ManyClasses : public Classifier {
 public:
  ManyClasses(const Table& table, const Vector& weights, const ClassifierSpec& spec,
              const Runtime& runtime)
      : table_(table),
        rows_(canonical_order(table, weights, runtime)),
        spec_(spec),
        runtime_(runtime) {}

  void fit(const Vector& weights) override {
    if (!solver_) prepare(weights);
    Classification found;
    PairFits pairs;
    if (by_cost()) {
      // Removed rows are held out too, so that the probabilities allow for wrong labels.
      const Index folds = std::max(kSearchFolds, length(rows_) / kFoldRows);
      found.held_out =
          hold_out(*solver_, table_, weights, some_folds(table_.response, rows_, folds), cost_,
                   spec_.limits, starts_, runtime_);
      pairs = solver_->fit_by_cost(weights, cost_, spec_.limits, starts_[0]);
    } else if (fits.empty()) {
      pairs = solver_->fit_by_influence(weights);
    } else {
      pairs = solver_->refit_by_influence(weights, first_weights_, fits[0].boundaries);
    }
    found.decisions = pairs.functions.scores(table_.x, runtime_);
    found.boundaries = std::move(pairs.boundaries);
    found.solution = std::move(pairs.solution);
    found.functions = std::move(pairs.functions);
    fits.push_back(std::move(found));
  }

 private:
  // A kernel could separate any labels, so the paper's criterion cannot choose k for it.
  bool by_cost() const { return !spec_.model.linear() && !spec_.influence; }

  void prepare(const Vector& weights) {
    first_weights_ = weights;
    Scaling scaling = Scaling::identity(table_.x.cols());
    ModelSpec& model = spec_.model;
    if (!model.linear()) {
      const Rows rows = canonical_order(table_, weights, runtime_);
      const KernelInputs inputs = kernel_inputs(Columns::of(table_.x.gather(rows)),
                                                pick(weights, rows), model.scale, runtime_);
      scaling = inputs.scaling;
      if (model.choose_gamma) model.kernel.gamma = inputs.unit_gamma;
      if (by_cost() || (model.choose_gamma && model.kernel.type == KernelType::kRbf)) {
        const ValidatedChoice choice =
            cross_validate_pairs(table_, rows, weights, scaling, spec_, runtime_);
        cost_ = choice.setting;
        model.kernel.gamma = choice.gamma;
      }
    }
    solver_ = std::make_unique<PairSolver>(table_, rows_, scaling, spec_, runtime_);
  }

  const Table& table_;
  Rows rows_;
  ClassifierSpec spec_;
  const Runtime& runtime_;
  Vector first_weights_;
  double cost_ = 0;
  std::unique_ptr<PairSolver> solver_;
  std::vector<std::vector<Solution>> starts_{1};
};

}  // namespace

std::unique_ptr<Classifier> make_classifier(const Table& table, const Vector& weights,
                                            const ClassifierSpec& spec, const Runtime& runtime) {
  if (table.response.levels == 2) return std::make_unique<TwoClasses>(table, spec, runtime);
  return std::make_unique<ManyClasses>(table, weights, spec, runtime);
}

}  // namespace svrtrim
