# Installs the packages that DESCRIPTION lists and this machine lacks.

# The minimum version of each package in the given DESCRIPTION fields, named by package.
declared_packages <- function(fields) {
  values <- read.dcf("DESCRIPTION", fields)
  entries <- trimws(unlist(strsplit(values[!is.na(values)], ",")))
  minimums <- ifelse(grepl(">=", entries), gsub(".*>=|[[:space:])]", "", entries), "0.0")
  names(minimums) <- sub("[[:space:](].*", "", entries)
  minimums[names(minimums) != "R"]
}

# Loads nothing, because a loaded namespace would outlive its own upgrade.
missing_packages <- function(minimums) {
  is_present <- function(name, minimum) {
    nzchar(system.file(package = name)) && utils::packageVersion(name) >= minimum
  }
  present <- as.logical(Map(is_present, names(minimums), minimums))
  unique(names(minimums)[!present])
}

# The first library on the path, which becomes the user's own if it is read-only.
writable_library <- function() {
  if (file.access(.libPaths()[1], mode = 2) != 0) {
    personal <- strsplit(Sys.getenv("R_LIBS_USER"), .Platform$path.sep, fixed = TRUE)[[1]][1]
    dir.create(personal, recursive = TRUE, showWarnings = FALSE)
    .libPaths(c(personal, .libPaths()))
  }
  .libPaths()[1]
}

# A script cannot be asked to choose a mirror, so an unset one becomes the first in R's list.
cran_repositories <- function() {
  repos <- getOption("repos")
  if (length(repos) == 0) repos <- c(CRAN = "@CRAN@")
  replace(repos, repos == "@CRAN@", utils::getCRANmirrors(local.only = TRUE)$URL[1])
}

core_count <- function() {
  max(1, parallel::detectCores(), na.rm = TRUE)
}

# Debian's r-cran packages are built for, and visible to, Debian's own R only.
can_use_apt <- function() {
  nzchar(Sys.which("apt-get")) && R.home() == "/usr/lib/R" &&
    Sys.info()[["effective_user"]] == "root"
}

install_from_apt <- function(packages) {
  system2("apt-get", c("update", "-qq"))
  offered <- system2("apt-cache", c("pkgnames", "r-cran-"), stdout = TRUE)
  wanted <- intersect(paste0("r-cran-", tolower(packages)), offered)
  if (length(wanted) > 0) {
    system2(
      "apt-get", c("install", "-y", "-qq", "--no-install-recommends", wanted),
      env = "DEBIAN_FRONTEND=noninteractive"
    )
  }
}

install_from_cran <- function(packages) {
  utils::install.packages(
    packages,
    lib = writable_library(), repos = cran_repositories(), Ncpus = core_count()
  )
}

# Returns the packages that are still missing afterwards.
install_missing <- function(minimums) {
  for (install in c(if (can_use_apt()) install_from_apt, install_from_cran)) {
    absent <- missing_packages(minimums)
    if (length(absent) == 0) break
    message("== Installing ", toString(absent), ", with what they need.")
    install(absent)
  }
  missing_packages(minimums)
}

install_required <- function(minimums) {
  absent <- install_missing(minimums)
  if (length(absent) > 0) {
    stop("Could not install ", toString(absent), "; the output above says why.", call. = FALSE)
  }
}

install_optional <- function(minimums) {
  absent <- install_missing(minimums)
  if (length(absent) > 0) {
    message("Could not install ", toString(absent), "; tests that need them will skip.")
  }
}
