# Random tables and models, for comparing a database with memory.

random_table <- function(count) {
  some <- function(values, share = 0.04) replace(values, stats::runif(count) < share, NA)
  pick <- function(values) values[sample(length(values), count, TRUE)]
  rows <- data.frame(
    id = seq_len(count), x = stats::rnorm(count, 10), z = some(stats::rlnorm(count, 2)),
    half = pick(-6:9 / 2), k = some(pick(0:12)), year = pick(2018:2021),
    late = replace(stats::rnorm(count), seq_len(count / 2), NA),
    g = some(pick(c("a", "b", "c"))), Mixed = pick(c("north", "North", "SOUTH", "\u00e9ast")),
    flag = some(stats::runif(count) < 0.5), day = some(as.Date("2020-01-01") + pick(0:700)),
    grade = pick(ordered(c("low", "mid", "top"), c("low", "mid", "top"))),
    big = 3e9 * pick(1:4) + pick(0:1), w = pick(c(0, 0.5, 1, 1, 2, 2))
  )
  rows$y <- 20 + 2 * rows$x + 0.3 * rows$half + stats::rnorm(count)
  wrong <- sample(count, count / 40)
  rows$y[wrong] <- rows$y[wrong] * 10
  rows
}

ordinary_terms <- expression(
  z, half, k, late, g, Mixed, flag, day, grade, big, log(z), sqrt(k), I(half^2), I(z / (k + 1)),
  factor(year), factor(big), ordered(year), g:half, g * flag, half:z, I(z > 8), round(half),
  round(z, 1), pmax(late, 0, na.rm = TRUE), pmin(z, 10), ifelse(late > 0, late, 0), is.na(late),
  cut(z, c(0, 5, 10, Inf)), I(k %% 3 == 0), I(g == "a"), tolower(Mixed), paste(g, year > 2019),
  as.numeric(day), I(day >= as.Date("2020-09-01")), abs(half), offset(half), log1p(k),
  relevel(factor(g), "b"), factor(g, levels = c("c", "a")), I(year - 2018), sin(z), as.integer(z)
)

awkward_terms <- expression(
  I(z - z[1]), scale(z), poly(half, 2), I(z - mean(z)), factor(g, exclude = NULL), addNA(g),
  I(z %% 0.1), cut(z, 3), I(Mixed > "S"), I(year == "2020"), rank(z), cumsum(half), I(k / 0 > 1),
  ifelse(flag, "yes", k), nchar(Mixed), format(day, "%m"), as.numeric(grade), log(half),
  I(k * 1000000000L), factor(half / 3), interaction(g, flag), I(day - day[1]), as.character(year)
)

ordinary_subsets <- expression(
  NULL, NULL, NULL, flag & x > 8, !flag, year > 2018, g != "a", Mixed %in% c("north", "SOUTH"),
  !is.na(z) & half >= 0, day < as.Date("2021-06-01"), id %% 4 != 0, !g %in% "b" | k > 6
)

random_model <- function(ordinary) {
  pick <- function(choices, count = 1) as.list(choices[sample(length(choices), count)])
  terms <- c(quote(x), pick(ordinary_terms, sample(2, 1)), if (!ordinary) pick(awkward_terms))
  response <- pick(expression(y, y, log(y)))[[1]]
  Filter(Negate(is.null), list(
    formula = eval(call("~", response, Reduce(function(a, b) call("+", a, b), terms)), globalenv()),
    subset = pick(ordinary_subsets)[[1]], weights = pick(expression(NULL, NULL, w, 1 / x))[[1]],
    keep = pick(expression(NULL, NULL, id <= 40))[[1]], id = "id",
    loss = sample(c("gaussian", "huber"), 1)
  ))
}

# "refused" or "unfit" if the database or memory gives a classed error; or else the rows removed.
compare_with_memory <- function(model, table, rows) {
  attempt <- function(expr) tryCatch(suppressWarnings(expr), svrtrim_error = function(e) NULL)
  fit_to <- function(data) attempt(eval(as.call(c(quote(svr_trim), model, data = quote(data)))))
  local <- fit_to(rows)
  fit <- fit_to(table)
  label <- paste(vapply(model, deparse1, ""), collapse = "; ")
  if (is.null(local)) {
    expect_null(fit, label = label)
    return("unfit")
  }
  if (is.null(fit)) return("refused")
  expect_equal(coef(fit), coef(local), tolerance = 1e-5, label = label)
  found <- collect_by(outliers(fit, all = TRUE), "id")
  fields <- c("id", "fitted", "score", "p_value", "status", "reason")
  found[fields] <- Map(methods::as, found[fields], rep(c("numeric", "character"), c(4, 2)))
  expect_equal(found[fields], outliers(local, all = TRUE)[fields], tolerance = 1e-5,
               ignore_attr = TRUE, label = label)
  # The fit in memory scores and cleans the table too.
  predicted <- attempt(collect_by(predict(local, table), "id")$fitted)
  if (!is.null(predicted)) expect_equal(predicted[local$rows], unname(fitted(local)), label = label)
  kept <- collect_by(cleaned(local, table), "id")$id
  expect_identical(kept, cleaned(local, rows)$id, label = label)
  sum(found$status == "removed")
}

# Taken for a large table, it gives the same optimum or a refusal.
compare_by_passes <- function(model, table, rows) {
  local_small_sample(80)
  model$keep <- NULL
  call <- as.call(c(quote(svr), model, data = quote(table)))
  fit <- tryCatch(suppressWarnings(eval(call)), svrtrim_error_unsupported = function(e) NULL)
  if (!is.null(fit)) suppressWarnings(expect_same_optimum(fit, rows))
}

# Compares a database with the rows that its driver hands over, on some random models.
expect_like_memory <- function(con, tables, models, seed = 1) {
  withr::local_seed(seed)
  ordinary <- rep_len(c(TRUE, TRUE, FALSE), tables * models)
  outcomes <- unlist(lapply(split(ordinary, rep(seq_len(tables), each = models)), function(kinds) {
    table <- copy_table(con, random_table(240), "random", factors = TRUE)
    rows <- collect_by(table, "id")
    lapply(kinds, function(kind) {
      model <- random_model(kind)
      outcome <- compare_with_memory(model, table, rows)
      if (is.numeric(outcome)) compare_by_passes(model, table, rows)
      outcome
    })
  }))
  expect_gte(mean(outcomes[ordinary & outcomes != "unfit"] != "refused"), 0.8)
  expect_gte(mean(as.integer(outcomes[!outcomes %in% c("unfit", "refused")]) > 0), 0.8)
  invisible(table(ordinary, ifelse(outcomes %in% c("unfit", "refused"), outcomes, "same")))
}

# Values on which engines and R are known to part: ties, zeros, signs, NULL, NaN, case and accents.
awkward_rows <- function() {
  a <- c(-2.5, -1.5, -0.5, 0, 0.5, 1, 2.5, 0.15, 0.285, 1e3, 1e-3, 2^60, NA, NaN, Inf, -Inf, 25)
  rows <- expand.grid(a = a, b = c(-2, 0, 0.5, 3, NA))
  cycle <- function(...) rep_len(c(...), nrow(rows))
  cbind(
    rows, id = seq_len(nrow(rows)), n = cycle(-3L, 0L, 2L, 7L, NA, 10L, -8L),
    s = cycle("a", "A", "\u00c9t\u00e9", "it's ", NA, "12", "b_%"),
    f = cycle(TRUE, FALSE, NA, TRUE), d = as.Date("1969-12-25") + cycle(0, 7, NA, 20000, 18321),
    t = as.POSIXct("2021-03-28 00:30:00", "UTC") + cycle(0, 3600, NA, 86400 * 200)
  )
}

listed_expressions <- expression(
  a + b, -a, a - n, a * f, a / b, n / 2L, a^2, b^n, n^b, n %% 3, b %% n, n %/% 2, b %/% 0.25,
  log(a), log(a, 3), log(b, base = n), floor(log10(a)), floor(log2(n)), log1p(b), exp(a), sqrt(a),
  abs(a), sign(a), floor(a), ceiling(a), trunc(a), round(a), round(a, 1), round(a, digits = 2),
  round(a, -1), sin(b), cos(a), tan(b), asin(b), acos(b), atan(a), tanh(b), pmin(a, b, n),
  pmax(a, b, na.rm = TRUE), as.integer(a), as.numeric(f), as.double(n), as.logical(a), I(a < b),
  a <= 0.15, (a - a) > 0, a >= n, a == 0.285, f != (b > 0), !f, f & b > 0, f | n, xor(f, b),
  is.na(a), is.na(s), is.finite(a), s == "a", s != "\u00c9t\u00e9", s %in% c("A", NA), n %in% 0:2,
  between(a, 0, 1), ifelse(f, a, n), ifelse(a > 0, "up", s), if_else(a > 0, b, 1, missing = 2),
  coalesce(a, b, 0), na_if(b, 0), case_when(a > 1 ~ "big", b > 0 ~ s, TRUE ~ "rest"), offset(a),
  cut(a, c(-1.5, 0, 1, Inf)), cut(a, 0:1, include.lowest = TRUE, labels = "in"),
  cut(b, c(-2, 0, 3), right = FALSE, include.lowest = TRUE), cut(n, -3:7, labels = FALSE),
  toupper(s), paste(s, n, b > 0), substr(s, 2, 3), as.numeric(s), grepl("^[ab]", s),
  factor(n, levels = c(7, 2), labels = c("x", "y")), ordered(s, c("a", "A", "12")) > "a"
)

dated_expressions <- expression(
  d, d + n, d - as.Date("2020-01-01"), d > "1970-01-01", format(d, "%Y"), months(d), as.numeric(t),
  t - 60, t >= as.POSIXct("2021-03-28 01:30:00", "UTC"), d %in% as.Date("1970-01-01")
)

# Each function on the list gives R's value, in every row.
expect_listed_functions <- function(con) {
  withr::local_timezone("UTC")
  table <- copy_table(con, awkward_rows(), "awkward")
  rows <- collect_by(table, "id")
  view <- with_schema(open_view(table), names(rows))
  view$home <- function_home(list(terms = y ~ x))
  expressions <- c(listed_expressions, if (inherits(rows$d, "Date")) dated_expressions, quote(id))
  names <- paste0("r", seq_along(expressions))
  for (k in seq_along(expressions)) {
    expr <- with_constants(expressions[[k]], names(rows), list(baseenv()))
    view <- add_read(view, names[k], expr, translate(expr, view), nan = FALSE)
  }
  found <- fetch_rows(view, NULL, sapply(names, as.name))
  found <- found[order(found[[length(found)]]), ]
  plain <- function(values) {
    if (is_text(values)) as.character(values) else replace(as.double(values), is.na(values), NA)
  }
  for (k in seq_along(expressions)) {
    expected <- suppressWarnings(eval(expressions[[k]], rows, view$home))
    same <- mapply(function(a, b) isTRUE(all.equal(a, b, tolerance = 1e-13)), plain(found[[k]]),
                   plain(expected))
    expect_identical(unname(which(!same)), integer(), label = deparse1(expressions[[k]]))
  }
}
