#' The minima that a search found
#'
#' `candidates()` lists where every start ended. `use_candidate()` makes one of them the fit: it
#' polishes that minimum, with no new search.
#'
#' @param fit A fit from [levnet()] or [levnls()].
#' @param row A row number of `candidates(fit)`.
#'
#' @return `candidates()` returns a data frame with a row per start:
#'
#' | column | meaning |
#' | --- | --- |
#' | `size`, `start` | The hidden units, and the start's number within that size. |
#' | `decay` | The weight decay; the geometric mean, where weights have different ones. |
#' | `rss` | The weighted residual sum of squares in the response's units, or the deviance. |
#' | `edf` | The effective number of parameters: the sum of the leverages. |
#' | `rank`, `condition` | Of the Jacobian, as in [check_rank()]. `condition` is an estimate. |
#' | `max_leverage` | The largest leverage. |
#' | `loo_rmse`, `mu` | As in [virtual_loo()]. |
#' | `log_evidence` | The log marginal likelihood; -BIC / 2 without a decay. |
#' | `iterations`, `converged` | Only the chosen start is polished; others stop at `tolerance`. |
#' | `status` | `"ok"`, or why the minimum was rejected. |
#' | `chosen` | Whether this row is the fit, or a member of the committee. |
#' | `strategy` | How the decay was set: `"none"`, `"fixed"`, `"raised"`, or the tuning's name. |
#' | `validation_rmse` | Only with `early_stop`: the error on the held-out rows. |
#'
#' A minimum is rejected if it is `"rank deficient"`, `"ill-conditioned"` beyond `max_condition`,
#' gives a row a `"leverage of 1"`, has `"separated"` the classes, or `"failed"` to stay finite.
#'
#' `use_candidate()` returns a fit.
#' @examples
#' fit <- levnet(accel ~ times, MASS::mcycle, size = 2:4)
#' table <- candidates(fit)
#' head(table)
#' use_candidate(fit, which(table$size == 2)[1])
#' @export
candidates <- function(fit) {
  check_fit(fit)
  fit$search$table
}

#' @rdname candidates
#' @export
use_candidate <- function(fit, row) {
  table <- candidates(fit)
  row <- check_count(row, highest = nrow(table))
  if (table$status[row] == "failed") {
    levnet_abort("argument", "The start in {.arg row} {row} failed, so it gives no fit.")
  }
  search <- list(pool = fit$search$pool, row = row, by_hand = TRUE)
  if (inherits(fit, "levnls")) {
    objective <- model_objective(fit)
    search$pool <- polish_formula_row(search$pool, row, objective, fit$settings$control)
    fit <- settle_formula(fit, objective, search)
  } else {
    fit[c("n", "members", "networks")] <- NULL
    class(fit) <- sub("levnet_committee", "levnet", class(fit))
    problem <- fit_problem(fit)
    search$pool <- polish_row(search$pool, row, problem)
    fit <- settle_network(fit, problem, search)
  }
  status <- candidates(fit)$status[row]
  if (status != "ok") {
    levnet_warn("rejected", "The search rejected the minimum in row {row}: {status}.")
  }
  fit
}
