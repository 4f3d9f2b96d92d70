#' A new batch that has moved as a whole
#'
#' [outliers()], [wrong_values()], [cleaned()] and [review_page()] judge `newdata` by a model of the
#' old rows. If the batch as a whole is unlike those, one warning of class `svrtrim_warning_batch`
#' says how, in place of a finding for every row.
#'
#' @section What counts as a move:
#' * A numeric column has shifted by over a fifth of its standard deviation or so, or has changed
#'   its spread or its unit. The tests are Wilcoxon's and Mood's, so skew and ties do no harm.
#' * A label's share has changed, by Fisher's test, or a new level has 2% of the rows or more.
#' * A column is missing or empty. A fit can then judge no row, and `outliers()` gives an error.
#' * A regression's residuals have shifted, or a large share of the rows no longer fit.
#'
#' Under 5% of batches that have not moved are warned of. Wrong values in a tenth of the rows are
#' findings, and seldom pass for a move.
#'
#' @section What happens to its rows:
#' Rows that the move explains are not listed as wrong, and `cleaned()` leaves them alone. A row
#' that stands apart even within its batch is still found. If the move explains over a quarter of
#' the batch, that row is only a suspect, since the model no longer says what it should be. A batch
#' that has moved along the model, such as heavier parcels with higher fees, is judged as usual.
#'
#' @section Limits:
#' A fit or an audit keeps 100 quantiles, or the labels' counts, from at most 1,000 rows of each of
#' its first 100 columns. It leaves out dates, labels with over 100 levels and sparse predictors.
#' The tests need 20 new rows. They take rows to be independent, so a batch from a few
#' new subjects, or from another season, is often warned of. An audit has no residuals, so it sees
#' a shift that is slight for its column only once many rows are in doubt.
#' @examples
#' fit <- svr_trim(Volume ~ Girth + Height, trees)
#' in_litres <- transform(trees, Volume = 28.3 * Volume)
#' tryCatch(wrong_values(fit, newdata = in_litres), svrtrim_warning_batch = conditionMessage)
#' @name batches
NULL
