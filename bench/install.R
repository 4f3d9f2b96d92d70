# A plain R CMD INSTALL, with this R's own compiler flags.

source("tools/setup.R")

bench_install <- function() {
  tarball <- build_tarball(vignettes = FALSE)
  lib <- new_directory()
  time <- system.time(printed <- system2(
    file.path(R.home("bin"), "R"), c("CMD", "INSTALL", "--strip", "-l", shQuote(c(lib, tarball))),
    stdout = TRUE, stderr = TRUE, env = "CCACHE_DISABLE=1"
  ))
  stopifnot(is.null(attr(printed, "status")))
  bytes <- sum(file.size(dir(lib, recursive = TRUE, full.names = TRUE)))
  lines <- rbind(
    measured("Seconds of processor time", time[["user.child"]] + time[["sys.child"]]),
    measured("Lines printed", length(printed), most = 300),
    measured("MB installed", bytes / 2^20, most = 5)
  )
  lines[names(lines) != "Peer"]
}
