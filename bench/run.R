# Measures everything on an optimised install, and rewrites the figures in bench/README.md.
# Usage: Rscript bench/run.R [names of sections, to rewrite only those]

source("tools/setup.R")
if (!is_current_r()) stop("The figures are measured on R 4.5 or later; see bench/README.md.")
install_bench_needs()
install_svrtrim()

readme <- "bench/README.md"
sections <- sub("<!-- (\\w+) -->", "\\1", grep("^<!-- \\w+ -->$", readLines(readme), value = TRUE))
wanted <- commandArgs(trailingOnly = TRUE)
if (length(wanted) == 0) {
  wanted <- setdiff(sections, if (!nzchar(Sys.getenv("SVRTRIM_SPARK_HOME"))) "database")
}
stopifnot("Unknown section" = wanted %in% sections)

# A fresh process for each section, so that none inherits another's heap.
for (section in wanted) {
  message("Measuring ", section)
  status <- system2(file.path(R.home("bin"), "Rscript"), c("bench/write_section.R", section))
  if (status != 0) stop("The section ", section, " failed.")
}
