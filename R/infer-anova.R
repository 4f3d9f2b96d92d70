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
                              method = c("sandwich", "bootstrap"), resamples = 1000) {
  test <- check_choice(test, "test", c("F", "Chisq"))
  fits <- lapply(list(object, ...), function(fit) {
    if (!inherits(fit, "svrtrim_svr")) abort_argument("...", "fits from svr() or svr_trim()", fit)
    open_linear(fit, "anova()", "Compare kernel fits by cross-validation, with svr_tune().")
  })
  if (length(fits) > 1) return(compare_nested(fits, test, method, resamples))
  term_tests(fits[[1]], seq_along(coefficient_terms(object)$labels), test, method, resamples)
}

#' @rdname anova.svrtrim_svr
#' @export
drop1.svrtrim_svr <- function(object, scope, test = c("F", "Chisq"),
                              method = c("sandwich", "bootstrap"), resamples = 1000, ...) {
  check_dots_empty(...)
  object <- open_linear(object, "drop1()", "Compare kernel fits with svr_tune().")
  test <- check_choice(test, "test", c("F", "Chisq"))
  labels <- coefficient_terms(object)$labels
  if (missing(scope)) {
    scope <- if (is_matrix_frame(object$model)) labels else stats::drop.scope(object$terms)
  } else if (inherits(scope, "formula")) {
    scope <- attr(stats::terms(stats::update(stats::formula(object), scope)), "term.labels")
  }
  terms <- choose_among(scope, "scope", labels)
  term_tests(object, terms, test, method, resamples, marginal = FALSE)
}

#' @param fit A linear `svrtrim_svr`.
#' @param terms Integer vector: the terms' positions.
#' @param test,method,resamples As for [anova.svrtrim_svr()].
#' @param marginal Logical: whether a term is tested without the terms that contain it.
#' @noRd
term_tests <- function(fit, terms, test, method, resamples, marginal = TRUE) {
  found <- coefficient_covariance(fit, method, resamples)
  warn_unreliable(found$trust)
  space <- wald_space(fit, found)
  layout <- coefficient_terms(fit)
  interactions <- marginal && any(attr(fit$terms, "order") > 1)
  membership <- if (interactions) attr(fit$terms, "factors") > 0
  tests <- vapply(terms, function(term) {
    containing <- if (interactions) {
      setdiff(which(colSums(membership[, term] & !membership) == 0), term)
    }
    wald_test(space, which(layout$assign == term), which(layout$assign %in% containing))
  }, c(df = 0, F = 0))
  table <- test_columns(tests["df", ], tests["F", ], fit$df.residual, test)
  row.names(table) <- layout$labels[terms]
  if (marginal) table["Residuals", "Df"] <- fit$df.residual
  response <- paste("Response:", names(fit$model)[1])
  as_anova(table, "each term after the others", found$method, response)
}

#' @param df,statistic,residual_df Numeric vectors: the F statistics and their degrees of freedom.
#' @param test String.
#' @noRd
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

#' @param table Data frame.
#' @param what,method,detail Strings for the heading.
#' @noRd
as_anova <- function(table, what, method, detail) {
  title <- paste0("Wald tests of ", what, ", with ", method, " standard errors\n")
  structure(table, heading = c(title, detail), class = c("anova", "data.frame"))
}

#' @param fits List of linear `svrtrim_svr`.
#' @param test,method,resamples As for [anova.svrtrim_svr()].
#' @noRd
compare_nested <- function(fits, test, method, resamples) {
  method <- check_choice(method, "method", c("sandwich", "bootstrap"))
  tests <- vapply(seq_along(fits)[-1], function(k) {
    pair <- fits[c(k - 1, k)]
    ranks <- vapply(pair, function(fit) fit$nobs - fit$df.residual, 0)
    order <- order(ranks)
    found <- nested_test(pair[[order[1]]], pair[[order[2]]], method, resamples)
    found * c(if (order[1] == 1) 1 else -1, 1, 1)
  }, c(df = 0, F = 0, residual_df = 0))
  tests <- cbind(NA, tests)
  table <- cbind(
    Res.Df = vapply(fits, stats::df.residual, 0),
    test_columns(tests["df", ], tests["F", ], tests["residual_df", ], test)
  )
  names(table)[names(table) == "F value"] <- "F"
  formulas <- vapply(fits, function(fit) deparse1(stats::formula(fit)), "")
  models <- paste0("Model ", seq_along(fits), ": ", formulas, collapse = "\n")
  as_anova(table, "nested fits", method, models)
}

#' @param small,large Linear `svrtrim_svr`.
#' @param method,resamples As for [anova.svrtrim_svr()].
#' @noRd
nested_test <- function(small, large, method, resamples) {
  same <- function(part) isTRUE(all.equal(part(small), part(large), check.attributes = FALSE))
  if (!same(function(fit) list(regression_target(input_of(fit)), fit$weights))) {
    abort(
      "argument", "The fits must have the same rows, response, offset and weights. If missing ",
      "values differ between them, fit both to the complete rows."
    )
  }
  found <- coefficient_covariance(large, method, resamples)
  warn_unreliable(found$trust)
  design <- found$parts$design
  root <- sqrt(design$weights)
  outer_columns <- root * design_matrix(large, large$model) %*% (unit_map(design) %*% design$basis)
  columns <- root * design_matrix(small, small$model) %*% unit_map(weighted_columns(small))
  span <- qr.coef(qr(outer_columns, tol = 0), columns)
  if (any(colSums((columns - outer_columns %*% span)^2) > 1e-8 * colSums(columns^2))) {
    abort("argument", "The fits are not nested: each has a term that the other cannot express.")
  }
  c(as_f_test(wald_distance(wald_space(large, found), span)), residual_df = large$df.residual)
}
