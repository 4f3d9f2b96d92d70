#include "core/explain/row_check.h"

#include "core/explain/priors.h"

namespace svrtrim {

RowCheck::RowCheck(const SheetModel& model)
    : model_(model),
      regressions_(model.precision_),
      codes_(model.factors_.size()),
      factors_(model.spread_covariates()) {
  for (Index k = 0; k < length(codes_); ++k) {
    factors_[Covariates::kFirstVariable + k].codes = &codes_[k];
  }
}

void RowCheck::load(Index row) {
  const auto& positions = model_.positions_;
  const auto found =
      std::lower_bound(positions.begin(), positions.end(), std::pair<Index, Index>(row, 0));
  const bool learnt = found != positions.end() && found->first == row;
  load(row, learnt ? found->second : RowRegressions::kNewRow, model_.sheet_.row(row));
}

void RowCheck::load_trusted(Index position) {
  if (position == RowRegressions::kNewRow) {
    load(0, position, Vector::Zero(model_.sheet_.cols()));
  } else {
    load(model_.sample_[position], position, model_.trusted_.row(position).transpose());
  }
}

void RowCheck::load(Index row, Index position, Vector values) {
  row_ = row;
  position_ = position;
  values_ = recorded_ = std::move(values);
  missing_ = rows_where(values_.size(), [&](Index j) { return std::isnan(values_[j]); });
  regressions_.load(values_, position);
  read_codes();
}

void RowCheck::read_codes() {
  for (Index k = 0; k < length(codes_); ++k) {
    const Index j = model_.factors_[k];
    codes_[k] = code_of(values_[j], model_.sheet_.columns[j].levels);
  }
}

void RowCheck::change(const std::vector<std::pair<Index, double>>& changes) {
  values_ = recorded_;
  regressions_.reset();
  for (const auto& [j, value] : changes) {
    values_[j] = value;
    regressions_.set(j, value);
  }
  read_codes();
}

double RowCheck::own(Index j) const {
  return position_ == RowRegressions::kNewRow ? kMissing : model_.trusted_(position_, j);
}

ConditionalMean RowCheck::conditional_mean(Index j, Index feature, const Rows& hidden) {
  hidden_ = missing_;
  for (const Index k : hidden) {
    if (!contains(hidden_, k)) hidden_.push_back(k);
  }
  return regressions_.conditional_mean(j, feature, hidden_);
}

Predictive RowCheck::predictive(Index j, const Rows& hidden) {
  return model_.noise(j).predictive(conditional_mean(j, model_.targets_[j], hidden), factors_);
}

// Linear discriminant analysis of the level against the rest, from the regression of its indicator.
// The log odds are halved, since real classes are neither normal nor of one spread.
double RowCheck::label_chance(Index j, const Rows& hidden) {
  const auto level = static_cast<Index>(values_[j]);
  const ConditionalMean given = conditional_mean(j, level, hidden);
  const double share = model_.levels_[j](level, 0);
  const double left = std::min(given.variance / (share * (1 - share)), 1.0);
  const double middle = share * left + (1 - left) / 2;
  const double evidence = (given.mean - middle) / (2 * given.variance * (1 + given.leverage));
  const double chance = share / (share + (1 - share) * std::exp(-evidence));
  return std::max(chance, share * (model_.foretells(j, values_[j]) ? audit_priors::kNegligible
                                                                   : audit_priors::kRareShare));
}

}  // namespace svrtrim
