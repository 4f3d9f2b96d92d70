#' Wald tests of terms and of nested fits
#'
#' `anova(fit)` tests each term after all the others, apart from those that contain it, so a main
#' effect is tested without its interactions. These are "type II" tests: unlike those of
#' [anova.lm()], they do not depend on the terms' order. `drop1()` tests the terms that can be
#' dropped.
#'
#' `anova(small, large)` tests whether the larger fit's coefficients could lie in the smaller model.
#' Only the larger fit's estimates and kept rows are used, so the two may have removed different
#' rows. They must have been given the same ones.
#'
#' @inheritParams vcov.svrtrim_svr
#' @param ... For `anova()`, more linear fits, each nested in the next or the next in it. For
#'   `drop1()`, must be empty.
#' @param test String: `"F"` or `"Chisq"`.
#' @param scope Character vector or one-sided formula: the terms to test.
#' @return A data frame of class `anova`. A test is `NA` where the standard errors do not hold, and
#'   has no degrees of freedom for a term that the others determine.
#' @examples
#' fit <- svr_trim(mpg ~ wt + factor(cyl), mtcars)
#' anova(fit)
#' anova(update(fit, . ~ wt), fit)
#' @importFrom stats anova drop1
#' @export
anova.svrtrim_svr <- function(object, ..., test = c("F", "Chisq"),
                              method = c("sandwich", "bootstrap"), resamples = 1000,
                              cluster = NULL, vcov = NULL) {
  test <- check_choice(test, "test", c("F", "Chisq"))
  request <- error_request(method, resamples, cluster, vcov)
  fits <- list(object, ...)
  fits <- Map(function(fit, name) {
    if (!inherits(fit, "svrtrim_svr")) {
      if (nzchar(name)) abort_unknown_argument(name, names(formals(anova.svrtrim_svr)))
      abort_argument("...", "fits from svr() or svr_trim()", fit)
    }
    open_linear(fit, "anova()", "Compare kernel fits by cross-validation, with svr_tune().")
  }, fits, names(fits) %||% "")
  if (length(fits) > 1) return(compare_nested(unname(fits), test, request))
  fit <- fits[[1]]
  term_tests(fit, seq_along(coefficient_terms(fit)$labels), test, request)
}

#' @rdname anova.svrtrim_svr
#' @export
drop1.svrtrim_svr <- function(object, scope, test = c("F", "Chisq"),
                              method = c("sandwich", "bootstrap"), resamples = 1000, ...,
                              cluster = NULL, vcov = NULL) {
  check_dots_empty(...)
  object <- open_linear(object, "drop1()", "Compare kernel fits with svr_tune().")
  test <- check_choice(test, "test", c("F", "Chisq"))
  labels <- coefficient_terms(object)$labels
  before_bar <- slope_terms(object$terms)
  if (missing(scope)) {
    scope <- if (is_matrix_frame(object$model)) labels else stats::drop.scope(before_bar)
  } else if (inherits(scope, "formula")) {
    scope <- attr(stats::terms(stats::update(stats::formula(before_bar), scope)), "term.labels")
  }
  terms <- choose_among(scope, "scope", labels)
  request <- error_request(method, resamples, cluster, vcov)
  table <- term_tests(object, terms, test, request, marginal = FALSE)
  table[-nrow(table), ]
}

# A table with the test of each term, and a last row for the tests' degrees of freedom
# `terms`: the terms' positions, with 0 for the intercept.
# `marginal`: whether a term is tested without the terms that contain it.
# `df`: the F tests' denominator degrees of freedom, or `NULL` for the covariance's.
term_tests <- function(fit, terms, test, request, marginal = TRUE, df = NULL) {
  found <- checked_covariance(fit, request)
  space <- wald_space(fit, found)
  layout <- coefficient_terms(fit)
  interactions <- marginal && any(attr(fit$terms, "order") > 1)
  membership <- if (interactions) attr(fit$terms, "factors") > 0
  tests <- vapply(terms, function(term) {
    if (term == 0) return(wald_test(space, 1, columns = space$raw))
    containing <- if (interactions) {
      setdiff(which(colSums(membership[, term] & !membership) == 0), term)
    }
    wald_test(space, which(layout$assign == term), which(layout$assign %in% containing))
  }, c(df = 0, F = 0))
  df <- df %||% found$df
  table <- test_columns(c(tests["df", ], df), c(tests["F", ], NA), df, test)
  row.names(table) <- make.unique(c(c("(Intercept)", layout$labels)[terms + 1], "Residuals"))
  response <- paste("Response:", names(fit$model)[1])
  as_anova(table, "each term after the others", describe_errors(fit, found), response)
}

# The columns of a table of tests
# `df`, `statistic`, `residual_df`: the F statistics and their degrees of freedom.
test_columns <- function(df, statistic, residual_df, test) {
  if (test == "Chisq") statistic <- statistic * abs(df)
  chance <- if (test == "F") {
    stats::pf(statistic, abs(df), residual_df, lower.tail = FALSE)
  } else {
    stats::pchisq(statistic, abs(df), lower.tail = FALSE)
  }
  names <- if (test == "F") c("F value", "Pr(>F)") else c("Chisq", "Pr(>Chisq)")
  with_names(data.frame(unname(df), unname(statistic), unname(chance)), c("Df", names))
}

# Give a table of tests its heading and its class
as_anova <- function(table, what, errors, detail) {
  title <- paste0("Wald tests of ", what, ", with ", errors, "\n")
  structure(table, heading = c(title, detail), class = c("anova", "data.frame"))
}

# A table that tests each fit against the one before it
compare_nested <- function(fits, test, request, name = NULL) {
  pairs <- lapply(seq_along(fits)[-1], function(k) {
    grows <- fits[[k]]$rank >= fits[[k - 1]]$rank
    found <- nested_test(fits[[k - grows]], fits[[k - !grows]], request)
    if (!grows) found$test[["df"]] <- -found$test[["df"]]
    found
  })
  tests <- cbind(NA, vapply(pairs, `[[`, c(df = 0, F = 0, residual_df = 0), "test"))
  table <- cbind(
    Res.Df = vapply(fits, stats::df.residual, 0),
    test_columns(tests["df", ], tests["F", ], tests["residual_df", ], test)
  )
  names(table)[names(table) == "F value"] <- "F"
  names <- vapply(fits, name %||% function(fit) deparse1(stats::formula(fit)), "")
  models <- paste0("Model ", seq_along(fits), ": ", names, collapse = "\n")
  as_anova(table, "nested fits", pairs[[1]]$errors, models)
}

# Whether the larger fit's coefficients could lie in the smaller model
# Returns a list: the `test`, and a phrase that names the standard `errors`.
nested_test <- function(small, large, request) {
  same <- function(part) isTRUE(all.equal(part(small), part(large), check.attributes = FALSE))
  if (!same(function(fit) list(regression_target(input_of(fit)), fit$weights))) {
    abort(
      "argument", "The fits must have the same rows, response, offset and weights. If missing ",
      "values differ between them, fit both to the complete rows."
    )
  }
  effects <- function(fit) {
    unname(absorbed_factors(fit$model)[order(as.character(attr(fit$terms, "absorbed")))])
  }
  if (!identical(effects(small), effects(large))) {
    small <- with_dummies(small, absorbed = TRUE)
    large <- with_dummies(large, absorbed = TRUE)
  }
  found <- checked_covariance(large, request)
  design <- found$parts$design
  orthonormal_columns <- function(fit, design) {
    if (is_within(design)) return(within_columns(design))
    design_matrix(fit, fit$model) %*% (unit_map(design) %*% design$basis)
  }
  root <- sqrt(design$weights)
  outer_columns <- root * orthonormal_columns(large, design)
  # The smaller model's columns, on the rows that the larger fit kept.
  small[c("removed", "nobs")] <- large[c("removed", "nobs")]
  columns <- root * orthonormal_columns(small, with_directions(weighted_columns(small)))
  span <- qr.coef(qr(outer_columns, tol = 0), columns)
  if (any(colSums((columns - outer_columns %*% span)^2) > 1e-8 * colSums(columns^2))) {
    abort("argument", "The fits are not nested: each has a term that the other cannot express.")
  }
  test <- as_f_test(wald_distance(wald_space(large, found), span))
  list(test = c(test, residual_df = found$df), errors = describe_errors(large, found))
}
