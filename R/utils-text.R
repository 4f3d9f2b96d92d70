# Join values into a phrase, naming only the first few
# `last`: the word before the last value.
listing <- function(values, quote = "", most = 6, last = "and") {
  shown <- paste0(quote, utils::head(values, most), quote)
  if (length(values) > most) shown <- c(shown, paste(count_of(length(values) - most), "more"))
  if (length(shown) == 1) return(shown)
  paste(toString(shown[-length(shown)]), last, shown[length(shown)])
}

# A count with its noun, such as "1,200 rows"
count_of <- function(count, noun = NULL) {
  number <- format(count, big.mark = ",", scientific = FALSE, trim = TRUE, decimal.mark = ".")
  if (is.null(noun)) number else paste0(number, " ", noun, if (count != 1) "s")
}

# Write sentences, wrapped to the console's width
say <- function(sentences) writeLines(strwrap(sentences, width = getOption("width"), exdent = 2))
