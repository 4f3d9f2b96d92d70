#include "convert.h"

#include <algorithm>
#include <string>

namespace svrtrim {
namespace {

using Rcpp::Named;

template <typename Value>
Value field(const Rcpp::List& list, const char* name) {
  return Rcpp::as<Value>(list[name]);
}

Vector vector_field(const Rcpp::List& list, const char* name) {
  return as_view(field<Rcpp::NumericVector>(list, name));
}

}  // namespace

Columns as_columns(const Rcpp::List& x) {
  Columns columns{field<Index>(x, "rows"), {}};
  const auto blocks = field<Rcpp::List>(x, "blocks");
  for (SEXP block : blocks) {
    const Index cols = Rf_isMatrix(block) != 0 ? Rf_ncols(block) : 1;
    if (TYPEOF(block) != REALSXP || Rf_xlength(block) != cols * columns.rows) {
      throw std::invalid_argument("A predictor is not a double vector with one value a row.");
    }
    for (Index j = 0; j < cols; ++j) columns.data.push_back(REAL_RO(block) + j * columns.rows);
  }
  columns.data.erase(columns.data.begin(),
                     columns.data.begin() + std::min(field<Index>(x, "skip"), columns.cols()));
  return columns;
}

void check_width(const Columns& x, Index expected) {
  if (x.cols() != expected) throw std::invalid_argument("The predictors do not match the fit.");
}

Eigen::Map<const Vector> as_view(const Rcpp::NumericVector& values) {
  return {REAL_RO(values), values.size()};
}

Eigen::Map<const Matrix> as_view(const Rcpp::NumericMatrix& values) {
  return {REAL_RO(values), values.nrow(), values.ncol()};
}

std::optional<double> as_optional(SEXP value) {
  if (Rf_isNull(value) != 0) return std::nullopt;
  return Rcpp::as<double>(value);
}

Vector as_weights(SEXP weights, Index rows) {
  if (Rf_isNull(weights) != 0) return long_vector(Vector::Ones(rows));
  if (Rf_xlength(weights) != rows) throw std::invalid_argument("There is not one weight a row.");
  return long_vector(as_view(Rcpp::NumericVector(weights)));
}

Limits as_limits(const Rcpp::List& settings) {
  return {field<double>(settings, "tolerance"), field<Index>(settings, "max_iterations"),
          field<double>(settings, "cache_mb"), field<bool>(settings, "screen")};
}

Kernel as_kernel(const Rcpp::List& kernel) {
  const auto name = field<std::string>(kernel, "name");
  if (name == "linear") return {};
  const double gamma = as_optional(kernel["gamma"]).value_or(1);
  if (name == "rbf") return {KernelType::kRbf, gamma};
  return {KernelType::kPolynomial, gamma, field<double>(kernel, "offset"),
          field<int>(kernel, "degree")};
}

ModelSpec as_model(const Rcpp::List& settings) {
  const auto kernel = field<Rcpp::List>(settings, "kernel");
  ModelSpec model{as_kernel(kernel), false, 0, field<bool>(settings, "scale"),
                  field<bool>(settings, "intercept")};
  if (model.linear()) return model;
  model.choose_gamma = !as_optional(kernel["gamma"]);
  model.rank = static_cast<Index>(as_optional(kernel["rank"]).value_or(0));
  return model;
}

RegressionSpec as_regression(const Rcpp::List& settings) {
  const std::array<std::string, 4> losses = {"epsilon", "laplace", "huber", "gaussian"};
  const auto loss = std::find(losses.begin(), losses.end(), field<std::string>(settings, "loss")) -
                    losses.begin();
  return {as_model(settings), static_cast<LossType>(loss), as_optional(settings["cost"]),
          as_optional(settings["epsilon"]), as_limits(settings)};
}

std::optional<TrimSpec> as_rule(SEXP rule, const Rcpp::List& factors) {
  if (Rf_isNull(rule) != 0) return std::nullopt;
  const Rcpp::List fields(rule);
  TrimSpec spec;
  if (field<std::string>(fields, "name") == "thesis") {
    spec.type = RuleType::kThesis;
    spec.deviations = field<double>(fields, "k");
    spec.by_distance = field<std::string>(fields, "measure") == "distance";
    spec.passes = static_cast<Index>(std::min(field<double>(fields, "passes"), 1e9));
  } else {
    spec.level = field<double>(fields, "level");
  }
  for (SEXP factor : factors) spec.groupings.push_back({INTEGER_RO(factor), Rf_nlevels(factor)});
  return spec;
}

Predictor as_predictor(const Rcpp::List& predictor) {
  Predictor model{field<double>(predictor, "intercept"),
                  vector_field(predictor, "coefficients"),
                  as_kernel(predictor["kernel"]),
                  {},
                  {}};
  if (model.kernel.type == KernelType::kLinear) return model;
  model.scaling = {vector_field(predictor, "centre"), vector_field(predictor, "spread")};
  model.centres = as_view(field<Rcpp::NumericMatrix>(predictor, "centres"));
  return model;
}

Noise as_noise(const Rcpp::List& noise) {
  const Vector mass = vector_field(noise, "tail_mass");
  const Vector decay = vector_field(noise, "tail_decay");
  return {field<double>(noise, "scale"),
          {field<Index>(noise, "along") - 1, vector_field(noise, "knots"),
           vector_field(noise, "log_scales")},
          {field<double>(noise, "df"), {Tail{mass[0], decay[0]}, Tail{mass[1], decay[1]}}}};
}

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

Rcpp::List to_r(const Noise& noise) {
  const Reference& reference = noise.reference;
  return Rcpp::List::create(
      Named("scale") = noise.scale, Named("along") = static_cast<int>(noise.spread.along + 1),
      Named("knots") = to_r(noise.spread.knots),
      Named("log_scales") = to_r(noise.spread.log_scales), Named("df") = reference.df,
      Named("tail_mass") = Rcpp::NumericVector{reference.tails[0].mass, reference.tails[1].mass},
      Named("tail_decay") = Rcpp::NumericVector{reference.tails[0].decay, reference.tails[1].decay},
      Named("heavy") = reference.heavy, Named("skewed") = reference.skewed,
      Named("exact") = noise.exact, Named("tied") = noise.tied);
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
