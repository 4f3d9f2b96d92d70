# Series and repeated measures, with the rows that are known to be wrong.
#
# Real errors are read from the folder that SVRTRIM_SERIES_DATA names, if it is set:
# - river_<site>.csv.xz: five sites of the Logan River Observatory in 2019, from the repository
#   AmberSJones/pyhydroqc (doi:10.4211/hs.a6ea89ae20354e39b3c9f1228997e27a). They have `datetime`,
#   `temp`, `cond`, `ph` and `do`. `wrong_temp` and so on are 1 where the observatory's technicians
#   deleted the value, or moved it by more than 0.5 C, 20 uS/cm, 0.3 pH or 1 mg/L.
# - queensland_<site>.csv.xz: two rivers from the repository pridiltal/oddwater, with `datetime`,
#   `level`, `cond` and `tur`, and `wrong_*` as Leigh et al. (2019) labelled them.
# - berkeley.csv.xz: the Berkeley growth study from the repository statist7/sitar, with `id`, `sex`,
#   `age`, `true_height` and `true_weight`.

ordered_case <- function(formula, data, time, subject = NULL, wrong = FALSE) {
  data <- as.data.frame(data)
  used <- unique(c(all.vars(formula), all.vars(time), all.vars(subject)))
  rows <- which(complete.cases(data[used]))
  rows <- rows[do.call(order, unname(data[rows, c(all.vars(subject), all.vars(time)), FALSE]))]
  list(
    formula = formula, data = data[rows, used], time = time, subject = subject,
    wrong = rep_len(as.logical(wrong), nrow(data))[rows]
  )
}

clean_series_cases <- function() {
  alone <- function(y, t = c(time(y))) ordered_case(y ~ 1, data.frame(y = c(y), t), ~t)
  weather <- nycflights13::weather
  # One reading at JFK, of 13 F in May, is plainly wrong.
  jfk <- weather[weather$origin == "JFK" & !(weather$month == 5 & weather$temp < 20), ]
  flights <- nycflights13::flights
  days <- table(as.Date(ISOdate(flights$year, flights$month, flights$day)))
  belts <- data.frame(Seatbelts, t = c(time(Seatbelts)))
  list(
    alone(AirPassengers), alone(co2), alone(Nile), alone(sunspot.month),
    alone(EuStockMarkets[, "DAX"]), ordered_case(drivers ~ PetrolPrice, belts, ~t),
    alone(forecast::taylor, as.POSIXct("2000-06-05", tz = "UTC") + 1800 * (0:4031)),
    alone(jfk$temp, jfk$time_hour), alone(days, as.Date(names(days))),
    ordered_case(ridership ~ 1, modeldata::Chicago, ~date)
  )
}

clean_subject_cases <- function() {
  list(
    ordered_case(weight ~ Diet, ChickWeight, ~Time, ~Chick),
    ordered_case(height ~ 1, nlme::Oxboys, ~age, ~Subject),
    ordered_case(weight ~ Diet, nlme::BodyWeight, ~Time, ~Rat),
    ordered_case(Reaction ~ 1, lme4::sleepstudy, ~Days, ~Subject),
    ordered_case(weight ~ Variety + Year, nlme::Soybean, ~Time, ~Plot),
    ordered_case(size ~ treat, MASS::Sitka, ~Time, ~tree),
    ordered_case(conc ~ Dose, Theoph, ~Time, ~Subject),
    ordered_case(invest ~ value + capital, public_table("Grunfeld", "AER"), ~year, ~firm)
  )
}

series_file <- function(name) {
  read.csv(file.path(Sys.getenv("SVRTRIM_SERIES_DATA"), paste0(name, ".csv.xz")))
}

river_cases <- function(files, channels) {
  unlist(recursive = FALSE, lapply(files, function(file) {
    data <- series_file(file)
    data$datetime <- as.POSIXct(data$datetime, tz = "UTC")
    lapply(channels, function(name) {
      ordered_case(reformulate("1", name), data, ~datetime, wrong = data[[paste0("wrong_", name)]])
    })
  }))
}

# Ten spikes of 8 units or slips, or four runs of 10 to 30 rows that stick or are 10 units off
with_planted_events <- function(y, unit, error) {
  count <- length(y)
  unit <- rep_len(unit, count)
  lone <- error %in% c("spike", "slip")
  wrong <- logical(count)
  for (i in round(seq(0.08, 0.88, length.out = if (lone) 10 else 4) * count) + sample(0:20, 1)) {
    side <- sample(c(-1, 1), 1)
    rows <- if (lone) i else i + 0:sample(9:29, 1)
    y[rows] <- switch(error,
      spike = y[i] + side * 8 * unit[i], slip = sample(c(y[i] * 10, y[i] / 10, -999), 1),
      stuck = y[i - 1], offset = y[rows] + side * 10 * unit[i]
    )
    wrong[rows] <- TRUE
  }
  list(y = y, wrong = wrong)
}

# Each gives `y`, and the `unit` that is the size of its usual step.
series_worlds <- local({
  recur <- function(memory, shocks) c(stats::filter(shocks, memory, "recursive"))
  list(
    ar = function(n, x) list(y = 100 + 3 * x + recur(0.9, rnorm(n)), unit = 1, formula = y ~ x),
    jumps = function(n, x) {
      y <- 300 + cumsum(rt(n, 3) + 15 * rbinom(n, 1, 0.004) * sample(c(-1, 1), n, TRUE))
      list(y = y, unit = mad(diff(y)))
    },
    season = function(n, x) {
      seasons <- c(0, 2, 3, 3, 2, -8, -10)[1:n %% 7 + 1] + 10 * sin(2 * pi * (1:n) / 365)
      list(y = 100 + 0.02 * (1:n) + seasons + recur(0.5, rnorm(n)), unit = 1.15)
    },
    storms = function(n, x) {
      floods <- recur(0.85, recur(0.3, rbinom(n, 1, 0.01) * rexp(n, 1 / 15)))
      list(y = 20 + floods + rnorm(n, 0, 0.2), unit = 0.3)
    },
    irregular = function(n, x) {
      gaps <- rexp(n)
      y <- 200 + cumsum(rnorm(n, 0, sqrt(gaps))) + rnorm(n, 0, 0.5)
      list(y = y, unit = 1.2, t = cumsum(gaps))
    },
    counts = function(n, x) {
      week <- c(0, 0.1, 0.1, 0.1, 0, -0.5, -0.7)[1:n %% 7 + 1]
      mean <- exp(4 + recur(0.98, rnorm(n, 0, 0.06)) + week)
      list(y = rpois(n, mean), unit = sqrt(2 * mean))
    }
  )
})

series_world_case <- function(world, error, seed, n = 1000) {
  set.seed(seed)
  x <- rnorm(n)
  made <- modifyList(list(formula = y ~ 1, t = as.Date("2020-01-01") + 1:n), world(n, x))
  planted <- with_planted_events(round(made$y, 2), made$unit, error)
  ordered_case(made$formula, data.frame(y = planted$y, x, t = made$t), ~t, wrong = planted$wrong)
}

# In 2% of the rows: a decimal shift or pounds for kilograms, 15% too much or too little, or the
# value of another row at about that time
with_wrong_visits <- function(formula, data, error) {
  y <- data$y
  rows <- sample(length(y), ceiling(0.02 * length(y)))
  data$y[rows] <- switch(error,
    slip = y[rows] * sample(c(10, 0.1, 2.2046, 1 / 2.2046), length(rows), TRUE),
    mild = y[rows] * sample(c(0.85, 1.15), length(rows), TRUE),
    other = vapply(rows, function(i) {
      y[sample(setdiff(order(abs(data$t - data$t[i]), runif(length(y)))[1:30], i), 1)]
    }, 0)
  )
  ordered_case(formula, data, ~t, ~id, data$y != y)
}

subject_world_case <- function(world, error, seed) {
  set.seed(seed)
  data <- do.call(rbind, lapply(1:150, function(id) {
    k <- if (world == "firms") 10 else sample(4:12, 1)
    x <- rnorm(k)
    t <- switch(world,
      growth = sort(runif(k, 2, 18)), adults = sort(runif(k, 0, 5)), firms = 2010 + 1:k
    )
    walk <- cumsum(rnorm(k, 0, sqrt(c(0, diff(t)))))
    y <- switch(world,
      growth = exp(rnorm(1, 0, 0.04)) *
        (72 + 8.5 * t - 0.23 * t^2 + 20 * plogis((t - rnorm(1, 13, 1)) / 0.8)) + rnorm(k, 0, 0.5),
      adults = exp(rnorm(1, log(78), 0.2) + 0.02 * walk + rnorm(k, 0, 0.01)),
      firms = exp(
        rnorm(1, 6, 1.5) + rnorm(1, 0.03, 0.03) * (1:k) + 0.1 * x + cumsum(0.04 * rt(k, 4))
      )
    )
    data.frame(id, t, x, y = round(y, 1))
  }))
  with_wrong_visits(if (world == "firms") y ~ x else y ~ 1, data, error)
}

berkeley_case <- function(measure, error, seed) {
  set.seed(seed)
  book <- series_file("berkeley")
  y <- book[[paste0("true_", measure)]]
  data <- data.frame(id = book$id, t = book$age, sex = factor(book$sex), y)
  with_wrong_visits(y ~ sex, data[!is.na(y), ], error)
}
