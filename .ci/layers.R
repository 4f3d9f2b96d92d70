# Fails if a part of src/core includes itself through others. A part is a folder, or a header at
# the top with its source file.

part_of <- function(path) sub("[/.].*", "", path)

includes_of <- function(file) {
  lines <- readLines(file.path("src/core", file))
  headers <- sub('.*?"(.*?)".*', "\\1", grep('^\\s*#\\s*include\\s*"', lines, value = TRUE))
  data.frame(file = rep(file, length(headers)), header = headers)
}

files <- list.files("src/core", "[.](h|cpp)$", recursive = TRUE)
includes <- do.call(rbind, lapply(files, includes_of))
# Any other spelling would hide where it leads.
plain <- startsWith(includes$header, "core/") & !grepl("..", includes$header, fixed = TRUE)
from <- part_of(includes$file)
to <- part_of(sub("^core/", "", includes$header))

parts <- union(from, to)
reaches <- table(factor(from, parts), factor(to, parts)) > 0
for (via in parts) reaches <- reaches | outer(reaches[, via], reaches[via, ], `&`)
in_cycle <- from != to & reaches[cbind(to, from)]

found <- sprintf("src/core/%s includes %s", includes$file, includes$header)
writeLines(sprintf("%s, which is not a path from core/", found[!plain]))
writeLines(sprintf("%s, but %s depends on %s", found, to, from)[in_cycle])
cat(length(parts), "parts,", sum(in_cycle), "includes in a cycle\n")
quit(status = as.integer(any(in_cycle | !plain)))
