#' Two-class soft-margin classifier, and its mislabelled rows
#'
#' `svc()` solves the soft-margin problem of Dai, Tanaka and Watanabe. `svc_trim()` also flags the
#' rows that it misclassifies, and refits on the rest with the same influence.
#'
#' The fit minimises `|w|^2 / 2 - (upper - lower) + D * sum(weights * slack)`. A positive row's
#' slack is how far `w . x` falls short of the upper threshold, and a negative row's is how far it
#' exceeds the lower one. The boundary lies midway between them. The influence `D = 1 / k` bounds
#' each row's pull: the fit separates the means of any `k` rows of one class from those of the
#' other. `D = 1` on separable data is the hard margin, and `nu = 2 / (D * rows)` gives the same
#' boundary in `e1071::svm()`.
#'
#' @section The choice of influence:
#' If `D` is too large, the only solution is `w = 0`. `influence = NULL` takes the largest
#' `D = 1 / k` that avoids this (the paper's Theorem 2.1), found exactly by one linear programme.
#' That criterion says nothing when any labels could be separated, as with the radial basis kernel
#' or as many columns as rows; cross-validation chooses then. `print()` says which was used.
#'
#' @section Misclassified is not always mislabelled:
#' Classes that overlap by nature have misclassified rows whose labels are right. In [outliers()],
#' `score` is how far on the wrong side a row lies, in half-widths of the margin, and `p_value` is
#' the calibrated probability of its label at that position. A value near 0.5 is ordinary overlap.
#' A small one is a label worth checking; it cannot fall far below the share of labels that are
#' wrong. Both, and `predicted`, come from the fit to all rows.
#'
#' A class is never removed whole: if all its rows are misclassified they are kept, with a warning.
#'
#' @inheritParams svr
#' @param y A factor, or a character, logical or numeric vector, with two classes. The positive
#'   class is the second level, as in [glm()].
#' @param influence Positive number: `D`. `NULL` chooses it.
#' @param class_weights `NULL`; the string `"balanced"`, which gives both classes the same total
#'   weight; or a numeric vector with a name for each class. They multiply `weights`.
#' @return A list of class `svrtrim_svc` or `svrtrim_svc_trim`, described in [svrtrim_fit]. Its
#'   `coefficients` give the decision value; it also has `k`, the `thresholds` on `w . x`, the
#'   `margin` between them as a distance, and the class `levels`.
#' @references
#' Dai, Y., Tanaka, J. and Watanabe, O. (2002) On the influence of outliers in the soft margin SVM
#' framework.
#' @seealso [predict.svrtrim_svc()]
#' @examples
#' flowers <- droplevels(iris[iris$Species != "setosa", ])
#' flowers$Species[1] <- "virginica"
#' fit <- svc_trim(Species ~ Petal.Length + Petal.Width, flowers)
#' summary(fit)
#' outliers(fit)
#' @export
svc <- function(x, ...) UseMethod("svc", dispatch_on(x, ...))

#' @rdname svc
#' @export
svc.formula <- function(formula, data, weights, subset, na.action, kernel = "linear",
                        influence = NULL, class_weights = NULL, scale = TRUE,
                        control = svr_control(), ...) {
  check_dots_empty(...)
  settings <- classifier_settings(kernel, influence, class_weights, scale, control)
  fit_classifier(read_input("svc", match.call(), environment(), parent.frame(), settings), settings)
}

#' @rdname svc
#' @export
svc.default <- function(x, y, weights = NULL, subset = NULL, na.action, kernel = "linear",
                        influence = NULL, class_weights = NULL, scale = TRUE,
                        control = svr_control(), ...) {
  check_dots_empty(...)
  settings <- classifier_settings(kernel, influence, class_weights, scale, control)
  fit_classifier(read_input("svc", match.call(), environment(), parent.frame(), settings), settings)
}

#' @rdname svc
#' @export
svc_trim <- function(x, ...) UseMethod("svc_trim", dispatch_on(x, ...))

#' @rdname svc
#' @export
svc_trim.formula <- function(formula, data, weights, subset, na.action, kernel = "linear",
                             influence = NULL, class_weights = NULL, scale = TRUE,
                             control = svr_control(), ...) {
  check_dots_empty(...)
  settings <- classifier_settings(kernel, influence, class_weights, scale, control)
  input <- read_input("svc_trim", match.call(), environment(), parent.frame(), settings)
  fit_classifier(input, settings, trim = TRUE)
}

#' @rdname svc
#' @export
svc_trim.default <- function(x, y, weights = NULL, subset = NULL, na.action, kernel = "linear",
                             influence = NULL, class_weights = NULL, scale = TRUE,
                             control = svr_control(), ...) {
  check_dots_empty(...)
  settings <- classifier_settings(kernel, influence, class_weights, scale, control)
  input <- read_input("svc_trim", match.call(), environment(), parent.frame(), settings)
  fit_classifier(input, settings, trim = TRUE)
}

#' @param kernel,influence,class_weights,scale,control As for [svc()].
#' @noRd
classifier_settings <- function(kernel, influence, class_weights, scale, control) {
  c(
    model_settings(kernel, scale, control),
    list(
      influence = check_number(influence, "influence", optional = TRUE),
      class_weights = class_weights
    )
  )
}
