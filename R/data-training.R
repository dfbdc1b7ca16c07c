# A training set is the rows that a model is fitted to. fit-schema.R lists its fields, and a fit
# holds them all, so these functions take either.

# The rows of the model frame that take part in the fit.
weighted_rows <- function(training) {
  training <- unclass(training)
  weights <- training$weights
  rows <- if (is.null(weights)) rep(TRUE, NROW(training$residuals %||% training$y)) else weights > 0
  if (is.null(training$held_out)) rows else rows & !training$held_out
}

count_used <- function(training) sum(weighted_rows(training))

row_weights <- function(training, rows = weighted_rows(training)) {
  training$weights[rows] %||% rep(1, sum(rows))
}

# The variables of the data that predictions depend on.
input_names <- function(training) {
  used <- c(all.vars(delete.response(training$terms)), all.vars(training$call$offset))
  intersect(used, names(training$data))
}

# Which rows of the model frame `early_stop` holds out.
held_out_rows <- function(early_stop, training) {
  usable <- which(weighted_rows(training))
  if (is_number(early_stop) && early_stop > 0 && early_stop < 1) {
    rows <- usable[sample.int(length(usable), max(1, round(early_stop * length(usable))))]
  } else if (are_counts(early_stop, 1) && max(early_stop) <= training$n_given) {
    rows <- intersect(which(training$rows %in% early_stop), usable)
  } else {
    abort_argument("early_stop", "a share between 0 and 1, or row numbers of the data", early_stop)
  }
  if (length(rows) %in% c(0, length(usable))) {
    levnet_abort("argument", "{.arg early_stop} must leave rows both to fit and to stop on.")
  }
  seq_along(training$rows) %in% rows
}
