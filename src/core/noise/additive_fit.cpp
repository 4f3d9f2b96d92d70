#include "core/noise/additive_fit.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <tuple>
#include <utility>

#include "core/data/sampling.h"
#include "core/noise/effect_forms.h"
#include "core/noise/knots.h"

namespace svrtrim {
namespace {

// With more levels than this, a cut to 1,000 rows would leave each too few to show its spread.
constexpr double kManyLevels = 50;

// Stands for a covariate whatever its place, its units or the names of its levels.
std::uint64_t signature(const std::vector<int>& cells) {
  std::uint64_t sum = 0;
  for (Index i = 2; i < std::min<Index>(length(cells), 500); ++i) {
    sum +=
        (cells[i] == cells[i - 1] ? hash(i, 1) : 0) + (cells[i] == cells[i - 2] ? hash(i, 2) : 0);
  }
  return sum;
}

}  // namespace

// The rows' state in a sweep is a column for each, with the mean and the variance of its fit.
struct AdditiveFit::Placement {
  std::vector<int> cell;
  Array share;    // Of the way from the cell's knot to the next. Empty for a factor.
  Vector scores;  // Of the knots, as quantiles of a normal variable.
  std::uint64_t signature = 0;

  bool is_curve() const { return share.size() > 0; }

  void along(const Vector& knots, const double* values, Index rows) {
    cell.resize(rows);
    share.resize(rows);
    Vector counts = Vector::Zero(knots.size());
    const KnotSearch search(knots);
    for (Index i = 0; i < rows; ++i) {
      const auto [k, part] = search.locate(values[i]);
      cell[i] = k;
      share[i] = part;
      counts[k] += 1 - part;
      counts[k + 1] += part;
    }
    scores.resize(counts.size());
    double below = 0;
    for (Index k = 0; k < counts.size(); below += counts[k++]) {
      const double rank = below + counts[k] / 2;
      // The logit over 1.7 is close to the normal quantile.
      scores[k] = std::log(rank / (as_real(rows) - rank)) / 1.7;
    }
  }

  // Of the response less the fit without this effect, whose values are `own`.
  EffectSums sums(const Array& response, const Array& precision, const Eigen::Array2Xd& state,
                  const Vector& own) const {
    const Index count = own.size();
    EffectSums sums{Vector::Zero(count), Vector::Zero(count - 1), Vector::Zero(count)};
    if (is_curve()) {
      // For the two ends of each cell: the squares, the response and the products.
      Eigen::Array<double, 6, kMostKnots> ends = decltype(ends)::Zero();
      for (Index i = 0; i < length(cell); ++i) {
        const Eigen::Array2d shares(1 - share[i], share[i]);
        const Eigen::Array2d weights = precision[i] * shares;
        auto end = ends.col(cell[i]);
        end.head<2>() += weights * shares;
        end.segment<2>(2) += weights * (response[i] - state(0, i));
        end[4] += weights[0] * shares[1];
      }
      for (Index k = 0; k + 1 < count; ++k) {
        sums.diagonal.segment<2>(k).array() += ends.col(k).head<2>();
        sums.response.segment<2>(k).array() += ends.col(k).segment<2>(2);
        sums.beside[k] = ends(4, k);
        sums.response.segment<2>(k) += sums.beside[k] * own.segment<2>(k).reverse();
      }
    } else {
      for (Index i = 0; i < length(cell); ++i) {
        sums.diagonal[cell[i]] += precision[i];
        sums.response[cell[i]] += precision[i] * (response[i] - state(0, i));
      }
    }
    sums.response += sums.diagonal.cwiseProduct(own);
    return sums;
  }

  // `values` has a column for each knot or level.
  void add(const Eigen::Array2Xd& values, Eigen::Array2Xd& state) const {
    // Local copies, since for all the compiler knows a store might change the members.
    const int* const cells = cell.data();
    const double* const shares = share.data();
    const Index rows = length(cell);
    const Eigen::Map<const Eigen::Array2Xd> at(values.data(), 2, values.cols());
    Eigen::Map<Eigen::Array2Xd> to(state.data(), 2, rows);
    if (!is_curve()) {
      for (Index i = 0; i < rows; ++i) to.col(i) += at.col(cells[i]);
      return;
    }
    for (Index i = 0; i < rows; ++i) {
      const Eigen::Array2d low = at.col(cells[i]);
      to.col(i) += low + shares[i] * (at.col(cells[i] + 1) - low);
    }
  }
};

AdditiveFit::AdditiveFit(const Variables& covariates, std::vector<EffectPrior> priors, Index rows,
                         const AdditiveFit* other, Index shared)
    : effects_(covariates.size()),
      mean_(Array::Zero(rows)),
      left_out_mean_(mean_),
      left_out_variance_(mean_) {
  for (Index j = 0; j < length(covariates); ++j) {
    effects_[j].term.covariate = j;
    effects_[j].prior = priors[j];
    const Index from_end = length(covariates) - j;
    const Effect* same = from_end <= shared ? &other->effects_.end()[-from_end] : nullptr;
    if (same != nullptr && same->placement && priors[j].presence > 0 &&
        covariates[j].values != nullptr) {
      Term& term = effects_[j].term;
      term.knots = same->term.knots;
      term.variance = term.mean = Vector::Zero(term.knots.size());
      effects_[j].placement = same->placement;
    } else {
      place_knots(j, covariates[j]);
    }
  }
}

void AdditiveFit::place_knots(Index covariate, const Variable& values) {
  Effect& effect = effects_[covariate];
  Term& term = effect.term;
  const Index rows = mean_.size();
  if (const Placement* old = effect.placement.get()) {
    for (Index i = 0; i < rows; ++i) {
      const double* at = &term.mean[old->cell[i]];
      mean_[i] -= old->is_curve() ? at[0] + old->share[i] * (at[1] - at[0]) : at[0];
    }
  }
  effect.placement.reset();
  term.mean.resize(0);
  if (effect.prior.presence == 0 || (values.values == nullptr && values.levels < 2)) return;
  const auto placed = std::make_shared<Placement>();
  if (values.is_factor()) {
    for (Index i = 0; i < rows; ++i) placed->cell.push_back(static_cast<int>(values.level(i)));
  } else {
    term.knots = choose_knots(values.values, rows);
    if (term.knots.size() < 2) return;
    placed->along(term.knots, values.values, rows);
  }
  placed->signature = signature(placed->cell);
  effect.placement = placed;
  term.variance = term.mean = Vector::Zero(values.is_factor() ? values.levels : term.knots.size());
}

void AdditiveFit::shift(double by) {
  level_.mean += by;
  mean_ += by;
  left_out_mean_ += by;
}

void AdditiveFit::sweep(const Array& response, const Array& precision, double share) {
  const double total = precision.sum();
  if (!(total > 0)) return;
  level_.variance = 1 / total;
  // Sweeps stop short of convergence, so their order must not be that of the columns.
  std::vector<std::tuple<double, std::uint64_t, Index>> order;
  for (const Effect& effect : effects_) {
    if (!effect.placement) continue;
    order.emplace_back(-effect.prior.presence, effect.placement->signature, effect.term.covariate);
  }
  std::sort(order.begin(), order.end());
  Eigen::Array2Xd state(2, mean_.size());
  state.row(0) = mean_;
  state.row(1) = level_.variance;
  Eigen::Array2Xd change;
  Array spared = Array::Zero(mean_.size());  // What that adds to a row's leverage, per precision.
  for (const auto& next : order) {
    Effect& effect = effects_[std::get<2>(next)];
    Term& term = effect.term;
    const Placement& placed = *effect.placement;
    EffectSums sums = placed.sums(response, precision, state, term.mean);
    const double worth = std::clamp(as_real(term.mean.size()) / kManyLevels, 1.0, 1 / share);
    sums.diagonal *= worth;
    sums.response *= worth;
    change.resize(2, term.mean.size());
    change.row(0) = -term.mean;
    if (placed.is_curve()) {
      average_curves(sums, effect.prior, placed.scores, term);
    } else {
      average_levels(sums, effect.prior, term);
    }
    change.row(0) += term.mean.array().transpose();
    change.row(1) = term.variance;
    placed.add(change, state);
    for (Index i = 0; worth > 1 && i < spared.size(); ++i) {
      spared[i] += (worth - 1) * term.variance[placed.cell[i]];
    }
  }
  mean_ = state.row(0);
  const Array variance = state.row(1);
  shift((precision * (response - mean_)).sum() / total);
  // The variances of the effects were found one by one, so their sum can overstate a leverage.
  const Array leverage = ((variance + spared) * precision).min(0.75);
  left_out_mean_ = mean_ - leverage / (1 - leverage) * (response - mean_);
  left_out_variance_ = (variance - level_.variance) / (1 - leverage);
}

Additive AdditiveFit::model() const {
  Additive model{level_, {}};
  for (const Effect& effect : effects_) {
    const Term& term = effect.term;
    if (term.mean.size() == 0) continue;
    const double negligible = 0.1 * effect.prior.size;
    if ((term.mean.cwiseAbs2() + term.variance).maxCoeff() > negligible * negligible) {
      model.terms.push_back(term);
    }
  }
  return model;
}

}  // namespace svrtrim
