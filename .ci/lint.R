# Lints all the R code, and exits non-zero if there is any lint.

source("tools/setup.R")

r_files <- function(directories) {
  files <- list.files(directories, "[.](R|Rmd)$", recursive = TRUE, full.names = TRUE)
  setdiff(files, "R/RcppExports.R")
}

top_level_names <- function(file) {
  assignments <- Filter(function(code) inherits(code, "<-"), as.list(parse(file)))
  vapply(assignments, function(code) deparse(code[[2]])[1], character(1))
}

# lintr reads one file at a time, so it is told the names that the `shared` files define.
count_lints <- function(directories, shared = character()) {
  known <- attach(NULL, name = "shared")
  on.exit(detach("shared"))
  for (name in unlist(lapply(shared, top_level_names))) known[[name]] <- function(...) NULL
  lints <- parallel::mclapply(r_files(directories), lintr::lint, mc.cores = core_count())
  # mclapply() returns a worker's error, or NULL if it died, in place of its result.
  for (found in lints) if (!inherits(found, "lints")) stop("lintr failed. ", found)
  for (found in Filter(length, lints)) print(found)
  sum(lengths(lints))
}

# lintr looks up the package's own functions in its namespace; --fake spares the compilation.
.libPaths(c(new_directory(), .libPaths()))
install_svrtrim(flags = c("--fake", "--no-docs"))
options(lintr.linter_file = normalizePath(".lintr"))

# R would silently keep the later of two definitions.
defined <- unlist(lapply(r_files("R"), top_level_names))
writeLines(sprintf("R/ defines %s twice", defined[duplicated(defined)]))

total <- sum(duplicated(defined)) + count_lints(c("R", "vignettes")) +
  count_lints(c("tools", ".ci", "bench"), shared = Sys.glob(c("tools/*.R", "bench/*.R")))
library(testthat)
total <- total + count_lints("tests", shared = Sys.glob("tests/testthat/helper*.R"))

cat(total, "lints\n")
quit(status = as.integer(total > 0))
