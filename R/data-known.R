# Known standard deviations. They become the weights 1 / sd^2, and the family says that those are
# not to be rescaled.

# The expression, with one value standing for all the rows.
for_each_row <- function(expr, formula) {
  if (!is.null(expr)) as.call(list(repeat_single, expr, formula[[2]]))
}

repeat_single <- function(values, response) {
  if (length(values) == 1) rep(values, NROW(response)) else values
}

with_known_weights <- function(frame) {
  sd <- .subset2(frame, "(known_sd)")
  if (is.null(sd)) {
    return(frame)
  }
  if (!is.numeric(sd) || NCOL(sd) != 1) {
    check_numbers_as_text(list(known_sd = sd))
    abort_argument("known_sd", "a numeric vector", sd)
  }
  if (!is.null(frame[["(weights)"]])) {
    abort_second_noise("weights")
  }
  if (any(sd <= 0)) {
    levnet_abort("weights", c(
      "{.arg known_sd} must be above 0, but is {signif(sd[sd <= 0][1], 6)} in
       {name_rows(row.names(frame)[sd <= 0])}.",
      i = "For counts, whose error is their root, use {.code family = poisson()} instead."
    ))
  }
  frame[["(known_sd)"]] <- 1 / as.double(sd)^2
  names(frame)[names(frame) == "(known_sd)"] <- "(weights)"
  structure(frame, known_sd = TRUE)
}

abort_second_noise <- function(name) {
  levnet_abort("argument", c(
    "{.arg known_sd} cannot go with {.arg {name}}: both say how noisy each row is.",
    i = "If the errors are known only up to a factor, give {.code weights = 1 / sd^2}."
  ))
}

# A call's weights, by a function that can `evaluate` its arguments.
call_weights <- function(call, formula, evaluate) {
  sd <- own_copy(evaluate(for_each_row(call$known_sd, formula)))
  if (is.null(sd)) own_copy(evaluate(call$weights)) else 1 / sd^2
}
