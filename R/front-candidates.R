#' The minima that a search found
#'
#' `candidates()` lists where every start ended. Of the many guesses of [levnls()] it lists only the
#' leading minima, unless you gave `n_starts`. `use_candidate()` makes one of them the fit: it
#' polishes that minimum, with no new search.
#'
#' For a fit from [levdyn()], `candidates()` has a row for each recipe: its `lags`, its `size`, the
#' `steps` of the runs that it was fitted to, its held-out `rmse`, the number of folds on which it
#' `diverged`, and whether it was `chosen`. To use another, give its lags and size to `levdyn()`.
#'
#' @param fit A fit from [levnet()], [levnls()] or, where that is said, [levdyn()].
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
#' | `iterations`, `converged` | Only the chosen start is polished; others stop near a minimum. |
#' | `status` | `"ok"`, or why the minimum was rejected. |
#' | `chosen` | Whether this row is the fit, or a member of the committee. |
#' | `strategy` | How the decay was set: `"none"`, `"fixed"`, `"raised"`, or the tuning's name. |
#' | `validation_rmse` | Only with `early_stop`: the error on the held-out rows. |
#' | `degree` | 2 if the model has the squares and products of its inputs, and otherwise 1. |
#' | `second` | The units of the second hidden layer, or 0. `size` counts those of the first. |
#' | `basis`, `inputs` | Only for wide data: how the model's inputs were made, and their number. |
#'
#' The `basis` is `"whole"` or `"none"` for all the columns, `"components"`, `"selection"` or
#' `"lasso"`. The last two saw the response. That flatters their `loo_rmse` and `log_evidence`, and
#' the search allows for it.
#'
#' A minimum is rejected if it is `"rank deficient"`, `"ill-conditioned"` beyond `max_condition`,
#' gives a row a `"leverage of 1"`, has `"separated"` the classes, or `"failed"` to stay finite.
#' Where the search chooses the size, it also rejects a `"saturated"` network or surface: one with
#' as many parameters as rows, whose decay leaves too few degrees of freedom to measure the noise.
#'
#' For a [committee()], two layers are also tuned as `"unit"`, with a decay for the input weights
#' of each unit, and as `"weight"`, with one for each of those weights.
#'
#' `use_candidate()` returns a fit.
#' @examples
#' fit <- levnet(accel ~ times, MASS::mcycle, size = 2:4)
#' table <- candidates(fit)
#' head(table)
#' use_candidate(fit, which(table$size == 2)[1])
#' @export
candidates <- function(fit) {
  if (is_dynamic(fit)) {
    return(open_dynamic(fit)$trials)
  }
  fit <- require_pool(open_fit(fit))
  decays <- Map(`-`, fit$pool$decays, fit$pool$implicit_decay)
  table <- c(fit$pool, list(
    decay = vapply(decays, typical_decay, 0), converged = has_converged(fit$pool$stop),
    chosen = seq_along(fit$pool$size) %in% fit$members, degree = unname(form_degrees[fit$pool$form])
  ))
  list2DF(c(table[c(
    "size", "start", "decay", "rss", "edf", "rank", "condition", "max_leverage", "loo_rmse", "mu",
    "log_evidence", "iterations", "converged", "status", "chosen", "strategy",
    if (any(fit$held_out)) "validation_rmse", "degree", "second"
  )], basis_table(fit)))
}

#' @rdname candidates
#' @export
use_candidate <- function(fit, row) {
  fit <- require_pool(open_fit(fit))
  row <- check_count(row, highest = length(fit$pool$status))
  if (fit$pool$status[row] == "failed") {
    levnet_abort("argument", "The start in {.arg row} {row} failed, so it gives no fit.")
  }
  fit$specification$committee <- NULL
  problem <- with_isolated_rows(new_problem(fit))
  pool <- polish_row(fit$pool, row, merge_copies(problem))
  search <- list(pool = pool, members = row, by_hand = TRUE)
  search <- c(search, .subset(fit, intersect(c("timed_out", "averaged"), names(fit))))
  search$refits <- if (identical(row, fit$members) && !is.null(fit$coefficients)) fit$refits
  fit <- warn_of(assemble_fit(fit, problem, search), list(check_convergence))
  status <- fit$pool$status[row]
  if (status != "ok") {
    levnet_warn("rejected", "The search rejected the minimum in row {row}: {status}.")
  }
  as_system(fit)
}

require_pool <- function(fit) {
  if (is.null(fit[["pool"]])) {
    levnet_abort("damaged_fit", c(
      "The fit has lost the {.field pool} of its search.", i = "Fit the model again."
    ))
  }
  fit
}

# Of each row of a wide pool, for candidates().
basis_table <- function(fit) {
  pool <- fit$pool
  if (is_wide(fit$predictor)) {
    kinds <- c("none", vapply(fit$predictor$wide$bases, `[[`, "", "kind"))
    list(basis = kinds[pool$basis + 1], inputs = pool$width)
  }
}
