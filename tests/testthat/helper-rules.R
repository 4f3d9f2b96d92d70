# For data with so many errors that the warning about them is expected.
quiet_trim <- function(...) suppressWarnings(svr_trim(...), classes = "svrtrim_warning_trimming")

flags_of <- function(...) outliers(quiet_trim(...), all = TRUE)$outlier

removed_rows <- function(...) which(flags_of(...))

# The core's view of a formula's data.
table_of <- function(formula, data) {
  input <- input_of(svr(formula, data, loss = "gaussian"))
  core_table(input, regression_target(input))
}

# The noise model of `y` about `fitted`, with the predictors in `x`.
noise_about <- function(y, fitted = 0 * y, x = data.frame(u = seq_along(y) %% 7)) {
  table <- table_of(y ~ ., cbind(x, y))
  runtime <- quiet_runtime(svr_control())
  model <- cpp_learn_noise(table, fitted, y - fitted, NULL, 0, runtime)
  c(model, list(scales = cpp_noise_scales(table, fitted, model, runtime)))
}
