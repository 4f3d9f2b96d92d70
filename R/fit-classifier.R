# Fit a classifier to checked input
fit_classifier <- function(input, settings, rule = NULL) {
  if (!is.null(input$offset) || !input$intercept) {
    abort(
      "unsupported", "A classifier has its own thresholds, so `formula` can have no offset and ",
      "must keep its intercept."
    )
  }
  if (length(input$x$names) == 0) abort("argument", "A classifier needs at least one predictor.")
  classes <- class_response(input$frame)
  warn_similar_levels(levels(classes), names(input$frame)[1])
  factors <- class_factors(classes, input$weights, settings$class_weights)
  core <- classifier_core_settings(settings, input, classes)
  table <- core_table(input, classes)
  result <- tryCatch(
    run_core(
      function(core) cpp_classifier(table, input$weights, factors, core, rule),
      core, settings$control
    ),
    "svrtrim::NoMargin" = function(failure) abort_no_margin(failure, levels(classes), settings)
  )
  left_out <- result$verdict$findings$far_value
  warn_far_values(result, input, length(left_out) > 0)
  weights <- input$weights
  if (length(left_out) > 0) weights <- replace(weights %||% rep(1, length(classes)), left_out, 0)
  calibrated <- function(part) calibrate_fit(part, classes, weights, factors)
  final <- result$fits[[length(result$fits)]]
  build <- if (nlevels(classes) == 2) two_class_fit else many_class_fit
  fit <- build(final, levels(classes), input, settings, core)
  fit$calibration <- calibrated(final)
  if (is.null(rule)) return(fit)
  fit <- mark_removed(fit, as.integer(result$verdict$findings$outlier), "svrtrim_svc_trim")
  fit$nobs <- fit$nobs - length(left_out)
  fit[c("rule", "verdict", "detector")] <- list(rule, result$verdict, result$detector)
  fit$flip_rates <- flip_rates(result$detector, fit$levels)
  if (length(result$fits) > 1) fit <- with_first_fit(fit, result$fits[[1]], calibrated, core)
  warn_about_classes(fit, classes)
  fit
}

# As `core_settings()`, but a kernel is exact if the largest pair of classes is small enough
classifier_core_settings <- function(settings, input, classes) {
  counts <- class_totals(classes, if (!is.null(input$weights)) as.double(input$weights > 0))
  input$weights <- NULL
  input$x$rows <- sum(utils::tail(sort(counts), 2))
  core_settings(settings, input)
}

# What every classifier reports of its boundaries
boundary_fields <- function(part, decision, levels) {
  boundaries <- part$boundaries
  if (length(levels) > 2) boundaries <- lapply(boundaries, with_names, pair_names(levels))
  list(
    fitted.values = classify(decision, levels), decision = decision, levels = levels,
    influence = 1 / boundaries$k, k = boundaries$k, influence_source = boundaries$source,
    margin = boundaries$margin, balanced = boundaries$balanced
  )
}

two_class_fit <- function(part, levels, input, settings, core) {
  own <- boundary_fields(part, with_names(c(part$decision), row_names(input$frame)), levels)
  own$thresholds <- unlist(part$boundaries[c("lower", "upper")])
  new_fit(part$solution, input, settings, core, own, "svrtrim_svc")
}

many_class_fit <- function(part, levels, input, settings, core) {
  decision <- `dimnames<-`(part$decision, list(row_names(input$frame), levels))
  own <- boundary_fields(part, decision, levels)
  # new_fit() describes one function, and these fields describe one for each pair.
  part$solution$predictor$coefficients <- numeric(length(input$x$names))
  fit <- new_fit(part$solution, input, settings, core, own, "svrtrim_svc")
  functions <- part$functions
  terms <- c("(Intercept)", if (is_linear(fit)) input$x$names)
  fit$coefficients <- matrix(0, length(terms), length(fit$k), dimnames = list(terms, names(fit$k)))
  fit$coefficients[1, ] <- functions$intercepts
  if (is_linear(fit)) {
    fit$coefficients[cbind(functions$sources + 2, functions$pairs + 1)] <- functions$coefficients
  } else {
    fit$kernel <- core$kernel
    fit$kernel$gamma <- part$gamma
  }
  fit$predictor <- functions
  set_absorbed_apart(fit)
}

# Keep what is needed of the fit to all rows, which judged them
with_first_fit <- function(fit, part, calibrated, core) {
  gap <- part$solution$duality_gap
  if (fit$converged && !isTRUE(gap <= core$tolerance)) {
    fit[c("converged", "duality_gap")] <- list(FALSE, gap)
    warn_unconverged(gap, core$tolerance, "lower `influence`")
  }
  fit$first <- list(decision = drop(part$decision) / part$half_width, k = part$boundaries$k)
  # Two classes' curve can take as long as their fit, so it waits until it is needed.
  if (!has_two_classes(fit)) fit$first$calibration <- calibrated(part)
  fit
}

# The chance of each label for each true class, if the rule learnt that
flip_rates <- function(detector, levels) {
  if (is.null(detector$flips)) return(NULL)
  rates <- matrix(NA_real_, length(levels), length(levels))
  rates[detector$classes + 1, detector$classes + 1] <- detector$flips
  `dimnames<-`(rates, list(true = levels, given = levels))
}

abort_no_margin <- function(failure, levels, settings) {
  fraction <- function(k) {
    paste0("1/", format(k, scientific = FALSE), " = ", format(1 / k, digits = 4))
  }
  pair <- if (length(levels) > 2) {
    paste0(" for ", listing(utils::combn(levels, 2)[, failure$pair], "\""))
  }
  given <- !is.null(settings[["influence"]])
  if (!given || failure$smallest_k > failure$largest_k * (1 + 1e-9)) {
    abort(
      "influence", "No `influence` gives a boundary", pair, ": one class lies within the other. ",
      if (given) "Leave `influence` out, or try" else "Try",
      " `kernel = \"rbf\"` or other predictors."
    )
  }
  if (failure$asked_k > failure$largest_k) {
    abort(
      "influence", "`influence` is too small for the smaller class. The smallest that works", pair,
      " is ", fraction(failure$largest_k), "."
    )
  }
  abort(
    "influence", "`influence` is too large: the classes overlap so much that its only solution ",
    "is w = 0. The largest that works", pair, " is ", fraction(failure$smallest_k), "."
  )
}

warn_far_values <- function(result, input, left_out) {
  rows <- sort(unique(result$far_rows))
  if (length(rows) == 0) return(invisible())
  names <- variable_names(list(prototype = input$frame, x_names = input$x$names))
  variables <- unique(names[result$far_variables])
  warn(
    "data", listing(variables, "`"), if (length(variables) == 1) " has" else " have",
    " a value far from all the others in ", count_of(length(rows), "row"), " (",
    listing(row_labels(list(frame = input$frame, roles = input$roles), rows)),
    "), perhaps a code for a missing value. ",
    if (left_out) {
      "Such a row is not judged and has no say in the fit, unless it is in `keep`."
    } else {
      "Such a row can turn the boundary: mend it, or use svc_trim()'s robust rule."
    }
  )
}

warn_about_classes <- function(fit, classes) {
  used <- tabulate(classes[used_rows(fit)], nlevels(classes))
  wrong <- tabulate(classes[c(fit$removed, fit$verdict$findings$last_of_level)], nlevels(classes))
  hit <- which(wrong > used / 2)
  if (length(hit) == 0) return(invisible())
  sentences <- vapply(utils::head(hit, 3), function(j) {
    paste0(
      count_of(wrong[j]), " of the ", count_of(used[j], "row"), " of class \"", fit$levels[j],
      "\" were misclassified, and ", if (wrong[j] == used[j]) "kept" else "removed", ". "
    )
  }, "")
  warn(
    "trimming", paste(sentences, collapse = ""),
    if (length(hit) > 3) paste0("So too for ", listing(fit$levels[hit[-(1:3)]], "\""), ". "),
    if (fit$rule$name == "misclassified") {
      "Try `class_weights = \"balanced\"` or `rule = \"robust\"`."
    } else {
      "Check that the predictors can tell such a class from the others."
    }
  )
}
