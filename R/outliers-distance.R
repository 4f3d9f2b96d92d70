# Robust distances from the bulk of the fit's predictors, and the distance that counts as far
robust_leverage <- function(fit, x) {
  runtime <- quiet_runtime(fit$settings$control)
  bulk <- fit$detector
  if (is.null(bulk$bulk_centre) || judges_held_out(fit)) {
    if (is.null(fit$model) || stays_sparse(fit$model) || too_many_columns(fit)) {
      return(list(distance = rep(NA_real_, x$rows), cutoff = NA_real_))
    }
    own <- input_of(fit)
    bulk <- cpp_learn_bulk(core_table(own, NULL), own$weights, runtime)
  }
  dense <- expanded_columns(x, fit$settings$control)
  list(
    distance = as_core_error(cpp_robust_distance(dense, bulk, runtime)),
    cutoff = sqrt(stats::qchisq(0.975, max(NCOL(bulk$bulk_transform), 1)))
  )
}
