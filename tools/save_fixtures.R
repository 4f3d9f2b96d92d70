# Saves a fit of each class, with what it answers, for the test that later versions can read it.
# Run it once for each new format version. A released version's file is never written again.

library(svrtrim)

flowers <- droplevels(iris[iris$Species != "setosa", ])
flowers$Species[c(3, 60)] <- c("virginica", "versicolor")
motors <- transform(mtcars, cyl = factor(cyl), mpg = replace(mpg, 5, 60), hp = replace(hp, 2, NA))
plant <- as.matrix(stackloss[1:3])
sparse_plant <- Matrix::Matrix(plant * (plant %% 3 > 0), sparse = TRUE)
chicks <- with(ChickWeight, data.frame(weight, Time, Chick = factor(as.character(Chick))))
chicks <- transform(chicks, weight = replace(weight, 40, 2000))[chicks$Time %in% c(0, 6, 12, 18), ]
species <- transform(iris, Species = replace(Species, 3, "virginica"))
river <- data.frame(year = 1871:1970, flow = replace(c(Nile), 60, 9000))
con <- DBI::dbConnect(RSQLite::SQLite())
DBI::dbWriteTable(con, "motors", motors[c("mpg", "wt", "am")])

cases <- list(
  svr = list(svr(mpg ~ log(wt) + cyl + hp, motors, na.action = na.exclude), motors),
  svr_trim = list(svr_trim(mpg ~ wt + cyl, motors, weights = gear), motors),
  svr_trim_xy = list(suppressWarnings(svr_trim(plant, stackloss$stack.loss)), plant),
  svr_trim_thesis = list(svr_trim(mpg ~ wt, motors, rule = "thesis", loss = "huber"), motors),
  svr_trim_rbf = list(svr_trim(mpg ~ wt, motors, kernel = "rbf"), motors),
  svr_low_rank = list(svr(mpg ~ wt, motors, kernel = kernel_polynomial(rank = 3)), motors),
  svc = list(svc(Species ~ ., flowers), flowers),
  svc_trim = list(svc_trim(Species ~ ., flowers, kernel = "rbf"), flowers),
  tune = list(svr_tune(mpg ~ wt, motors, cost = c(1, 10), rule = "robust", folds = 3), motors),
  absorbed = list(svr_trim(log(weight) ~ Time | Chick, chicks, cluster = ~Chick), chicks),
  many_levels = list(svr_trim(log(weight) ~ Time + Chick, chicks, id = ~ Chick + Time), chicks),
  sparse = list(svr_trim(sparse_plant, stackloss$stack.loss), as.matrix(sparse_plant)),
  svc_classes = list(svc(Species ~ ., species), species),
  svc_robust = list(svc_trim(Species ~ ., species, rule = "robust", kernel = "rbf"), species),
  series = list(svr_trim(flow ~ 1, river, time = ~year), river),
  subjects = list(svr_trim(log(weight) ~ Time, chicks, time = ~Time, subject = ~Chick), chicks),
  database = list(svr_trim(mpg ~ wt + factor(am), dplyr::tbl(con, "motors")), motors)
)

saved <- lapply(cases, function(case) {
  fit <- case[[1]]
  newdata <- head(case[[2]])
  type <- if (inherits(fit, "svrtrim_svc")) "prob" else "response"
  list(
    fit = fit, newdata = newdata, type = type, predictions = predict(fit, newdata, type = type),
    # A database's fit holds no rows.
    outliers = if (!inherits(fit, "svrtrim_database")) outliers(fit, all = TRUE)
  )
})
DBI::dbDisconnect(con)

path <- sprintf("tests/testthat/fixtures/format-%d.rds", saved$svr$fit$format_version)
stopifnot("This format is saved already" = !file.exists(path))
saveRDS(saved, path, compress = "xz")

garden <- transform(iris, Sepal.Length = replace(Sepal.Length, 10, 49), size = Petal.Length * 2)
audit <- audit_table(garden)
batch <- transform(garden[c(1:5, 60:64), ], Sepal.Width = replace(Sepal.Width, 2, 30))
saveRDS(
  list(audit = audit, found = wrong_values(audit), batch = batch,
       found_in_batch = wrong_values(audit, newdata = batch)),
  sub("format-", "audit-format-", path), compress = "xz"
)
