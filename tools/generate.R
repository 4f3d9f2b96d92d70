# Rewrites the generated files: the bindings, the units of compilation, NAMESPACE and man/.
# Usage: Rscript tools/generate.R

source("tools/units.R")

Rcpp::compileAttributes()
# No binding passes one of Eigen's types, and that header is slow to compile and full of warnings.
exports <- readLines("src/RcppExports.cpp")
exports <- exports[exports != "#include <RcppEigen.h>"]
# These wrappers only pass their arguments on, so they may as well be small.
for_size <- c(
  "#if defined(__OPTIMIZE__) && !defined(__clang__)", '#pragma GCC optimize("Os")', "#endif"
)
writeLines(append(exports, for_size, 3), "src/RcppExports.cpp")
write_units()
# Sourcing the R code spares a compilation.
roxygen2::roxygenise(load_code = "source")
