# The peers that run in Python.

# Where they and their results are kept between runs
peer_folder <- function() {
  folder <- Sys.getenv("SVRTRIM_BENCH_CACHE", tools::R_user_dir("svrtrim", "cache"))
  dir.create(folder, showWarnings = FALSE, recursive = TRUE)
  folder
}

# The path of a Python that has some packages, installed from conda-forge on first use
peer_python <- function(packages) {
  prefix <- file.path(peer_folder(), packages[1])
  python <- file.path(prefix, "bin", "python")
  if (!file.exists(python)) {
    status <- system2("micromamba", c(
      "create", "-y", "-q", "-p", shQuote(prefix), "--override-channels", "-c", "conda-forge",
      packages
    ))
    if (status != 0) stop("The peer needs micromamba, to install ", packages[1], ".")
  }
  python
}
