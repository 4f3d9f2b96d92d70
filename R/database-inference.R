# What a fit to a database table keeps for its summary, since it keeps none of the rows.

# What a covariance needs of the design when it has no rows
design_fields <- c("centre", "spread", "intercept", "basis", "null")

# The sandwich covariance, with the table's sums estimated from the sample
#
# The sample holds every row of high leverage, so each sum is within a few per cent.
# `stands_for`: the number of the table's rows that each stands for.
# `df`: the table's residual degrees of freedom.
# Returns as much of the list from `coefficient_covariance()` as needs no rows.
sampled_covariance <- function(fit, stands_for, df) {
  design <- linear_design(fit, copies = stands_for)
  parts <- linear_inference(fit, design)
  caveats <- inference_caveats(fit, parts)
  covariance <- tcrossprod(unit_map(design) %*% parts$root)
  if (caveats$withheld) covariance[] <- NA
  dimnames(covariance) <- rep(list(names(fit$coefficients)), 2)
  list(
    covariance = covariance, unknown = is.na(diag(covariance)), root = parts$root, df = df,
    method = "sandwich", caveats = caveats,
    parts = list(design = design[design_fields])
  )
}

# That covariance, if it is the one asked for
stored_covariance <- function(fit, request) {
  if (request$method != "sandwich" || !is.null(request$cluster) && !isFALSE(request$cluster)) {
    abort("unsupported", "A fit to a database table has only its sandwich standard errors, so ",
          "`method`, `cluster` and `vcov` do not apply.")
  }
  fit$database$covariance
}

# What `prediction_errors()` gives for new rows, from that covariance
stored_errors <- function(fit, new, with_noise, request) {
  if (with_noise) {
    abort("unsupported", "A prediction interval needs the residuals, which a fit to a database ",
          "table does not keep. Use `interval = \"confidence\"`, or fit to dplyr::collect().")
  }
  found <- stored_covariance(fit, request)
  design <- c(found$parts$design, list(runtime = quiet_runtime(fit$settings$control)))
  x <- if (has_coded(fit)) predictor_columns(with_coded(new$frame, NULL), fit$contrasts) else new$x
  se <- sqrt(row_squares(design, found$root, x))
  list(
    se = replace(se, outside_span(design, x), NA), df = found$df, caveats = found$caveats,
    sigma = fit$database$goodness$sigma
  )
}

# The residual scale, R-squared and the residuals' quartiles
# `tally`: the sums of `tally_calls()`.
# `removed`: the sample's removed rows.
tallied_goodness <- function(fit, tally, job, removed, sampled) {
  gross <- tally$kept - tally$usual
  spare <- if (fit$df.residual > gross) fit$df.residual - gross else NaN
  mass <- tally$usual_mass
  # The sums are about the sample's median.
  middle <- stats::median(regression_target(job$input)[!removed])
  away <- if (has_intercept(fit)) tally$level / mass else -middle
  total <- (tally$total - 2 * away * tally$level) / mass + away^2
  unexplained <- tally$unexplained / mass
  share <- if (total > residual_resolution(sampled)^2) unexplained / total else NaN
  if (length(fit$x_names) == 0) share <- 1
  residuals <- kept_residuals(sampled)[job$rows$even[kept_rows(sampled)]]
  list(
    sigma = sqrt(unexplained * (if (has_precisions(sampled)) mass else tally$usual) / spare),
    r.squared = max(1 - share, 0),
    adj.r.squared = 1 - min(share, 1) * (tally$usual - has_intercept(fit)) / spare,
    gross = gross,
    residuals = c(tally$lowest, stats::quantile(residuals, 1:3 / 4, names = FALSE), tally$highest)
  )
}
