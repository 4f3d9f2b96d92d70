# Which columns of a table can be checked, and as what.

# A column with fewer values than this says nothing of what is usual.
fewest_values <- 8
# Text with more levels than this, or fewer rows for each, names things and does not group them.
most_checked_levels <- 50
fewest_rows_per_level <- 4

# A column as the core reads it
# `modelled`: whether a formula uses it, so that it is no id.
# Returns a double vector or a factor; or else a phrase that says why the column is left out.
checkable_column <- function(values, name, modelled = FALSE) {
  if (inherits(values, "POSIXlt")) values <- as.POSIXct(values)
  plain <- typeof(values) %in% c("double", "integer", "logical", "character") && NCOL(values) == 1
  if (!plain) return("not numbers or labels")
  values <- decoded_column(values, name)
  if (sum(!is.na(values)) < fewest_values) return("too few values")
  labelled <- is_text(values) || is.logical(values)
  if (labelled) checkable_labels(values) else checkable_numbers(values, name, modelled)
}

checkable_numbers <- function(values, name, modelled) {
  if (inherits(values, "integer64")) return("an id")
  numbers <- as.double(plain_column(values, name))
  if (!modelled && !is_measure(values) && looks_like_id(numbers, name)) return("an id")
  if (length(few_values(numbers)) <= 2) checkable_labels(numbers) else numbers
}

# The different values of a column, or at least three of them
few_values <- function(numbers) {
  distinct <- function(values) unique(values[!is.na(values)])
  first <- distinct(utils::head(numbers, 100))
  if (length(first) > 2) first else distinct(numbers)
}

checkable_labels <- function(values) {
  if (is.double(values)) {
    levels <- sort(few_values(values))
    labels <- structure(match(values, levels), levels = sprintf("%.17g", levels), class = "factor")
  } else {
    levels <- unique(as.character(unique(values)))
    labels <- factor(as.character(values), levels[!is.na(levels)])
  }
  count <- nlevels(labels)
  if (count == 1) return("constant")
  rows <- sum(!is.na(labels))
  if (count <= min(most_checked_levels, rows / fewest_rows_per_level)) return(labels)
  if (mean(is_plain_number(utils::head(levels(labels), 1000))) > 0.8) return("numbers as text")
  if (count > rows / 2) "free text or an id" else "too many levels"
}

# Whole numbers that are named as an id is, or that count off the rows
looks_like_id <- function(numbers, name) {
  whole <- function(values) all(is.finite(values) & values == round(values) | is.na(values))
  if (!whole(utils::head(numbers, 100)) || !whole(numbers)) return(FALSE)
  if (has_pattern(name, "(?i:(^|[^a-z])(id|zip|zipcode|postcode|phone)$|^id[^a-z])|[a-z]I[Dd]$")) {
    return(TRUE)
  }
  !anyNA(numbers) && diff(range(numbers)) < 1.2 * length(numbers) && !anyDuplicated(numbers)
}

is_date <- function(values) inherits(values, c("Date", "POSIXt"))

# Labels that differ only in case, spaces, punctuation or Unicode form, and the usual form of each
# Returns a data frame with each rarer `label`, its `usual` form, and its number of `rows`.
spelling_variants <- function(values) {
  none <- data.frame(label = character(), usual = character(), rows = integer())
  if (!is_text(values) || NCOL(values) != 1) return(none)
  values <- as.character(values)
  labels <- unique(values)
  # Two remarks may differ by a comma and both be right.
  if (length(labels) > max(length(values) / 2, most_checked_levels)) return(none)
  counts <- tabulate(match(values, labels), length(labels))
  groups <- lapply(similar_levels(labels), function(group) {
    rows <- counts[match(group, labels)]
    ranks <- order(-rows, nchar(group, "bytes"), group, method = "radix")
    data.frame(label = group[ranks[-1]], usual = group[ranks[1]], rows = rows[ranks[-1]])
  })
  do.call(rbind, c(list(none), groups))
}

respelled <- function(values, variants) {
  if (nrow(variants) == 0) return(values)
  values <- as.character(values)
  found <- match(values, variants$label)
  replace(values, !is.na(found), variants$usual[found[!is.na(found)]])
}
