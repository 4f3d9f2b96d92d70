# The review page at its limit, and the warning for a batch that has moved.

# Orders with an id and eight columns, of which one total in 160 has its decimal point moved
slipped_orders <- function(rows) {
  set.seed(1)
  x <- round(matrix(runif(6 * rows, 10, 99), rows, dimnames = list(NULL, paste0("part", 1:6))), 2)
  region <- factor(sample(c("north", "south", "east", "west"), rows, replace = TRUE))
  total <- round(rowSums(x) + 20 * as.integer(region) + rnorm(rows, sd = 5), 2)
  wrong <- sample(rows, rows / 160)
  total[wrong] <- round(10 * total[wrong], 1)
  data.frame(order = sprintf("ORD-%07d", seq_len(rows)), region, x, total)
}

bench_review <- function(rows = 1e6) {
  driver <- new.env()
  sys.source("tests/testthat/helper-browser.R", driver)
  browser <- driver$local_browser()
  orders <- slipped_orders(rows)
  results <- list(
    `svr_trim()` = svr_trim(total ~ ., orders, id = ~order),
    `audit_table()` = audit_table(orders, id = ~order)
  )
  do.call(rbind, Map(function(result, name) {
    file <- tempfile(fileext = ".html")
    written <- seconds(page = review_page(result, file), times = 1)$page
    tab <- driver$local_tab(browser, file)
    # From the request to the end of the first frame that shows the findings
    drawn <- "new Promise((done) => requestAnimationFrame(() => setTimeout(done)))"
    opened <- median(replicate(3, {
      driver$run_script(driver$visit(tab), drawn, ".then(() => performance.now() / 1000)")
    }))
    size <- file.size(file) / 1e6
    count <- driver$run_script(tab, "review.findings.length")
    data.frame(
      Of = paste0("`", name, "`"), Findings = figure(count),
      `Written in, s` = figure(written), MB = figure(size), `Opens in, s` = figure(opened),
      Target = "under 10 MB and 2 s", Met = size < 10 && opened < 2, check.names = FALSE
    )
  }, results, names(results)))
}

batch_columns <- list(
  Normal = function(rows) rnorm(rows),
  Uniform = function(rows) runif(rows),
  Lognormal = function(rows) rlnorm(rows),
  `Counts with mean 0.5` = function(rows) rpois(rows, 0.5),
  `Scores from 1 to 5` = function(rows) sample(5, rows, TRUE, c(1, 2, 4, 8, 5)),
  `Four fifths zeros` = function(rows) rbinom(rows, 1, 0.2) * rlnorm(rows)
)

# A response of two columns of one kind and a label, with 2% of it grossly wrong
batch_rows <- function(rows, draw) {
  batch <- data.frame(a = draw(rows), b = draw(rows), group = sample(letters[1:4], rows, TRUE, 4:1))
  batch$y <- batch$a + batch$b + (batch$group == "a") + rnorm(rows) + 30 * (runif(rows) < 0.02)
  batch
}

is_warned <- function(model, batch) {
  warned <- FALSE
  withCallingHandlers(outliers(model, newdata = batch), warning = function(warning) {
    warned <<- warned || inherits(warning, "svrtrim_warning_batch")
    invokeRestart("muffleWarning")
  })
  warned
}

batch_makers <- list(
  `svr_trim()` = function(old) svr_trim(y ~ ., old), `audit_table()` = audit_table
)

bench_batches <- function(samples = 20) {
  shares <- t(vapply(batch_makers, function(make) {
    rowMeans(vapply(seq_along(batch_columns), function(kind) {
      draw <- batch_columns[[kind]]
      mean_over(samples, offset = 1000 * kind, function() {
        model <- make(batch_rows(1000, draw))
        few <- make(batch_rows(100, draw))
        new <- batch_rows(1000, draw)
        # The column moves along the model, so that only its own values show it.
        shift <- sample(c(-0.5, 0.5), 1) * sd(draw(1e4))
        shifted <- transform(new, a = new$a + shift, y = new$y + shift)
        c(
          is_warned(model, new), is_warned(model, new[1:50, ]), is_warned(few, new),
          is_warned(model, shifted)
        )
      })
    }, numeric(4)))
  }, numeric(4)))
  data.frame(
    `% warned of by` = paste0("`", names(batch_makers), "`"),
    `Unmoved: 1,000 old rows, 1,000 new` = percent(shares[, 1]),
    `1,000 old, 50 new` = percent(shares[, 2]), `100 old, 1,000 new` = percent(shares[, 3]),
    `Moved by half a standard deviation` = percent(shares[, 4]), Target = "at most 5; 100",
    Met = apply(shares[, 1:3] <= 0.05, 1, all) & shares[, 4] == 1, check.names = FALSE
  )
}
