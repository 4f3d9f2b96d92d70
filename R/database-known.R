# Rows that the core has judged itself keep that verdict in the database. Two tags, computed from a
# row's values, find it again, so the fit need not hold the rows and nothing is written.

# Calls for a row's tags: whole numbers that part any two rows which differ beyond rounding
# `centres`: for each variable, what to take off first, so that a far centre hides no digits.
tag_calls <- function(layout, centres) {
  values <- c(shifted(numbered("v", seq_along(centres)), centres),
              if (!is.null(layout$weights)) quote(weight))
  logs <- lapply(values, function(v) {
    bquote(case(.(v) == 0, .(sqrt(3)), log(abs(.(v))) + .(sqrt(2)) * one_if(.(v) < 0)))
  })
  logs <- c(logs, if (!is.null(layout$keep)) quote(one_if(vouched)))
  slopes <- matrix(round(2^36 * unrelated_numbers(2 * length(logs))), ncol = 2)
  tags <- lapply(1:2, function(k) bquote(as.double(floor(.(linear_call(logs, slopes[, k], 0.5))))))
  with_names(tags, c("tag1", "tag2"))
}

# The core's verdict on some rows
# `rows`: their variables, `weight` and `vouched`.
# `record`: the rule's, with no known rows.
# Returns a list: the tags' `centres`, and a data frame of the `rows`.
known_rows <- function(layout, rows, verdict, record) {
  centres <- vapply(rows[names(numbered("v", seq_along(layout$names)))], function(values) {
    centre <- stats::median(values)
    if (abs(centre) > 1000 * stats::mad(values, centre)) centre else 0
  }, 0)
  known <- list2DF(evaluate_calls(tag_calls(layout, centres), list(), rows))
  known$finding <- factor(rep(NA, nrow(rows)), names(verdict$findings))
  for (name in names(verdict$findings)) known$finding[verdict$findings[[name]]] <- name
  known$score <- as.double(verdict$scores)[seq_len(nrow(rows))]
  known$p_value <- as.double(verdict$p_values)[seq_len(nrow(rows))]
  view <- apply_rule(define_columns(list(), layout), layout, record, "findings")
  scored <- evaluate_call(quote(finding), view$definitions, rows)
  own <- known_codes(known)
  # A query lists only the rows that it needs: for `removal`, those that SQL would treat otherwise.
  known$removal <- xor(own == finding_code("outlier"), scored == finding_code("outlier"))
  known$findings <- own > 0 | scored > 0
  list(centres = unname(centres), rows = known)
}

known_codes <- function(rows) replace(finding_code(rows$finding), is.na(rows$finding), 0L)

# Let the known rows' verdict stand in place of the one that SQL gives
apply_known <- function(view, layout, known, reach) {
  rows <- known$rows[if (reach == "all") TRUE else known$rows[[reach]], , drop = FALSE]
  if (NROW(rows) == 0) return(view)
  rows <- rows[!duplicated(complex(real = rows$tag1, imaginary = rows$tag2)), , drop = FALSE]
  rows$finding <- known_codes(rows)
  results <- c("finding", "score", "p_value")
  view$known <- rows[c("tag1", "tag2", results)]
  found <- lapply(results, function(name) bquote(joined(tag1, tag2, .(view$known), .(name))))
  found <- with_names(c(found, call("==", quote(known_finding), finding_code("outlier"))),
                      paste0("known_", c(results, "removed")))
  either <- Map(function(scored, name) {
    bquote(case(is.na(known_finding), .(scored), .(as.name(name))))
  }, view$definitions[c(results, "removed")], names(found))
  define(view, tag_calls(layout, known$centres), found, either)
}

# The table `svrtrim_known`, for a query's WITH
known_sql <- function(known, engine) {
  # PostgreSQL refuses a number below the least normal double.
  doubles <- function(values) sql_doubles(ifelse(abs(values) < 1e-300, 0, values), engine)
  rows <- sprintf("(%.0f, %.0f, %d, %s, %s)", known$tag1, known$tag2, known$finding,
                  doubles(known$score), doubles(known$p_value))
  paste0("svrtrim_known (", toString(paste0("k_", names(known))), ") AS (VALUES ",
         paste(rows, collapse = ",\n"), ")")
}
