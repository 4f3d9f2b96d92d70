// The wrong numbers of a whole table.
#include <array>

#include "convert.h"
#include "core/profile/column_profile.h"
#include "core/tasks/audit.h"

using namespace svrtrim;

namespace {

constexpr std::array<const char*, kSlipKinds + 1> kCauseNames = {
    "unknown",        "decimal shift",      "swap",        "transposed digits", "sign",
    "change of unit", "missing-value code", "wrong label", "undecided"};

Rows as_positions(const Rcpp::IntegerVector& values, Index limit) {
  Rows positions;
  for (const int value : values) {
    if (value < 1 || value > limit) throw std::invalid_argument("A position is out of range.");
    positions.push_back(value - 1);
  }
  return positions;
}

// The result points into R's own vectors.
Sheet as_sheet(const Rcpp::List& parts) {
  const Rcpp::List columns = parts["columns"];
  const Rcpp::List cleared = parts["cleared"];
  Sheet sheet;
  sheet.rows = columns.size() > 0 ? Rf_xlength(columns[0]) : 0;
  if (sheet.rows == 0) throw std::invalid_argument("The table is empty.");
  for (SEXP values : columns) {
    if (Rf_xlength(values) != sheet.rows)
      throw std::invalid_argument("The columns' lengths differ.");
    if (TYPEOF(values) == REALSXP) {
      sheet.columns.push_back({REAL_RO(values)});
      continue;
    }
    if (Rf_isFactor(values) == 0) throw std::invalid_argument("A column is no double or factor.");
    const Variable factor{nullptr, INTEGER_RO(values), Rf_nlevels(values)};
    if (factor.levels < 1 ||
        *std::max_element(factor.codes, factor.codes + sheet.rows) > factor.levels) {
      throw std::invalid_argument("A factor has a code with no level.");
    }
    sheet.columns.push_back(factor);
  }
  if (cleared.size() != columns.size()) throw std::invalid_argument("A column has no flags.");
  for (SEXP flags : cleared) {
    const bool given = TYPEOF(flags) == LGLSXP && Rf_xlength(flags) == sheet.rows;
    sheet.cleared.push_back(given ? LOGICAL_RO(flags) : nullptr);
  }
  sheet.dates = as_positions(parts["dates"], sheet.cols());
  sheet.trusted = as_positions(parts["trusted"], sheet.cols());
  return sheet;
}

// Rows and columns count from 1, and levels from 0.
Rcpp::List cells_to_r(const std::vector<WrongCell>& cells) {
  const Index count = length(cells);
  Matrix values(count, 11);
  Rcpp::CharacterVector causes(count);
  Rcpp::CharacterVector units(count);
  for (Index k = 0; k < count; ++k) {
    const WrongCell& cell = cells[k];
    values.row(k) << as_real(cell.row + 1), as_real(cell.column + 1), as_real(cell.other + 1),
        cell.confidence, cell.cause_chance, cell.row_chance, cell.score, cell.suggestion,
        cell.expected, cell.lower, cell.upper;
    causes[k] = kCauseNames[static_cast<std::size_t>(cell.cause)];
    if (cell.cause == Cause::kUnit) units[k] = conversion_phrase(cell.variant);
  }
  Rcpp::NumericMatrix numbers = to_r(values);
  Rcpp::colnames(numbers) = Rcpp::CharacterVector::create(
      "row", "column", "other", "confidence", "cause_chance", "row_chance", "score", "suggestion",
      "expected", "lower", "upper");
  return Rcpp::List::create(Rcpp::Named("numbers") = numbers, Rcpp::Named("cause") = causes,
                            Rcpp::Named("units") = units);
}

}  // namespace

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_audit(const Rcpp::List& sheet, const Rcpp::List& settings) {
  const Audit audit = audit_sheet(as_sheet(sheet), as_runtime(settings));
  Rcpp::List records(length(audit.model));
  for (Index k = 0; k < length(audit.model); ++k) records[k] = to_r(audit.model[k]);
  return Rcpp::List::create(Rcpp::Named("cells") = cells_to_r(audit.cells),
                            Rcpp::Named("records") = records,
                            Rcpp::Named("logged") = to_r(audit.logged));
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_audit_new_rows(const Rcpp::List& sheet, const Rcpp::List& records,
                              const Rcpp::List& settings) {
  std::vector<Record> model;
  for (SEXP record : records) model.push_back(as_record(record));
  return cells_to_r(judge_sheet(as_sheet(sheet), model, as_runtime(settings)));
}

// Of finite numbers: the step between readings, the worth of the last digit (0 if they were
// computed), and the common values that stand apart from the rest.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_column_profile(const Rcpp::NumericVector& values) {
  Vector sorted = as_view(values);
  if (sorted.size() == 0 || !sorted.allFinite()) throw std::invalid_argument("There is no number.");
  std::sort(sorted.data(), sorted.data() + sorted.size());
  const ColumnProfile profile =
      ColumnProfile::of(sorted, 1e-12 * std::abs(sorted[sorted.size() / 2]));
  const std::optional<int> place = Digits(sorted).place();
  return Rcpp::List::create(Rcpp::Named("step") = profile.step,
                            Rcpp::Named("unit") = place ? shift_point(1, *place) : 0,
                            Rcpp::Named("codes") = to_r(profile.codes));
}
