# Groups the C++ sources into a few units, each compiled as one file. Eigen is then parsed, and its
# templates made, once for a unit instead of once for each source.
#
# Sources in a unit see each other's private names, so two that use the same name are kept apart.
# A source therefore means the same in a unit as it does alone.

# More units take longer in all; fewer need more memory, and leave a second core idle.
core_unit_count <- 3

# The names that some lines declare. clang-format indents everything that is not at the top level.
top_level_names <- function(lines) {
  lines <- lines[grepl("^(?!namespace |template |static_assert)[A-Za-z[]", lines, perl = TRUE)]
  type <- "^(?:struct|class|enum class|enum|using) (\\w+)\\b(?!::)"
  other <- "^.*?(?<![\\w:])(\\w+)(?:[({[;]| =)"
  found <- regmatches(lines, regexec(paste0(type, "|", other), lines, perl = TRUE))
  setdiff(unlist(lapply(found, `[`, -1)), c("", "operator"))
}

read_source <- function(file) {
  lines <- readLines(file.path("src", file))
  edges <- lines %in% c("namespace {", "}  // namespace")
  list(
    size = length(lines), names = top_level_names(lines),
    private = top_level_names(lines[cumsum(edges) %% 2 == 1]),
    eigen = grep("^#include <Eigen/", lines, value = TRUE),
    headers = sub('^#include "(.*?)".*', "\\1", grep('^#include "', lines, value = TRUE))
  )
}

# A file, and every header that it leads to
reached_from <- function(files, sources) {
  more <- union(files, unlist(lapply(sources[files], `[[`, "headers")))
  if (length(more) == length(files)) files else reached_from(more, sources)
}

# Whether each pair of files would clash
clashes <- function(files, sources) {
  reached <- lapply(files, reached_from, sources)
  meets <- function(a, b) {
    others <- sources[setdiff(reached[[b]], reached[[a]])]
    any(sources[[files[a]]]$private %in% unlist(lapply(others, `[[`, "names"), use.names = FALSE))
  }
  found <- outer(seq_along(files), seq_along(files), Vectorize(meets))
  found | t(found)
}

# Neighbours use the same templates, so a file goes with them unless it clashes there.
assign_units <- function(files, sources, count) {
  clash <- clashes(files, sources)
  sizes <- vapply(sources[files], `[[`, 0, "size")
  wanted <- ceiling(count * cumsum(sizes) / sum(sizes))
  unit <- integer(length(files))
  # Those with the most clashes choose first.
  for (k in order(-rowSums(clash))) {
    unit[k] <- setdiff(c(wanted[k], seq_along(files)), unit[clash[k, ]])[1]
  }
  unname(split(files, unit))
}

write_generated <- function(file, lines) {
  writeLines(c("// Written by tools/generate.R.", lines), file.path("src/units", file))
}

# As a system header, Eigen does not print thousands of warnings about its own vector types.
# Warnings about our code still show.
write_eigen_header <- function(sources) {
  modules <- sort(unique(unlist(lapply(sources, `[[`, "eigen"))), method = "radix")
  write_generated("eigen.h", c("#pragma GCC system_header", modules))
}

# The list of objects ends the file. R compiles only the top of src/ unless it is given one.
write_objects <- function(makevars, units, alone) {
  objects <- sprintf("units/%s.o", names(units))
  list_of <- function(files) paste0("  ", files, collapse = " \\\n")
  lines <- readLines(makevars)
  writeLines(c(
    lines[seq_len(match("OBJECTS = \\", lines))], list_of(c(objects, sub("cpp$", "o", alone))),
    "", "all: $(SHLIB)", paste0("\n", objects, ": \\\n", vapply(units, list_of, ""))
  ), makevars)
}

write_units <- function() {
  unlink("src/units", recursive = TRUE)
  all <- sort(list.files("src", "[.](cpp|h)$", recursive = TRUE), method = "radix")
  sources <- sapply(all, read_source, simplify = FALSE)
  files <- grep("[.]cpp$", all, value = TRUE)
  # The inner loops are one header, built three times under different macros.
  alone <- files[grepl("^core/simd/|^RcppExports", files)]
  files <- setdiff(files, alone)
  in_core <- startsWith(files, "core/")
  core <- assign_units(files[in_core], sources, core_unit_count)
  bindings <- assign_units(files[!in_core], sources, 1)
  units <- c(core, bindings)
  names(units) <- c(paste0("core_", seq_along(core)), paste0("bindings_", seq_along(bindings)))
  dir.create("src/units")
  write_eigen_header(sources)
  for (name in names(units)) {
    includes <- sprintf('#include "%s"', c("units/eigen.h", units[[name]]))
    write_generated(paste0(name, ".cpp"), includes)
  }
  for (makevars in c("src/Makevars", "src/Makevars.win")) write_objects(makevars, units, alone)
}
