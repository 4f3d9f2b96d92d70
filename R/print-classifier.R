# Above this many classes, print() and summary() leave out the tables that grow with their square.
most_tabled_classes <- 6

#' @export
print.svrtrim_svc <- function(x, digits = max(3, getOption("digits") - 3), ...) {
  fit <- open_fit(x)
  print_call(fit$call)
  if (length(fit$levels) <= most_tabled_classes) print_coefficients(fit, digits)
  say(c(
    describe_classes(fit, digits), describe_influence(fit, digits), describe_balanced(fit),
    describe_predictions(fit), describe_solution(fit), describe_label_trimming(fit)
  ))
  invisible(x)
}

describe_classes <- function(fit, digits) {
  classes <- if (has_two_classes(fit)) {
    paste0("\"", fit$levels[2], "\" (positive) against \"", fit$levels[1], "\"")
  } else {
    paste0(length(fit$levels), " classes in pairs: ", listing(fit$levels, "\""))
  }
  paste0("Soft-margin classifier: ", format(fit$kernel, digits = digits), ", ", classes, ".")
}

describe_influence <- function(fit, digits) {
  first_k <- fit[["first"]]$k %||% fit$k
  span <- function(values) {
    ends <- vapply(range(values), format, "", digits = digits, scientific = FALSE)
    paste(unique(ends), collapse = " to ")
  }
  sources <- c(
    given = "as given", criterion = "the largest that gives a boundary",
    "cross-validation" = "chosen by cross-validation, since any labels could be separated"
  )
  c(
    paste0(
      "Influence D = ", span(1 / first_k), " (k = ", span(first_k), "), ",
      listing(sources[unique(fit$influence_source)], last = "or"), "."
    ),
    if (any(first_k != fit$k)) {
      paste0("The refit used k = ", span(fit$k), ", to suit the rows that were left.")
    }
  )
}

describe_balanced <- function(fit) {
  if (!any(fit$balanced)) return(NULL)
  paste0(
    "A rare class lies within a common one",
    if (!has_two_classes(fit)) paste0(" (", listing(names(which(fit$balanced)), most = 3), ")"),
    ", so the boundary's direction was found with the two weighted equally."
  )
}

# The classes that the fit never predicts for its own rows, or else how often it predicts a rare one
describe_predictions <- function(fit) {
  used <- used_rows(fit)
  given <- tabulate(class_response(fit$model)[used], length(fit$levels))
  predicted <- tabulate(fit$fitted.values[used], length(fit$levels))
  if (any(predicted == 0)) {
    never <- listing(fit$levels[predicted == 0], "\"", last = "or")
    return(paste0("No row is predicted to be ", never, "."))
  }
  if (!any(fit$balanced)) return(NULL)
  rare <- which.min(given)
  paste0(
    "\"", fit$levels[rare], "\" is predicted for ", count_of(predicted[rare], "row"),
    ", and is the label of ", count_of(given[rare]), "."
  )
}

describe_label_trimming <- function(fit) {
  if (is.null(fit$rule)) return(NULL)
  if (length(fit$verdict$findings$too_few_rows) > 0) {
    return("There are too few distinct rows to judge any, so none was removed.")
  }
  learnt <- fit$rule$name == "robust"
  c(
    describe_removed(fit, if (learnt) paste("by the", format(fit$rule)) else "as misclassified"),
    describe_doubtful(fit), if (learnt) describe_flips(fit) else describe_overlap(fit)
  )
}

# How many labels are thought wrong, and the confusion that accounts for most of them, if one does
describe_flips <- function(fit) {
  wrong <- sum(fit$verdict$p_wrong, na.rm = TRUE)
  if (wrong < 1 && length(fit$removed) == 0) {
    return("Overlap between the classes explains every label.")
  }
  share <- wrong / sum(!is.na(fit$verdict$p_wrong))
  counts <- `diag<-`(fit$flip_rates * tabulate(class_response(fit$model), length(fit$levels)), 0)
  counts <- counts + t(counts)
  stands_out <- !has_two_classes(fit) && max(counts, na.rm = TRUE) > sum(counts, na.rm = TRUE) / 3
  pair <- fit$levels[sort(arrayInd(which.max(counts), dim(counts)))]
  paste0(
    "About ", format(100 * share, digits = 2), "% of the labels are estimated to be wrong",
    if (stands_out) paste0(", mostly between ", listing(pair, "\"")), "."
  )
}

# The remark that most of the rows removed as misclassified probably have the right label
describe_overlap <- function(fit) {
  right <- sum(own_label_checks(fit, fit$removed)$p_wrong < 0.5, na.rm = TRUE)
  if (right <= length(fit$removed) / 2) return(NULL)
  paste(
    "Most of these look like natural overlap between the classes, not wrong labels.",
    "`rule = \"robust\"` removes only the labels that overlap cannot explain."
  )
}

#' Summarise a classifier
#'
#' @param object A fit from [svc()] or [svc_trim()].
#' @param ... For the arguments that other packages pass to any model.
#' @return A list of class `summary.svrtrim_svc`: `influence`, `k` and `margin`, with an entry for
#'   each pair of classes; the `confusion` table of all rows used, removed ones included, against
#'   the final fit, and its `accuracy`; `classes`, a data frame of each class's `rows`, the number
#'   `removed` and `suspect`, and the share that the fit `recalls`; any `flip_rates`;
#'   and the `fit`.
#' @examples
#' summary(svc_trim(am ~ wt + hp, mtcars))
#' summary(svc(Species ~ ., iris))
#' @export
summary.svrtrim_svc <- function(object, ...) {
  check_dots_harmless(...)
  object <- open_fit(object)
  used <- used_rows(object)
  observed <- class_response(object$model)[used]
  confusion <- table(observed, predicted = object$fitted.values[used])
  status <- row_status(object)[used]
  count <- function(rows) tabulate(observed[rows], nlevels(observed))
  classes <- data.frame(
    class = object$levels, rows = count(TRUE), removed = count(status == "removed"),
    suspect = count(status == "suspect"), recalls = unname(diag(confusion)) / count(TRUE)
  )
  structure(
    c(
      object[c("influence", "k", "margin")],
      list(
        confusion = confusion, accuracy = sum(diag(confusion)) / sum(confusion), classes = classes,
        flip_rates = object$flip_rates, fit = object
      )
    ),
    class = "summary.svrtrim_svc"
  )
}

#' @export
print.summary.svrtrim_svc <- function(x, digits = max(3, getOption("digits") - 3), ...) {
  print(x$fit, digits = digits)
  tabled <- nrow(x$confusion) <= most_tabled_classes
  if (has_two_classes(x$fit)) {
    say(paste0("Margin: ", format(x$margin, digits = digits), "."))
  } else if (tabled) {
    writeLines("")
    print(data.frame(x[c("k", "margin")]), digits = digits)
  }
  say(c(
    "",
    paste0("All rows against the final fit (", format(100 * x$accuracy, digits = 3), "% agree):")
  ))
  if (tabled) print(x$confusion) else print(x$classes, digits = digits, row.names = FALSE)
  if (tabled && !is.null(x$flip_rates)) {
    say(c("", "Estimated share of each true class that is given each label:"))
    print(round(x$flip_rates, 3))
  }
  invisible(x)
}
