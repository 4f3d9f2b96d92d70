#include "core/noise/additive.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <tuple>
#include <utility>

#include "core/data/sampling.h"
#include "core/noise/effect_forms.h"

namespace svrtrim {
namespace {

// The knot at or below a value, and the value's share of the way to the next.
std::pair<int, double> locate(const Vector& knots, double value) {
  int k = 0;
  for (Index next = 1; next + 1 < knots.size(); ++next) k += static_cast<int>(knots[next] <= value);
  return {k, std::clamp((value - knots[k]) / (knots[k + 1] - knots[k]), 0.0, 1.0)};
}

// Every value if there are few. Otherwise the deciles, with one more in each tail.
Vector choose_knots(const std::vector<double>& sorted) {
  const double last = as_real(length(sorted) - 1);
  const auto at = [&](double share) { return sorted[std::lround(share * last)]; };
  const double same = 1e-9 * (at(0.9) - at(0.1)) + 1e-12 * std::abs(at(0.5));
  std::vector<double> knots;
  const auto add = [&](double value) {
    if (knots.empty() || value > knots.back() + same) knots.push_back(value);
  };
  for (auto value = sorted.begin(); value != sorted.end() && length(knots) <= kMostKnots; ++value) {
    add(*value);
  }
  if (length(knots) > kMostKnots) {
    knots.clear();
    for (const double share : {0.0, 0.02, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.98, 1.0}) {
      add(at(share));
    }
  }
  return Eigen::Map<const Vector>(knots.data(), length(knots));
}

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

Estimate Additive::at(const Variables& covariates, Index i) const {
  Estimate sum{level.mean, 0};
  for (const Term& term : terms) {
    const Variable& covariate = covariates[term.covariate];
    if (covariate.is_factor()) {
      sum.mean += term.mean[covariate.level(i)];
      sum.variance += term.variance[covariate.level(i)];
    } else if (covariate.values != nullptr && !std::isnan(covariate.values[i])) {
      const auto [k, share] = locate(term.knots, covariate.values[i]);
      sum.mean += term.mean[k] + share * (term.mean[k + 1] - term.mean[k]);
      sum.variance += term.variance[k] + share * (term.variance[k + 1] - term.variance[k]);
    }
  }
  return sum;
}

// One line for each knot or level: its covariate, knot, mean and variance.
void Additive::save(const std::string& name, Record& record) const {
  Matrix lines(0, 4);
  for (const Term& term : terms) {
    const Index count = term.mean.size();
    lines.conservativeResize(lines.rows() + count, 4);
    lines.bottomRows(count) << Vector::Constant(count, as_real(term.covariate)),
        term.knots.size() > 0 ? term.knots : Vector::Zero(count), term.mean, term.variance;
  }
  record.set(name + "_level", Eigen::Vector2d(level.mean, level.variance));
  record.set(name + "_terms", std::move(lines));
}

Additive Additive::load(const std::string& name, const Record& record,
                        const Variables& covariates) {
  const Vector level = record.vector(name + "_level", 2);
  const Matrix& lines = record.matrix(name + "_terms", Record::kAnySize, 4);
  Additive model{{level[0], level[1]}, {}};
  for (Index first = 0, count = 0; first < lines.rows(); first += count) {
    const double covariate = lines(first, 0);
    if (!(covariate >= 0 && covariate < as_real(length(covariates)))) throw Damaged(name);
    for (count = 1; first + count < lines.rows() && lines(first + count, 0) == covariate;) ++count;
    const auto part = lines.middleRows(first, count);
    model.terms.push_back({static_cast<Index>(covariate), part.col(1), part.col(2), part.col(3)});
    if (count < std::max<Index>(covariates[model.terms.back().covariate].levels, 2)) {
      throw Damaged(name);
    }
  }
  return model;
}

template <typename Visit>
void AdditiveFit::Effect::for_each(const Vector& values, Visit visit) const {
  const int next = share.size() > 0 ? 1 : 0;
  for (Index i = 0; i < length(cell); ++i) {
    const double low = values[cell[i]];
    visit(i, next == 0 ? low : low + share[i] * (values[cell[i] + next] - low));
  }
}

AdditiveFit::AdditiveFit(const Variables& covariates, std::vector<EffectPrior> priors, Index rows)
    : effects_(covariates.size()),
      mean_(Array::Zero(rows)),
      left_out_mean_(mean_),
      left_out_variance_(mean_) {
  for (Index j = 0; j < length(covariates); ++j) {
    effects_[j].term.covariate = j;
    effects_[j].prior = priors[j];
    place_knots(j, covariates[j]);
  }
}

void AdditiveFit::place_knots(Index covariate, const Variable& values) {
  Effect& effect = effects_[covariate];
  Term& term = effect.term;
  effect.for_each(term.mean, [&](Index i, double old) { mean_[i] -= old; });
  effect.cell.clear();
  term.mean.resize(0);
  if (effect.prior.presence == 0 || (values.values == nullptr && values.levels < 2)) return;
  const Index rows = mean_.size();
  if (values.is_factor()) {
    for (Index i = 0; i < rows; ++i) effect.cell.push_back(static_cast<int>(values.level(i)));
    term.variance = term.mean = Vector::Zero(values.levels);
    return;
  }
  std::vector<double> sorted(values.values, values.values + rows);
  std::sort(sorted.begin(), sorted.end());
  term.knots = choose_knots(sorted);
  if (term.knots.size() < 2 || !std::isfinite(sorted.back() - sorted.front())) return;
  effect.cell.resize(rows);
  effect.share.resize(rows);
  Vector counts = Vector::Zero(term.knots.size());
  for (Index i = 0; i < rows; ++i) {
    std::tie(effect.cell[i], effect.share[i]) = locate(term.knots, values.values[i]);
    counts[effect.cell[i]] += 1 - effect.share[i];
    counts[effect.cell[i] + 1] += effect.share[i];
  }
  effect.scores.resize(counts.size());
  double below = 0;
  for (Index k = 0; k < counts.size(); below += counts[k++]) {
    const double rank = below + counts[k] / 2;
    // The logit over 1.7 is close to the normal quantile.
    effect.scores[k] = std::log(rank / (as_real(rows) - rank)) / 1.7;
  }
  term.variance = term.mean = Vector::Zero(counts.size());
}

void AdditiveFit::shift(double by) {
  level_.mean += by;
  mean_ += by;
  left_out_mean_ += by;
}

void AdditiveFit::sweep(const Array& response, const Array& precision, bool hold_effects) {
  const double total = precision.sum();
  if (!(total > 0)) return;
  level_.variance = 1 / total;
  complexity_ = 0;
  Array variance = Array::Constant(mean_.size(), level_.variance);
  // Sweeps stop short of convergence, so their order must not be that of the columns.
  std::vector<std::tuple<double, std::uint64_t, Index>> order;
  for (const Effect& effect : effects_) {
    if (hold_effects || effect.cell.empty()) continue;
    order.emplace_back(-effect.prior.presence, signature(effect.cell), effect.term.covariate);
  }
  std::sort(order.begin(), order.end());
  for (const auto& next : order) {
    Effect& effect = effects_[std::get<2>(next)];
    Term& term = effect.term;
    const Index count = term.mean.size();
    const bool curve = effect.share.size() > 0;
    EffectSums sums{Vector::Zero(count), Vector::Zero(count - 1), Vector::Zero(count)};
    effect.for_each(term.mean, [&](Index i, double old) {
      mean_[i] -= old;
      const int k = effect.cell[i];
      const double share = curve ? effect.share[i] : 0;
      const double near = precision[i] * (1 - share);
      sums.diagonal[k] += near * (1 - share);
      sums.response[k] += near * (response[i] - mean_[i]);
      if (!curve) return;
      sums.beside[k] += near * share;
      sums.diagonal[k + 1] += precision[i] * share * share;
      sums.response[k + 1] += precision[i] * share * (response[i] - mean_[i]);
    });
    complexity_ += curve ? average_curves(sums, effect.prior, effect.scores, term)
                         : average_levels(sums, effect.prior, term);
    effect.for_each(term.mean, [&](Index i, double value) { mean_[i] += value; });
    effect.for_each(term.variance, [&](Index i, double value) { variance[i] += value; });
  }
  shift((precision * (response - mean_)).sum() / total);
  // The variances of the effects were found one by one, so their sum can overstate a leverage.
  const Array leverage = (variance * precision).min(0.75);
  complexity_ += leverage.sum() - 1;
  left_out_mean_ = mean_ - leverage / (1 - leverage) * (response - mean_);
  left_out_variance_ = (variance - level_.variance) / (1 - leverage);
}

Additive AdditiveFit::model() const {
  Additive model{level_, {}};
  for (const Effect& effect : effects_) {
    const Term& term = effect.term;
    if (term.mean.size() == 0) continue;
    const double negligible = 0.03 * effect.prior.size;
    if ((term.mean.cwiseAbs2() + term.variance).maxCoeff() > negligible * negligible) {
      model.terms.push_back(term);
    }
  }
  return model;
}

}  // namespace svrtrim
