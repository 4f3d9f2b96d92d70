// From R's lists to the core's types.
#include "convert.h"

#include <algorithm>
#include <map>
#include <string>

#include "core/data/sparse_columns.h"

namespace svrtrim {
namespace {

template <typename Value>
Value field(const Rcpp::List& list, const char* name) {
  return Rcpp::as<Value>(list[name]);
}

Vector vector_field(const Rcpp::List& list, const char* name) {
  return as_view(field<Rcpp::NumericVector>(list, name));
}

void require(bool holds, const char* otherwise) {
  if (!holds) throw std::invalid_argument(otherwise);
}

bool is_sparse(SEXP values) {
  return Rf_isS4(values) != 0 && Rf_inherits(values, "dgCMatrix") != 0;
}

std::shared_ptr<SparseColumns> as_sparse(SEXP matrix, Index rows) {
  const auto slot = [&](const char* name, int type) {
    SEXP values = Rf_getAttrib(matrix, Rf_install(name));
    require(TYPEOF(values) == type, "The sparse matrix is not valid.");
    return values;
  };
  SEXP size = slot("Dim", INTSXP);
  SEXP starts = slot("p", INTSXP);
  SEXP positions = slot("i", INTSXP);
  SEXP values = slot("x", REALSXP);
  const Index cols = Rf_xlength(starts) - 1;
  const Index count = Rf_xlength(values);
  require(Rf_xlength(size) == 2 && INTEGER_RO(size)[0] == rows && cols >= 0 &&
              INTEGER_RO(starts)[cols] == count && Rf_xlength(positions) == count,
          "The sparse matrix is not valid.");
  return std::make_shared<SparseColumns>(SparseColumns::View(
      rows, cols, count, INTEGER_RO(starts), INTEGER_RO(positions), REAL_RO(values)));
}

// A matrix is a variable for each column, unless it is sparse.
Variables as_variables(const Rcpp::List& list, Index rows) {
  Variables variables;
  for (SEXP values : list) {
    if (is_sparse(values)) continue;
    if (Rf_isFactor(values) != 0) {
      const Variable factor{nullptr, INTEGER_RO(values), Rf_nlevels(values)};
      const auto known = [&](int code) { return code >= 1 && code <= factor.levels; };
      require(Rf_xlength(values) == rows && std::all_of(factor.codes, factor.codes + rows, known),
              "A factor does not have one of its levels in every row.");
      variables.push_back(factor);
      continue;
    }
    const Index cols = Rf_isMatrix(values) != 0 ? Rf_ncols(values) : 1;
    require(TYPEOF(values) == REALSXP && Rf_xlength(values) == cols * rows,
            "A variable is not a double vector with one value a row.");
    for (Index j = 0; j < cols; ++j) variables.push_back({REAL_RO(values) + j * rows});
  }
  return variables;
}

std::optional<Variable> as_variable(SEXP values, Index rows) {
  if (Rf_isNull(values) != 0) return std::nullopt;
  const Variables variables = as_variables(Rcpp::List::create(values), rows);
  require(variables.size() == 1, "A matrix stands where one variable should.");
  return variables[0];
}

}  // namespace

Columns as_columns(const Rcpp::List& x) {
  Columns columns{field<Index>(x, "rows"), {}};
  if (const auto blocks = field<Rcpp::List>(x, "blocks");
      blocks.size() == 1 && is_sparse(blocks[0])) {
    columns.sparse = as_sparse(blocks[0], columns.rows);
    return columns;
  }
  for (const Variable& column : as_variables(x["blocks"], columns.rows)) {
    require(!column.is_factor(), "A factor has not been coded.");
    columns.data.push_back(column.values);
  }
  columns.data.erase(columns.data.begin(),
                     columns.data.begin() + std::min(field<Index>(x, "skip"), columns.cols()));
  if (!x.containsElementNamed("factors") || Rf_isNull(x["factors"]) != 0) return columns;
  const auto references = field<Rcpp::LogicalVector>(x, "references");
  for (const Variable& factor : as_variables(x["factors"], columns.rows)) {
    const Index k = length(columns.factors);
    require(factor.is_factor() && k < references.size(), "A coded term is not a factor.");
    columns.factors.push_back({factor, references[k] != 0});
  }
  return columns;
}

Table as_table(const Rcpp::List& table) {
  Table result;
  result.x = as_columns(table["x"]);
  const Index rows = result.rows();
  result.response = as_variable(table["response"], rows).value_or(Variable());
  result.variables = as_variables(table["variables"], rows);
  for (const Rcpp::IntegerVector sources : field<Rcpp::List>(table, "sources")) {
    Rows& positions = result.sources.emplace_back();
    if (result.x.sparse) continue;
    for (const int source : sources) {
      require(source >= 1 && source <= length(result.variables), "A column has no such source.");
      positions.push_back(source - 1);
    }
  }
  check_width(result.x, length(result.sources));
  result.weights = as_variable(table["weights"], rows).value_or(Variable()).values;
  result.precise = field<bool>(table, "precise");
  if (SEXP spread = table["spread"]; Rf_isNull(spread) == 0) {
    result.spread = as_variables(spread, rows);
  }
  if (table.containsElementNamed("time")) {
    result.time = as_variable(table["time"], rows).value_or(Variable()).values;
    result.subject = as_variable(table["subject"], rows);
    require(!result.subject || result.subject->is_factor(), "The subject is not a factor.");
  }
  if (SEXP keep = table["keep"]; Rf_isNull(keep) == 0) {
    require(TYPEOF(keep) == LGLSXP && Rf_xlength(keep) == rows, "`keep` is not one flag a row.");
    result.known_good = LOGICAL_RO(keep);
  }
  return result;
}

Table as_numeric_table(const Rcpp::List& table) {
  Table result = as_table(table);
  if (result.response.values == nullptr) throw std::invalid_argument("The response is no number.");
  return result;
}

Eigen::Map<const Vector> by_row(const Rcpp::NumericVector& values, const Table& table) {
  require(values.size() == table.rows(), "There is not one value a row.");
  return as_view(values);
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
  const std::map<std::string, LossType> losses = {{"epsilon", LossType::kEpsilon},
                                                  {"laplace", LossType::kLaplace},
                                                  {"huber", LossType::kHuber},
                                                  {"gaussian", LossType::kGaussian}};
  return {as_model(settings), losses.at(field<std::string>(settings, "loss")),
          as_optional(settings["cost"]), as_optional(settings["epsilon"]), as_limits(settings)};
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
  const Index cols = model.centres.cols();
  if (model.coefficients.size() != model.centres.rows() || model.scaling.centre.size() != cols ||
      model.scaling.spread.size() != cols) {
    throw Damaged("predictor");
  }
  return model;
}

Record as_record(const Rcpp::List& record) {
  Record result;
  if (record.size() == 0) return result;
  const Rcpp::CharacterVector names = record.names();
  for (R_xlen_t k = 0; k < record.size(); ++k) {
    const std::string name(names[k]);
    SEXP values = record[k];
    if (TYPEOF(values) != REALSXP) throw Damaged(name);
    const bool matrix = Rf_isMatrix(values) != 0;
    result.set(name, Eigen::Map<const Matrix>(REAL_RO(values),
                                              matrix ? Rf_nrows(values) : Rf_xlength(values),
                                              matrix ? Rf_ncols(values) : 1));
  }
  return result;
}

}  // namespace svrtrim
