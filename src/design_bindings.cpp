// The geometry of a finished linear fit, for its standard errors. Z is (x - centre) / spread,
// behind a column of ones if there is an intercept; `design` is from weighted_columns().
#include "convert.h"
#include "core/linear/cluster_scores.h"
#include "core/linear/passes.h"
#include "core/linear/whitening.h"
#include "core/simd/products.h"

using Rcpp::Named;
using namespace svrtrim;

namespace {

void check_size(Index size, Index expected) {
  if (size != expected) throw std::invalid_argument("A part of the fit has the wrong size.");
}

StandardisedColumns standardised_columns(const Rcpp::List& design) {
  const Columns columns = as_columns(design["x"]);
  const Rcpp::NumericVector centre = design["centre"];
  const Rcpp::NumericVector spread = design["spread"];
  check_size(centre.size(), columns.cols());
  check_size(spread.size(), columns.cols());
  return {columns, {as_view(centre), as_view(spread)}};
}

class Transformed : public Features {
 public:
  Transformed(const Features& z, Matrix transform) : z_(z), transform_(std::move(transform)) {}

  Index rows() const override { return z_.rows(); }
  Index cols() const override { return transform_.cols(); }

  void load(RowRun run, MatrixSlice out) const override {
    Matrix block(out.rows(), z_.cols());
    z_.load(run, block);
    multiply_into(block, transform_, out);
  }

 private:
  const Features& z_;
  Matrix transform_;
};

}  // namespace

// Z' diag(weights) Z, or the same for Z transform.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericMatrix cpp_gram(const Rcpp::List& design, SEXP weights, SEXP transform) {
  const StandardisedColumns features = standardised_columns(design);
  const Design z(features, Rcpp::as<bool>(design["intercept"]));
  const Vector row_weights = as_weights(weights, z.rows());
  const Runtime runtime = as_runtime(design["runtime"]);
  // The sums of each part of the rows, and what R goes on to make of the total.
  runtime.require_memory(12 * 8 * as_real(z.cols()) * as_real(z.cols()));
  if (Rf_isNull(transform) != 0) return to_r(gram(z, row_weights, runtime));
  const Rcpp::NumericMatrix matrix(transform);
  check_size(matrix.nrow(), z.cols());
  return to_r(gram(Transformed(z, as_view(matrix)), row_weights, runtime));
}

// The squared length of each row of Z transform.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector cpp_row_squares(const Rcpp::List& design,
                                    const Rcpp::NumericMatrix& transform) {
  const StandardisedColumns features = standardised_columns(design);
  const Design z(features, Rcpp::as<bool>(design["intercept"]));
  check_size(transform.nrow(), z.cols());
  return to_r(row_squares(z, as_view(transform), as_runtime(design["runtime"])));
}

// A basis that makes the columns orthonormal, and the null directions that it leaves out.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_whiten(const Rcpp::NumericMatrix& gram, const Rcpp::List& settings) {
  check_size(gram.nrow(), gram.ncol());
  const Whitening whitening = whiten(as_view(gram), as_runtime(settings));
  return Rcpp::List::create(Named("basis") = to_r(whitening.transform),
                            Named("null") = to_r(null_directions(whitening, as_view(gram))));
}

// `cluster` is a factor.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_cluster_scores(const Rcpp::List& design, const Rcpp::NumericVector& slopes,
                              const Rcpp::IntegerVector& cluster, double full_leverage) {
  const StandardisedColumns features = standardised_columns(design);
  const Design z(features, Rcpp::as<bool>(design["intercept"]));
  const Rcpp::NumericMatrix basis = design["basis"];
  const Vector roots = as_weights(design["weights"], z.rows()).cwiseSqrt();
  check_size(basis.nrow(), z.cols());
  check_size(slopes.size(), z.rows());
  check_size(cluster.size(), z.rows());
  std::vector<Rows> members(Rf_nlevels(cluster));
  for (Index i = 0; i < z.rows(); ++i) {
    if (roots[i] > 0) members.at(static_cast<Index>(cluster[i]) - 1).push_back(i);
  }
  const ClusterScores scores = cluster_scores(z, as_view(basis), roots, as_view(slopes), members,
                                              full_leverage, as_runtime(design["runtime"]));
  return Rcpp::List::create(Named("sums") = to_r(scores.sums),
                            Named("own_directions") = to_r(scores.own_directions),
                            Named("owners") = to_r(scores.owners));
}
