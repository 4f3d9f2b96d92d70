// Wrong values: of a whole table, and of the rows that a regression flagged.
#include <array>

#include "convert.h"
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
Sheet as_sheet(const Rcpp::List& columns, const Rcpp::IntegerVector& dates) {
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
  sheet.dates = as_positions(dates, sheet.cols());
  return sheet;
}

// Rows and columns count from 1, and levels from 0.
Rcpp::List audit_to_r(const Audit& audit) {
  const Index count = length(audit.cells);
  Matrix cells(count, 9);
  Rcpp::CharacterVector causes(count);
  for (Index k = 0; k < count; ++k) {
    const WrongCell& cell = audit.cells[k];
    cells.row(k) << as_real(cell.row + 1), as_real(cell.column + 1), as_real(cell.other + 1),
        cell.confidence, cell.suggestion, cell.expected, cell.lower, cell.upper,
        audit.sure[k] ? 1 : 0;
    causes[k] = kCauseNames[static_cast<std::size_t>(cell.cause)];
  }
  Rcpp::NumericMatrix numbers = to_r(cells);
  Rcpp::colnames(numbers) = Rcpp::CharacterVector::create(
      "row", "column", "other", "confidence", "suggestion", "expected", "lower", "upper", "sure");
  return Rcpp::List::create(Rcpp::Named("cells") = numbers, Rcpp::Named("causes") = causes,
                            Rcpp::Named("unjudged") = to_r(audit.unjudged),
                            Rcpp::Named("logged") = to_r(audit.logged));
}

}  // namespace

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_audit(const Rcpp::List& columns, const Rcpp::IntegerVector& dates, double level,
                     const Rcpp::List& settings) {
  return audit_to_r(audit_sheet(as_sheet(columns, dates), level, as_runtime(settings)));
}

// The first column is the response, and the last holds the fitted values.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_explain_rows(const Rcpp::List& columns, const Rcpp::IntegerVector& dates,
                            const Rcpp::NumericVector& weights, const Rcpp::IntegerVector& removed,
                            const Rcpp::IntegerVector& suspects, const Rcpp::Function& predict,
                            const Rcpp::List& settings) {
  Sheet sheet = as_sheet(columns, dates);
  sheet.response = 0;
  sheet.fitted = sheet.cols() - 1;
  const Vector kept = as_weights(weights, sheet.rows);
  if (!sheet.is_number(0) || sheet.columns.back().is_factor() || count_positive(kept) == 0) {
    throw std::invalid_argument("There is no regression to explain.");
  }
  const Predict ask = [&](const Rows& rows, const Matrix& values) {
    const Rcpp::IntegerVector positions = to_r(rows);
    const Rcpp::NumericMatrix trials = to_r(values);
    const Rcpp::NumericVector fitted = predict(positions, trials);
    return Vector(as_view(fitted));
  };
  return audit_to_r(explain_rows(sheet, kept, as_positions(removed, sheet.rows),
                                 as_positions(suspects, sheet.rows), ask, as_runtime(settings)));
}
