# What the fit and its noise would make of some rows, had they held other values.

# The rows that are being explained
# `frame`, `roles`, `variables`: of the rows that were judged, of which these are the `rows`.
# `fitted`: the fitted values of these rows.
trial_rows <- function(fit, frame, roles, variables, rows, fitted) {
  state <- list(
    fit = fit, noise = detector_noise(fit), recipes = variables$recipes,
    frame = dense_frame(take_rows(frame, rows)), roles = roles, rows = rows,
    values = lapply(variables$values, some_values, rows), fitted = fitted
  )
  state$slopes <- constant_slopes(fit, state$frame, variables)
  state$roles$id <- NULL
  # The variables that each of the frame's columns is made from, and those that the fit reads.
  state$sources <- lapply(state$recipes, all.vars)
  state$read <- if (is_matrix_frame(frame)) names(state$values)[-1] else unlist(state$sources[-1])
  if (uses_detector_mean(fit)) {
    state$fitted <- explaining_mean(fit, trial_input(state, seq_along(rows), list()))
  }
  with_trial_noise(state)
}

# The detector's own, unless the rule learns none
detector_noise <- function(fit) {
  model <- fit$detector
  if (is.null(model$tails)) {
    model <- noise_of(fit, input_of(fit)$x, unname(fit$residuals), final_weights(fit))$model
  }
  model$least_variance <- residual_resolution(fit)^2 + (model$step * model$response[2])^2 / 12
  model
}

# Set each row's response `y`, and the noise's standard deviation if its predictors are right
# (`scale`) and if its response is (`scale_at_y`)
with_trial_noise <- function(state) {
  all <- seq_along(state$fitted)
  state[c("y", "jacobian")] <- trial_response(state, all, list())
  state$scale <- scale_at(state, all, state$fitted)
  state$scale_at_y <- scale_at(state, all, state$y)
  state
}

# `mean`: the true mean of each of these `rows`.
scale_at <- function(state, rows, mean) {
  delayedAssign("input", trial_input(state, rows, list()))
  scale <- noise_scales(state$fit, state$noise, input, mean - (input$offset %||% 0))
  rep_len(sqrt(scale^2 + state$noise$least_variance), length(rows))
}

# `changes`: a named list of the values that these `rows` would have.
trial_values <- function(state, rows, changes, names = base::names(state$values)) {
  lapply(with_names(names, names), function(name) {
    old <- state$values[[name]]
    new <- changes[[name]]
    if (is.null(new)) return(some_values(old, rows))
    if (is.object(new) || !is.double(new)) new else `attributes<-`(new, attributes(unname(old[0])))
  })
}

# A trial value may lie outside a function's domain, which only rules it out
eval_recipe <- function(recipe, values, fit) {
  suppressWarnings(as_data_error(eval(recipe, values, environment(fit$terms))))
}

# The response on the model's scale, and how fast it changes with the user's own
trial_response <- function(state, rows, changes) {
  recipe <- state$recipes[[1]]
  values <- trial_values(state, rows, changes, state$sources[[1]])
  y <- as.double(if (is.name(recipe)) values[[1]] else eval_recipe(recipe, values, state$fit))
  own <- values[[1]]
  if (is.name(recipe) || !holds_numbers(own)) return(list(y = y, jacobian = rep(1, length(y))))
  step <- 1e-6 * (abs(as.double(own)) + 1e-6)
  values[[1]] <- `attributes<-`(as.double(own) + step, attributes(own))
  list(y = y, jacobian = (as.double(eval_recipe(recipe, values, state$fit)) - y) / step)
}

trial_fitted <- function(state, rows, changes) {
  fitted <- state$fitted[rows]
  moved <- names(changes)[names(changes) %in% state$read]
  if (all(moved %in% names(state$slopes))) {
    for (name in moved) {
      change <- as.double(changes[[name]]) - as.double(state$values[[name]])[rows]
      fitted <- fitted + state$slopes[[name]] * change
    }
    return(fitted)
  }
  input <- trial_input(state, rows, changes)
  fitted[] <- NA
  if (any(input$complete)) fitted[input$complete] <- explaining_mean(state$fit, input)
  fitted
}

# As much of those rows as the core reads, less any that cannot be computed: they are not `complete`
trial_input <- function(state, rows, changes) {
  values <- trial_values(state, rows, changes)
  columns <- lapply(unclass(state$frame), some_values, rows)
  used <- setdiff(which(lengths(state$recipes) > 0), 1)
  if (is_matrix_frame(state$frame)) columns[[2]][] <- unlist(values[-1], use.names = FALSE)
  for (j in used) {
    if (any(state$sources[[j]] %in% c(names(changes), state$mended))) {
      columns[[j]] <- like_column(eval_recipe(state$recipes[[j]], values, state$fit), columns[[j]])
    }
  }
  complete <- stats::complete.cases(c(list(rows), columns[used]))
  if (!all(complete)) columns <- lapply(columns, some_values, complete)
  kept <- intersect(c("names", "class", "terms", "column_names"), names(attributes(state$frame)))
  row_names <- list(row.names = .set_row_names(sum(complete)))
  attributes(columns) <- c(attributes(state$frame)[kept], row_names)
  list(
    frame = columns, x = predictor_columns(columns, state$fit$contrasts), complete = complete,
    offset = as.vector(stats::model.offset(columns)),
    roles = lapply(state$roles, role_rows, state$rows[rows[complete]])
  )
}

# New values in the class and coding of a model frame's column
like_column <- function(new, old) {
  if (is.factor(old)) {
    return(`attributes<-`(match(as.character(new), levels(old)), attributes(old)))
  }
  new <- c(unclass(new))
  new[!is.finite(new)] <- NA
  `oldClass<-`(replace(unclass(old), TRUE, new), oldClass(old))
}

# The rows with some numbers put right
# `cells`: a list of each one's `row`, `variable` and `value`.
mended_rows <- function(state, cells) {
  if (length(cells$row) == 0) return(state)
  rows <- unique(cells$row)
  names <- names(state$values)[unique(cells$variable)]
  changes <- lapply(state$values[names], as.double)
  for (name in names) {
    mine <- names(state$values)[cells$variable] == name
    changes[[name]][cells$row[mine]] <- cells$value[mine]
  }
  state$fitted[rows] <- trial_fitted(state, rows, lapply(changes, `[`, rows))
  state$values[names] <- trial_values(state, seq_along(state$fitted), changes, names)
  state$mended <- union(state$mended, names)
  with_trial_noise(state)
}

# Whether the rule that flagged these rows has nothing against them now
passes_detector <- function(state, rows) {
  if (length(rows) == 0) return(logical())
  fit <- with_detector(state$fit)
  if (length(fit$detector) == 0) return(logical(length(rows)))
  verdict <- judge_input(fit, trial_input(state, rows, list()), state$y[rows], state$fitted[rows])
  if (length(verdict$p_values) > 0) return(verdict$p_values >= explain_priors$least_p_value)
  !seq_along(rows) %in% verdict$findings$outlier
}

# The user's response that gives these values on the model's scale, by Newton's method
own_response <- function(state, rows, target, start) {
  if (is.name(state$recipes[[1]])) return(target)
  name <- names(state$values)[1]
  at <- function(values) trial_response(state, rows, with_names(list(values), name))
  values <- rep(start, length(rows))
  stride <- rep(1, length(rows))
  now <- at(values)
  for (pass in 1:60) {
    miss <- target - now$y
    close <- abs(miss) <= 1e-6 * state$scale[rows]
    if (all(close, na.rm = TRUE)) break
    trial <- values + stride * miss / now$jacobian
    after <- at(trial)
    better <- (abs(target - after$y) < abs(miss)) %in% TRUE
    stride <- ifelse(better, pmin(2 * stride, 1), stride / 2)
    values[better] <- trial[better]
    now <- Map(function(old, new) replace(old, better, new[better]), now, after)
  }
  values
}
