# car's defaults give chi-squared tests, which would not agree with summary() and anova(), and they
# expect NA for a coefficient that cannot be estimated.

# nolint start: object_name_linter. The arguments' names are car's.

#' @exportS3Method car::Anova
Anova.svrtrim_svr <- function(mod, type = "II", test.statistic = c("F", "Chisq"), vcov. = NULL,
                              singular.ok = NULL, error.df = NULL, white.adjust = FALSE, ...,
                              cluster = NULL) {
  check_dots_harmless(...)
  mod <- open_linear(mod, "Anova()", "Compare kernel fits with svr_tune().")
  type <- as.character(type)
  if (!isTRUE(type %in% c("II", "III", "2", "3"))) abort_argument("type", "2 or 3", type)
  marginal <- type %in% c("II", "2")
  if (is_rank_deficient(mod) && !check_flag(singular.ok %||% marginal, "singular.ok")) {
    abort_inestimable(mod, "Use `type = 2`, or `singular.ok = TRUE` to test what is left.")
  }
  test <- check_choice(test.statistic, "test.statistic", c("F", "Chisq"))
  terms <- c(if (!marginal && has_intercept(mod)) 0, seq_along(coefficient_terms(mod)$labels))
  df <- check_number(error.df, "error.df", "limit", optional = TRUE)
  table <- term_tests(mod, terms, test, car_request(vcov., white.adjust, cluster), marginal, df)
  names(table)[names(table) == "F value"] <- "F"
  title <- paste("Type", if (marginal) "II" else "III", attr(table, "heading")[1])
  attr(table, "heading")[1] <- title
  if (test == "F") table else table[-nrow(table), ]
}

#' @exportS3Method car::linearHypothesis
linearHypothesis.svrtrim_svr <- function(model, hypothesis.matrix, rhs = NULL,
                                         test = c("F", "Chisq"), vcov. = NULL, error.df = NULL,
                                         white.adjust = FALSE, coef. = stats::coef(model),
                                         singular.ok = FALSE, verbose = FALSE, ...,
                                         cluster = NULL) {
  check_dots_harmless(...)
  model <- open_linear(model, "linearHypothesis()")
  found <- checked_covariance(model, car_request(vcov., white.adjust, cluster))
  combinations <- hypothesis_combinations(model, hypothesis.matrix, rhs)
  if (!all(is_estimable(found$parts$design, combinations))) {
    abort_inestimable(model, "Test a combination that the data determine, or leave one out.")
  }
  if (any(combinations[, found$unknown] != 0) || !is.null(found$cluster) &&
        nrow(combinations) > found$df) {
    abort("unsupported", "The standard errors are missing, or rest on too few clusters, for this.")
  }
  car_default("linearHypothesis")(
    model, hypothesis.matrix, rhs, test = check_choice(test, "test", c("F", "Chisq")),
    vcov. = replace(found$covariance, is.na(found$covariance), 0), coef. = coef.,
    verbose = verbose, suppress.vcov.msg = is.null(vcov.), error.df = error.df %||% found$df
  )
}

# A hypothesis as a matrix with a column for each coefficient
hypothesis_combinations <- function(fit, hypothesis, rhs) {
  names <- names(fit$coefficients)
  if (is.character(hypothesis)) {
    return(rbind(car::makeHypothesis(names, hypothesis, rhs))[, seq_along(names), drop = FALSE])
  }
  if (!is.numeric(hypothesis) || ncol(rbind(hypothesis)) != length(names)) {
    wanted <- paste("text, or a matrix with", count_of(length(names), "column"))
    abort_argument("hypothesis.matrix", wanted, hypothesis)
  }
  rbind(hypothesis)
}

#' @exportS3Method car::deltaMethod
deltaMethod.svrtrim_svr <- function(object, g., vcov. = NULL,
                                    parameterNames = names(stats::coef(object)), ...,
                                    cluster = NULL, envir = parent.frame()) {
  object <- open_linear(object, "deltaMethod()")
  found <- checked_covariance(object, error_request(cluster = cluster, vcov = vcov.))
  if (!is.character(g.) || length(g.) != 1) abort_argument("g.", "a string", g.)
  unnamed <- function(text) gsub("(Intercept)", "Intercept", text, fixed = TRUE)
  used <- unnamed(parameterNames) %in% all.vars(str2lang(unnamed(g.)))
  if (any(found$caveats$aliased[used])) abort_inestimable(object, "Leave one out.")
  covariance <- found$covariance
  covariance[!used, ] <- covariance[, !used] <- 0
  estimates <- with_names(object$coefficients, parameterNames)
  car::deltaMethod(estimates, g., vcov. = covariance, ..., envir = envir)
}

#' @exportS3Method car::Confint
Confint.svrtrim_svr <- function(object, estimate = TRUE, level = 0.95, vcov. = NULL, ...) {
  limits <- stats::confint(object, level = level, vcov = vcov., ...)
  if (check_flag(estimate, "estimate")) cbind(Estimate = object$coefficients, limits) else limits
}

# car's default gives a row to each of the terms, which the absorbed effects are among.

#' @exportS3Method car::vif
vif.svrtrim_svr <- function(mod, ...) {
  if (!has_absorbed(mod)) return(NextMethod())
  # car warns that there is no intercept, but the effects hold one.
  table <- suppressWarnings(NextMethod())
  table <- table[table[, "Df"] > 0, , drop = FALSE]
  if (all(table[, "Df"] == 1)) table[, 1] else table
}

# car draws from the first nobs() rows of the data, which leaves out a trimmed fit's last ones.

#' @exportS3Method car::Boot
Boot.svrtrim_svr <- function(object, f = stats::coef, labels = names(f(object)),
                             R = 999, method = c("case", "residual"), ...) {
  object <- open_regression(object)
  method <- check_choice(method, "method", c("case", "residual"))
  if (!is.null(object$call[["subset"]]) || !is.null(cluster_of(object)) ||
        is_rank_deficient(object) || has_absorbed(object)) {
    abort(
      "unsupported", "Boot() cannot follow `subset`, `cluster`, `subject`, `time`, absorbed ",
      "effects or collinear columns. Use `method = \"bootstrap\"` in vcov() or confint()."
    )
  }
  force(labels)
  object$resampled_rows <- if (method == "case") data_rows(object) else nrow(object$model)
  class(object) <- c("svrtrim_all_rows", class(object))
  car_default("Boot")(object, f, labels, R, method, ...)
}

# nolint end

#' @export
nobs.svrtrim_all_rows <- function(object, ...) object$resampled_rows

# The method that car would have used
car_default <- function(generic) utils::getS3method(generic, "default", envir = asNamespace("car"))

# The covariance that car's arguments ask for
car_request <- function(vcov, white, cluster) {
  if (!isFALSE(white)) {
    if (!is.null(vcov)) abort("argument", "Give `vcov.` or `white.adjust`, not both.")
    vcov <- if (isTRUE(white)) "HC3" else toupper(white)
  }
  error_request(cluster = cluster, vcov = vcov)
}

# Refuse a test of what the data do not determine
abort_inestimable <- function(fit, remedy) {
  abort(
    "unsupported", "That cannot be estimated, as the model has aliased coefficients: ",
    listing(names(fit$coefficients)[is_aliased(fit)], "`"), ". ", remedy
  )
}
