#' How much each input matters
#'
#' Gives each training row another row's value of one term, and measures how far its prediction
#' moves. The importance is the root of half the mean squared move: the standard deviation of the
#' prediction that is due to that term, its interactions included. For one column of a linear model
#' it is the absolute coefficient times the column's standard deviation.
#'
#' A factor or a spline basis counts as one term. The terms of a [levnls()] fit are its variables.
#' Terms that are correlated share their importance in whatever way the fit has shared their work,
#' and swapping one alone makes rows unlike any that were measured.
#'
#' The components of a mixture have a constant sum, so none can change alone. The others make room
#' for the swapped one in proportion to their amounts, and each component has an importance, the one
#' without coefficients too. Any other term that was dropped as collinear has 0, with a warning.
#'
#' It uses every pair of rows or, beyond 140 rows, 20,000 evenly spread pairs. Nothing is random.
#'
#' @param fit A fit or a [committee()].
#' @return A data frame with the columns `term` and `importance`, the most important first. The
#'   importance is in the units of the response, or of probability.
#' @examples
#' set.seed(1)
#' fit <- levnet(Ozone ~ Solar.R + Wind + Temp + factor(Month), airquality)
#' input_importance(fit)
#' @export
input_importance <- function(fit) {
  local_progress("Ranking the inputs")
  if (has_responses(fit)) {
    return(each_response(fit, input_importance))
  }
  fit <- open_fit(fit)
  terms <- attr(fit$terms, "term.labels")
  n <- nobs(fit)
  pairs <- lapply(row_pairs(n), function(rows) which(weighted_rows(fit))[rows])
  means_with <- swapped_means(fit, pairs$own, pairs$other)
  unchanged <- means_with(0)
  importance <- vapply(seq_along(terms), function(term) {
    sqrt(mean((means_with(term) - unchanged)^2, na.rm = TRUE) * n / (2 * max(n - 1, 1)))
  }, numeric(1))
  warn_dropped_terms(fit, terms)
  ranking <- order(-importance)
  data.frame(term = terms[ranking], importance = importance[ranking])
}

# A constant has no importance, but a collinear term only seems to have none.
warn_dropped_terms <- function(fit, terms) {
  columns <- fit$columns
  aliased <- columns$names %in% aliased_columns(columns)
  dropped <- terms[setdiff(columns$assign[aliased], columns$assign[!aliased])]
  dropped <- Filter(function(term) NROW(unique(fit$model[[term]])) != 1, dropped)
  if (length(dropped) > 0) {
    levnet_warn("aliased", c(
      "The fit dropped {.var {dropped}} as a combination of other terms, hence an importance of 0.",
      i = "Those terms carry any effect that {cli::qty(dropped)}{?it has/they have}."
    ))
  }
}

# Steps of the plastic number's powers fill the square evenly, and keep time with no design.
row_pairs <- function(n) {
  if (n <= 140) {
    return(list(own = rep(seq_len(n), n), other = rep(seq_len(n), each = n)))
  }
  lapply(c(own = 1, other = 2), function(power) {
    1 + floor(n * (seq_len(20000) / 1.324717957244746^power) %% 1)
  })
}

# A function of a term's number: the means of the rows `own`, with that term from the rows `other`.
swapped_means <- function(fit, own, other) UseMethod("swapped_means", fit$predictor)

swapped_means.levnet_formula <- function(fit, own, other) {
  require_own_rows(fit, "No input can be swapped between rows")
  function(term) {
    columns <- lapply(fit$data, take, own)
    for (name in all.vars(delete.response(fit$terms))[term]) {
      columns[[name]] <- take(fit$data[[name]], other)
    }
    rows <- seq_along(own)
    suppressWarnings(model_values(fit, model_inputs(fit, take_rows(columns, rows, rows))))
  }
}

swapped_means.levnet_network <- function(fit, own, other) {
  all_rows <- unname(model_inputs(fit)$x)
  inputs <- list(x = all_rows[own, , drop = FALSE], offset = fit$offset[own] %||% 0)
  kept <- fit$columns$kept
  mixtures <- fit$columns$mixtures
  design <- if (length(mixtures) > 0) design_matrix(fit$model, fit$contrasts, fit$xlevels)
  function(term) {
    swapped <- term > 0 & fit$columns$assign == term
    inputs$x[, swapped[kept]] <- all_rows[other, swapped[kept]]
    for (parts in Filter(function(parts) any(swapped[parts]), mixtures)) {
      blend <- swap_component(design[, parts, drop = FALSE], swapped[parts], own, other)
      inputs$x[, cumsum(kept)[parts[kept[parts]]]] <- blend[, kept[parts]]
    }
    inverse_link(likelihood_of(fit), model_values(fit, inputs))
  }
}

# The blends `other`, with what the `swapped` components leave shared out as in the blends `own`.
# Where those have none of the rest, it stays as it is.
swap_component <- function(blends, swapped, own, other) {
  rest <- rowSums(blends[, !swapped, drop = FALSE])
  result <- blends[other, , drop = FALSE]
  rows <- rest[own] > 0
  result[rows, !swapped] <- blends[own[rows], !swapped] * (rest[other] / rest[own])[rows]
  result
}
