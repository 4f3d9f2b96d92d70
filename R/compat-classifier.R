# What broom, parsnip and caret need from a classifier.

#' @rdname tidiers
#' @section Classifiers:
#' With more than two classes, `tidy()` starts with the `pair` that each coefficient belongs to, and
#' `glance()` gives the median `influence`, `k` and `margin` of the pairs.
#' @exportS3Method generics::tidy
tidy.svrtrim_svc <- function(x, ...) {
  x <- open_fit(x)
  if (has_two_classes(x)) return(NextMethod())
  estimates <- stats::coef(x)
  x$coefficients <- with_names(c(estimates), rownames(estimates)[row(estimates)])
  as_tidy_table(cbind(pair = colnames(estimates)[col(estimates)], tidy.svrtrim_fit(x, ...)))
}

#' @rdname tidiers
#' @exportS3Method generics::glance
glance.svrtrim_svc <- function(x, ...) {
  check_dots_harmless(...)
  found <- summary(x)
  typical <- lapply(found[c("influence", "k", "margin")], stats::median, na.rm = TRUE)
  as_tidy_table(data.frame(found["accuracy"], typical, row_counts(found$fit)))
}

#' @rdname augment.svrtrim_svr
#' @section Classifiers:
#' A classifier adds the class as `.fitted`, and for its own rows `.outlier`. `.decision` and
#' `.probability` are those of the second of two classes. With more, they are those of the fitted
#' class, and each class's probability follows as `.probability_` and its name.
#' @exportS3Method generics::augment
augment.svrtrim_svc <- function(x, data = stats::model.frame(x), newdata = NULL, ...) {
  x$na.action <- NULL
  x <- open_fit(x)
  decision <- stats::predict(x, newdata, type = "decision", ...)
  chances <- calibrated_probability(x$calibration, decision)
  columns <- list(
    .fitted = classify(decision, x$levels), .decision = decision, .probability = chances
  )
  if (!has_two_classes(x)) {
    fitted <- cbind(seq_len(nrow(decision)), columns$.fitted)
    columns[c(".decision", ".probability")] <- list(decision[fitted], chances[fitted])
    columns[paste0(".probability_", x$levels)] <- as.data.frame(chances)
  }
  if (!is.null(newdata)) return(add_columns(augmented_table(newdata, x), columns))
  add_own_columns(data, x, c(columns, list(.outlier = is_removed(x))))
}

# Probabilities as a data frame with a column for each class
# `wanted`: the response's levels. Any that the fit never saw gets 0.
probability_table <- function(chances, fitted, wanted) {
  chances <- unname(if (is.matrix(chances)) chances else cbind(1 - chances, chances))
  columns <- match(wanted, fitted, nomatch = length(fitted) + 1)
  with_names(as.data.frame(cbind(chances, 0 * chances[, 1])[, columns, drop = FALSE]), wanted)
}

# How parsnip gets each type of prediction from a classifier
parsnip_class_predictions <- function() {
  each_class <- function(result, object) probability_table(result, object$fit$levels, object$lvl)
  list(
    class = parsnip_prediction(function(result, object) unname(result)),
    prob = parsnip_prediction(each_class, type = "prob"),
    raw = parsnip_prediction(NULL)
  )
}

#' A classifier for caret
#'
#' Lets `caret::train()` tune and fit [svc_trim()], with class probabilities. Further arguments of
#' `train()`, such as `rule` and `class_weights`, reach the fitter, and so do its `weights`.
#'
#' The parameters are `gamma` for a kernel, and `degree` for a polynomial. The default grid lies
#' around the `gamma` that [svc()] would choose. The influence is chosen within each fit, so a
#' linear classifier has nothing to tune.
#'
#' @inherit caret_svr_trim params return
#' @examples
#' caret_svc_trim("rbf")$parameters
#'
#' # Loading caret takes several seconds
#' if (interactive() && requireNamespace("caret", quietly = TRUE)) {
#'   caret::train(Species ~ ., iris, method = caret_svc_trim("rbf"),
#'                trControl = caret::trainControl("cv", number = 3, classProbs = TRUE))
#' }
#' @export
caret_svc_trim <- function(kernel = c("linear", "rbf", "polynomial")) {
  kernel <- check_choice(kernel, "kernel", c("linear", "rbf", "polynomial"))
  labels <- switch(kernel,
    linear = c(parameter = "None"), rbf = c(gamma = "Gamma"),
    polynomial = c(gamma = "Gamma", degree = "Degree")
  )
  list(
    label = paste("Support Vector Classifier with Label Checks,", format(as_kernel(kernel))),
    library = "svrtrim",
    type = "Classification",
    parameters = data.frame(
      parameter = names(labels), class = if (kernel == "linear") "character" else "numeric",
      label = unname(labels)
    ),
    grid = function(x, y, len = 3, search = "grid") caret_class_grid(x, y, len, search, kernel),
    # nolint start: object_name_linter. caret passes these arguments by name.
    fit = function(x, y, wts, param, lev, last, classProbs, ...) {
      chosen <- kernel_with(kernel, list(gamma = param$gamma, degree = param$degree))
      svc_trim(x, y, weights = wts, kernel = eval(chosen), ...)
    },
    predict = function(modelFit, newdata, submodels = NULL) stats::predict(modelFit, newdata),
    prob = function(modelFit, newdata, submodels = NULL) {
      chances <- stats::predict(modelFit, newdata, type = "prob")
      probability_table(chances, modelFit$levels, as.character(modelFit$obsLevels))
    },
    # nolint end
    levels = function(x) as.character(x$obsLevels),
    # The simplest model comes first.
    sort = function(x) x[do.call(order, unname(x[rev(names(labels))])), , drop = FALSE]
  )
}

# Kernels to try, spread around the default on a logarithmic scale
caret_class_grid <- function(x, y, count, search, kernel) {
  if (kernel == "linear") return(data.frame(parameter = "none"))
  centre <- svc(x, y, kernel = kernel)$kernel$gamma
  if (search == "random") {
    grid <- data.frame(gamma = centre * 10^stats::runif(count, -1, 1))
    if (kernel == "polynomial") grid$degree <- sample(3, count, replace = TRUE)
    return(grid)
  }
  values <- list(gamma = centre * 10^if (count == 1) 0 else seq(-0.6, 0.6, length.out = count))
  if (kernel == "polynomial") values$degree <- if (count == 1) 3 else utils::tail(1:3, count)
  expand.grid(values)
}
