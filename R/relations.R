#' The rules that hold a table together
#'
#' Lists the relations that [audit_table()] learnt from the table, and any `rules` that it was
#' given. A value that keeps an exact relation is cleared by it, and no repair breaks one.
#'
#' | `kind` | Example |
#' |---|---|
#' | `"sum"`, `"difference"` | `total = net + tax`; `fahrenheit = 1.8 * celsius + 32` |
#' | `"product"`, `"ratio"` | `amount = price * quantity`; `bmi = weight / height^2` |
#' | `"shares"` | `sand + silt + clay = 100` |
#' | `"clock"` | `left = due + delay, on the clock`, for times such as 1430 or `"14:30"` |
#' | `"order"`, `"bound"` | `start <= stop`; `share <= 100` |
#' | `"key"` | `zip fixes city` |
#' | `"missing"` | `cause is missing when death is 0` |
#' | `"given"` | One of the `rules` |
#'
#' An equation holds to the rounding of its columns, in at least nine rows of ten. One that mixes
#' sums and products, such as `total = price * quantity + postage`, is not found: give it in
#' `rules`. Equations are sought among the first 250 columns of numbers, on at most 1,000 rows, and
#' orders among the first 60. With fewer complete rows than one and a half times the columns, some
#' columns are searched only three at a time.
#'
#' @param audit A result of [audit_table()].
#' @return A data frame with a row for each relation: the `rule` as text, its `kind`, and the
#'   numbers of rows in which it is `kept` and `broken`. A row that lacks a value counts as neither.
#' @examples
#' orders <- data.frame(quantity = 1 + 1:60 %% 7, price = round(5 + (1:60 * 7.3) %% 40, 2))
#' orders$total <- orders$quantity * orders$price
#' orders$total[12] <- 10 * orders$total[12]
#' audit <- audit_table(orders)
#' relations(audit)
#' wrong_values(audit)$evidence
#' @export
relations <- function(audit) {
  if (!inherits(audit, "svrtrim_audit")) abort_argument("audit", "a result of audit_table()", audit)
  open_audit(audit)$relations
}
