#include "core/explain/sheet_model.h"

#include "core/data/quantiles.h"

namespace svrtrim {
namespace {

constexpr Index kFewestValues = 8;
constexpr Index kRowsPerFeature = 6;
// Features beyond a column's first: for one column, and for all together.
constexpr Index kMostExtra = 7;
constexpr Index kExtraInAll = 60;

constexpr int kFillingSteps = 5;
// Zeros that the other columns foretell so well belong to a kind of row, and are no code.
constexpr double kDistinctZeros = 0.3;

Rows present_rows(const VectorView& values) {
  return rows_where(values.size(), [&](Index i) { return !std::isnan(values[i]); });
}

// A missing label is a level of its own.
int code_of(double level, Index levels) {
  return static_cast<int>(std::isnan(level) ? as_real(levels) : level) + 1;
}

// Minus the log likelihood of a typical row, under Laplace noise that is cut off far out.
double scale_loss(const Vector& values, const Vector& means, const Scale& scale) {
  const Array sizes = (values.unaryExpr(scale) - means).array().abs();
  const auto log_slope = [&](double value) { return std::log(scale.slope(value)); };
  return std::log(sizes.min(quantile(sizes, 0.95)).mean() + 1e-300) -
         values.unaryExpr(log_slope).mean();
}

}  // namespace

SheetModel::SheetModel(const Sheet& sheet, Rows sample, const Runtime& runtime)
    : sheet_(sheet),
      sample_(std::move(sample)),
      cells_(length(sample_), sheet.cols()),
      factors_(rows_where(sheet.cols(), [&](Index j) { return sheet.columns[j].is_factor(); })),
      judged_(sheet.cols()),
      targets_(sheet.cols()),
      noise_(sheet.cols()) {
  for (Index k = 0; k < length(sample_); ++k) {
    cells_.row(k) = sheet.row(sample_[k]);
    positions_.emplace_back(sample_[k], k);
  }
  std::sort(positions_.begin(), positions_.end());
  for (Index j = 0; j < sheet.cols(); ++j) {
    judged_[j] = sheet.is_number(j) && length(present_rows(cells_.col(j))) >= kFewestValues;
  }
  Cells far = far_cells(runtime);
  choose_bases(far, runtime);
  keep_true_zeros(far, runtime);
  refit(far, far, runtime);
}

SheetModel::Cells SheetModel::far_cells(const Runtime& runtime) const {
  Cells far = cells_.array().abs() >= 1e100;
  for (Index j = 0; j < cells_.cols(); ++j) {
    if (sheet_.columns[j].is_factor()) continue;
    runtime.poll();
    const Rows rows =
        rows_where(cells_.rows(), [&](Index i) { return std::abs(cells_(i, j)) < 1e100; });
    const Flags flags = far_numbers(pick(cells_.col(j), rows));
    for (Index k = 0; k < length(rows); ++k) far(rows[k], j) = flags[k];
  }
  return far;
}

void SheetModel::distrust(const Cells& wrong) {
  trusted_ = wrong.select(kMissing, cells_);
  // Something must be left of a column to judge it by.
  for (Index j = 0; j < cells_.cols(); ++j) {
    if (2 * length(present_rows(trusted_.col(j))) >= kFewestValues) continue;
    trusted_.col(j) = (cells_.col(j).array().abs() < 1e100).select(cells_.col(j), kMissing);
  }
}

void SheetModel::choose_bases(const Cells& wrong, const Runtime& runtime) {
  distrust(wrong);
  const Index numbers = std::max<Index>(cells_.cols() - length(factors_), 1);
  Index spare = cells_.rows() / kRowsPerFeature - numbers;
  for (const Index j : factors_) spare -= sheet_.columns[j].levels - 1;
  const Index most = std::clamp<Index>(kExtraInAll / numbers, 1, kMostExtra);
  const Index extra = std::clamp<Index>(spare / numbers, 0, most);
  std::vector<ColumnBasis> bases;
  for (Index j = 0; j < cells_.cols(); ++j) {
    runtime.poll();
    const Vector values = pick(trusted_.col(j), present_rows(trusted_.col(j)));
    if (sheet_.columns[j].is_factor()) {
      bases.emplace_back(sheet_.columns[j].levels);
    } else if (values.size() == 0) {
      judged_[j] = false;
      bases.emplace_back(Vector::Zero(1), 0);
    } else {
      bases.emplace_back(values, std::min(extra, values.size() / (2 * kRowsPerFeature)));
    }
  }
  relations_ = PrecisionMatrix(std::move(bases));
  relations_.fit(trusted_, kFillingSteps, runtime);
}

void SheetModel::keep_true_zeros(Cells& far, const Runtime& runtime) {
  bool changed = false;
  for (Index j = 0; j < cells_.cols(); ++j) {
    const Rows zeros =
        rows_where(cells_.rows(), [&](Index i) { return far(i, j) && cells_(i, j) == 0; });
    if (length(zeros) < kFewestValues || relations_.distinctness(zeros, {j}) < kDistinctZeros)
      continue;
    for (const Index i : zeros) far(i, j) = false;
    changed = true;
  }
  if (changed) choose_bases(far, runtime);
}

void SheetModel::refit(const Cells& wrong, const Cells& explained, const Runtime& runtime) {
  distrust(wrong);
  relations_.fit(trusted_, kFillingSteps, runtime);
  // For each column, a guess at each row on each scale, and a last one with nothing hidden.
  const Index rows = cells_.rows();
  std::vector<std::vector<ConditionalMean>> guesses(
      cells_.cols(), std::vector<ConditionalMean>((rows + 1) * kMostScales));
  RowCheck check(*this);
  for (Index i = 0; i <= rows; ++i) {
    runtime.poll();
    check.load_trusted(i < rows ? i : RowRelations::kNewRow);
    for (Index j = 0; j < cells_.cols(); ++j) {
      for (Index k = 0; judged_[j] && k < length(relations_.basis(j).scales()); ++k) {
        guesses[j][i * kMostScales + k] = check.guess(j, k, {});
      }
    }
  }
  runtime.parallel(cells_.cols(), [&](Index j) {
    runtime.poll();
    if (judged_[j]) learn_column(j, guesses[j], explained.col(j));
  });
}

void SheetModel::learn_column(Index j, const std::vector<ConditionalMean>& guesses,
                              const Flags& explained) {
  const std::vector<Scale>& scales = relations_.basis(j).scales();
  // A log scale would gain from squeezing zeros together, which says nothing of its fit.
  const Rows telling =
      rows_where(cells_.rows(), [&](Index i) { return std::abs(trusted_(i, j)) > 0; });
  const auto loss = [&](Index k) {
    const Vector means = Vector::NullaryExpr(
        length(telling), [&](Index i) { return guesses[telling[i] * kMostScales + k].mean; });
    return scale_loss(pick(cells_.col(j), telling), means, scales[k]);
  };
  if (!telling.empty()) Vector(Vector::NullaryExpr(length(scales), loss)).minCoeff(&targets_[j]);

  const Rows rows = present_rows(cells_.col(j));
  ColumnSample sample;
  sample.values = pick(cells_.col(j), rows);
  sample.variance = guesses[cells_.rows() * kMostScales + targets_[j]].variance;
  sample.trusted = pick(trusted_.col(j), rows).array() == sample.values.array();
  sample.explained = Flags::NullaryExpr(length(rows), [&](Index k) { return explained[rows[k]]; });
  for (const Index i : rows) sample.guesses.push_back(guesses[i * kMostScales + targets_[j]]);
  for (const Index factor : factors_) {
    const Index levels = sheet_.columns[factor].levels;
    sample.levels.push_back(levels + 1);
    std::vector<int>& codes = sample.codes.emplace_back();
    for (const Index i : rows) codes.push_back(code_of(cells_(i, factor), levels));
  }
  noise_[j] = ColumnNoise(sample, scales[targets_[j]]);
}

RowCheck::RowCheck(const SheetModel& model, Refit refit)
    : model_(model),
      refit_(std::move(refit)),
      relations_(model.relations_),
      codes_(model.factors_.size()),
      factors_(Covariates::kFirstVariable) {
  for (Index k = 0; k < length(codes_); ++k) {
    factors_.push_back({nullptr, &codes_[k], model.sheet_.columns[model.factors_[k]].levels + 1});
  }
}

void RowCheck::load(Index row) {
  const auto& positions = model_.positions_;
  const auto found =
      std::lower_bound(positions.begin(), positions.end(), std::pair<Index, Index>(row, 0));
  const bool learnt = found != positions.end() && found->first == row;
  load(row, learnt ? found->second : RowRelations::kNewRow, model_.sheet_.row(row));
}

void RowCheck::load_trusted(Index position) {
  if (position == RowRelations::kNewRow) {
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
  relations_.load(values_, position);
  read_codes();
}

void RowCheck::read_codes() {
  for (Index k = 0; k < length(codes_); ++k) {
    codes_[k] =
        code_of(values_[model_.factors_[k]], factors_[Covariates::kFirstVariable + k].levels - 1);
  }
}

void RowCheck::change(const std::vector<std::pair<Index, double>>& changes) {
  const Sheet& sheet = model_.sheet_;
  values_ = recorded_;
  relations_.reset();
  bool stale = false;
  for (const auto& [j, value] : changes) {
    values_[j] = value;
    relations_.set(j, value);
    stale = stale || j != sheet.response;
  }
  if (stale && sheet.fitted != kNoColumn) {
    values_[sheet.fitted] = refit_ ? refit_(row_, values_) : kMissing;
    relations_.set(sheet.fitted, values_[sheet.fitted]);
  }
  read_codes();
}

double RowCheck::own(Index j) const {
  return position_ == RowRelations::kNewRow ? kMissing : model_.trusted_(position_, j);
}

ConditionalMean RowCheck::guess(Index j, Index feature, const Rows& hidden, bool consulted) {
  const Sheet& sheet = model_.sheet_;
  hidden_ = missing_;
  const auto hide = [&](Index k) {
    if (!contains(hidden_, k)) hidden_.push_back(k);
  };
  std::for_each(hidden.begin(), hidden.end(), hide);
  if (sheet.response != kNoColumn) {
    // The fitted value is made of all the predictors, and so would give a hidden one away.
    const bool whole = std::all_of(hidden_.begin(), hidden_.end(), [&](Index k) { return k == j; });
    if (j != sheet.response || !whole || std::isnan(values_[sheet.fitted])) hide(sheet.fitted);
    if (!consulted) hide(sheet.response);
  }
  return relations_.guess(j, feature, hidden_);
}

Predictive RowCheck::forecast(Index j, const Rows& hidden, bool consulted) {
  return model_.noise_[j].forecast(guess(j, model_.targets_[j], hidden, consulted), factors_);
}

// A straight line's guess at an indicator is too rough to rule a level out.
double RowCheck::label_chance(Index j, const Rows& hidden) {
  const double least = 0.05 / as_real(model_.sheet_.columns[j].levels);
  return std::clamp(guess(j, static_cast<Index>(values_[j]), hidden).mean, least, 1.0);
}

}  // namespace svrtrim
