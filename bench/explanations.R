# What wrong_values() and cleaned() make of the rows that a regression removes.

explained_models <- function() {
  list(
    penguins = list(
      body_mass_g ~ flipper_length_mm + bill_length_mm + species,
      na.omit(as.data.frame(palmerpenguins::penguins))
    ),
    crabs = list(CW ~ CL + BD + sp, MASS::crabs),
    Boston = list(log(medv) ~ log(lstat) + rm + ptratio, MASS::Boston),
    cats = list(Hwt ~ Bwt + Sex, MASS::cats),
    Oxboys = list(height ~ age | Subject, as.data.frame(nlme::Oxboys)),
    diamonds = list(
      log(price) ~ log(carat) + color + clarity,
      as.data.frame(ggplot2::diamonds[seq(1, 53940, 18), ])
    )
  )
}

# Gives 3% of the rows one error each: a slip that can be undone, or one of no known kind
spoil_model <- function(formula, clean) {
  numeric <- names(Filter(is.numeric, clean[all.vars(formula)]))
  data <- clean
  rows <- sample(nrow(data), ceiling(0.03 * nrow(data)))
  kinds <- sample(c("shift", "swap", "unknown"), length(rows), TRUE, c(2, 1, 2))
  for (k in seq_along(rows)) {
    i <- rows[k]
    j <- sample(numeric, 2)
    y <- clean[[numeric[1]]]
    switch(kinds[k],
      shift = data[i, j[1]] <- signif(clean[i, j[1]] * sample(c(0.1, 10), 1), 12),
      swap = data[i, j] <- clean[i, rev(j)],
      unknown = data[i, numeric[1]] <- y[i] + sum(sample(y - min(y), 4))
    )
  }
  list(data = data, rows = rows, kinds = kinds, numeric = numeric)
}

score_repairs <- function(formula, clean) {
  spoilt <- spoil_model(formula, clean)
  fit <- suppressWarnings(svr_trim(formula, spoilt$data))
  cells <- wrong_values(fit, spoilt$data, suspects = FALSE)
  mended <- suppressMessages(cleaned(fit, spoilt$data, "repair"))
  numbers <- lapply(list(clean, spoilt$data, mended), function(d) as.matrix(d[spoilt$numeric]))
  wrong <- numbers[[1]] != numbers[[2]]
  true <- !is.na(numbers[[3]]) & abs(numbers[[3]] - numbers[[1]]) <= 1e-9 * abs(numbers[[1]])
  written <- is.na(numbers[[3]]) | numbers[[3]] != numbers[[2]]
  removed <- row(wrong) %in% cells$row
  listed <- paste(row(wrong), spoilt$numeric[col(wrong)]) %in% paste(cells$row, cells$column)
  undoable <- wrong & removed & row(wrong) %in% spoilt$rows[spoilt$kinds != "unknown"]
  c(
    wrong = sum(wrong & removed), listed = sum(wrong & listed), undoable = sum(undoable),
    undone = sum(undoable & true), written = sum(written), right = sum(written & true)
  )
}

explanation_lines <- function(seeds) {
  counts <- Reduce(`+`, lapply(explained_models(), function(model) {
    mean_over(seeds, function() score_repairs(model[[1]], model[[2]]))
  }))
  line <- function(measure, part, whole) measured(measure, 100 * counts[[part]] / counts[[whole]])
  rbind(
    line("Regression: % of the wrong values in removed rows that are listed", "listed", "wrong"),
    line("% of their shifts and swaps that are undone", "undone", "undoable"),
    line("% of repairs that are exact", "right", "written")
  )
}
