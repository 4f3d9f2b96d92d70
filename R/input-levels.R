# Groups of levels that differ only by case, spaces, punctuation or Unicode form
#
# Marks that carry meaning tell levels apart: signs, as in "A+" and "A-" or "<5" and ">5", and
# whatever stands between two digits, as in "1.5" and "15".
# Returns a list of character vectors, each with two or more of `levels`.
similar_levels <- function(levels) {
  levels <- unique(levels[!is.na(levels)])
  keys <- level_keys(levels)
  # In a genotype such as "Aa", the case is the meaning.
  alleles <- has_pattern(levels, "(?i)^(([a-z])\\2)+$")
  if (any(has_pattern(levels[alleles], "[A-Z][a-z]"))) keys[alleles] <- levels[alleles]
  shared <- keys %in% keys[duplicated(keys)]
  unname(split(levels[shared], match(keys[shared], keys)))
}

# What is left of each level without its case, its spaces and its idle punctuation
level_keys <- function(levels) {
  keys <- fold_text(levels)
  rewrite <- function(pattern, with = "") keys <<- gsub(pattern, with, keys, perl = TRUE)
  rewrite("[\\s\\p{Z}]+", " ")
  rewrite("[\\p{Pd}\u2212]", "-")
  # A hyphen joins words, unless it is the sign of a number or stands between two.
  rewrite("(?<=\\p{L})-(?=\\p{N})|(?<=[\\p{L}\\p{N}]) ?- ?(?=\\p{L})|(?<=\\p{L}) - (?=\\p{N})")
  rewrite("(?<=[0-9]) (?=[0-9])", "_")
  rewrite(" ")
  # A point before a digit is a decimal one, and a last apostrophe is a prime.
  rewrite("(?<=\\p{L})[.]|[.](?![0-9])|'(?=\\p{L})|^'(.*)'$", "\\1")
  rewrite("(?<![0-9])[,_/:;]|[,_/:;](?![-0-9])|[!\"]")
  rewrite("[(](?![-0-9])|(?<![0-9])[)]")
  keys
}

# Text in lower case and, if the utf8 package is installed, in one Unicode form
fold_text <- function(text) {
  unreadable <- !validUTF8(text)
  text[unreadable] <- iconv(text[unreadable], "latin1", "UTF-8")
  Encoding(text) <- "UTF-8"
  if (any(has_pattern(text, "[^ -~]")) && requireNamespace("utf8", quietly = TRUE)) {
    # One call for both leaves accented capitals as they are.
    text <- utf8::utf8_normalize(text, map_compat = TRUE, map_quote = TRUE, remove_ignorable = TRUE)
    return(utf8::utf8_normalize(text, map_case = TRUE))
  }
  tolower(text)
}

# A slip in typing makes a second category that reads just like the first
warn_similar_levels <- function(levels, name) {
  groups <- similar_levels(levels)
  if (length(groups) == 0) return(invisible())
  shown <- vapply(utils::head(groups, 3), function(g) listing(encodeString(g, quote = "\"")), "")
  more <- if (length(groups) > 3) paste(count_of(length(groups) - 3), "more such")
  warn(
    "data", "`", name, "` has levels that differ only in spaces, case, punctuation or Unicode ",
    "form: ", paste(c(shown, more), collapse = "; "), ". Merge them if they are the same."
  )
}
