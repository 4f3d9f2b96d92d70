# Wrong rows in series and in repeated measures, beside forecast::tsoutliers() and lme4's residuals.

removed_in_order <- function(case) {
  fit <- svr_trim(case$formula, case$data, time = case$time, subject = case$subject)
  seq_len(nrow(case$data)) %in% fit$removed
}

# forecast is told the period: a day, a week or a year.
removed_by_forecast <- function(case) {
  t <- case$data[[all.vars(case$time)]]
  steps <- diff(as.numeric(t))
  cycle <- if (inherits(t, "POSIXt")) 86400 else if (inherits(t, "Date")) 7 else +(sd(steps) < 1e-6)
  period <- round(cycle / median(steps))
  if (period < 2 || length(t) <= 2 * period || (is.numeric(t) && period > 100)) period <- 1
  seq_along(t) %in% forecast::tsoutliers(ts(case$data[[1]], frequency = period))$index
}

# Beyond 4 standard deviations of a mixed model of the log, with a spline in time
removed_by_lmer <- function(case) {
  data <- case$data
  data$when <- c(scale(as.numeric(data[[all.vars(case$time)]])))
  data$who <- data[[all.vars(case$subject)]]
  if (all(data[[1]] > 0)) data[[1]] <- log(data[[1]])
  df <- min(8, length(unique(data$when)) - 1)
  formula <- update(case$formula, bquote(. ~ . + splines::ns(when, .(df)) + (when | who)))
  abs(residuals(suppressMessages(lme4::lmer(formula, data)), scaled = TRUE)) > 4
}

# An event is an unbroken run of wrong rows. It is found if any of its rows is removed, and covered
# if half are. A false event is a run of removed rows of which none is wrong.
event_counts <- function(cases, remove) {
  runs <- function(marked) replace(cumsum(marked & !c(FALSE, head(marked, -1))), !marked, NA)
  rowSums(vapply(cases, function(case) {
    started <- Sys.time()
    removed <- suppressWarnings(remove(case))
    seconds <- as.numeric(Sys.time() - started, units = "secs")
    shares <- tapply(removed, runs(case$wrong), mean)
    c(
      rows = length(removed), wrong = sum(case$wrong), hits = sum(removed & case$wrong),
      good_removed = sum(removed & !case$wrong), events = length(shares), found = sum(shares > 0),
      covered = sum(shares >= 0.5), false = sum(tapply(case$wrong, runs(removed), sum) == 0),
      seconds = seconds
    )
  }, numeric(9)))
}

both_counts <- function(cases, peer) {
  rbind(event_counts(cases, removed_in_order), event_counts(cases, peer))
}

# `make`: gives the case of a world, a kind of error and a seed.
# `least`: the target for each kind of error, as a percentage `part` of `whole`.
planted_lines <- function(name, make, worlds, seeds, peer, least, part, whole, most = NULL) {
  counts <- lapply(names(least), function(error) {
    grid <- expand.grid(world = seq_along(worlds), seed = seeds)
    both_counts(Map(make, worlds[grid$world], error, grid$seed), peer)
  })
  lines <- Map(function(count, error) {
    measure <- paste0(name, ", % ", if (part == "hits") "found" else part, ": ", error)
    measured(measure, 100 * count[, part] / count[, whole], least[[error]])
  }, counts, names(least))
  removed <- good_removed_line(name, Reduce(`+`, counts), most)
  do.call(rbind, c(lines, list(removed)))
}

good_removed_line <- function(name, counts, most) {
  shares <- 100 * counts[, "good_removed"] / counts[, "rows"]
  measured(paste0(name, ", % of rows wrongly removed"), shares, most = most)
}

river_lines <- function(name, cases, least, most, faster = NULL) {
  counts <- both_counts(cases, removed_by_forecast)
  rbind(
    measured(paste0(name, ", events found of ", counts[1, "events"]), counts[, "found"], least),
    measured(paste0(name, ", false events"), counts[, "false"], most = most),
    if (!is.null(faster)) {
      measured(paste0(name, ", times faster"), counts[2, "seconds"] / counts[1, "seconds"], faster)
    }
  )
}

# The time for each row of a long series, over that of one a tenth as long
growth_line <- function(rows) {
  set.seed(1)
  each <- vapply(c(rows, rows / 10), function(n) {
    data <- data.frame(t = as.POSIXct("2000-01-01", tz = "UTC") + 900 * seq_len(n))
    data$y <- sin(2 * pi * seq_len(n) / 96) + c(stats::filter(rnorm(n, 0, 0.05), 0.99, "recursive"))
    data$y[seq(500, n, 1000)] <- 9
    seconds(svr_trim(y ~ 1, data, time = ~t), times = if (n > 1e6) 1 else 3)[[1]] / n
  }, 0)
  measure <- paste("Time for each of", figure(rows), "rows, over that in a tenth as many")
  measured(measure, each[1] / each[2], most = 1.2)
}

# The seeds, the sites Blacksmith and Water Lab, and the river Pioneer played no part in the design.
bench_series <- function(seeds = 201:205, rows = 1e7) {
  real <- nzchar(Sys.getenv("SVRTRIM_SERIES_DATA"))
  sites <- paste0("river_", c("mainstreet", "tonygrove", "blacksmith", "mendon", "waterlab"))
  rivers <- paste0("queensland_", c("sandy", "pioneer"))
  rbind(
    if (real) river_lines("Logan", river_cases(sites, c("temp", "cond", "ph", "do")), 120, 90, 50),
    if (real) river_lines("Queensland", river_cases(rivers, c("level", "cond", "tur")), 14, 12),
    good_removed_line(
      "10 clean series", both_counts(clean_series_cases(), removed_by_forecast), 0.2
    ),
    planted_lines(
      "6 worlds", series_world_case, series_worlds, seeds, removed_by_forecast,
      c(spike = 68, slip = 96, stuck = 97, offset = 66), "covered", "events"
    ),
    growth_line(rows)
  )
}

bench_subjects <- function(seeds = 201:205) {
  rbind(
    good_removed_line("8 clean tables", both_counts(clean_subject_cases(), removed_by_lmer), 0.25),
    planted_lines(
      "3 worlds", subject_world_case, c("growth", "adults", "firms"), seeds, removed_by_lmer,
      c(slip = 98, mild = 60, other = 70), "hits", "wrong", 0.12
    ),
    if (nzchar(Sys.getenv("SVRTRIM_SERIES_DATA"))) {
      planted_lines(
        "Berkeley", berkeley_case, c("height", "weight"), seeds, removed_by_lmer,
        c(slip = 99, mild = 78, other = 52), "hits", "wrong"
      )
    }
  )
}
