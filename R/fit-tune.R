# The cost changes fastest, because a fit is the best start for the next higher cost.
tuned_parameters <- c("cost", "epsilon", "gamma", "offset", "degree")

# The default candidates, as multiples of what an untuned fit would choose.
default_steps <- list(cost = 3^(-3:1), epsilon = c(0.3, 1, 2), gamma = 2.5^(-1:2))

tune_regression <- function(input, settings, rule, values, folds) {
  if (is.null(rule) && !is.null(input$roles$keep)) {
    abort("argument", "`keep` needs a `rule`: without one, no row is removed.")
  }
  weights <- input$weights %||% rep(1, input$x$rows)
  fold_of <- assign_folds(weights, input$roles$cluster, folds)
  settings <- settle_loss(settings, input)
  values <- check_candidates(values, settings)
  open <- names(Filter(is.null, values))
  if (length(open) > 0) values[open] <- default_candidates(input, settings, rule)[open]
  check_grid_memory(prod(lengths(values)), length(weights), settings$control)
  # A linear fit is cheap, and its error can be flat over a long stretch of costs.
  table <- search_grid(values, if (!is_linear(settings)) open, function(points) {
    residuals <- held_out_residuals(input, settings, rule, points, fold_of)
    capped_errors(residuals, input, settings$weight_type)
  })
  best <- table[which.min(table$error), ]
  call <- input$call
  settings <- settings_at(settings, best)
  input$call <- best_call(call, settings, !is.null(rule))
  structure(
    list(
      table = table, best = best, fit = fit_regression(input, settings, rule), folds = fold_of,
      call = call, format_version = format_version
    ),
    class = "svrtrim_tune"
  )
}

# Each row's fold, or 0 if it has no weight. A cluster's rows share one.
# `given`: whether the user chose `folds`.
assign_folds <- function(weights, cluster, folds) {
  units <- if (is.null(cluster)) weights else tabulate(cluster[weights > 0], nlevels(cluster))
  count <- sum(units > 0)
  folds <- check_number(folds %||% min(10, count), "folds", "count")
  if (folds < 2 || folds > count) {
    unit <- if (is.null(cluster)) "rows" else "clusters"
    abort_argument("folds", paste0("from 2 to the number of ", unit, " (", count, ")"), folds)
  }
  fold_of <- cpp_folds(as.double(units), folds)
  if (is.null(cluster)) fold_of else fold_of[cluster] * (weights > 0)
}

# Keep the parameters that this model has, each with its values sorted
check_candidates <- function(values, settings) {
  applies <- c(
    "cost", if (has_tube(settings$loss)) "epsilon",
    intersect(tuned_parameters, names(settings$kernel))
  )
  idle <- setdiff(names(Filter(Negate(is.null), values)), applies)
  if (length(idle) > 0) {
    abort(
      "argument", "`", idle[1], "` cannot be tuned: the ", settings$kernel$name,
      " kernel with the \"", settings$loss, "\" loss has no such parameter."
    )
  }
  kinds <- c(
    cost = "positive", epsilon = "non_negative", gamma = "positive", offset = "non_negative",
    degree = "degree"
  )
  Map(function(given, name) {
    if (is.null(given)) return(settings$kernel[[name]])
    if (length(given) == 0) abort_argument(name, "one or more numbers", given)
    sort(unique(vapply(given, check_number, 0, name, kinds[[name]])))
  }, values[applies], applies)
}

# The settings that a walk over the grid tries, with their errors
#
# It starts at the untuned fit's setting, and moves to the best neighbour for as long as that gains
# half a standard error. A parameter that does not walk takes all of its values at every stop.
# `values`: each parameter's candidates.
# `walking`: the parameters whose candidates follow `default_steps`.
search_grid <- function(values, walking, errors_at) {
  grid <- expand.grid(values, KEEP.OUT.ATTRS = FALSE)
  places <- as.matrix(expand.grid(lapply(values, seq_along)))[, walking, drop = FALSE]
  centre <- vapply(walking, function(name) {
    min(match(1, default_steps[[name]]), length(values[[name]]))
  }, 0)
  table <- cbind(grid, error = NA_real_, se = NA_real_)
  repeat {
    moves <- sweep(places, 2, centre)
    distance <- rowSums(abs(moves))
    # A wider kernel needs a higher cost to bend as far, so the good settings lie aslant.
    trade <- moves[, colnames(moves) %in% c("cost", "gamma"), drop = FALSE]
    aslant <- distance == 2 & rowSums(abs(trade)) == 2 & rowSums(trade) == 0
    fresh <- (distance <= 1 | aslant) & is.na(table$error)
    if (any(fresh)) table[fresh, c("error", "se")] <- errors_at(grid[fresh, , drop = FALSE])
    best <- which.min(table$error)
    if (table$error[best] + table$se[best] / 2 >= min(table$error[distance == 0])) break
    centre <- places[best, ]
  }
  data.frame(table[!is.na(table$error), ], row.names = NULL)
}

# Values around those that an untuned fit would choose
default_candidates <- function(input, settings, rule) {
  target <- regression_target(input)
  weights <- input$weights
  if (!is.null(rule)) {
    # The final fit gives the same warnings.
    weights <- final_weights(suppressWarnings(fit_regression(input, settings, rule)))
  }
  chosen <- run_core(
    function(core) cpp_defaults(input$x, target, weights, core),
    core_settings(settings, input), settings$control
  )
  used <- if (is.null(weights)) target else target[weights > 0]
  steps <- if (is_linear(settings)) linear_cost_steps(used, settings$loss) else default_steps$cost
  list(
    cost = chosen$cost * steps,
    epsilon = unique(chosen$epsilon * default_steps$epsilon),
    gamma = chosen$gamma * default_steps$gamma
  )
}

# A linear fit's default cost is the one with no shrinkage, so all the choices lie below it
# `target`: the response of the rows used.
linear_cost_steps <- function(target, loss) {
  if (loss == "gaussian") return(10^c(-14:-6, 0))
  # That cost grows with the farthest response, but the costs at which shrinkage starts do not.
  distances <- abs(target - stats::median(target))
  usual_reach <- 5 * stats::median(distances)
  excess <- if (usual_reach > 0) min(max(distances / usual_reach, 1), 1e9) else 1
  c(10^seq(-8, -3, 0.5) / excess, 1)
}

check_grid_memory <- function(points, rows, control) {
  if (16 * points * as.double(rows) / 2^30 > control$memory_gb) {
    abort(
      "memory", "A grid of ", count_of(points, "setting"), " on ", count_of(rows, "row"),
      " needs more than `memory_gb`. Try fewer values, or raise it in svr_control()."
    )
  }
}

settings_at <- function(settings, point) {
  in_kernel <- intersect(names(point), names(settings$kernel))
  settings$kernel[in_kernel] <- as.list(point[in_kernel])
  settings[c("cost", "epsilon")] <- list(point$cost, point$epsilon %||% 0)
  settings
}

held_out_residuals <- function(input, settings, rule, table, fold_of) {
  core <- core_settings(settings, input)
  # Ranking the settings takes fewer digits than reporting one.
  core$tolerance <- settings$control$tolerance %||% if (is_linear(settings)) 1e-6 else 1e-2
  grid <- lapply(seq_len(nrow(table)), function(k) settings_at(settings, table[k, , drop = FALSE]))
  job <- function(core) core_cross_validate(input, core, rule, grid, fold_of)
  result <- run_core(job, core, settings$control)
  if (result$unconverged > 0) {
    warn(
      "convergence", count_of(result$unconverged, "fit"), " in the cross-validation did not ",
      "converge. Raise `max_iterations` in svr_control(), or leave out the highest `cost`."
    )
  }
  result$residuals
}

# Each setting's held-out error and its standard error, from its own residuals alone
capped_errors <- function(residuals, input, weight_type) {
  weights <- input$weights %||% rep(1, nrow(residuals))
  used <- which(weights > 0)
  weights <- weights[used] / mean(weights[used])
  precise <- weight_type == "precision"
  shares <- (if (precise) 1 else weights) / length(used)
  cluster <- input$roles$cluster[used]
  # Where most rows fit exactly, the share of the others still has to rank the settings.
  response <- numeric_response(input$frame)[used]
  distances <- abs(response - stats::median(response))
  least <- max(1e-6 * stats::median(distances[distances > 0]), .Machine$double.xmin, na.rm = TRUE)
  errors <- vapply(seq_len(ncol(residuals)), function(k) {
    sizes <- abs(residuals[used, k]) * if (precise) sqrt(weights) else 1
    cap <- max(4 * stats::mad(sizes, center = 0), least)
    squares <- pmin(sizes / cap, 1)^2
    mean <- sum(shares * squares)
    parts <- shares * (squares - mean)
    if (!is.null(cluster)) parts <- rowsum(parts, cluster)
    cap * c(sqrt(mean), if (mean > 0) sqrt(sum(parts^2) / mean) / 2 else 0)
  }, numeric(2))
  list(errors[1, ], errors[2, ])
}

# The call that would make the best fit directly
best_call <- function(call, settings, trimmed) {
  exported <- function(name) {
    if (is.call(call[[1]])) call("::", quote(svrtrim), as.name(name)) else as.name(name)
  }
  direct <- call[!names(call) %in% c(tuned_parameters, "folds", if (!trimmed) c("rule", "keep"))]
  direct[[1]] <- exported(if (trimmed) "svr_trim" else "svr")
  if (isTRUE(settings[["coarse"]])) direct$loss <- settings$loss
  direct$cost <- settings$cost
  if (has_tube(settings$loss)) direct$epsilon <- settings$epsilon
  if (!is_linear(settings)) {
    parameters <- Filter(Negate(is.null), unclass(settings$kernel)[-1])
    direct$kernel <- as.call(c(exported(paste0("kernel_", settings$kernel$name)), parameters))
  }
  direct
}
