# The dots of a method that other packages call with arguments of their own.

# Arguments that scripts pass to any model's methods, and that change nothing here.
harmless_arguments <- c(
  "complete", "component", "digits", "effects", "maxsum", "misc", "options", "parametric", "quick",
  "signif.stars", "use.fallback", "verbose"
)

# Arguments that change the numbers in other models' tidy() and glance().
telling_arguments <- c(
  "adjust", "bootstrap", "ci", "conf.method", "conf.type", "df", "dispersion", "level", "robust",
  "se", "se.type", "se_type", "standardize", "test", "type", "vcov_args", "white.adjust"
)

# Object to arguments that a method would ignore, unless another package passes them to any model
#
# A name that is nearly one of the method's own is an error, whoever passes it. Any other that the
# user wrote is a warning.
check_dots_harmless <- function(...) {
  if (...length() == 0) return(invisible())
  given <- setdiff(...names() %||% "", harmless_arguments)
  object_to_arguments(given, given, sys.function(sys.parent()))
}

# The same for broom's generics, whose convention is to pass over any name that means nothing
check_tidy_dots <- function(...) {
  given <- setdiff(...names(), harmless_arguments)
  object_to_arguments(given, intersect(given, telling_arguments), sys.function(sys.parent()))
}

# Refuse misspelt arguments, and warn of others if they are the user's
# `given`: the names in the dots, with `""` or `NA` for none.
# `notable`: those that are worth a warning.
object_to_arguments <- function(given, notable, method) {
  known <- setdiff(names(formals(method)), "...")
  for (name in setdiff(given, c("", NA))) {
    if (is_misspelling(name, known[-1])) abort_unknown_argument(name, known)
  }
  if (length(notable) == 0 || frame_package(calling_frame(c("base", "svrtrim"))) != "") {
    return(invisible())
  }
  if (notable[1] %in% c("", NA)) return(warn("ignored", "An unnamed argument was ignored."))
  warn("ignored", "The argument `", notable[1], "` was ignored. ", argument_hint(notable[1], known))
}

# Whether a name is a slip of the fingers, or an abbreviation, for one of some others
is_misspelling <- function(name, known) {
  slips <- drop(utils::adist(name, known, ignore.case = TRUE))
  swapped <- vapply(strsplit(known, ""), setequal, NA, strsplit(name, "")[[1]])
  any(slips <= pmin(pmin(nchar(name), nchar(known)) %/% 3 + swapped, 2)) ||
    nchar(name) > 3 && any(startsWith(known, name))
}

# The package whose function a frame belongs to, or `""` for the user's code
frame_package <- function(frame) {
  home <- topenv(frame, globalenv())
  name <- if (isNamespace(home)) unname(environmentName(home)) else ""
  # The package's own tests run below its namespace, but not directly in it.
  if (name == "svrtrim" && !identical(parent.env(frame), topenv())) "" else name
}

# The nearest frame, among those that led to this call, that is outside some packages
calling_frame <- function(packages = NULL) {
  for (depth in seq_len(sys.nframe())) {
    frame <- parent.frame(depth)
    package <- frame_package(frame)
    if (package == "" || !is.null(packages) && !package %in% packages) return(frame)
  }
  globalenv()
}
