# Rewrites the generated files: the bindings, the lists of objects, NAMESPACE and man/.
# Usage: Rscript tools/generate.R

# The list ends the file. R compiles only the top of src/ unless it is given one.
list_objects <- function(makevars) {
  sources <- sort(list.files("src", "[.]cpp$", recursive = TRUE), method = "radix")
  objects <- paste0("  ", sub("cpp$", "o", sources), collapse = " \\\n")
  lines <- readLines(makevars)
  writeLines(c(lines[seq_len(match("OBJECTS = \\", lines))], objects), makevars)
}

Rcpp::compileAttributes()
for (makevars in c("src/Makevars", "src/Makevars.win")) list_objects(makevars)
# Sourcing the R code spares a compilation.
roxygen2::roxygenise(load_code = "source")
