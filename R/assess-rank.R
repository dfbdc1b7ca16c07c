#' The rank of a fit's Jacobian
#'
#' A model whose Jacobian \eqn{Z} is not of full rank has parameters that the data do not
#' determine. It is overfitted, and it has no intervals.
#'
#' The rank is the number of singular values above a rounding-level share of the largest. They are
#' those of \eqn{Z} on standardised data for a network, and of \eqn{Z} with columns of unit length
#' for other models. With a decay, \eqn{Z} is stacked on the decay's square root.
#'
#' Monari's test is reported beside it. It computes the leverages from every singular value, however
#' small, and checks three properties that rounding destroys when the rank is deficient:
#'
#' * `bounds`: each leverage lies in \[0, 1\] (his equation 2.2).
#' * `trace`: they sum to the number of parameters, less what a decay removes (2.3).
#' * `lower_bound`: each is at least 1 / N (2.4). It is `NA` unless the model has a constant term
#'   free of decay and the weights are equal.
#'
#' @param fit A fit from [levnet()], [levnls()], [lm()], [glm()] or [nls()].
#'
#' @return A list of class `levnet_rank`:
#'
#' | field | meaning |
#' | --- | --- |
#' | `singular_values`, `rank`, `condition` | Of the Jacobian. |
#' | `n_parameters`, `full_rank` | The columns of the Jacobian, and whether the rank equals that. |
#' | `tests` | The outcomes `bounds`, `trace` and `lower_bound`, to a tolerance of 1e-6. |
#' | `case` | 1: a singular value is zero. 2: none is, but only through rounding. 3: all is well. |
#' | `at_minimum` | `FALSE` if the fit stopped early or did not converge. |
#' | `undetermined` | The names of the under-determined parameters. |
#' | `high_leverage` | The leverages above 0.99, named by row. The fit passes through those rows. |
#' @references Monari, G. (1999), doctoral thesis, chapter 2, section 2.5.2.
#' @examples
#' set.seed(1)
#' check_rank(levnet(accel ~ times, MASS::mcycle))
#' @export
check_rank <- function(fit) {
  fit <- require_coefficients(as_levmodel(fit))
  values <- fit$tangent$singular_values
  tests <- leverage_tests(fit)
  vanishing <- min(values) <= .Machine$double.eps * max(values)
  leverages <- named_leverages(fit)
  structure(class = "levnet_rank", list(
    singular_values = values, rank = fit$rank, condition = fit$tangent$condition,
    n_parameters = length(values), at_minimum = fit$converged, full_rank = has_full_rank(fit),
    tests = tests,
    case = if (vanishing) 1L else if (has_full_rank(fit) && all(tests, na.rm = TRUE)) 3L else 2L,
    undetermined = undetermined_coefficients(fit),
    high_leverage = leverages[leverages > thresholds$leverage * largest_leverage(fit)]
  ))
}

largest_leverage <- function(fit) likelihood_of(fit)$n_outputs

named_leverages <- function(fit) {
  setNames(fit$tangent$leverages, row_labels(fit)[weighted_rows(fit)])
}

leverage_tests <- function(fit) {
  tolerance <- 1e-6
  tangent <- fit$tangent
  lowest <- tangent$naive_range[1]
  minimum <- fit_minimum(fit)
  weights <- tangent_weights(fit)
  has_floor <- all(weights == weights[1]) && largest_leverage(fit) == 1 &&
    has_free_constant(minimum$predictor, minimum$problem, minimum)
  c(
    bounds = isTRUE(lowest >= 0 && tangent$naive_range[2] <= largest_leverage(fit) + tolerance),
    trace = isTRUE(abs(tangent$naive_trace - tangent$expected_trace) <= tolerance),
    lower_bound = if (has_floor) isTRUE(lowest * length(tangent$leverages) >= 1 - tolerance) else NA
  )
}

describe_rank <- function(spectrum) {
  n <- length(spectrum$singular_values)
  paste0(
    spectrum$rank, " of ", n, if (spectrum$rank == n) " (full)" else " (deficient)",
    ", condition number ", format(spectrum$condition, digits = 2)
  )
}

#' @export
print.levnet_rank <- function(x, ...) {
  tests <- c("Leverages in [0, 1]:", "Sum of leverages:", "Leverages >= 1/N:")
  outcomes <- ifelse(is.na(x$tests), "does not apply", ifelse(x$tests, "holds", "fails"))
  cases <- c(
    "a singular value is zero, so some parameters are under-determined.",
    "no singular value is zero, but the smallest are too near rounding error to trust.",
    "no singular value is zero, and the leverages pass the tests."
  )
  writeLines(c(
    paste("Rank of the Jacobian:", describe_rank(x)),
    paste(" ", format(tests), outcomes),
    paste0("Case ", x$case, ": ", cases[x$case]),
    if (!x$at_minimum) "The fit is not at a minimum.",
    if (length(x$undetermined) > 0) paste("Under-determined:", list_some(x$undetermined, 10)),
    if (length(x$high_leverage) > 0) paste("Leverage near 1:", name_rows(names(x$high_leverage)))
  ))
  invisible(x)
}
