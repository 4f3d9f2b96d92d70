# Installs the package by both routes in the README, each outside the checkout and into an empty
# library, and runs the main job. The git route installs the last commit, not the working tree.
# Usage: Rscript tools/check_install.R

source("tools/setup.R")

install_check_needs()
repository <- new_directory()
run_r("Rscript", c("tools/build_repo.R", repository))

# Runs `route`, then the main job, in a new R that sees only an empty library and R's own.
check_route <- function(route) {
  # The path is the same each time, so that a compiler cache knows the headers in it.
  lib <- file.path(tools::R_user_dir("svrtrim", "cache"), "empty-library")
  unlink(lib, recursive = TRUE)
  lib <- new_directory(lib)
  on.exit(unlink(lib, recursive = TRUE))
  script <- tempfile(fileext = ".R")
  writeLines(deparse(bquote({
    Sys.setenv(R_LIBS = .(lib), R_LIBS_USER = .(lib), R_LIBS_SITE = .(lib))
    .libPaths(.(lib), include.site = FALSE)
    options(repos = .(cran_repositories()))
    .(route)
    stopifnot(c("svrtrim", "Rcpp", "RcppEigen") %in% list.files(.(lib)))
    install.packages("carData")
    source(.(normalizePath("tools/main_job.R")))
  })), script)
  run_r("Rscript", script, directory = new_directory())
}

vignette_count <- length(list.files("vignettes", pattern = "[.]Rmd$"))
check_route(bquote({
  install.packages("svrtrim", repos = .(file_url(repository)), type = "source")
  built <- tools::getVignetteInfo("svrtrim")[, "PDF"]
  stopifnot("a vignette was not installed" = sum(nzchar(built)) == .(vignette_count))
}))

check_route(bquote({
  loadNamespace("remotes", lib.loc = .(dirname(find.package("remotes"))))
  remotes::install_git(.(file_url(".")))
}))

cat("Both routes give a package that runs the main job.\n")
