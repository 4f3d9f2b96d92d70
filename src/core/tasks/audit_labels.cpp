#include "core/tasks/audit_labels.h"

#include <map>
#include <set>

#include "core/data/quantiles.h"
#include "core/detect/robust_label_rule.h"

namespace svrtrim {
namespace {

// The other columns say too little to call any label wrong if they would have given another one to
// so large a share of the rows: in all, or among those that pass.
constexpr double kMostMisclassified = 0.25;
constexpr double kMostOverlap = 0.12;

bool is_informed(const Verdict& verdict, double rows) {
  const auto share = [&](Finding finding) {
    return as_real(std::count(verdict.findings.begin(), verdict.findings.end(), finding)) / rows;
  };
  const double overlap = share(Finding::kMisclassified);
  return overlap <= kMostOverlap && overlap + share(Finding::kOutlier) <= kMostMisclassified;
}

// Many wrong labels look just like some overlap. So a label is only suspect, unless it is as rare
// as this where it lies, or the row's numbers are so many times likelier under the other one.
constexpr double kRareLabel = 0.02;
constexpr double kDecisiveOdds = 50;

double numbers_log_density(RowCheck& row, Index j, double label) {
  const SheetModel& model = row.model();
  row.change({{j, label}});
  Rows hidden = rows_where(model.sheet().cols(),
                           [&](Index k) { return model.judges(k) && !std::isnan(row.value(k)); });
  double total = 0;
  for (; !hidden.empty(); hidden.pop_back()) {
    const Index k = hidden.back();
    total += model.noise(k).log_density(row.value(k), row.forecast(k, hidden), row.own(k));
  }
  return total;
}

bool numbers_object(RowCheck& row, const WrongCell& cell) {
  row.load(cell.row);
  const double given = numbers_log_density(row, cell.column, row.recorded(cell.column));
  return numbers_log_density(row, cell.column, cell.suggestion) - given > std::log(kDecisiveOdds);
}

// The sheet as the rule needs it: with no missing value, and with the wrong numbers mended. Only
// the columns that change are copied.
class MendedSheet {
 public:
  MendedSheet(const Sheet& sheet, const Audit& audit) : columns(sheet.columns) {
    for (Index j = 0; j < sheet.cols(); ++j) {
      const Rows gaps =
          rows_where(sheet.rows, [&](Index i) { return !(std::abs(sheet.at(i, j)) < 1e100); });
      if (sheet.is_number(j)) {
        mend_numbers(sheet, j, gaps, audit);
      } else if (!gaps.empty()) {
        Variable& column = columns[j];
        std::vector<int>& codes = codes_.emplace_back(column.codes, column.codes + sheet.rows);
        ++column.levels;
        for (const Index i : gaps) codes[i] = static_cast<int>(column.levels);
        column.codes = codes.data();
      }
    }
  }

  Variables columns;

 private:
  void mend_numbers(const Sheet& sheet, Index j, const Rows& gaps, const Audit& audit) {
    const auto mends = [&](const WrongCell& cell) { return cell.column == j; };
    if (gaps.empty() && std::none_of(audit.cells.begin(), audit.cells.end(), mends)) return;
    Vector& values = numbers_.emplace_back(Eigen::Map<const Vector>(columns[j].values, sheet.rows));
    if (!gaps.empty()) {
      const Rows present =
          rows_where(sheet.rows, [&](Index i) { return std::abs(values[i]) < 1e100; });
      const double middle = quantile(pick(values, present), 0.5);
      for (const Index i : gaps) values[i] = middle;
    }
    for (Index k = 0; k < length(audit.cells); ++k) {
      const WrongCell& cell = audit.cells[k];
      if (mends(cell) && audit.sure[k] && cell.cause != Cause::kUndecided &&
          std::isfinite(cell.suggestion)) {
        values[cell.row] = cell.suggestion;
      }
    }
    columns[j].values = values.data();
  }

  std::vector<Vector> numbers_;
  std::vector<std::vector<int>> codes_;
};

}  // namespace

void check_labels(const SheetModel& model, double level, Audit& audit, const Runtime& runtime) {
  const Sheet& sheet = model.sheet();
  RowCheck row(model);
  const Rows factors = rows_where(sheet.cols(), [&](Index j) { return !sheet.is_number(j); });
  if (factors.empty()) return;
  if (sheet.cols() == 1) {
    audit.unjudged.push_back(0);
    return;
  }
  const MendedSheet mended(sheet, audit);
  // A row that is explained needs no more.
  std::set<Index> explained;
  for (Index k = 0; k < length(audit.cells); ++k) {
    if (audit.sure[k]) explained.insert(audit.cells[k].row);
  }
  std::map<Index, std::vector<WrongCell>> found;
  std::set<Index> decided;
  for (const Index j : factors) {
    Table table;
    table.x.rows = sheet.rows;
    table.response = mended.columns[j];
    table.variables = mended.columns;
    table.variables.erase(table.variables.begin() + j);
    const Vector weights = Vector::NullaryExpr(
        sheet.rows, [&](Index i) { return std::isnan(sheet.at(i, j)) ? 0.0 : 1.0; });
    const Verdict verdict =
        RobustLabelRule(level, LabelEffort::quick()).learn(table, weights, runtime);
    const Matrix& suggested = verdict.more.arrays.at("suggested");
    const Matrix& p_wrong = verdict.more.arrays.at("p_wrong");
    if (p_wrong.array().isNaN().all() || !is_informed(verdict, weights.sum())) {
      audit.unjudged.push_back(j);
      continue;
    }
    for (Index i = 0; i < sheet.rows; ++i) {
      if (verdict.findings[i] != Finding::kOutlier || explained.count(i) > 0) continue;
      const double label = suggested(i, 0) - 1;
      found[i].push_back({i, j, Cause::kLabel, p_wrong(i, 0), kNoColumn, label, label});
      // The rule saw a median in place of any missing number.
      const bool rare = verdict.p_values[i] < kRareLabel && !sheet.row(i).hasNaN();
      if (rare || numbers_object(row, found[i].back())) decided.insert(i);
    }
  }
  // What was only suspected of these rows gives way.
  Audit kept{{}, {}, audit.unjudged, audit.logged};
  for (Index k = 0; k < length(audit.cells); ++k) {
    if (found.count(audit.cells[k].row) > 0) continue;
    kept.cells.push_back(audit.cells[k]);
    kept.sure.push_back(audit.sure[k]);
  }
  for (auto& [i, cells] : found) {
    for (Index k = 0; k < length(cells); ++k) {
      // Two labels that contradict each other both look wrong.
      if (length(cells) > 1) {
        cells[k].cause = Cause::kUndecided;
        cells[k].other = cells[k == 0 ? 1 : 0].column;
        cells[k].confidence /= as_real(length(cells));
      }
      kept.cells.push_back(cells[k]);
      kept.sure.push_back(decided.count(i) > 0);
    }
  }
  audit = std::move(kept);
}

}  // namespace svrtrim
