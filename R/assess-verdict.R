# When the virtual leave-one-out score should not be taken for the error on new data.
# Each doubt is a sentence, or NULL.

loo_doubts <- function(fit, loo) {
  c(
    doubt_convergence(fit), doubt_rank(fit), doubt_bounds(fit), doubt_leverage(fit),
    doubt_duplicates(fit), doubt_optimism(fit, loo), doubt_precision(loo)
  )
}

doubt_convergence <- function(fit) {
  if (any(fit$held_out) && has_hidden_units(fit)) {
    "The fit stopped early, so it is not at a minimum."
  } else if (!fit$converged) {
    "The fit is not at a minimum."
  }
}

# The score follows one minimum. It cannot see that without a row the search would have ended in
# another, which happens when rival minima disagree or the network is large for its data.
doubt_optimism <- function(fit, loo) {
  if (has_chosen_inputs(fit)) {
    return("The same rows chose the columns, so the score is probably too low.")
  }
  if (!has_hidden_units(fit)) {
    return(NULL)
  }
  gap <- rival_disagreement(fit, loo)
  if (!is.null(gap)) {
    paste("Rival minima differ by", gap, "of the score, so it is probably too low.")
  } else if (fit$edf > 0.2 * (fit$edf + fit$df.residual)) {
    paste(
      "There are only", format(count_used(fit) / fit$edf, digits = 2),
      "rows to each effective parameter, so the score is probably too low."
    )
  }
}

# The rivals' gap as a percentage of the error, or NULL if averaging them would gain under 5%.
rival_disagreement <- function(fit, loo) {
  share <- sqrt(fit$rivals$gap / likelihood_of(fit)$dispersion %||% (loo$rmse^2))
  if (isTRUE(share > 0.3)) percent(round(share, 2))
}

# Beyond this standard error, a score is off by 15% more than one time in ten.
doubt_precision <- function(loo) {
  squares <- loo$residuals[is.finite(loo$residuals)]^2
  error <- sd(squares) / (2 * mean(squares) * sqrt(length(squares)))
  if (isTRUE(error > 0.09)) {
    paste0("The score rests on few rows: its standard error is ", percent(round(error, 2)), ".")
  }
}

doubt_rank <- function(fit) {
  if (!has_full_rank(fit)) "The Jacobian is rank deficient."
}

doubt_bounds <- function(fit) {
  box <- if (!is_monotone(fit$predictor)) fit$predictor[["box"]]
  estimates <- estimated_coefficients(fit)
  bound <- names(which((estimates <= box$lower | estimates >= box$upper) & !is_fixed(fit)))
  if (length(bound) > 0) {
    paste0("A bound holds ", list_some(bound), ", which the errors and leverages treat as free.")
  }
}

doubt_leverage <- function(fit) {
  rows <- names(which(named_leverages(fit) > thresholds$leverage * largest_leverage(fit)))
  if (length(rows) > 0) paste0("The leverage is near 1 in ", name_rows(rows), ".")
}

# A row's twin stays in the fit when the row is left out. Replicates that differ in the response
# are honest measurements, and do not count.
doubt_duplicates <- function(fit) UseMethod("doubt_duplicates")

doubt_duplicates.default <- function(fit) {
  rows <- weighted_rows(fit)
  keys <- list(fit$fitted.values[rows], fit$residuals[rows])
  n_copies <- sum(duplicated(complex(real = keys[[1]], imaginary = keys[[2]])))
  if (n_copies > 0.05 * sum(rows) && any(keys[[2]] != 0) && !declares_repeats(fit)) {
    paste0(
      n_copies, " of the ", sum(rows), " rows are duplicates of others, which flatters the score."
    )
  }
}

describe_verdict <- function(loo) {
  strwrap(if (loo$reliable) "Reliable." else paste("Not reliable.", loo$reason), exdent = 2)
}
