# The set-up that tools/, bench/ and .ci/ share. They all run from the top of the checkout.

source("tools/dependencies.R")

if (!nzchar(Sys.getenv("MAKEFLAGS"))) Sys.setenv(MAKEFLAGS = paste0("-j", core_count()))

needed_to_build <- function() {
  declared_packages(c("Depends", "Imports", "LinkingTo"))
}

is_current_r <- function() getRversion() >= "4.5"

# The suggested packages that an older R goes without: there they would take long to build, or
# replace much of its library. Their tests skip on it.
left_to_current_r <- function() {
  if (!is_current_r()) names(declared_packages("Config/svrtrim/current-r-only"))
}

# Only continuous integration installs these drivers, since each needs a server or a long build.
database_engines <- function() names(declared_packages("Config/svrtrim/engines"))

suggested_needs <- function() {
  suggested <- declared_packages("Suggests")
  suggested <- suggested[!names(suggested) %in% database_engines()]
  # modelsummary's tinytable cannot load beside an older xfun, and knitr must keep up with xfun.
  c(suggested[!names(suggested) %in% left_to_current_r()], xfun = "0.51", knitr = "1.50")
}

# What the tests of the package itself use: data, independent solvers and SQLite. testthat deletes
# the snapshots of a file that is skipped whole, so such a file's package belongs here too.
install_test_needs <- function() {
  suggested <- declared_packages("Suggests")
  needs <- suggested[names(declared_packages("Config/Needs/test"))]
  install_required(c(needed_to_build(), needs))
}

install_suggested <- function() {
  install_required(needed_to_build())
  install_optional(suggested_needs())
}

install_bench_needs <- function() {
  install_required(c(needed_to_build(), suggested_needs(), declared_packages("Config/Needs/bench")))
}

install_check_needs <- function() {
  install_required(c(needed_to_build(), declared_packages("Config/Needs/check")))
}

# Runs R or Rscript, from this installation of R, in `directory`; stops if it fails.
run_r <- function(program, arguments, directory = ".") {
  force(arguments)
  previous <- setwd(directory)
  on.exit(setwd(previous))
  if (system2(file.path(R.home("bin"), program), shQuote(arguments)) != 0) {
    stop("Failed: ", paste(c(program, arguments), collapse = " "), call. = FALSE)
  }
}

run_r_cmd <- function(arguments, directory = ".") run_r("R", c("CMD", arguments), directory)

new_directory <- function(path = tempfile()) {
  dir.create(path, recursive = TRUE, showWarnings = FALSE)
  normalizePath(path, winslash = "/", mustWork = TRUE)
}

file_url <- function(path) {
  paste0("file:///", sub("^/", "", normalizePath(path, winslash = "/")))
}

# Returns the path of the source tarball.
build_tarball <- function(vignettes) {
  directory <- new_directory()
  flags <- c("--no-manual", if (!vignettes) "--no-build-vignettes")
  run_r_cmd(c("build", flags, getwd()), directory)
  list.files(directory, full.names = TRUE)
}

# Installs from a tarball, which holds no object file: make would not notice a changed header.
install_svrtrim <- function(lib = writable_library(), flags = character()) {
  message("== Compiling and installing svrtrim in ", lib, ", which takes a few minutes.")
  tarball <- build_tarball(vignettes = FALSE)
  run_r_cmd(c("INSTALL", paste0("--library=", lib), flags, tarball))
}
