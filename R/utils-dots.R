# Arguments that a function would ignore are an error.

check_dots_empty <- function(...) {
  if (...length() == 0) return(invisible())
  abort_unknown_argument(...names(), names(formals(sys.function(sys.parent()))))
}

# Arguments that scripts pass to any model's methods, and that change nothing here.
harmless_arguments <- c(
  "complete", "component", "conf.int", "conf.level", "digits", "effects", "maxsum", "misc",
  "options", "parametric", "quick", "signif.stars", "use.fallback", "verbose"
)

# The same for a method that other packages call with arguments of their own, which it passes over
check_dots_harmless <- function(...) {
  if (...length() == 0) return(invisible())
  given <- setdiff(...names() %||% "", harmless_arguments)
  if (length(given) == 0 || frame_package(calling_frame(c("base", "svrtrim"))) != "") {
    return(invisible())
  }
  abort_unknown_argument(given, names(formals(sys.function(sys.parent()))))
}

abort_unknown_argument <- function(given, known) {
  given <- setdiff(given, c("", NA))
  if (length(given) == 0) abort("argument", "There are too many unnamed arguments.")
  abort(
    "argument", "There is no argument `", given[1], "`. The arguments are ",
    listing(setdiff(known, "..."), "`", most = Inf), "."
  )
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
