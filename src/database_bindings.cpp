// A table in a database, whose passes are R functions that send queries.
#include "convert.h"
#include "core/linear/remote_rows.h"
#include "core/noise/noise.h"

using Rcpp::List;
using Rcpp::Named;
using Rcpp::NumericMatrix;
using Rcpp::NumericVector;
using namespace svrtrim;

namespace {

Vector sized_vector(SEXP values, Index size) {
  const NumericVector numbers(values);
  if (numbers.size() != size) throw std::invalid_argument("A vector has the wrong length.");
  return as_view(numbers);
}

Matrix sized_matrix(SEXP values, Index rows, Index cols) {
  return Eigen::Map<const Matrix>(sized_vector(values, rows * cols).data(), rows, cols);
}

FetchedRows as_fetched(const List& rows, Index cols) {
  const Index count = Rf_xlength(rows["y"]);
  return {sized_matrix(rows["design"], count, cols), sized_vector(rows["y"], count),
          sized_vector(rows["cost"], count), sized_vector(rows["sensitivity"], count)};
}

class Queries : public RemoteTable {
 public:
  Queries(const List& passes, Index cols) : passes_(passes), cols_(cols) {}

  Matrix gram() const override { return sized_matrix(run("gram"), cols_, cols_); }

  Vector pull(const Vector& theta) const override {
    return sized_vector(run("pull", to_r(theta)), cols_);
  }

  FoldedRows fold(const BandFilter& filter) const override {
    const List sums(run("fold", packed(filter)));
    return {sums["loss"], sized_vector(sums["pull"], cols_),
            sized_matrix(sums["curvature"], cols_, cols_)};
  }

  FetchedRows fetch(const BandFilter& filter) const override {
    return as_fetched(List(run("fetch", packed(filter))), cols_);
  }

  Outside verify(const BandFilter& filter, const Vector& theta) const override {
    const List sums(run("verify", packed(filter), to_r(theta)));
    return {{sums["loss"], sums["gap"], sums["rounding"]}, Rcpp::as<Index>(sums["crossed"])};
  }

 private:
  static List packed(const BandFilter& filter) {
    return List::create(Named("theta") = to_r(filter.theta), Named("width") = filter.width,
                        Named("pinned") = filter.pinned);
  }

  template <typename... Arguments>
  Rcpp::RObject run(const char* name, const Arguments&... arguments) const {
    const Rcpp::Function pass = passes_[name];
    return pass(arguments...);
  }

  const List& passes_;
  Index cols_;
};

Tails as_tails(const List& detector, bool normal) {
  const Record record = as_record(detector);
  if (!normal) return Tails(record.matrix("tails", Tails::kNodes, 2));
  const Vector level = record.vector("spread_level", 2);
  return Tails::normal().studentised(degrees_of_freedom({{level[0], level[1]}, {}}));
}

}  // namespace

// Everything is standardised.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_solve_remote(const Rcpp::List& passes, const Rcpp::List& problem,
                            const Rcpp::NumericVector& start, const Rcpp::List& settings) {
  Vector theta = as_view(start);
  FetchedRows sample = as_fetched(problem, theta.size());
  const Vector distinct = sized_vector(problem["distinct"], sample.y.size());
  const RemoteProblem posed{std::move(sample),
                            distinct,
                            sized_vector(problem["penalty"], theta.size()),
                            {problem["epsilon"], problem["softness"], problem["bounded"]}};
  const Solution solution = solve_remote(Queries(passes, theta.size()), posed, theta,
                                         as_limits(settings), as_runtime(settings));
  return List::create(Named("theta") = to_r(theta), Named("norm") = solution.norm,
                      Named("objective") = solution.certificate.objective,
                      Named("duality_gap") = solution.certificate.relative_gap(),
                      Named("iterations") = as_real(solution.iterations),
                      Named("rank") = as_real(solution.rank));
}

// Under the detector's tails, or under normal ones.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector cpp_p_values(const Rcpp::List& detector, const Rcpp::NumericVector& scores,
                                 const Rcpp::NumericVector& scale_variances, bool normal) {
  const Tails tails = as_tails(detector, normal);
  const Vector each = sized_vector(scale_variances, scores.size());
  NumericVector p_values(scores.size());
  for (Index i = 0; i < each.size(); ++i) p_values[i] = tails.p_value(scores[i], each[i]);
  return p_values;
}

// The scores that have a p-value: a row for each doubt, and a column for each side.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericMatrix cpp_score_cutoffs(const Rcpp::List& detector, double p,
                                      const Rcpp::NumericVector& scale_variances, bool normal) {
  const Tails tails = as_tails(detector, normal);
  NumericMatrix cutoffs(static_cast<int>(scale_variances.size()), 2);
  for (int k = 0; k < cutoffs.nrow(); ++k) {
    cutoffs(k, 0) = tails.cutoff(-1, p, scale_variances[k]);
    cutoffs(k, 1) = tails.cutoff(1, p, scale_variances[k]);
  }
  return cutoffs;
}
