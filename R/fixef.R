#' Absorbed effects
#'
#' `y ~ x | a + b` gives every level of `a` and of `b` an effect of its own, and reports only the
#' coefficients before the bar. `fixef()` gives the effects. It works whether or not fixest, lme4 or
#' nlme is attached, and on their fits too.
#'
#' @section The model:
#' It is that of `y ~ x + factor(a) + factor(b)`, with the same optimum, but a regression builds no
#' dummies, so there may be hundreds of thousands of levels. An effect may be a factor, text, a
#' number or a date, and `a^b` or `a:b` has a level for each combination. The kernel must be linear.
#' A classifier and `max_epsilon(method = "narrowest")` do build the dummies, within `memory_gb`.
#'
#' A formula with a bar means what it does in fixest, or is refused with the cause. So `x^2` is a
#' square, and `treat | post` absorbs `post` even if both are logical; for "or", write `I(a | b)`.
#' An offset goes before the bar. These are refused: `(x + z)^2`, which R and fixest read
#' differently; slopes such as `a[x]`; instruments; `i()`, `l()`, `sw()` and their like; several
#' responses; and random effects such as `(1 | id)`. One thing differs: after the bar `a:b` is
#' always the combinations, where fixest multiplies two numbers.
#'
#' In [update()], `. ~ . + z` keeps the effects, `. ~ . | . + c` adds one and `. ~ . | 0` drops them
#' all.
#'
#' An ordinary factor with 50 or more levels is also fitted without dummies, if it has treatment
#' contrasts and is in no interaction. Its coefficients are reported as usual, and their standard
#' errors need the dummies.
#'
#' @section Outliers:
#' A row alone in its level is `"unjudged"`. Of two that disagree, neither is removed and both are
#' suspects. An error that a whole level shares, such as a wrong unit, goes into its effect; so
#' [svr_trim()] warns of a level whose effect lies six robust standard deviations from the median,
#' and twice as far as the rest. In `newdata`, an unseen level gives `NA` with a warning, and is
#' `"unjudged"` in [outliers()].
#'
#' @section Standard errors:
#' The slopes have the same errors with dummies of small levels as with a bar. They are not
#' clustered unless you give `cluster` or `subject`. They then have fixest's default
#' correction, `G / (G - 1) * (n - 1) / (n - K)`, where `K` leaves out the effects that are nested
#' in the clusters and no count includes the rows alone in a level. With `loss = "gaussian"` and no
#' row removed they equal those of `fixest::feols()`. The bootstrap needs `cluster`.
#' `sandwich::vcovCL()` and `NeweyWest()` do not count the effects, so their errors are too small
#' if many of those are not nested in the clusters.
#'
#' A prediction's standard error includes that of its effects. So `se.fit`, intervals and
#' `type = "terms"` in [predict()][predict.svrtrim_svr] build the dummies, within `memory_gb`, as
#' does `anova()` of fits that absorb different effects. emmeans, and the standard errors of
#' marginaleffects' `predictions()`, need the groups written as ordinary factors.
#'
#' @param object A fit with absorbed effects, or any model that [nlme::fixef()] takes.
#' @param ... Passed on for another package's model.
#' @return A list with a vector for each effect, named by level; for more than two classes, a matrix
#'   with a column for each pair. The first includes the intercept, and the others are 0 at their
#'   first level. Levels that no chain of rows connects cannot be compared.
#' @examples
#' fit <- svr_trim(log(weight) ~ Time | Chick, ChickWeight, cluster = ~Chick)
#' coef(summary(fit))
#' head(fixef(fit)$Chick)
#' @aliases absorbed_effects
#' @export
fixef <- function(object, ...) {
  if (inherits(object, c("svrtrim_fit", "svrtrim_tune")) || !isNamespaceLoaded("nlme")) {
    return(fixef.svrtrim_fit(object, ...))
  }
  # This is nlme's generic, which fixest and lme4 share, and which attaching svrtrim may mask.
  nlme::fixef(object, ...)
}

#' @exportS3Method nlme::fixef
fixef.svrtrim_fit <- function(object, ...) { # nolint: object_name_linter. The generic is nlme's.
  fit <- open_fit(if (inherits(object, "svrtrim_tune")) object$fit else object)
  check_dots_empty(...)
  if (!has_absorbed(fit)) {
    abort("unsupported", "The fit has no absorbed effects, as `y ~ x | g` has. See coef().")
  }
  values <- as.matrix(fit$absorbed)
  levels <- lapply(absorbed_factors(fit$prototype), levels)
  starts <- cumsum(c(1, lengths(levels) - 1))
  effects <- lapply(seq_along(levels), function(k) {
    own <- rbind(0, values[starts[k] + seq_along(levels[[k]][-1]), , drop = FALSE])
    if (k == 1) own <- sweep(own, 2, values[1, ], "+")
    drop(`rownames<-`(own, levels[[k]]))
  })
  with_names(effects, names(attr(fit$terms, "absorbed")))
}

#' @exportS3Method nlme::fixef
fixef.svrtrim_tune <- function(object, ...) fixef(object, ...) # nolint: object_name_linter.
