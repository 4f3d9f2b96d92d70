# The optimum for the rows that a rule has not removed.

# As in the core's scaling: values this many upper quartiles from the median are left out of it.
scaling_fence <- 6.1803

# Returns a list: the `fit`, which has the table's model and the sample's rows; the sums of
# `tally_calls()` as `tally`; and which of the sample's rows are `removed`.
solve_in_database <- function(job, record) {
  view <- apply_rule(job$survey$view, job$survey$layout, record)
  view <- define(view, kept = quote(one_if(!removed)))
  rows <- job$rows
  removed <- evaluate_call(quote(removed), view$definitions, rows)
  weights <- rows$stands_for * rows$weight * !removed
  plain <- is.null(job$input$weights) && all(weights == 1)
  fit <- sample_fit(job, if (!plain) weights)
  tally <- tally_calls(fit, job, weights)
  # A default cost is for each unit of the mean weight, and the sample's weights are inflated.
  if (is.null(job$settings$cost)) {
    factors <- loss_factors(fit$settings, job$input$weights)
    fit$cost <- fit$cost * mean((weights * factors)[!removed]) /
      stats::weighted.mean((rows$weight * factors)[!removed], rows$stands_for[!removed])
  } else if (fit$settings$scale) {
    # Only a cost of the user's own lets the penalty, and so its scaling, matter.
    fit$predictor$spread <- table_spreads(view, job, fit, weights)
  }
  c(screen_in_database(view, job, fit, weights, tally), list(removed = removed))
}

sample_fit <- function(job, weights, rule = NULL) {
  refit_with_weights(job$input, weights, job$settings, rule)
}

# The call for what multiplies a row's loss, besides the cost
cost_call <- function(fit) {
  rooted <- fit$settings$weight_type == "precision" && fit$loss != "gaussian"
  bquote(.(if (rooted) quote(sqrt(weight)) else quote(weight)) * kept)
}

# Take a sample's fit to the table's optimum
screen_in_database <- function(view, job, fit, weights, tally) {
  kept <- weights > 0
  rows <- job$rows[kept, , drop = FALSE]
  spread <- fit$predictor$spread
  intercept <- has_intercept(fit)
  scaling <- list(centre = fit$predictor$centre, spread = ifelse(spread > 0, spread, 1))
  response <- response_scale(regression_target(job$input)[kept], intercept)
  loss <- posed_loss(fit, response$unit)
  posed <- c(response, list(
    scaling = scaling, loss = loss, intercept = intercept,
    memory = 1e9 * fit$settings$control$memory_gb,
    factor = if (loss$bounded) fit$cost / response$unit else fit$cost
  ))
  moments <- vapply(rows[names(numbered("v", view$numbers))], function(values) {
    unlist(stats::cov.wt(cbind(values), weights[kept], method = "ML")[c("center", "cov")])
  }, numeric(2))
  sizes <- list(centre = moments[1, ], spread = ifelse(moments[2, ] > 0, sqrt(moments[2, ]), Inf))
  sizes$spread[sizes$spread < 1e-12 * abs(sizes$centre)] <- Inf
  view <- define(
    view, cost = cost_call(fit), sensitivity = call("sqrt", leverage_call(job$survey, sizes))
  )
  cost <- rows$stands_for * evaluate_call(cost_call(fit), list(kept = 1), rows)
  penalty <- if (fit$settings$scale) rep(1, length(spread)) else 1 / scaling$spread^2
  problem <- c(
    posed_rows(view, posed, rows, cost), loss,
    list(distinct = rows$distinct, penalty = c(0, penalty))
  )
  slopes <- unname(utils::tail(fit$coefficients, length(spread)))
  level <- intercept * (fit$coefficients[[1]] + sum(slopes * scaling$centre) - response$centre)
  # The core passes over a column of zeros only if it is penalised.
  if (!intercept) problem$penalty[1] <- 1
  # The sample has the rows of highest leverage, and the proof would find any that this leaves out.
  posed$most_sensitivity <- 2 * max(problem$sensitivity)
  passes <- screening_passes(view, posed, tally)
  core <- core_settings(fit$settings, job$input)
  found <- as_core_error(
    cpp_solve_remote(passes, problem, c(level, slopes * scaling$spread) / response$unit, core)
  )
  slopes <- found$theta[-1] * response$unit / scaling$spread
  level <- response$centre + response$unit * found$theta[1] - sum(slopes * scaling$centre)
  fit$coefficients[] <- c(if (intercept) level, slopes)
  fit[c("duality_gap", "iterations", "rank")] <- found[c("duality_gap", "iterations", "rank")]
  fit$objective <- response$unit^2 * found$objective
  fit$norm <- response$unit * found$norm
  fit$converged <- isTRUE(found$duality_gap <= core$tolerance)
  list(fit = with_own_residuals(fit, job$input), tally = passes$tallied())
}

# A `centre` and a `unit` that bring a response to a size near 1
response_scale <- function(y, intercept) {
  centre <- if (intercept) stats::median(y) else 0
  sizes <- abs(y - centre)
  list(
    centre = centre,
    unit = if (any(sizes > 0)) stats::median(sizes[sizes > 0]) else max(abs(centre), 1)
  )
}

# A fit with the results for these rows that its coefficients give
with_own_residuals <- function(fit, input) {
  fit$fitted.values <- evaluate_fit(fit, input$x) + (input$offset %||% 0)
  fit$residuals <- numeric_response(input$frame) - fit$fitted.values
  weights <- input$weights %||% 1
  costs <- fit$cost * weights * loss_factors(fit$settings, input$weights)
  dual <- costs * slope_at(fit, fit$residuals)
  fit$support <- which(dual != 0)
  fit$dual <- dual[fit$support]
  fit
}

# Each column's spread over all the kept rows, within a fence from the sample, as the core has it
table_spreads <- function(view, job, fit, weights) {
  spread <- fit$predictor$spread
  kept <- which(weights > 0)
  sums <- list()
  for (j in seq_along(spread)) {
    values <- evaluate_call(view$columns[[j]], view$definitions, job$rows)[kept]
    # A two-valued column's spread is half its step.
    if (length(unique(values)) <= 2) next
    values <- values[job$rows$even[kept]]
    middle <- stats::median(values)
    sizes <- abs(values - middle)
    fence <- scaling_fence * stats::quantile(sizes[sizes > 0], 0.75, names = FALSE)
    # Wild values that fill the upper quartile are beyond what the sample's spread allows.
    fence <- min(fence, 100 * spread[j], na.rm = TRUE)
    deviation <- call("-", view$columns[[j]], middle)
    sums[paste0(c("mass", "sum", "square"), "_", j)] <- lapply(0:2, function(power) {
      term <- Reduce(function(a, b) call("*", a, b), rep(list(deviation), power), cost_call(fit))
      bquote(sum(case(abs(.(deviation)) <= .(fence), .(term), 0)))
    })
  }
  if (length(sums) == 0) return(spread)
  found <- matrix(unlist(fetch_sums(view, "scaling the columns", sums)[names(sums)]), 3)
  variances <- found[3, ] / found[1, ] - (found[2, ] / found[1, ])^2
  columns <- unique(as.integer(sub(".*_", "", names(sums))))
  replace(spread, columns, ifelse(variances > 0, sqrt(pmax(variances, 0)), spread[columns]))
}

# The sums of the kept rows' residuals that the summary and the thesis's rule need
# Returns a list of `sums`, and of the `definitions` that they need besides a `residual`.
tally_calls <- function(fit, job, weights) {
  precise <- fit$settings$weight_type == "precision"
  root <- if (precise) quote(sqrt(weight)) else 1
  scales <- noise_of(fit, job$input$x, unname(fit$residuals), weights)$scale
  scales <- rep_len(scales, length(weights)) * eval(root, job$rows)
  target <- response_scale(regression_target(job$input)[weights > 0], TRUE)
  edge <- fit$epsilon - 1e3 * solver_resolution(target)
  definitions <- list(
    scaled = bquote(kept * residual * .(root)),
    usual = bquote(kept * one_if(abs(scaled) <= .(gross_residual * max(scales[weights > 0])))),
    usual_mass = quote(usual * weight), level = bquote(usual * (y - .(target$centre))),
    support = bquote(kept * one_if(abs(residual) >= .(edge))),
    mass = if (precise) quote(support) else quote(support * weight),
    slack = bquote(support * .(shrunk_call(quote(abs(residual)), fit$epsilon)) * .(root))
  )
  terms <- as.list(expression(
    kept = kept, usual = usual, usual_mass = usual_mass, level = weight * level,
    total = weight * level * level, unexplained = (usual_mass * residual) * residual
  ))
  terms$support <- if (fit$loss == "epsilon") quote(support) else quote(kept)
  thesis <- as.list(expression(
    mass = mass, squared_mass = mass * mass, slack = mass * slack,
    squared_slack = mass * slack * slack
  ))
  if (identical(job$rule$name, "thesis")) terms <- c(terms, thesis)
  sums <- lapply(terms, function(term) call("sum", term))
  extremes <- list(lowest = quote(min(scaled)), highest = quote(max(scaled)))
  list(definitions = definitions, sums = c(sums, extremes))
}

# Residuals below this may be rounding or the solver's error
solver_resolution <- function(response) {
  1e-9 * response$unit + 64 * .Machine$double.eps * abs(response$centre)
}
