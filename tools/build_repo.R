# Builds a CRAN-like repository of source packages. The vignettes need pandoc, and pngquant makes
# their figures a third of the size.
# Usage: Rscript tools/build_repo.R <folder>

source("tools/setup.R")

folder <- commandArgs(trailingOnly = TRUE)
if (length(folder) != 1) stop("Usage: Rscript tools/build_repo.R <folder>", call. = FALSE)

# Rcpp and RcppEigen go in as well, so that an empty library needs no second repository.
download_dependencies <- function(directory) {
  cran <- utils::available.packages(repos = cran_repositories(), type = "source")
  direct <- names(needed_to_build())
  indirect <- unlist(tools::package_dependencies(direct, cran, recursive = TRUE))
  shipped_with_r <- rownames(utils::installed.packages(priority = "base"))
  wanted <- setdiff(c(direct, indirect), shipped_with_r)
  fetched <- utils::download.packages(
    wanted, directory, available = cran, repos = cran_repositories(), type = "source"
  )
  absent <- setdiff(wanted, fetched[, 1])
  if (length(absent) > 0) stop("Could not download ", toString(absent), ".", call. = FALSE)
}

install_suggested()
tarball <- build_tarball(vignettes = TRUE)
contrib <- new_directory(file.path(folder, "src", "contrib"))
stopifnot(file.copy(tarball, contrib, overwrite = TRUE))
download_dependencies(contrib)
tools::write_PACKAGES(contrib, type = "source")

cat(sprintf(
  'Install with:\ninstall.packages("svrtrim", repos = "%s", type = "source")\n', file_url(folder)
))
