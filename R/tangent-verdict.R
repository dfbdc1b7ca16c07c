# When the virtual leave-one-out score should not be taken for the error on new data.
# Each doubt is a sentence, or NULL.

loo_doubts <- function(fit, loo) {
  c(
    doubt_convergence(fit),
    doubt_rank(fit),
    doubt_bounds(fit),
    doubt_leverage(fit),
    doubt_duplicates(fit)
  )
}

doubt_convergence <- function(fit) {
  if (!fit$converged) "The fit is not at a minimum."
}

doubt_rank <- function(fit) {
  if (!has_full_rank(fit)) "The Jacobian is rank deficient."
}

doubt_bounds <- function(fit) {
  bound <- names(which(fit$coefficients <= fit$lower | fit$coefficients >= fit$upper))
  if (length(bound) > 0) {
    paste0("A bound holds ", list_some(bound), ", which the errors and leverages treat as free.")
  }
}

doubt_leverage <- function(fit) {
  rows <- names(which(named_leverages(fit) > high_leverage))
  if (length(rows) > 0) paste0("The leverage is near 1 in ", name_rows(rows), ".")
}

# A row's twin stays in the fit when the row is left out. Replicates that differ in the response
# are honest measurements, and do not count.
doubt_duplicates <- function(fit) {
  rows <- weighted_rows(fit)
  keys <- list(fit$fitted.values[rows], fit$residuals[rows])
  n_copies <- sum(duplicated(complex(real = keys[[1]], imaginary = keys[[2]])))
  if (n_copies > 0.05 * sum(rows) && deviance(fit) > 0) {
    paste0(
      n_copies,
      " of the ",
      sum(rows),
      " rows are duplicates of others, which flatters the score."
    )
  }
}

describe_verdict <- function(loo) {
  verdict <- if (loo$reliable) "Reliable." else paste("Not reliable.", loo$reason)
  strwrap(verdict, exdent = 2)
}
