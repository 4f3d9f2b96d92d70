#include "core/explain/sheet_model.h"

#include "core/data/quantiles.h"
#include "core/explain/row_check.h"
#include "core/priors.h"

namespace svrtrim {
namespace {

constexpr Index kRowsPerFeature = 6;
// Features beyond a column's first: for one column, and for all together.
constexpr Index kMostExtra = 7;
constexpr Index kExtraInAll = 60;

Rows factors_of(const Sheet& sheet) {
  return rows_where(sheet.cols(), [&](Index j) { return !sheet.is_number(j); });
}

// Minus the log likelihood of a typical row, under Laplace noise that is cut off far out.
double scale_loss(const Vector& values, const Vector& means, const Scale& scale) {
  const Array sizes = (values.unaryExpr(scale) - means).array().abs();
  const auto log_slope = [&](double value) { return std::log(scale.slope(value)); };
  return std::log(sizes.min(quantile(sizes, 1 - prior::kNotableShare)).mean() + 1e-300) -
         values.unaryExpr(log_slope).mean();
}

}  // namespace

SheetModel::SheetModel(const Sheet& sheet, Rows sample, const Runtime& runtime)
    : sheet_(sheet),
      factors_(factors_of(sheet)),
      targets_(sheet.cols()),
      noise_(sheet.cols()),
      levels_(sheet.cols()),
      sample_(std::move(sample)),
      cells_(length(sample_), sheet.cols()) {
  for (Index k = 0; k < length(sample_); ++k) {
    cells_.row(k) = sheet.row(sample_[k]);
    positions_.emplace_back(sample_[k], k);
  }
  std::sort(positions_.begin(), positions_.end());
  Cells far = cells_.array().abs() >= kVast;
  for (Index j = 0; j < cells_.cols(); ++j) {
    if (!sheet.is_number(j)) continue;
    runtime.poll();
    const Rows rows =
        rows_where(cells_.rows(), [&](Index i) { return std::abs(cells_(i, j)) < kVast; });
    const Flags flags = far_numbers(pick(cells_.col(j), rows));
    for (Index k = 0; k < length(rows); ++k) far(rows[k], j) = flags[k];
  }
  choose_bases(far, runtime);
  refit(far, far, true, runtime);
}

SheetModel::SheetModel(const Sheet& sheet, const std::vector<Record>& records)
    : sheet_(sheet),
      factors_(factors_of(sheet)),
      targets_(sheet.cols()),
      noise_(sheet.cols()),
      levels_(sheet.cols()) {
  if (length(records) != sheet.cols() + 1) throw Damaged("model");
  std::vector<ColumnBasis> bases;
  for (Index j = 0; j < sheet.cols(); ++j) {
    const Record& record = records[j];
    bases.push_back(sheet.is_number(j) ? ColumnBasis(record)
                                       : ColumnBasis(sheet.columns[j].levels));
    if (!sheet.is_number(j)) levels_[j] = record.matrix("levels", sheet.columns[j].levels, 2);
    if (!record.has("target")) continue;
    const Rows target = record.positions("target", length(bases[j].scales()));
    if (length(target) != 1) throw Damaged("target");
    targets_[j] = target[0];
    noise_[j].emplace(record, bases[j].scales()[targets_[j]], spread_covariates());
  }
  precision_ = PrecisionMatrix(std::move(bases));
  precision_.load(records.back());
}

std::vector<Record> SheetModel::save() const {
  std::vector<Record> records(sheet_.cols() + 1);
  for (Index j = 0; j < sheet_.cols(); ++j) {
    if (sheet_.is_number(j)) {
      precision_.basis(j).save(records[j]);
    } else {
      records[j].set("levels", levels_[j]);
    }
    if (!judges(j)) continue;
    records[j].set("target", as_real(targets_[j]));
    noise(j).save(records[j]);
  }
  precision_.save(records.back());
  return records;
}

Variables SheetModel::spread_covariates() const {
  Variables covariates(Covariates::kFirstVariable);
  static constexpr int kAnyCode = 1;
  for (const Index j : factors_) {
    covariates.push_back({nullptr, &kAnyCode, sheet_.columns[j].levels + 1});
  }
  return covariates;
}

void SheetModel::learn_levels(Index j) {
  RowCheck row(*this);
  row.load_trusted(RowRegressions::kNewRow);
  const double rows = as_real(length(present_rows(trusted_.col(j))));
  levels_[j].resize(sheet_.columns[j].levels, 2);
  for (Index level = 0; level < levels_[j].rows(); ++level) {
    const double count = as_real((trusted_.col(j).array() == as_real(level)).count());
    const double share = (count + 0.5) / (rows + 1);
    const double left = row.conditional_mean(j, level, factors_).variance / (share * (1 - share));
    levels_[j].row(level) << share, count >= kFewestValues && left < 0.5 ? 1 : 0;
  }
}

// If most rows of a level are off in one column, they are a group with its own mean.
SheetModel::Cells SheetModel::without_groups(Cells wrong) const {
  const Cells before = wrong;
  for (const Index factor : factors_) {
    std::vector<Rows> groups(sheet_.columns[factor].levels);
    for (const Index i : present_rows(cells_.col(factor))) {
      groups[static_cast<Index>(cells_(i, factor))].push_back(i);
    }
    for (const Rows& group : groups) {
      for (Index j = 0; j < cells_.cols(); ++j) {
        Index off = 0;
        Index present = 0;
        for (const Index i : group) {
          off += before(i, j) ? 1 : 0;
          present += std::isnan(cells_(i, j)) ? 0 : 1;
        }
        if (off < 2 || 2 * off <= present) continue;
        for (const Index i : group) wrong(i, j) = std::abs(cells_(i, j)) >= kVast;
      }
    }
  }
  return wrong;
}

void SheetModel::distrust(const Cells& wrong) {
  trusted_ = without_groups(wrong).select(kMissing, cells_);
  // Something must be left of a column to judge it by.
  for (Index j = 0; j < cells_.cols(); ++j) {
    if (2 * length(present_rows(trusted_.col(j))) >= kFewestValues) continue;
    trusted_.col(j) = (cells_.col(j).array().abs() < kVast).select(cells_.col(j), kMissing);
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
    if (!sheet_.is_number(j)) {
      bases.emplace_back(sheet_.columns[j].levels);
    } else if (values.size() == 0) {
      bases.emplace_back(Vector::Zero(1), 0);
    } else {
      bases.emplace_back(values, std::min(extra, values.size() / (2 * kRowsPerFeature)));
    }
  }
  precision_ = PrecisionMatrix(std::move(bases));
  precision_.fit(trusted_, runtime);
}

void SheetModel::refit(const Cells& wrong, const Cells& explained, bool rough,
                       const Runtime& runtime) {
  distrust(wrong);
  precision_.fit(trusted_, runtime);
  for (const Index j : factors_) learn_levels(j);
  const Index rows = cells_.rows();
  const Rows judged = rows_where(cells_.cols(), [&](Index j) {
    return sheet_.is_number(j) && (cells_.col(j).array().abs() < kVast).count() >= kFewestValues;
  });
  // For each column, a mean for each row on each scale, and a last one with nothing hidden.
  std::vector<std::vector<ConditionalMean>> means(
      cells_.cols(), std::vector<ConditionalMean>((rows + 1) * kMostScales));
  RowCheck check(*this);
  for (Index i = 0; i <= rows; ++i) {
    runtime.poll();
    check.load_trusted(i < rows ? i : RowRegressions::kNewRow);
    for (const Index j : judged) {
      for (Index k = 0; k < length(precision_.basis(j).scales()); ++k) {
        means[j][i * kMostScales + k] = check.conditional_mean(j, k, {});
      }
    }
  }
  runtime.parallel(length(judged), [&](Index k) {
    runtime.poll();
    learn_column(judged[k], means[judged[k]], explained.col(judged[k]), rough);
  });
}

void SheetModel::learn_column(Index j, const std::vector<ConditionalMean>& means,
                              const Flags& explained, bool rough) {
  const std::vector<Scale>& scales = precision_.basis(j).scales();
  // A log scale would gain from squeezing zeros together, which says nothing of its fit.
  const Rows telling =
      rows_where(cells_.rows(), [&](Index i) { return std::abs(trusted_(i, j)) > 0; });
  const auto loss = [&](Index k) {
    const Vector fitted = Vector::NullaryExpr(
        length(telling), [&](Index i) { return means[telling[i] * kMostScales + k].mean; });
    return scale_loss(pick(cells_.col(j), telling), fitted, scales[k]);
  };
  targets_[j] = 0;
  if (!telling.empty()) Vector(Vector::NullaryExpr(length(scales), loss)).minCoeff(&targets_[j]);

  const Rows rows =
      rows_where(cells_.rows(), [&](Index i) { return std::abs(cells_(i, j)) < kVast; });
  ColumnSample sample;
  sample.values = pick(cells_.col(j), rows);
  sample.variance = means[cells_.rows() * kMostScales + targets_[j]].variance;
  sample.trusted = present_rows(pick(trusted_.col(j), rows));
  sample.explained = Flags::NullaryExpr(length(rows), [&](Index k) {
    return explained[rows[k]] && std::isnan(trusted_(rows[k], j));
  });
  for (const Index i : rows) sample.means.push_back(means[i * kMostScales + targets_[j]]);
  for (const Index factor : factors_) {
    const Index levels = sheet_.columns[factor].levels;
    sample.levels.push_back(levels + 1);
    std::vector<int>& codes = sample.codes.emplace_back();
    for (const Index i : rows) codes.push_back(code_of(cells_(i, factor), levels));
  }
  noise_[j].emplace(sample, scales[targets_[j]], rough);
}

}  // namespace svrtrim
