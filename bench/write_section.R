# Runs bench_<section>() against the installed package, and puts its table between that section's
# marks in bench/README.md.

library(svrtrim)
# Many processors lack AVX-512, so every figure is for the AVX2 loops.
invisible(svrtrim:::cpp_limit_lanes(4))
for (script in setdiff(dir("bench", "[.]R$"), c("run.R", "write_section.R"))) {
  source(file.path("bench", script))
}

as_markdown <- function(table) {
  if (is.logical(table$Met)) {
    table$Met <- ifelse(is.na(table$Met), "", ifelse(table$Met, "yes", "**no**"))
  }
  line <- function(cells) paste("|", do.call(paste, c(unname(as.list(cells)), sep = " | ")), "|")
  divider <- line(rep("---", ncol(table)))
  c(line(names(table)), divider, line(table))
}

bench_machine <- function() {
  processor <- sub(".*: ", "", grep("^model name", readLines("/proc/cpuinfo"), value = TRUE))
  peers <- c("fixest", "LiblineaR", "robustbase", "forecast", "outForest", "duckdb")
  data.frame(
    Processor = paste0(processor[1], ", ", length(processor), " cores"),
    R = format(getRversion()), BLAS = basename(extSoftVersion()[["BLAS"]]),
    Peers = toString(paste(peers, vapply(peers, function(name) format(packageVersion(name)), "")))
  )
}

section <- commandArgs(trailingOnly = TRUE)
figures <- as_markdown(get(paste0("bench_", section))())
writeLines(figures)

text <- readLines("bench/README.md")
first <- match(paste0("<!-- ", section, " -->"), text)
last <- match(paste0("<!-- end ", section, " -->"), text)
writeLines(c(text[seq_len(first)], figures, text[last:length(text)]), "bench/README.md")
