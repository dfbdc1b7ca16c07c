# What the error of a censored fit's scale, or of an ordinal fit's thresholds, means for the rest. A
# fit's `nuisance` has the joint_error() of each member.

# A censored fit's scale of maximum likelihood has not paid for the coefficients, and is too small
# by this factor. Intervals make up for it, so that where no row is censored they are lm()'s.
scale_shortfall <- function(fit) {
  if (!is_censored(fit) || has_hidden_units(fit) || any(fit$decay > 0) || is_dependent(fit)) {
    return(1)
  }
  n <- sum(abs(limit_kinds(fit$limits))[weighted_rows(fit)] != 1)
  sqrt(n / max(n - fit$edf, 1))
}

# The logarithm of a scale with df degrees of freedom has the variance 1 / (2 df).
scale_df <- function(fit) {
  if (is_censored(fit)) {
    variance <- sum(fit$nuisance[[1]]$root^2) * scale_shortfall(fit)^2
    if (variance > 0 && fit$df.residual > 0) max(1 / (2 * variance), 1) else 0
  }
}

# For each row of `slopes`, the standard error of that quantity over the one that it has with the
# nuisance held, as it is along a profile and in a bootstrap.
nuisance_ratios <- function(fit, slopes) {
  added <- rowSums((slopes %*% (fit[["nuisance"]][[1]]$moves %||% matrix(0, ncol(slopes))))^2)
  sqrt(1 + ifelse(added > 0, added / rowSums((slopes %*% fit$roots[[1]])^2), 0))
}

# In units of the noise's variance. Any `inputs$own` is the gradient in the nuisance itself.
nuisance_variance <- function(member, inputs) {
  error <- member[["nuisance"]]
  if (is.null(error) || ncol(error$moves) == 0) {
    return(0)
  }
  if (is.null(inputs[["own"]])) {
    return(predictor_variance(member$predictor, inputs, member$coefficients, error$moves))
  }
  rowSums((member_jacobian(member, inputs) %*% error$moves + inputs$own %*% error$root)^2)
}

has_thresholds <- function(fit) !is.null(fit[["family"]][["thresholds"]])

free_thresholds <- function(fit) if (has_thresholds(fit)) ncol(fit$nuisance[[1]]$root) else 0L

# An ordinal fit reports its coefficients as MASS::polr() does: the thresholds come last, and have
# taken up any intercept. A formula keeps its constant, and then shows no first threshold.
# `values` has a row for each coefficient, and `thresholds` one for each of those.
as_reported <- function(fit, values, thresholds = 0) {
  if (!has_thresholds(fit)) {
    return(values)
  }
  labels <- threshold_labels(fit$levels)
  rows <- as.matrix(values)
  thresholds <- matrix(thresholds, length(labels), ncol(rows), dimnames = list(labels, NULL))
  if (takes_intercept(fit)) {
    thresholds <- sweep(thresholds, 2, rows[1, ])
  }
  reported <- rbind(
    take(rows, shown_coefficients(fit, rows)), take(thresholds, shown_thresholds(fit))
  )
  if (is.matrix(values)) reported else reported[, 1]
}

takes_intercept <- function(fit) {
  has_thresholds(fit) && !is_nls(fit) && attr(fit$terms, "intercept") == 1
}

shown_coefficients <- function(fit, rows) seq_len(NROW(rows)) > takes_intercept(fit)

shown_thresholds <- function(fit) {
  first <- takes_intercept(fit) || any(fit$nuisance[[1]]$root[1, ] != 0)
  c(first, rep(TRUE, length(fit$levels) - 2))
}

reported_coefficients <- function(fit, coefficients = estimated_coefficients(fit)) {
  as_reported(fit, coefficients, fit$family[["thresholds"]])
}

# The fit whose reported_coefficients() are those `values`.
with_reported <- function(fit, values) {
  if (has_thresholds(fit)) {
    shown <- shown_thresholds(fit)
    own <- seq_along(values) > length(values) - sum(shown)
    intercept <- if (takes_intercept(fit)) fit$family$thresholds[1] - values[own][[1]]
    fit$family$thresholds[shown] <- unname(values[own]) + sum(intercept)
    values <- c(intercept, values[!own])
  }
  fit$coefficients[!is.na(fit$coefficients)] <- values
  fit
}

# From a `root` of the coefficients' covariance, whose last columns are the nuisance's.
reported_root <- function(fit, root) {
  if (!has_thresholds(fit)) {
    return(root)
  }
  own <- joint_slopes(
    likelihood_of(fit), function(family) family$thresholds
  ) %*% fit$nuisance[[1]]$root
  as_reported(fit, root, cbind(matrix(0, nrow(own), ncol(root) - ncol(own)), own))
}

# A table or a vector with a row for each coefficient, as reported. `describe` gives the thresholds'
# rows from their estimates and their errors.
with_threshold_rows <- function(fit, table, describe) {
  if (!has_thresholds(fit)) {
    return(table)
  }
  count <- sum(shown_thresholds(fit))
  root <- reported_root(fit, cbind(fit$roots[[1]], fit$nuisance[[1]]$moves))
  errors <- if (has_full_rank(fit)) sqrt(rowSums(root^2)) else NA * root[, 1]
  rows <- describe(utils::tail(reported_coefficients(fit), count), utils::tail(errors, count))
  (if (is.matrix(table)) rbind else c)(take(table, shown_coefficients(fit, table)), rows)
}

# A `start` that is laid out as reported. The thresholds are learnt again.
without_thresholds <- function(start, setup) {
  own <- has_thresholds(setup) & rlang::names2(start) %in% threshold_labels(setup$levels)
  if (any(own)) c(if (attr(setup$terms, "intercept") == 1) -start[own][[1]], start[!own]) else start
}

threshold_labels <- function(levels) paste(levels[-length(levels)], levels[-1], sep = "|")
