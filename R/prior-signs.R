# What `monotone` asks of a fit's other choices.

# The `signs` of monotone_signs(), for the columns that are kept.
with_monotone_columns <- function(columns, setup, design, likelihood) {
  monotone <- setup$specification[["monotone"]]
  if (is.null(monotone)) {
    return(columns)
  }
  check_rising_mean(likelihood, setup$family)
  offset <- attr(setup$terms, "learnt_offset") %||% setup$call$offset
  signs <- monotone_signs(monotone, setup$model, design, offset)
  c(columns, list(signs = signs[columns$kept, , drop = FALSE]))
}

# One for each kept column, or NULL.
kept_signs <- function(columns) {
  if (!is.null(columns[["signs"]])) unname(sign(rowSums(columns$signs)))
}

# The signs hold the network's output, which the mean must follow over the whole line.
check_rising_mean <- function(likelihood, family) {
  if (likelihood$n_outputs > 1) {
    levnet_abort("monotone", c(
      "{.arg monotone} needs one output, and the response has more than two classes.",
      i = "Fit one class against the others, or the classes up to one against those above it."
    ))
  }
  if (!(family_link(family)$core$power %||% 1) == 1) {
    levnet_abort("monotone", c(
      "{.arg monotone} cannot hold everywhere under the {family$link} link, which ends at 0.",
      i = "Use the log link."
    ))
  }
}
