# The tables that bench/labels.R spoils, and the peer that it runs on them.

label_tables <- list(
  penguins = c("palmerpenguins", "species"), Vehicle = c("mlbench", "Class"),
  Satellite = c("mlbench", "classes"), LetterRecognition = c("mlbench", "lettr"),
  PimaIndiansDiabetes = c("mlbench", "diabetes"), Ionosphere = c("mlbench", "Class")
)

# At most 5,000 of a table's complete rows, and its varying columns, after its class, `label`
# `source`: the table's package and its class's column.
label_table <- function(name, source = label_tables[[name]]) {
  table <- droplevels(na.omit(public_table(name, source[1])))
  table <- table[round(seq(1, nrow(table), length.out = min(nrow(table), 5000))), ]
  others <- Filter(function(values) length(unique(values)) > 1, table[names(table) != source[2]])
  data.frame(label = factor(table[[source[2]]]), others, row.names = NULL)
}

# The codes of the two classes whose standardised means are closest
neighbouring_classes <- function(table) {
  x <- scale(model.matrix(label ~ ., table)[, -1])
  apart <- as.matrix(dist(rowsum(x, table$label) / tabulate(table$label)))
  diag(apart) <- Inf
  sort(arrayInd(which.min(apart), dim(apart)))
}

# The table with some labels changed
# `changes`: to any other class at `"random"`, or between two `"neighbours"` only.
# `share`: the chance that a label which may change does.
change_labels <- function(table, changes, seed, share = 0.1) {
  set.seed(seed)
  codes <- as.integer(table$label)
  classes <- if (changes == "random") seq_len(nlevels(table$label)) else neighbouring_classes(table)
  changed <- which(runif(length(codes)) < share & codes %in% classes)
  steps <- sample.int(length(classes) - 1, length(changed), replace = TRUE)
  codes[changed] <- classes[(match(codes[changed], classes) - 1 + steps) %% length(classes) + 1]
  table$label[] <- levels(table$label)[codes]
  table
}

cleanlab_python <- function() peer_python(c("cleanlab", "scikit-learn"))

# cleanlab's `doubt` and flag for each row. They are kept for the next run on the same table.
run_peer <- function(table) {
  input <- tempfile(fileext = ".csv")
  on.exit(unlink(input))
  numbers <- cbind(as.integer(table$label) - 1, model.matrix(label ~ ., table)[, -1])
  write.csv(numbers, input, row.names = FALSE)
  output <- file.path(peer_folder(), paste0(tools::md5sum(input), ".csv"))
  if (!file.exists(output)) {
    status <- system2(
      cleanlab_python(), shQuote(c("bench/labels_peer.py", input, output)),
      env = c("OMP_NUM_THREADS=1", "OPENBLAS_NUM_THREADS=1", "PYTHONWARNINGS=ignore")
    )
    if (status != 0) stop("The peer failed.")
  }
  read.csv(output)
}
