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
  training <- unclass(training)
  terms <- unclass(training$terms)
  used <- all.vars(call("+", terms[[length(terms)]], training$call$offset))
  used[used %in% names(training$data) & (used != ".response" | is.null(training[["response"]]))]
}

# The response's part of a training set, for the rows that take part.
used_response <- function(training) {
  fields <- .subset(training, intersect(c("y", "limits", "offset", "trust"), names(training)))
  c(lapply(fields, take, weighted_rows(training)), list(weights = row_weights(training)))
}
