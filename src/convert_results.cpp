// From the core's results to R's lists.
#include <algorithm>
#include <array>
#include <map>

#include "convert.h"

namespace svrtrim {
namespace {

using Rcpp::Named;

constexpr std::array<std::pair<Finding, const char*>, 20> kFindingNames = {{
    {Finding::kOutlier, "outlier"},
    {Finding::kKnownGood, "known_good"},
    {Finding::kLastOfLevel, "last_of_level"},
    {Finding::kOneOfTwo, "one_of_two"},
    {Finding::kInTail, "in_tail"},
    {Finding::kInCrowd, "in_crowd"},
    {Finding::kOnBend, "on_bend"},
    {Finding::kReplicatesAgree, "replicates_agree"},
    {Finding::kSharedValue, "shared_value"},
    {Finding::kMisclassified, "misclassified"},
    {Finding::kOwnCoefficient, "own_coefficient"},
    {Finding::kFarValue, "far_value"},
    {Finding::kOwnClass, "own_class"},
    {Finding::kTooFewRows, "too_few_rows"},
    {Finding::kSmallBlip, "small_blip"},
    {Finding::kLikeAnotherDay, "like_another_day"},
    {Finding::kSecondState, "second_state"},
    {Finding::kOpenEnded, "open_ended"},
    {Finding::kVisitsDisagree, "visits_disagree"},
    {Finding::kFewInSeries, "few_in_series"},
}};

}  // namespace

Rcpp::NumericVector to_r(const Vector& values) {
  return {values.data(), values.data() + values.size()};
}

Rcpp::NumericMatrix to_r(const Matrix& values) {
  return {static_cast<int>(values.rows()), static_cast<int>(values.cols()), values.data()};
}

Rcpp::IntegerVector to_r(const Rows& rows) {
  Rcpp::IntegerVector positions(Rcpp::no_init(length(rows)));
  std::transform(rows.begin(), rows.end(), positions.begin(),
                 [](Index i) { return static_cast<int>(i + 1); });
  return positions;
}

Rcpp::List to_r(const Predictor& predictor) {
  return Rcpp::List::create(Named("intercept") = predictor.intercept,
                            Named("coefficients") = to_r(predictor.coefficients),
                            Named("centre") = to_r(predictor.scaling.centre),
                            Named("spread") = to_r(predictor.scaling.spread),
                            Named("centres") = to_r(predictor.centres),
                            Named("gamma") = predictor.kernel.gamma);
}

Rcpp::List to_r(const Record& record) {
  Rcpp::List list(length(record.arrays));
  Rcpp::CharacterVector names(list.size());
  R_xlen_t k = 0;
  for (const auto& [name, values] : record.arrays) {
    names[k] = name;
    list[k++] = values.cols() == 1 ? SEXP(to_r(Vector(values))) : SEXP(to_r(values));
  }
  list.names() = names;
  return list;
}

Rcpp::List to_r(const Verdict& verdict) {
  std::map<Finding, Rows> rows;
  for (Index i = 0; i < length(verdict.findings); ++i) {
    if (verdict.findings[i] != Finding::kGood) rows[verdict.findings[i]].push_back(i);
  }
  // Rcpp would add an element by name only after throwing and catching an exception.
  Rcpp::List findings;
  for (const auto& [finding, name] : kFindingNames) {
    if (rows.count(finding) > 0) findings.push_back(to_r(rows[finding]), name);
  }
  Rcpp::List list = to_r(verdict.more);
  list.push_back(findings, "findings");
  list.push_back(to_r(verdict.scores), "scores");
  if (verdict.p_values.size() > 0) list.push_back(to_r(verdict.p_values), "p_values");
  return list;
}

Rcpp::List to_r(const Solution& solution, double spread, const Predictor& predictor) {
  const Index count = (solution.dual.array() != 0).count();
  Rcpp::IntegerVector support(Rcpp::no_init(count));
  Rcpp::NumericVector dual(Rcpp::no_init(count));
  int* positions = support.begin();
  double* values = dual.begin();
  // No branch, since about half the rows are support vectors.
  for (Index i = 0, k = 0; k < count; ++i) {
    positions[k] = static_cast<int>(i + 1);
    values[k] = spread * solution.dual[i];
    k += static_cast<Index>(solution.dual[i] != 0);
  }
  return Rcpp::List::create(Named("predictor") = to_r(predictor), Named("support") = support,
                            Named("dual") = dual, Named("norm") = spread * solution.norm,
                            Named("objective") = spread * solution.certificate.objective * spread,
                            Named("duality_gap") = solution.certificate.relative_gap(),
                            Named("iterations") = as_real(solution.iterations),
                            Named("rank") = as_real(solution.rank));
}

}  // namespace svrtrim
