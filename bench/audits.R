# Audits of real tables: what they do to published ones, and what they find of known errors.

# What the defaults do to a table as it was published
audit_harm <- function(data) {
  one_thread <- svr_control(threads = 1)
  audit <- tryCatch(audit_table(data, control = one_thread), svrtrim_error = function(e) NULL)
  if (is.null(audit)) return(NULL)
  numbers <- vapply(data, is.numeric, NA)
  mended <- suppressMessages(cleaned(audit, data, "repair"))
  c(
    rows = nrow(data), dropped = nrow(data) - nrow(cleaned(audit, data)),
    overwritten = sum(as.matrix(mended[numbers]) != as.matrix(data[numbers]), na.rm = TRUE)
  )
}

bench_audit_harm <- function(packages = corpus_packages[["in view"]], most_columns = 200) {
  tables <- do.call(c, lapply(packages, package_tables))
  harm <- on_both_cores(tables[lengths(tables) <= most_columns], audit_harm, uneven = TRUE)
  harm <- as.data.frame(do.call(rbind, harm))
  lines <- rbind(
    measured(paste("% of", nrow(harm), "tables with a number overwritten"),
             100 * mean(harm$overwritten > 0), most = 3),
    measured("Numbers overwritten per 1,000 rows", 1000 * sum(harm$overwritten) / sum(harm$rows),
             most = 0.3),
    measured("% of tables that lose over 2% of their rows",
             100 * mean(harm$dropped > 0.02 * harm$rows), most = 2)
  )
  lines[names(lines) != "Peer"]
}

# Tables with known errors, each a `dirty` and a `clean` data frame of text
#
# The Pima table is from mlbench. Others are read from the folder in `SVRTRIM_DIRTY_TABLES`, as
# NAME_dirty.csv and NAME_clean.csv, which may be compressed. `flights` and `beers` are from Raha's
# benchmark, whose authors corrected them; the GitHub repository philipp-jung/mimir has a copy.
known_errors <- function() {
  place <- new.env()
  utils::data("PimaIndiansDiabetes", "PimaIndiansDiabetes2", package = "mlbench", envir = place)
  as_text <- function(data) list2DF(lapply(data, function(v) replace(paste(v), is.na(v), "")))
  pairs <- list(pima = list(
    dirty = as_text(place$PimaIndiansDiabetes), clean = as_text(place$PimaIndiansDiabetes2)
  ))
  read <- function(path) {
    utils::read.csv(path, colClasses = "character", na.strings = character(), encoding = "UTF-8")
  }
  for (path in dir(Sys.getenv("SVRTRIM_DIRTY_TABLES"), "_dirty[.]csv", full.names = TRUE)) {
    name <- sub("_dirty.*", "", basename(path))
    pairs[[name]] <- list(dirty = read(path), clean = read(sub("_dirty[.]", "_clean.", path)))
  }
  pairs
}

score_known_errors <- function(pair) {
  data <- utils::type.convert(pair$dirty, as.is = TRUE, na.strings = "")
  truth <- as.matrix(pair$clean)
  wrong <- as.matrix(pair$dirty) != truth
  cells <- function(found) cbind(found$row, match(found$column, names(data)))
  audit <- audit_table(data)
  found <- wrong_values(audit)
  hits <- sum(wrong[cells(found)], na.rm = TRUE)
  changes <- attr(suppressMessages(cleaned(audit, data, "repair")), "changes")
  new <- replace(changes$new, is.na(changes$new), "")
  true <- truth[cells(changes)]
  same <- new == true | suppressWarnings(abs(as.double(new) / as.double(true) - 1) < 1e-9)
  c(
    errors = sum(wrong), f1 = 2 * hits / (nrow(found) + sum(wrong)),
    restored = sum(same, na.rm = TRUE), overwritten = sum(!wrong[cells(changes)])
  )
}

bench_audit_errors <- function() {
  scores <- as.data.frame(do.call(rbind, on_both_cores(known_errors(), score_known_errors)))
  wanted <- unname(c(flights = 0.75, beers = 0.95, pima = 0.95)[rownames(scores)])
  safe <- scores$overwritten < pmax(scores$restored, 1)
  data.frame(
    Table = rownames(scores), Errors = figure(scores$errors), F1 = sprintf("%.2f", scores$f1),
    Restored = scores$restored, "Right cells overwritten" = scores$overwritten,
    Target = ifelse(is.na(wanted), "more restored, or none overwritten", paste("F1", wanted)),
    Met = ifelse(is.na(wanted), safe, scores$f1 >= wanted), check.names = FALSE
  )
}

# Measurements that share three factors, half of them skewed, with a decimal shift in 1% of rows
measurements <- function(rows, cols) {
  set.seed(1)
  factors <- matrix(rnorm(rows * 3), rows)
  slipped <- sample(cols, rows, TRUE) * (runif(rows) < 0.01)
  list2DF(lapply(setNames(seq_len(cols), paste0("v", seq_len(cols))), function(j) {
    z <- drop(factors %*% rnorm(3)) + rnorm(rows, sd = 0.4)
    round(if (j %% 2 == 0) 100 + 8 * z else 20 * exp(z / 4), 1) * ifelse(slipped == j, 10, 1)
  }))
}

audit_speed <- function(shrink) {
  flights <- as.data.frame(nycflights13::flights)
  flights <- flights[seq_len(nrow(flights) / shrink), ]
  quarter <- flights[seq(1, nrow(flights), 4), ]
  wide <- measurements(2000 / shrink, 200)
  wide$v1 <- wide$v2 + wide$v9
  times <- seconds(
    flights = audit_table(flights), quarter = audit_table(quarter), wide = audit_table(wide),
    narrow = audit_table(wide[1:50]), times = 1
  )
  rbind(
    versus(
      "`audit_table()` on `nycflights13::flights`", "4 x a quarter of the rows", times$flights,
      4 * times$quarter, at_most = 1.2
    ),
    versus(at_size("`audit_table()`", nrow(wide), 200), "50 columns", times$wide, times$narrow)
  )
}
