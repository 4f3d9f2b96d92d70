#' Kernels
#'
#' A kernel lets a fit follow a curve. Pass one of these, or its name, as `kernel`.
#'
#' The radial basis kernel is `exp(-gamma * |u - v|^2)`, and the polynomial kernel is
#' `(gamma * u . v + offset)^degree`. Under `scale = TRUE`, `u` and `v` are standardised rows.
#'
#' @param gamma Positive number. `NULL` chooses it: for the radial basis kernel by
#'   cross-validation on a sample, and for the polynomial as one over the number of columns that
#'   vary.
#' @param rank Whole number: approximate the kernel with at most this many landmarks (the Nystrom
#'   method), which takes time in proportion to the number of rows. `NULL` is exact up to 50,000
#'   rows and uses up to 500 landmarks above that. `Inf` is always exact.
#' @param degree Whole number from 1 to 20.
#' @param offset Number, zero or more: the weight of the lower powers.
#' @return A list of class `svrtrim_kernel`.
#' @examples
#' svr(dist ~ speed, cars, kernel = "rbf")
#' svr(dist ~ speed, cars, kernel = kernel_polynomial(degree = 2))
#' @name kernels
NULL

exact_kernel_rows <- 50000
default_rank <- 500

new_kernel <- function(name, ...) `class<-`(list(name = name, ...), "svrtrim_kernel")

#' @rdname kernels
#' @export
kernel_rbf <- function(gamma = NULL, rank = NULL) {
  new_kernel(
    "rbf",
    gamma = check_number(gamma, "gamma", optional = TRUE),
    rank = check_number(rank, "rank", "count_limit", optional = TRUE)
  )
}

#' @rdname kernels
#' @export
kernel_polynomial <- function(degree = 3, gamma = NULL, offset = 1, rank = NULL) {
  degree <- check_number(degree, "degree", "degree")
  shared <- kernel_rbf(gamma, rank)
  new_kernel(
    "polynomial",
    degree = degree, gamma = shared$gamma,
    offset = check_number(offset, "offset", "non_negative"), rank = shared$rank
  )
}

as_kernel <- function(kernel) {
  if (identical(kernel, kernel_rbf) || identical(kernel, kernel_polynomial)) kernel <- kernel()
  # The name in e1071.
  if (identical(kernel, "radial")) kernel <- "rbf"
  if (inherits(kernel, "svrtrim_kernel")) return(kernel)
  switch(check_choice(kernel, "kernel", c("linear", "rbf", "polynomial")),
    linear = new_kernel("linear"),
    rbf = kernel_rbf(),
    polynomial = kernel_polynomial()
  )
}

# The kernel with the rank that it will be solved at; `NULL` for exact
# `rows`: the number of rows to fit.
resolve_rank <- function(kernel, rows) {
  if (kernel$name == "linear") return(kernel)
  rank <- kernel$rank %||% if (rows > exact_kernel_rows) default_rank else Inf
  kernel["rank"] <- list(if (is.finite(rank)) min(rank, rows))
  kernel
}

is_linear <- function(fit) fit$kernel$name == "linear"

#' @export
format.svrtrim_kernel <- function(x, digits = 3, ...) {
  values <- unlist(x[intersect(c("degree", "gamma", "offset"), names(x))])
  details <- paste(names(values), vapply(values, format, "", digits = digits), collapse = ", ")
  name <- if (x$name == "rbf") "radial basis" else x$name
  paste0(name, " kernel", if (length(values) > 0) paste0(" (", details, ")"))
}

#' @export
print.svrtrim_kernel <- function(x, ...) {
  rank <- x[["rank"]]
  accuracy <- if (!is.null(rank)) if (is.finite(rank)) paste(", rank", rank) else ", exact"
  writeLines(paste0(format(x, ...), accuracy))
  invisible(x)
}
