# For each finding, one sentence that a reader can check against the table.

# `found`: findings, of which this reads the values, the interval and the cause.
stock_evidence <- function(found) {
  value <- evidence_text(found$value, found$label)
  ending <- character(nrow(found))
  for (cause in setdiff(found$cause, c("unknown", NA))) {
    mine <- which(found$cause == cause)
    suggestion <- evidence_text(found$suggestion[mine], found$suggested_label[mine])
    ending[mine] <- evidence_ending(cause, suggestion, found$other[mine])
  }
  usual <- usual_range(found)
  ending[!nzchar(usual) & !nzchar(ending)] <- ", which does not fit the rest of the row"
  subject <- paste0("`", found$column, "` is ", value)
  subject[is.na(found$column)] <- "The row as a whole is in doubt"
  paste0(subject, usual, ending, ".")
}

evidence_ending <- function(cause, suggestion, other) {
  switch(cause,
    "undecided" = ifelse(is.na(other), "", paste0("; or else `", other, "` is wrong")),
    "missing-value code" = "; it looks like a code for a missing value",
    "swap" = paste0("; `", other, "` is ", suggestion, ", and the row fits if they change places"),
    "decimal shift" = paste0("; with the decimal point moved it is ", suggestion),
    "transposed digits" = paste0("; with two digits exchanged it is ", suggestion),
    "sign" = paste0("; with the other sign it is ", suggestion),
    "change of unit" = paste0("; converted from another unit it is ", suggestion),
    "wrong label" = ifelse(
      suggestion == "NA", "; the rest of the row points to another level",
      paste0("; the rest of the row points to ", suggestion)
    ),
    "spelling" = paste0("; the usual spelling is ", suggestion),
    paste0(" (", cause, ")")
  )
}

evidence_text <- function(number, label) {
  ifelse(is.na(label), sprintf("%.7g", number), paste0("\"", label, "\""))
}

# The interval, to as many digits as tell its ends apart
usual_range <- function(found) {
  known <- which(is.finite(found$lower + found$upper) & is.na(found$label))
  lower <- found$lower[known]
  upper <- found$upper[known]
  places <- pmin(1 - floor(log10(upper - lower)), 12)
  ends <- lapply(list(lower, upper), function(end) {
    sprintf("%.12g", if (length(end) > 0) round(end, places) else end)
  })
  phrase <- paste0(", where rows like it have ", ends[[1]], " to ", ends[[2]])
  replace(character(nrow(found)), known, phrase)
}
