# Labels that are another label misspelt or mistyped, and codes in an odd format.

# A label that has more than this share of its rival's rows is a label in its own right.
rare_form_share <- 0.2
most_remembered_labels <- 5000

# For each column of text: its `counts` of labels, if they recur, and its usual `shape`
learn_text <- function(sheet) {
  lapply(sheet$values[columns_of(sheet, "text")], function(values) {
    counts <- label_counts(values)
    counts <- counts[validEnc(counts$label), ]
    # Two remarks may differ by a comma and both be right.
    recur <- nrow(counts) <= max(sum(counts$rows) / 2, most_checked_levels) && any(counts$rows > 2)
    counts <- utils::head(counts, most_remembered_labels)
    list(counts = if (recur) counts, shape = usual_shape(counts))
  })
}

judge_text <- function(sheet, parts) {
  for (name in names(parts)) {
    for (check in if (!is.null(parts[[name]]$counts)) list(other_spellings, typing_errors)) {
      counts <- label_counts(sheet$values[[name]])
      if (sheet$new) counts <- merged_counts(counts, parts[[name]]$counts)
      sheet <- noted_labels(sheet, name, check(counts[validEnc(counts$label), ]))
    }
    if (is.null(parts[[name]]$shape)) next
    labels <- unique(sheet$values[[name]])
    labels <- labels[!is.na(labels) & validEnc(labels)]
    sheet <- noted_labels(sheet, name, odd_formats(labels, parts[[name]]$shape))
  }
  sheet
}

merged_counts <- function(...) {
  both <- rbind(...)
  merged <- label_counts(both$label)
  merged$rows <- c(rowsum(both$rows, match(both$label, merged$label)))
  merged[order(-merged$rows), ]
}

# `odd`: a data frame of each odd `label`, its `usual` form, and its `cause`, `status` and `why`.
noted_labels <- function(sheet, name, odd) {
  at <- match(sheet$values[[name]], odd$label)
  rows <- which(!is.na(at))
  odd <- lapply(odd, `[`, at[rows])
  noted(sheet, rows, name, odd$cause, odd$status, odd$why, odd$usual, !is.na(odd$usual))
}

rival_labels <- function(counts, rare, usual, cause, status) {
  if (length(rare) == 0) return(NULL)
  data.frame(
    label = counts$label[rare], usual = counts$label[usual], cause, status, why = paste0(
      ", as in ", counts$rows[rare], " of the rows, while ", counts$rows[usual], " have \"",
      counts$label[usual], "\""
    )
  )
}

# Labels that differ from a commoner one only in case, spaces, punctuation or Unicode form
other_spellings <- function(counts) {
  groups <- lapply(similar_levels(counts$label), match, counts$label)
  rare <- unlist(lapply(groups, `[`, -1))
  usual <- rep(vapply(groups, `[`, 0L, 1), lengths(groups) - 1)
  squeezed <- gsub("\\s+", " ", trimws(counts$label))
  # Among hundreds of names, a hyphen may tell two apart.
  alike <- nrow(counts) <= most_checked_levels |
    fold_text(squeezed[rare]) == fold_text(squeezed[usual])
  slip <- alike & counts$rows[rare] <=
    pmax(rare_form_share * counts$rows[usual], counts$rows[usual] > 1) |
    squeezed[rare] == squeezed[usual]
  # Case is meaning in a symbol such as "mW", but hardly in a word.
  word <- has_pattern(counts$label[rare], "[[:alpha:]]{4}")
  listed <- slip | word
  rival_labels(
    counts, rare[listed], usual[listed], "spelling", ifelse(slip, "kept", "suspect")[listed]
  )
}

# Rare labels that are a keystroke or two from one common label. Real names are that close too
# ("Iceland", "Ireland"), so it is sure only if most of the column's rare labels are such, or the
# label is long.
typing_errors <- function(counts) {
  text <- fold_text(counts$label)
  common <- which(counts$rows >= 1 / rare_form_share)
  rare <- which(counts$rows <= pmax(2, 0.05 * max(counts$rows, 0)) & has_pattern(text, "[a-z]{3}"))
  pairs <- near_labels(text, utils::head(rare, most_remembered_labels), common)
  pairs <- pairs[counts$rows[pairs$rare] <= pmax(
    0.05 * counts$rows[pairs$usual], pmin(2, rare_form_share * counts$rows[pairs$usual])
  ), ]
  pairs <- pairs[!pairs$rare %in% pairs$rare[duplicated(pairs$rare)], ]
  if (nrow(pairs) == 0) return(NULL)
  rarest <- sum(counts$rows <= max(2, counts$rows[pairs$rare]))
  long <- nchar(text[pairs$usual]) >= 10 * pairs$edits &
    counts$rows[pairs$usual] >= 10 * counts$rows[pairs$rare]
  sure <- (nrow(pairs) >= rarest / 2 | long) & !pairs$doubtful
  rival_labels(counts, pairs$rare, pairs$usual, "typo", ifelse(sure, "kept", "suspect"))
}

# Pairs of a `rare` and a `usual` label with the same digits, one of whose words is mistyped
near_labels <- function(text, rare, common) {
  size <- nchar(text)
  # An edit leaves one end of a label as it was, so only labels that share an end are compared.
  pairs <- lapply(list(substr(text, 1, 2), substring(text, size - 1)), function(end) {
    block <- paste(end, gsub("[^0-9]", "", text))
    usual <- split(common, block[common])
    rares <- split(rare, block[rare])
    lapply(intersect(names(rares), names(usual)), function(name) {
      a <- rares[[name]]
      b <- utils::head(usual[[name]], 200)
      edits <- utils::adist(substr(text[a], 1, 80), substr(text[b], 1, 80))
      at <- which(edits > 0 & edits <= 2, arr.ind = TRUE)
      cbind(a[at[, 1]], b[at[, 2]], edits[at])
    })
  })
  pairs <- unique(do.call(rbind, c(list(matrix(0, 0, 3)), unlist(pairs, recursive = FALSE))))
  pairs <- data.frame(rare = pairs[, 1], usual = pairs[, 2], edits = pairs[, 3])
  a <- text[pairs$rare]
  b <- text[pairs$usual]
  sorted <- function(x) vapply(strsplit(x, ""), function(s) paste(sort(s), collapse = ""), "")
  turned <- sorted(a) == sorted(b)
  pairs$edits[turned] <- 1
  words <- function(x) strsplit(x, "[^\\p{L}]+", perl = TRUE)
  # "Type I" and "Type II" differ in a word that is too short to be mistyped.
  changed <- vapply(Map(setdiff, words(b), words(a)), function(w) max(nchar(w), 0), 0)
  # "Inactive" and "female" have another word inside them.
  prefixed <- pairs$edits > 1 & (endsWith(a, b) | endsWith(b, a))
  pairs$doubtful <- changed < 5 & !turned & nchar(a) == nchar(b)
  punctuated <- gsub("\\W", "", a) == gsub("\\W", "", b)
  pairs[changed >= 4 * pairs$edits & !prefixed & !punctuated, ]
}

# Each digit as 9 and each letter as A or a. A coarse shape leaves out how many there are.
label_shapes <- function(labels, fine) {
  if (!fine) return(gsub("[0-9]+", "9", gsub("\\p{L}+", "a", labels, perl = TRUE)))
  gsub("[0-9]", "9", gsub("\\p{Ll}", "a", gsub("\\p{Lu}", "A", labels, perl = TRUE), perl = TRUE))
}

# The shape of a column of codes or times, or `NULL` if it has none
usual_shape <- function(counts) {
  # Each of a few categories may have a shape of its own.
  if (nrow(counts) >= 2 * fewest_values) shape_of(counts, TRUE) %||% shape_of(counts, FALSE)
}

shape_of <- function(counts, fine) {
  shapes <- label_shapes(counts$label, fine)
  shape <- commonest(shapes, counts$rows)
  usual <- shapes == shape
  example <- counts$label[usual][1]
  share <- sum(counts$rows[usual]) / sum(counts$rows)
  time <- has_pattern(shape, "9:9")
  least <- if (fine) 1 - most_broken_share / 2 else if (time) readable_share else 1 -
    most_broken_share
  # "S1" to "S99" are followed by "S100".
  counted <- fine & !has_pattern(shape, "9{4}|9[^9]+9") &
    label_shapes(example, FALSE) %in% label_shapes(counts$label[!usual], FALSE)
  if (any(!has_pattern(shape, "9"), counted, share < least)) return(NULL)
  sure <- time | share >= 1 - most_broken_share / 2
  # A spreadsheet drops the leading zero of a postcode.
  padded <- fine & any(has_pattern(counts$label[usual], "^0[0-9]+$"))
  list(shape = shape, fine = fine, share = share, example = example, sure = sure, padded = padded)
}

odd_formats <- function(labels, usual) {
  labels <- labels[label_shapes(labels, usual$fine) != usual$shape]
  if (length(labels) == 0) return(NULL)
  padded <- usual$padded & has_pattern(labels, "^[0-9]+$") & nchar(labels) == nchar(usual$shape) - 1
  mended <- if (usual$fine) in_shape(labels, usual$shape) else trimws(labels)
  mended[padded] <- paste0("0", labels[padded])
  mended[!label_shapes(mended, usual$fine) %in% usual$shape] <- NA
  data.frame(
    label = labels, usual = mended, cause = "format",
    status = ifelse(usual$sure | !is.na(mended), "kept", "suspect"),
    why = sprintf(
      ", while %.0f%% of the column is written like \"%s\"", 100 * usual$share, usual$example
    )
  )
}

# The letters and digits of each label in the case and the punctuation of a fine shape
in_shape <- function(labels, shape) {
  slots <- strsplit(shape, "")[[1]]
  filled <- slots %in% c("A", "a", "9")
  vapply(strsplit(gsub("[^\\p{L}0-9]", "", labels, perl = TRUE), ""), function(signs) {
    if (length(signs) != sum(filled)) return(NA_character_)
    signs <- ifelse(slots[filled] == "A", toupper(signs), tolower(signs))
    paste(replace(slots, filled, signs), collapse = "")
  }, "")
}
