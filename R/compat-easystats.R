# parameters, performance and insight refuse a class that they do not list, unless it has methods.

#' @exportS3Method parameters::model_parameters
model_parameters.svrtrim_svr <- function(model, ci = 0.95, ci_method = NULL, bootstrap = FALSE,
                                         iterations = 1000, standardize = NULL,
                                         exponentiate = FALSE, p_adjust = NULL, vcov = NULL,
                                         vcov_args = NULL, keep = NULL, drop = NULL, ...,
                                         cluster = NULL) {
  check_dots_harmless(...)
  model <- open_linear(model, "model_parameters()")
  if (!is.null(standardize)) {
    abort("unsupported", "`standardize` is not supported. Fit the model to scaled variables.")
  }
  if (!is.null(ci_method)) check_choice(ci_method, "ci_method", c("wald", "residual", "quantile"))
  method <- if (check_flag(bootstrap, "bootstrap")) "bootstrap" else "sandwich"
  request <- error_request(method, iterations, cluster, easystats_vcov(model, vcov, vcov_args))
  found <- coefficient_covariance(model, request)
  level <- check_number(ci, "ci", "share", optional = TRUE)
  tidy <- estimate_table(model, found, level, exponentiate)
  table <- list2DF(Filter(Negate(is.null), list(
    Parameter = tidy$term, Coefficient = tidy$estimate,
    # parameters gives the standard error of what it shows.
    SE = tidy$std.error * if (exponentiate) tidy$estimate else 1,
    CI = if (!is.null(level)) rep(level, nrow(tidy)), CI_low = tidy$conf.low,
    CI_high = tidy$conf.high, t = tidy$statistic, df_error = rep(found$df, nrow(tidy)),
    p = stats::p.adjust(tidy$p.value, p_adjust %||% "none")
  )))
  matches <- function(patterns) grepl(paste(patterns, collapse = "|"), table$Parameter, perl = TRUE)
  table <- table[matches(keep) & !(length(drop) > 0 & matches(drop)), ]
  structure(
    table, row.names = seq_len(nrow(table)), ci = level, exponentiate = exponentiate,
    p_adjust = p_adjust, bootstrap = bootstrap, iterations = iterations, n_obs = model$nobs,
    ci_method = if (bootstrap) "quantile" else "wald", test_statistic = "t-statistic",
    pretty_names = with_names(table$Parameter, table$Parameter), linear_model = TRUE,
    pretty_labels = with_names(table$Parameter, table$Parameter), model_class = class(model),
    coefficient_name = "Coefficient", digits = 2, ci_digits = 2, p_digits = 3,
    class = c("parameters_model", "see_parameters_model", "data.frame")
  )
}

# The `vcov` and `vcov_args` of easystats as a `vcov` of ours
easystats_vcov <- function(fit, vcov, arguments) {
  if (is.null(vcov) && length(arguments) > 0) abort("argument", "`vcov_args` needs a `vcov`.")
  if (is.function(vcov)) return(do.call(with_arguments, c(list(vcov), arguments), quote = TRUE))
  if (!is.character(vcov) || isTRUE(vcov %in% c(classical_names, sandwich_types))) return(vcov)
  insight::get_varcov(fit, vcov = vcov, vcov_args = arguments, verbose = FALSE)
}

#' @exportS3Method parameters::standard_error
standard_error.svrtrim_svr <- function(model, ...) {
  plain_columns(model_parameters.svrtrim_svr(model, ...), c("Parameter", "SE"))
}

#' @exportS3Method parameters::p_value
p_value.svrtrim_svr <- function(model, ...) {
  plain_columns(model_parameters.svrtrim_svr(model, ...), c("Parameter", "p"))
}

#' @exportS3Method parameters::ci
ci.svrtrim_svr <- function(x, ci = 0.95, method = NULL, ...) {
  do.call(rbind, lapply(ci, function(level) {
    table <- model_parameters.svrtrim_svr(x, level, method, ...)
    plain_columns(table, c("Parameter", "CI", "CI_low", "CI_high"))
  }))
}

# Some columns of a table, without its class and attributes
plain_columns <- function(table, names) list2DF(unclass(table)[names])

#' @exportS3Method performance::r2
r2.svrtrim_svr <- function(model, ci = NULL, ...) {
  check_dots_harmless(...)
  if (!is.null(ci) && !is.na(ci)) abort("unsupported", "The robust R-squared has no interval.")
  found <- glance.svrtrim_svr(model)
  structure(
    list(R2 = c(R2 = found$r.squared), R2_adjusted = c(`adjusted R2` = found$adj.r.squared)),
    model_type = "Support Vector", class = "r2_generic"
  )
}

# modelsummary prefers this to glance(), so it has the same columns.

#' @exportS3Method performance::model_performance
model_performance.svrtrim_svr <- function(model, metrics = "all", ...) {
  table <- as.data.frame(glance.svrtrim_svr(model, ...))
  names(table)[1:3] <- c("R2", "R2_adjusted", "Sigma")
  if (!all(metrics %in% c("all", "common"))) {
    table$RMSE <- sqrt(stats::deviance(model) / sum(final_weights(model)))
    wanted <- sub("^R2_ADJ$", "R2_ADJUSTED", toupper(metrics))
    table <- table[choose_among(wanted, "metrics", toupper(names(table)))]
  }
  structure(table, class = c("performance_model", "data.frame"))
}

#' @exportS3Method performance::check_outliers
check_outliers.svrtrim_svr <- function(x, method = NULL, threshold = NULL, ...) {
  check_dots_harmless(...)
  x <- open_fit(x)
  if (!is.null(method) || !is.null(threshold)) {
    abort("argument", "The fit's `rule` finds its outliers. Leave out `method` and `threshold`.")
  }
  if (is.null(x$rule)) x <- fit_regression(input_of(x), x$settings, rule_robust())
  removed <- is_removed(x)
  name <- paste(x$rule$name, "rule")
  structure(
    removed, class = c("check_outliers", "logical"), method = name, variables = "(Whole model)",
    threshold = with_names(list(x$rule[["level"]] %||% x$rule[["k"]]), name),
    data = data.frame(Row = x$rows, Score = x$verdict$scores, Outlier = as.double(removed))
  )
}

#' @exportS3Method insight::get_df
get_df.svrtrim_svr <- function(x, type = "residual", ...) {
  x <- open_fit(x)
  type <- check_choice(type, "type", c("residual", "wald", "analytical", "any", "model", "normal"))
  if (type == "normal") return(Inf)
  if (type == "model") return(x$nobs - stats::df.residual(x))
  cluster <- cluster_of(x)
  if (is_linear(x) && !is.null(cluster)) cluster_df(x, cluster) else stats::df.residual(x)
}
