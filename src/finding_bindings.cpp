// What the table of findings needs: the slips that may have made a value, and a table of its own.
#include <algorithm>
#include <cmath>

#include "convert.h"
#include "core/explain/johnson.h"
#include "core/explain/recurrence.h"
#include "core/explain/slips.h"

using namespace svrtrim;

namespace {

int name_position(Cause cause) {
  if (cause == Cause::kDecimalPoint) return 0;
  if (cause == Cause::kTransposition) return 1;
  return cause == Cause::kSign ? 2 : 3;
}

Johnson as_johnson(const Rcpp::List& m) {
  return {as_optional(m["knee"]), m["centre"], m["spread"], m["mean"], m["sd"]};
}

}  // namespace

// A copy that shares no vector with the original, not even its names.
// [[Rcpp::export(rng = false)]]
SEXP cpp_deep_copy(SEXP object) { return Rf_duplicate(object); }

// For each value, the total of its group. rowsum() would hash, sort and name the groups.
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

// The positions (`of`) and the posterior `chance` of the likely ones among some hypotheses.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_weigh_hypotheses(const Rcpp::List& found, double rows, double coincidences,
                                const Rcpp::List& settings) {
  const Rcpp::NumericVector rate = found["rate"];
  const auto column = [&](const char* name, int type) {
    SEXP values = found[name];
    if (TYPEOF(values) != type || Rf_xlength(values) != rate.size()) {
      throw std::invalid_argument("A hypothesis is not complete.");
    }
    return values;
  };
  const auto codes = [&](const char* name) { return INTEGER_RO(column(name, INTSXP)); };
  const auto numbers = [&](const char* name) { return REAL_RO(column(name, REALSXP)); };
  const Likely likely = weigh_with_recurrence(
      {rate.size(), codes("row"), codes("variable"), codes("partner"), codes("cause"),
       numbers("variant"), numbers("rate"), numbers("log_likelihood")},
      rows, coincidences, as_runtime(settings));
  return Rcpp::List::create(Rcpp::Named("of") = to_r(likely.positions),
                            Rcpp::Named("chance") = to_r(likely.chances));
}

// `margin` is from johnson_margin().
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_normal_scores(const Rcpp::List& margin, const Rcpp::NumericVector& values) {
  const auto [scores, slopes] = as_johnson(margin).scores(as_view(values));
  return Rcpp::List::create(Rcpp::Named("score") = to_r(Vector(scores)),
                            Rcpp::Named("slope") = to_r(Vector(slopes)));
}

// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector cpp_score_values(const Rcpp::List& margin, const Rcpp::NumericVector& scores) {
  return to_r(Vector(as_johnson(margin).values(as_view(scores))));
}

// How finely a column is recorded.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_digits(const Rcpp::NumericVector& column) {
  Record record;
  Digits(as_view(column)).save(record);
  return to_r(record);
}

// For each number, the chance that such a column holds just it, for a density of 1.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector cpp_digit_widths(const Rcpp::NumericVector& values, const Rcpp::List& record) {
  const Digits digits(as_record(record));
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
    std::transform(slips.begin(), slips.end(), result.begin(),
                   [&](const Undoing& slip) { return slip.*member; });
    return result;
  };
  const Rcpp::CharacterVector names = {"decimal shift", "transposed digits", "sign",
                                       "change of unit"};
  Rcpp::CharacterVector causes(length(slips));
  for (Index k = 0; k < length(slips); ++k) causes[k] = names[name_position(slips[k].cause)];
  using Rcpp::Named;
  return Rcpp::List::create(
      Named("of") = to_r(of), Named("cause") = causes, Named("variant") = field(&Undoing::variant),
      Named("share") = field(&Undoing::share), Named("value") = field(&Undoing::value),
      Named("slope") = field(&Undoing::slope), Named("rounded") = field(&Undoing::rounded));
}
