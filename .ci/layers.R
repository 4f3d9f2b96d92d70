# Fails if a part of src/core includes one that is above it. A part is a folder, or a header at the
# top with its source file.

# From the top down
layers <- c(
  "tasks", "explain", "detect", "labels", "noise", "learn", "profile", "margin", "model", "kernel",
  "panel", "linear", "data", "simd", "priors", "problem", "runtime", "workers", "types",
  "large_pages"
)

layer_of <- function(path) match(sub("[/.].*", "", path), layers)

includes_of <- function(file) {
  lines <- readLines(file.path("src/core", file))
  headers <- sub('.*?"(.*?)".*', "\\1", grep('^\\s*#\\s*include\\s*"', lines, value = TRUE))
  data.frame(file = rep(file, length(headers)), header = headers)
}

files <- list.files("src/core", "[.](h|cpp)$", recursive = TRUE)
includes <- do.call(rbind, lapply(files, includes_of))
# Any other spelling would hide where it leads.
plain <- startsWith(includes$header, "core/") & !grepl("..", includes$header, fixed = TRUE)
upward <- which(layer_of(sub("^core/", "", includes$header)) < layer_of(includes$file))

found <- sprintf("src/core/%s includes %s", includes$file, includes$header)
faults <- c(
  sprintf("src/core/%s has no place among the layers", files[is.na(layer_of(files))]),
  sprintf("%s, which is not a path from core/", found[!plain]),
  sprintf("%s, which is above it", found[upward])
)
writeLines(c(faults, sprintf("%d includes, %d faults", nrow(includes), length(faults))))
quit(status = as.integer(length(faults) > 0))
