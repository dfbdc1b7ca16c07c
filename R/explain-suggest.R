#' Where to measure next
#'
#' Proposes a batch of runs, either to learn the model as a whole or to reach a goal.
#'
#' @section To learn the model:
#' Without a `goal`, it picks the setting whose prediction is the least certain, works out how a
#' measurement there would narrow all the intervals, and picks again. That needs no measured value,
#' and it is the sequential D-optimal design on the model's tangent plane.
#'
#' It trusts the model: it will not point at a gap that the model bridges with confidence. Where
#' the fit is very uncertain, measure a few points, fit again and ask again. A new
#' measurement is taken to have the mean weight of the old ones. Where the family
#' makes some measurements noisier than others, a prediction's uncertainty counts relative to that
#' noise. More than two classes are not supported.
#'
#' @section To reach a goal:
#' With a `goal`, it picks the settings that could plausibly beat the best run so far: those that do
#' best if each prediction is one standard error on the hopeful side. A model of a few runs is often
#' wrong, so a smooth surface through the runs' ranks gives a second opinion, and the two count by
#' how well each predicts runs that it has not seen. Each pick makes its neighbourhood less
#' uncertain, and rules out the settings right beside it, so a batch does not pile up.
#'
#' @section Runs with no response:
#' Keep a run that failed, or that is still to be made, in the data with a missing response. It then
#' counts as picked already, and the settings right beside it are not proposed.
#'
#' @inheritParams optimise_inputs
#' @param newdata The settings that could be measured. Each row is picked at most once, so repeat
#'   a row to allow replicates. Incomplete rows are never picked. Without it, the settings are drawn
#'   at random from those that [optimise_inputs()] would search.
#' @param n How many to pick.
#' @param goal `NULL`, or a goal as in [optimise_inputs()].
#' @param lower,upper,at,constraint,whole Without `newdata`, as in [optimise_inputs()].
#' @return A data frame of the settings, in the order picked. Given `newdata`, they are its rows.
#' @examples
#' fit <- levnls(rate ~ SSmicmen(conc, top, half), Puromycin)
#' suggest_points(fit, data.frame(conc = seq(0.02, 1.1, by = 0.02)), n = 3)
#'
#' set.seed(1)
#' cars_fit <- levnet(mpg ~ wt + hp, mtcars)
#' suggest_points(cars_fit, n = 3, goal = "max")
#' @export
suggest_points <- function(fit, newdata = NULL, n = 1, goal = NULL, lower = NULL, upper = NULL,
                           at = NULL, constraint = NULL, whole = NULL) {
  local_progress("Choosing the runs")
  fits <- lapply(response_fits(fit), require_one_output)
  if (!is.null(goal) && has_cells(fits[[1]])) {
    levnet_abort("unsupported", "Responses that share parameters cannot take a {.arg goal}.")
  }
  goals <- if (!is.null(goal)) read_goals(fit, goal)
  space <- if (is.null(newdata)) input_space(fits[[1]], lower, upper, at, constraint, whole)
  if (!is.null(space)) {
    newdata <- open_settings(space, goals, max(check_count(n, highest = 1000), 500))
  } else if (!is.null(c(lower, upper, at, constraint, whole))) {
    levnet_abort("argument", c(
      "{.arg lower}, {.arg upper}, {.arg at}, {.arg constraint} and {.arg whole} cannot go with
       {.arg newdata}.",
      i = "Leave out of {.arg newdata} the rows that are not allowed."
    ))
  }
  check_class(newdata, "data.frame", "a data frame")
  pick <- if (is.null(goals)) informative_rows else hopeful_rows
  pending <- if (!has_cells(fits[[1]])) pending_settings(fits[[1]])
  if (is.null(pending)) {
    picked <- pick(goals %||% fits, newdata, n)
  } else {
    settings <- new_variables(fits[[1]], newdata)
    open <- away_from_pending(fits[[1]], settings, pending, check_count(n))
    both <- rbind(pending, take(settings, open))
    picked <- open[pick(goals %||% fits, both, n, nrow(pending)) - nrow(pending)]
  }
  rows <- newdata[picked, , drop = FALSE]
  if (is.null(space)) rows else `row.names<-`(shown_settings(space, rows), NULL)
}

# The latest runs that have no response, where the model can predict. NULL if there are none.
pending_settings <- function(fit) {
  pending <- fit[["pending"]]
  if (is.null(pending) || !all(measured_inputs(fit) %in% names(pending))) {
    return(NULL)
  }
  pending <- take(pending, utils::tail(seq_len(nrow(pending)), 100))
  # A new block has yet to be seen.
  known <- TRUE
  for (name in categorical_inputs(fit)) {
    unseen <- !pending[[name]] %in% fit$data[[name]]
    if (name %in% names(block_inputs(fit))) {
      pending[[name]][unseen] <- fit$data[[name]][1]
    } else {
      known <- known & !unseen
    }
  }
  pending <- new_variables(fit, take(pending, known))
  pending <- take(pending, is.finite(mean_at(fit, pending)))
  if (nrow(pending) > 0) pending
}

# The rows of `settings` that are not right beside a pending run, unless fewer than `n` are.
away_from_pending <- function(fit, settings, pending, n) {
  x <- take(unit_coordinates(fit, rbind(pending, settings)), -seq_len(count_used(fit)))
  made <- seq_len(nrow(pending))
  others <- t(take(x, -made))
  nearest <- do.call(pmin, lapply(made, function(k) sqrt(colMeans((others - x[k, ])^2))))
  open <- which(nearest >= 2 * hoping$apart)
  if (length(open) >= n) open else sort(utils::head(order(-nearest), n))
}

# Settings from all over the space. A goal adds its optima and the surroundings of the best runs,
# and has no use for a run that has been made.
open_settings <- function(space, goals, count) {
  x <- allowed_points(space, sample_space(space, count))
  if (!is.null(goals)) {
    score <- goal_score(goals, space)
    runs <- space_points(space, space$runs)
    leaders <- take(runs, utils::head(order(observed_merit(goals), decreasing = TRUE), 5))
    starts <- best_apart(space, x, score(space_rows(space, x)), 3, climbing$apart)
    peaks <- if (length(starts) > 0) climb(space, take(x, starts), score)$points
    near <- take(rbind(leaders, peaks), rep_len(seq_len(nrow(leaders) + NROW(peaks)), count))
    numbers <- seq_along(space$lower)
    near[, numbers] <- near[, numbers] + rnorm(count * length(numbers), 0, 0.1)
    x <- allowed_points(space, rbind(x, peaks, obey_rules(space, near)))
    made <- duplicated(round(rbind(runs, x), 8))[-seq_len(nrow(runs))]
    x <- if (length(numbers) > 0 && !all(made)) take(x, !made) else x
  }
  space_rows(space, x)
}

# With several responses, a pick is the one that adds the most information to all of them.
# Where they share their parameters, each has less to add once the others are measured.
# The first rows of `newdata` may have been `made` already.
informative_rows <- function(fits, newdata, n, made = 0) {
  gains <- lapply(fits, information_gains, newdata)
  sharing <- function(j) if (has_cells(fits[[1]])) seq_along(fits) else j
  # Adding a row u turns the covariance I into (I + u u')^-1.
  after <- function(own, u) {
    length <- sqrt(1 + rowSums(u^2))
    own - rowSums(own * u) * u / (length * (length + 1))
  }
  worth <- function(gains, total = 0) {
    for (j in seq_along(gains)) {
      total <- total + log1p(rowSums(gains[[j]]^2))
      later <- setdiff(sharing(j), seq_len(j))
      gains[later] <- lapply(gains[later], after, gains[[j]])
    }
    total
  }
  picked <- integer(made + check_count(n, highest = sum(is.finite(worth(gains))) - made))
  for (k in seq_along(picked)) {
    values <- worth(gains)
    picked[k] <- if (k <= made) {
      k
    } else {
      which.max(replace(values, c(picked, which(!is.finite(values))), NA))
    }
    for (j in seq_along(gains)) {
      u <- take(gains[[j]], rep(picked[k], length(values)))
      gains[sharing(j)] <- lapply(gains[sharing(j)], after, u)
    }
  }
  picked[seq_along(picked) > made]
}

# Each row is what a measurement there adds, where the covariance so far is I.
information_gains <- function(fit, newdata) {
  inputs <- model_inputs(fit, newdata)
  link <- unname(model_values(fit, inputs))
  weights <- if (has_cells(fit)) mean(prior_weights(fit)) / relative_noise(fit, newdata)
  information <- (weights %||% mean(row_weights(fit))) * unit_information(likelihood_of(fit), link)
  sqrt(information) * output_root(fit, newdata, inputs, link)
}

# A root of the outputs' covariance, in units of the noise's.
output_root <- function(fit, newdata, inputs, link) {
  if (!is.null(fit$coefficients)) {
    return(model_jacobian(fit, inputs) %*% covariance_root(fit))
  }
  joint_root(fit, newdata, inputs, link, "bayesian", calibrated = FALSE) / residual_scale(fit)
}
