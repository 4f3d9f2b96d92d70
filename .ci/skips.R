# Fails if a test was skipped on both versions of R, as when neither has a package that it needs.
# Only what the machine lacks is an excuse, with a reason such as "no AVX-512 here".
# Usage: Rscript .ci/skips.R <skips of one run> <skips of the other>

runs <- lapply(commandArgs(trailingOnly = TRUE), utils::read.csv, colClasses = "character")
both <- merge(runs[[1]], runs[[2]], by = "file")
# A skip outside any test has no name, and skips the rest of its file.
same_test <- both$test.x == both$test.y | both$test.x == "" | both$test.y == ""
excused <- grepl("^no .* here$", both$reason.x) & grepl("^no .* here$", both$reason.y)
unrun <- both[same_test & !excused, ]

writeLines(with(unrun, sprintf("%s: %s: %s; %s", file, pmax(test.x, test.y), reason.x, reason.y)))
cat(nrow(unrun), "tests ran on neither R\n")
quit(status = as.integer(nrow(unrun) > 0))
