#' Fit a classifier to checked input
#' @param input List from `read_input()`.
#' @param settings List from `classifier_settings()`.
#' @param trim Logical: whether to remove the misclassified rows.
#' @noRd
fit_classifier <- function(input, settings, trim = FALSE) {
  if (!is.null(input$offset) || !input$intercept) {
    abort(
      "unsupported", "A classifier has its own thresholds, so `formula` can have no offset and ",
      "must keep its intercept."
    )
  }
  if (length(input$x$names) == 0) abort("argument", "A classifier needs at least one predictor.")
  classes <- class_response(input$frame)
  weights <- combine_class_weights(classes, input$weights, settings$class_weights)
  side <- c(-1, 1)[classes]
  core <- core_settings(settings, input)
  result <- run_core(
    function(core) cpp_classifier(input$x, side, weights, core, trim), core, settings$control
  )
  if (is.null(result$final)) abort_no_margin(result)
  final <- result$final
  names <- row_names(input$frame)
  own <- list(
    fitted.values = with_names(classify(final$decision, levels(classes)), names),
    decision = with_names(final$decision, names),
    levels = levels(classes),
    influence = 1 / final$k,
    k = final$k,
    influence_source = c("given", "criterion", "cross-validation")[result$source],
    thresholds = with_names(final$thresholds, c("lower", "upper")),
    margin = 2 * final$half_width / final$solution$norm,
    calibration = calibrate(final$decision, side > 0, input$weights)
  )
  fit <- new_fit(final$solution, input, settings, core, own, "svrtrim_svc")
  if (!trim) return(fit)
  first <- result$first
  if (fit$converged && !isTRUE(first$solution$duality_gap <= core$tolerance)) {
    fit[c("converged", "duality_gap")] <- list(FALSE, first$solution$duality_gap)
    warn_unconverged(fit$duality_gap, core$tolerance)
  }
  fit <- mark_removed(fit, result$removed, "svrtrim_svc_trim")
  scores <- -side * first$decision / first$half_width
  fit$verdict <- list(scores = scores, k = first$k, spared = result$spared)
  warn_about_classes(fit, classes)
  fit
}

#' @param decision Numeric vector.
#' @param levels Character vector of length 2.
#' @noRd
classify <- function(decision, levels) {
  `attributes<-`(1L + (decision > 0), list(levels = levels, class = "factor"))
}

#' @param result List from the core: the k asked for, and the range of k that works.
#' @noRd
abort_no_margin <- function(result) {
  fraction <- function(k) {
    paste0("1/", format(k, scientific = FALSE), " = ", format(1 / k, digits = 4))
  }
  if (result$smallest_k > result$largest_k * (1 + 1e-9)) {
    abort(
      "influence", "No `influence` gives a boundary: the smaller class lies within the larger. ",
      "Try `class_weights = \"balanced\"`, `kernel = \"rbf\"` or other predictors."
    )
  }
  if (result$asked_k > result$largest_k) {
    abort(
      "influence", "`influence` is too small for the smaller class. The smallest that works is ",
      fraction(result$largest_k), "."
    )
  }
  abort(
    "influence", "`influence` is too large: the classes overlap so much that its only solution ",
    "is w = 0. The largest that works is ", fraction(result$smallest_k), "."
  )
}

#' @param fit An `svrtrim_svc_trim`.
#' @param classes Factor: the observed classes.
#' @noRd
warn_about_classes <- function(fit, classes) {
  used <- tabulate(classes[used_rows(fit)], 2)
  wrong <- tabulate(classes[c(fit$removed, fit$verdict$spared)], 2)
  for (j in which(wrong > used / 2)) {
    warn(
      "trimming", count_of(wrong[j]), " of the ", count_of(used[j], "row"), " of class \"",
      fit$levels[j], "\" were misclassified, and ", if (wrong[j] == used[j]) "kept" else "removed",
      ". Try `class_weights = \"balanced\"`."
    )
  }
}
