#' Series and repeated measures
#'
#' In a sensor's log or a patient's record, a value is wrong because of its neighbours, and errors
#' come in runs. Give `time`, `subject` or both to [svr_trim()] or [audit_table()], and each row is
#' judged by the rows about it. The fit is still that of the formula, to the rows that are kept;
#' `y ~ 1` is a series alone. `vignette("series")` has examples and the equations.
#'
#' @section A series:
#' The model has a level that wanders, the formula's predictors, a spread that changes, and up to
#' three seasons, which are found from the times and the values. It is on a log scale if that fits
#' better. Gaps are allowed for. [outliers()] numbers each run of flagged rows as an `event`, and
#' gives its `kind`:
#' \describe{
#'   \item{`"spike"`}{A row that the rows on both sides contradict.}
#'   \item{`"stuck"`}{One value, repeated for longer than the series makes likely. The first of
#'     the run is kept, unless a jump led to it.}
#'   \item{`"offset"`}{Rows that leave the series by a jump and come back by another.}
#'   \item{`"code"`}{A value far from all others that recurs or is all nines, in the response or
#'     in a predictor. A common one that keeps to a timetable is only a suspect.}
#' }
#' A step that does not come back and a storm that ebbs are kept. These are kept as suspects:
#' * a day that would be ordinary on another day of the week, as a holiday is;
#' * in daily rows, a spike that recurs each month or each year, and a season that comes late;
#' * a blip that is small beside the series' own steps, or one of many of every size;
#' * a long run at the series' lowest or highest value, or at one where it often rests;
#' * steady offsets that recur 8 times, or hold over 15% of the rows, with a warning, unless
#'   `rule = rule_robust(crowds = "any")`;
#' * a run far from the level at either end of the series, with a warning.
#'
#' A slow drift is not found. A value that very many rows hold, such as no rain, is not judged.
#'
#' @section Subjects:
#' The model has a curve in time for the population and for each group, the predictors, and each
#' subject's own level, slope and wander, shrunk towards the population's. An erratic subject gets
#' more room. A lone visit is judged by the population. If two visits disagree, both are suspects,
#' unless the population or the other visits put odds of 20 to 1 on one of them.
#'
#' With `time`, a subject with 100 rows or more is a series of its own, so one table can hold many
#' sensors. Offsets are sought only in a series.
#'
#' @section Times:
#' The order of the rows does not matter. A row with no time or no subject is dealt with by
#' `na.action`, with a warning. A series' rows at one time count as readings of one moment, with a
#' warning. A `POSIXct` is an instant, so a change of clocks does no harm if the times were read in
#' the zone that the clock kept.
#'
#' @section New rows:
#' `newdata` needs the columns of `time` and `subject`. It is judged as the continuation of the
#' series or the subject, of which the model keeps the last rows. A new subject is judged by the
#' population and its own visits. The very last row has only one side, so a real step there looks
#' like a spike until more rows follow.
#'
#' @section Limits:
#' The detector is linear in the predictors, whatever the `kernel`, and ignores an absorbed factor
#' of more than 100 levels. It needs 8 rows. It takes neither the thesis's rule, nor `spread` in
#' [rule_robust()], nor a table in a database.
#' @seealso [vcov.svrtrim_svr()] for the standard errors, which allow for the dependence.
#' @examples
#' log <- data.frame(year = c(time(co2)), ppm = c(co2))
#' log$ppm[100] <- 32.3
#' log$ppm[301:310] <- log$ppm[300]
#' fit <- svr_trim(ppm ~ 1, log, time = ~year)
#' fit
#' plot(fit)
#'
#' chicks <- as.data.frame(ChickWeight)
#' chicks$weight[30] <- 10 * chicks$weight[30]
#' wrong_values(svr_trim(weight ~ Time * Diet, chicks, time = ~Time, subject = ~Chick))
#' @name svrtrim_series
NULL
