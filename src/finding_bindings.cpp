// What the table of findings needs: the slips that may have made a value, and a table of its own.
#include <algorithm>
#include <cmath>

#include "convert.h"
#include "core/explain/slips.h"

using namespace svrtrim;

namespace {

const char* slip_name(Cause cause) {
  if (cause == Cause::kDecimalPoint) return "decimal shift";
  if (cause == Cause::kTransposition) return "transposed digits";
  return cause == Cause::kSign ? "sign" : "change of unit";
}

}  // namespace

// A copy that shares no vector with the original, not even its names.
// [[Rcpp::export(rng = false)]]
SEXP cpp_deep_copy(SEXP object) { return Rf_duplicate(object); }

// For each value, the total of its group. rowsum() would hash the groups again in each pass of EM.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector cpp_group_totals(const Rcpp::NumericVector& values,
                                     const Rcpp::IntegerVector& groups) {
  if (groups.size() != values.size())
    throw std::invalid_argument("There is not one group a value.");
  std::vector<double> totals(values.size() > 0 ? std::max<int>(Rcpp::max(groups), 0) + 1 : 0);
  const int* group = groups.begin();
  for (const double value : values) totals.at(*group++) += value;
  return Rcpp::sapply(groups, [&](int own) { return totals[own]; });
}

// For each number, the chance that a column like `column` holds just it, for a density of 1.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector cpp_digit_widths(const Rcpp::NumericVector& values,
                                     const Rcpp::NumericVector& column) {
  const Digits digits(as_view(column));
  return Rcpp::sapply(values, [&](double value) { return digits.width(value, NAN); });
}

// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector cpp_rounded_like(const Rcpp::NumericVector& values,
                                     const Rcpp::NumericVector& column) {
  const Digits digits(as_view(column));
  return Rcpp::sapply(values, [&](double value) { return digits.rounded(value); });
}

// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector cpp_code_shares(const Rcpp::NumericVector& values) {
  return Rcpp::sapply(values, [](double value) { return code_share(value); });
}

// [[Rcpp::export(rng = false)]]
std::string cpp_conversion_phrase(int variant) { return conversion_phrase(variant); }

// Each slip of each value that, undone, leaves it between that value's `lower` and `upper`.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_undo_slips(const Rcpp::NumericVector& values, const Rcpp::NumericVector& lower,
                          const Rcpp::NumericVector& upper, const Rcpp::NumericVector& column) {
  if (lower.size() != values.size() || upper.size() != values.size()) {
    throw std::invalid_argument("There is not one limit a value.");
  }
  const Digits digits(as_view(column));
  Rows of;
  std::vector<Undoing> slips;
  for (Index i = 0; i < values.size(); ++i) {
    for (const Undoing& slip : undoings(values[i], digits)) {
      if (slip.value < lower[i] || slip.value > upper[i]) continue;
      of.push_back(i);
      slips.push_back(slip);
    }
  }
  const auto field = [&](auto member) {
    Rcpp::NumericVector result(length(slips));
    for (Index k = 0; k < length(slips); ++k) result[k] = slips[k].*member;
    return result;
  };
  Rcpp::CharacterVector causes(length(slips));
  for (Index k = 0; k < length(slips); ++k) causes[k] = slip_name(slips[k].cause);
  using Rcpp::Named;
  return Rcpp::List::create(
      Named("of") = to_r(of), Named("cause") = causes, Named("variant") = field(&Undoing::variant),
      Named("share") = field(&Undoing::share), Named("value") = field(&Undoing::value),
      Named("slope") = field(&Undoing::slope), Named("rounded") = field(&Undoing::rounded));
}
