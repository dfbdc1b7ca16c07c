#' The average of the best minima
#'
#' Networks that fit the data equally well differ between the rows, and their errors partly cancel.
#' On real data with several inputs, their average is usually the best predictor that a search
#' offers. It takes no new search. For classes and counts the average is on the link scale.
#'
#' A committee's leverages are the mean of its members', which is how much each fitted value follows
#' its own measurement. Its intervals add half the members' disagreement to their mean variance. It
#' has no single set of coefficients, so [coef()], [vcov()], [check_rank()] and what depends on them
#' do not apply.
#'
#' @param fit A fit from [levnet()].
#' @param n The number of distinct minima to average. By default, those among the best 32 starts
#'   that fit about as well as the best.
#' @return A list of class `levnet_committee`, with the methods of a fit. `members` holds their row
#'   numbers in [candidates()], and `size` their sizes.
#' @examples
#' set.seed(1)
#' fit <- levnet(Ozone ~ Solar.R + Wind + Temp, airquality)
#' together <- committee(fit)
#' together
#' predict(together, airquality[1:3, ], interval = "prediction")
#' @export
committee <- function(fit, n = NULL) {
  check_format(check_class(fit, c("levnet", "levnet_committee"), "a fit from levnet()"))
  problem <- fit_problem(fit)
  pool <- fit$search$pool
  rows <- committee_rows(pool, fit$search$table, problem, if (!is.null(n)) check_count(n))
  tangents <- member_tangents(pool, rows, problem, whole = FALSE)

  fit[c(
    "coefficients", "aliased", "rivals", "history", "rank", "iterations", "stop_reason"
  )] <- NULL
  class(fit) <- replace(class(fit), class(fit) == "levnet", "levnet_committee")
  fit["n"] <- list(n)
  fit$members <- rows
  fit$networks <- Map(
    with_root, pool_networks(pool, rows, problem), tangents, list(problem$scaling)
  )
  fit$search$table$chosen <- seq_along(pool$loss) %in% rows
  fit$search[c("row", "at_limit", "by_hand")] <- NULL
  fit$size <- pool$size[rows]
  fit$decay <- fit$search$table$decay[rows]
  # Members stop at the search's tolerance, or wait when they have nearly stopped.
  fit$converged <- !any(pool$stop[rows] == "early_stop") &&
    (fit$converged || any(has_converged(pool$stop[rows])))
  predictions <- probe_predictions(pool, rows, problem)
  fit$rivals <- list(gap = mean((predictions - rowMeans(predictions))^2))
  withdrawn <- Map(withdrawn_outputs, list(fit), list(problem), list(pool), rows, tangents)
  settle_values(fit, inputs = problem$inputs, list(
    withdrawn = if (by_deviance(fit)) mean_over(withdrawn, identity),
    leverages = mean_over(tangents, function(tangent) tangent$leverages), penalised = TRUE,
    full_rank = all(pool$rank[rows] == lengths(pool$theta[rows]))
  ))
}

committee_rows <- function(pool, table, problem, n) {
  rows <- if (is.null(n)) {
    rival_rows(table, problem, for_average = TRUE, most = 32)
  } else {
    ranked_rows(table, problem, "average")
  }
  distinct <- distinct_rows(pool, table, rows, problem, n %||% Inf)
  if (length(distinct) < (n %||% 0)) {
    levnet_warn("few_minima", c(
      "The search found {length(distinct)} distinct minim{?um/a}, fewer than {.code n = {n}}.",
      i = "More sizes or starts may find others."
    ))
  }
  distinct
}

is_committee <- function(fit) inherits(fit, "levnet_committee")

require_coefficients <- function(fit) {
  if (is_committee(fit)) {
    levnet_abort("unsupported", c(
      "A committee has no single set of coefficients.",
      i = "{.fn use_candidate} gives any of its {.field members} as a fit."
    ))
  }
  invisible(fit)
}

# The networks that a fit averages: its members, or its own.
fit_networks <- function(fit) {
  fit[["networks"]] %||%
    list(list(shape = fit$network$shape, coefficients = estimated_coefficients(fit)))
}

# Each member's `singular_values` and `rank`.
member_spectra <- function(fit) {
  lapply(
    member_tangents(fit$search$pool, fit$members, fit_problem(fit), whole = TRUE),
    `[`,
    c("singular_values", "rank")
  )
}

member_tangents <- function(pool, rows, problem, whole) {
  lapply(rows, function(row) {
    shape <- problem_shape(problem, pool$size[row])
    engine_tangent(problem, shape, pool$theta[[row]], pool$decays[[row]], whole)
  })
}

# The mean over some networks of f(network), without holding all the results.
mean_over <- function(networks, f) {
  Reduce(function(sum, network) sum + f(network), networks, 0) / length(networks)
}

network_values <- function(network, inputs) {
  engine_predict(network$shape, inputs$x, network$coefficients) + inputs$offset
}

#' @export
model_inputs.levnet_committee <- function(fit, newdata = NULL, na_action = na.pass) {
  model_inputs.levnet(fit, newdata, na_action)
}

#' @export
model_values.levnet_committee <- function(fit, inputs, theta) {
  values <- mean_over(fit$networks, function(network) network_values(network, inputs))
  replace(values, is.na(values), NA)
}
