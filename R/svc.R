#' Soft-margin classifier, and its mislabelled rows
#'
#' `svc()` solves the soft-margin problem of Dai, Tanaka and Watanabe, for two classes or more.
#' `svc_trim()` also looks for wrong labels, and fits the rows that remain.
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
#' or as many columns as rows; cross-validation chooses then, and gives up any `k` so small that the
#' solver cannot tell `w` from zero. `print()` says which was used.
#'
#' If a rare class lies within a common one, no `D` avoids it. The boundary then takes its direction
#' from a fit that gives both classes the same total weight, and is placed so that it predicts the
#' rare class as often as it occurs, as nearly as tied rows allow. `print()` gives both counts.
#'
#' @section More than two classes:
#' Each pair of classes has its own boundary. A class's score is its least decision value against
#' any other, and the highest score wins, so a class that wins all its contests is always chosen.
#' A linear boundary is the one that its two classes would have alone. With a kernel, the pairs
#' share the scaling, `gamma`, the kernel's values and the ratio of `D` to the width of the margin,
#' which is the `cost` of other packages and is chosen by cross-validation. A given `influence`
#' applies to every pair.
#'
#' @section The rules:
#' The default, `"robust"` or [rule_robust()], removes only labels that overlap cannot explain.
#' Overlap fades with the distance from a boundary, while wrong labels turn up everywhere. The rule
#' scores each row with its own label left out, by kernel ridge regression and discriminant
#' analysis, and learns from those scores how often labels are wrong and between which classes. It
#' removes as many rows as it can while expecting at most `level` of them to be right. Other rows
#' that the scores misclassify are suspects. The flags do not depend on `kernel`, `influence`,
#' `class_weights` or `scale`, and the final fit is that of `svc()` on the other rows. Outcomes that
#' are partly random by nature cannot be told from wrong labels.
#'
#' `"misclassified"` is the paper's rule: it fits all rows, removes those that it gets wrong, and
#' refits. The refit keeps `k` unless a smaller one is needed to classify as well as the first fit.
#' Where classes overlap, most of these rows have the right label, and `print()` says so.
#'
#' A class is never removed whole. A value that a wide gap parts from all others in its column, such
#' as a code of -999, gives a warning; the robust rule leaves its row unjudged and out of the fit.
#'
#' @section The columns of `outliers()`:
#' \describe{
#'   \item{`predicted`}{The suggested label.}
#'   \item{`p_wrong`}{The estimated chance that the row's label is wrong.}
#'   \item{`p_value`}{The calibrated probability of that label at the row's position. It is not a
#'     test, and cannot fall far below the share of labels that are wrong.}
#'   \item{`score`}{Under the robust rule, `-log10(1 - p_wrong)`. Otherwise, how far on the wrong
#'     side the row lies, in half-widths of the margin. `predicted`, `p_value` and, for two classes,
#'     `p_wrong` then come from the fit to all rows.}
#' }
#'
#' @inheritParams svr
#' @inheritParams svr_trim
#' @param y A factor, or a character, logical or numeric vector. Of two classes, the positive one is
#'   the second level, as in [glm()].
#' @param influence Positive number: `D`. `NULL` chooses it.
#' @param class_weights `NULL`; the string `"balanced"`, which gives every class the same total
#'   weight; or a numeric vector with a name for each class. They multiply `weights`.
#' @param weights Numeric vector, zero or more. A whole-number weight fits like a repeated row.
#' @param rule `"robust"`, [rule_robust()] with a `level`, or `"misclassified"`.
#' @param decisions A data frame of a reviewer's [decisions], which override the rule, or `NULL`.
#' @return A list of class `svrtrim_svc` or `svrtrim_svc_trim`, described in [svrtrim_fit]. Its
#'   `coefficients` give the decision value; it also has `k`, the `thresholds` on `w . x`, the
#'   `margin` between them as a distance, and the class `levels`.
#'
#'   With more than two classes, `influence`, `k` and `margin` have an entry for each pair, and
#'   `decision` has a column for each class. `coefficients` has a column for each pair, scaled so
#'   that its thresholds are at -1 and 1; with a kernel it holds only the intercepts. `dual` is the
#'   total size of a row's dual values.
#'
#'   The robust rule, and either rule for more than two classes, adds `flip_rates`: the estimated
#'   chance that a row of each true class, by row, is given each label.
#' @references
#' Dai, Y., Tanaka, J. and Watanabe, O. (2002) On the influence of outliers in the soft margin SVM
#' framework.
#' @seealso [predict.svrtrim_svc()], [plot.svrtrim_svc()], `vignette("mislabelled")`
#' @examples
#' flowers <- iris
#' flowers$Species[c(1, 60, 110)] <- c("virginica", "setosa", "setosa")
#' fit <- svc_trim(Species ~ ., flowers)
#' summary(fit)
#' outliers(fit, suspects = TRUE)
#'
#' # The paper's rule also removes the flowers that lie where two species overlap
#' outliers(svc_trim(Species ~ Petal.Length + Petal.Width, flowers, rule = "misclassified"))
#' @export
svc <- function(x, ...) UseMethod("svc", dispatch_on(x, ...))

#' @rdname svc
#' @export
svc.formula <- function(formula, data, weights, subset, na.action, kernel = "linear",
                        influence = NULL, class_weights = NULL, scale = TRUE,
                        control = svr_control(), id = NULL, keep = NULL, ...) {
  check_dots_empty(...)
  settings <- classifier_settings(kernel, influence, class_weights, scale, control)
  fit_classifier(read_input("svc", match.call(), environment(), parent.frame(), settings), settings)
}

#' @rdname svc
#' @export
svc.default <- function(x, y, weights = NULL, subset = NULL, na.action, kernel = "linear",
                        influence = NULL, class_weights = NULL, scale = TRUE,
                        control = svr_control(), id = NULL, keep = NULL, ...) {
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
                             control = svr_control(), rule = "robust", id = NULL,
                             keep = NULL, decisions = NULL, ...) {
  check_dots_empty(...)
  settings <- classifier_settings(kernel, influence, class_weights, scale, control)
  rule <- as_label_rule(rule)
  fit_trimmed("svc_trim", match.call(), environment(), parent.frame(), settings, rule)
}

#' @rdname svc
#' @export
svc_trim.default <- function(x, y, weights = NULL, subset = NULL, na.action, kernel = "linear",
                             influence = NULL, class_weights = NULL, scale = TRUE,
                             control = svr_control(), rule = "robust", id = NULL,
                             keep = NULL, decisions = NULL, ...) {
  check_dots_empty(...)
  settings <- classifier_settings(kernel, influence, class_weights, scale, control)
  rule <- as_label_rule(rule)
  fit_trimmed("svc_trim", match.call(), environment(), parent.frame(), settings, rule)
}
