# Normal classes whose centres lie on a circle, with neighbours `apart` standard deviations apart.
blobs <- function(each = 100, classes = 3, apart = 6) {
  code <- rep(seq_len(classes), each = each)
  radius <- apart / (2 * sin(pi / classes))
  data.frame(
    u = stats::rnorm(length(code), radius * cos(2 * pi * code / classes)),
    v = stats::rnorm(length(code), radius * sin(2 * pi * code / classes)),
    y = factor(letters[code])
  )
}

# Gives these rows another class at random.
relabel <- function(data, rows) {
  count <- nlevels(data$y)
  steps <- sample.int(count - 1, length(rows), replace = TRUE)
  data$y[rows] <- levels(data$y)[(as.integer(data$y[rows]) - 1 + steps) %% count + 1]
  data
}

robust_labels <- function(data, ...) svc_trim(y ~ ., data, rule = "robust", ...)
