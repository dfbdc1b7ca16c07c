#' The best settings of the inputs
#'
#' Finds the settings at which the model's mean is highest, lowest or on target. It keeps within the
#' range of each input, and to settings that are [in_domain()], since a model is only guessing
#' elsewhere. Factors, and numbers that took only two values, are tried at each of their values.
#' Other numbers may take any value, unless they are `whole`. An input named `block`, as in
#' [plan_runs()], is no setting: the answer is the mean over its values. Give other such conditions
#' to the fit as `groups`.
#' Inputs that had a constant sum in the data, as the parts of a mixture do, keep it. Where the runs
#' cannot separate some terms of a surface, only settings that do not depend on those are searched.
#'
#' The best of many predictions tends to be one that errs upwards. So the interval for the true mean
#' is wider than that of [predict()], by as much as simulations from the fit's own uncertainty show
#' that the choice flatters it. It widens on both sides, since a smooth model also flattens a peak.
#'
#' Goals for several responses are traded off by their *desirability*. Each response scores from 0,
#' at its worst value in the data, to 1, at its best value or its target. A range scores 1 inside
#' and next to nothing outside. The geometric mean of the scores is made as large as it can be.
#'
#' With `sd`, the inputs miss their settings by that much, and a setting is judged by how it does on
#' average. So a broad peak may beat a higher, narrow one, and a target is met where the response is
#' flattest. [propagate()] then says whose tolerance matters.
#'
#' A message says when the best settings lie on an edge, where the data do not show a peak, and when
#' a goal cannot be met. The nearest settings are then returned. The result does not depend on the
#' seed.
#'
#' @param fit A fit from [levnet()] or [levnls()], or a [committee()].
#' @param goal `"max"`, `"min"`, a target, or a range such as `c(40, 50)` or `c(40, Inf)`, on the
#'   scale of [predict()]. For several responses, a named list of those.
#' @param lower,upper Named bounds for some inputs, in place of their range in the data.
#' @param at Named values at which inputs are held.
#' @param constraint A one-sided formula in the inputs, such as `~ a + b <= 1`. Join several
#'   conditions with `&`. It speaks of one setting, so `min(a, b)` is the lesser of two inputs. A
#'   summary of one input, such as `max(a)`, is that of the data.
#' @param level The level of the interval.
#' @param sd Named standard deviations of the inputs about their settings.
#' @param whole The names of the inputs that must be whole numbers, or `FALSE` for none. By default,
#'   those that are integer columns.
#' @param x,object The result.
#' @param ... Unused.
#' @return A data frame of class `levnet_optima`, with a row for each distinct optimum, best first.
#'   It has the inputs, and then `fit`, `lwr` and `upr`. With `sd`, the response's `mean` and `sd`
#'   under that scatter follow. Several responses each have all those,
#'   as in `fit.yield`, followed by the `desirability`. A target is often met along a whole contour,
#'   and the rows are then examples, the most certain first. `autoplot()` shows how the prediction
#'   changes around the first row.
#' @seealso [suggest_points()] for the runs that would confirm or improve it.
#' @examples
#' set.seed(1)
#' runs <- expand.grid(heat = c(140, 150, 160, 170), time = c(20, 30, 40))
#' runs$yield <- with(runs, 80 - (heat - 157)^2 / 70 - (time - 32)^2 / 25) + rnorm(12, 0, 0.3)
#' fit <- levnet(yield ~ heat + time, runs)
#' optimise_inputs(fit)
#' optimise_inputs(fit, constraint = ~ heat + time <= 180)
#' optimise_inputs(fit, goal = 78, at = list(time = 30))
#' @export
optimise_inputs <- function(fit, goal = "max", lower = NULL, upper = NULL, at = NULL,
                            constraint = NULL, level = 0.95, sd = NULL, whole = NULL) {
  local_progress("Optimising")
  check_fraction(level)
  goals <- read_goals(fit, goal)
  space <- input_space(goals[[1]]$fit, lower, upper, at, constraint, whole)
  sd <- check_scatter(sd, space$fit)
  score <- goal_score(goals, space, sd)
  with_own_stream({
    sample <- allowed_points(space, sample_space(space, climbing$samples))
    scores <- score(space_rows(space, sample))
    starts <- best_apart(space, sample, scores, climbing$climbers, climbing$apart)
    if (length(starts) == 0) {
      levnet_abort("infeasible", "The model is not finite at any of the settings that are allowed.")
    }
    ends <- climb(space, take(sample, starts), score)
    noise <- 1e-4 * diff(range(scores, finite = TRUE))
    best <- utils::head(distinct_optima(space, ends, score, noise), 5)
    rows <- space_rows(space, take(ends$points, best))
    rivals <- space_rows(space, rbind(ends$points, contenders(sample, scores)))
    fits <- response_fits(fit)
    bands <- lapply(setNames(nm = names(fits)), function(name) {
      band <- chosen_band(fits[[name]], rows, rivals, goals[[name]], level, space$blocks)
      if (is.null(sd)) band else cbind(band, scatter_moments(fits[[name]], rows, sd, space$blocks))
    })
  })
  ties <- ends$scores[best] >= ends$scores[best[1]] - noise
  order <- order(!ties, ifelse(ties, bands[[1]]$upr - bands[[1]]$lwr, seq_along(best)))
  remark_on_optimum(goals, take(rows, order[1]), space, take(ends$points, best[order[1]]), score)
  optima_table(shown_settings(space, rows), bands, goals, order, fit)
}

# The settings that might have been chosen instead: the best, and a spread of the rest.
contenders <- function(sample, scores) {
  ranking <- order(scores, decreasing = TRUE, na.last = NA)
  take(sample, unique(c(utils::head(ranking, 60), evenly(ranking, 140))))
}

# The prediction at the chosen `rows`, with an interval that allows for the choice among `rivals`.
chosen_band <- function(fit, rows, rivals, goal, level, blocks) {
  band <- function() {
    mean_over_blocks(fit, rows, blocks, function(fit, rows) predicted_band(fit, rows, level))
  }
  if (!has_intervals(fit)) {
    return(cbind(band(), lwr = NA_real_, upr = NA_real_))
  }
  if (!is.null(goal) && !all(is.finite(goal$wanted))) {
    level <- level_after_choice(fit, rivals, sign(mean(goal$wanted)), level)
  }
  band()
}

scatter_moments <- function(fit, rows, sd, blocks) {
  means <- matrix(mean_over_blocks(fit, scattered_rows(sd)(rows), blocks, mean_at), nrow(rows))
  data.frame(mean = rowMeans(means), sd = sqrt(rowMeans((means - rowMeans(means))^2)))
}

# Errors are drawn from the fit's covariance, and the best setting is chosen anew under each. The
# level is that at which the error there stays within its limit as often as it should. The fit's own
# differences between settings are partly error too, so they count for half.
level_after_choice <- function(fit, rivals, direction, level) {
  inputs <- model_inputs(fit, rivals)
  link <- unname(model_values(fit, inputs))
  root <- joint_root(fit, rivals, inputs, link, "bayesian")
  rising <- direction * sign(likelihood_of(fit)$links$core$power %||% 1)
  root <- thin_root(root)
  errors <- root %*% matrix(rnorm(ncol(root) * 1000), ncol(root))
  chosen <- max.col(t(rising * link / 2 + errors), "first")
  scores <- errors[cbind(chosen, seq_along(chosen))] / sqrt(rowSums(root^2))[chosen]
  limit <- quantile(scores, (1 + level) / 2, names = FALSE, na.rm = TRUE)
  min(max(2 * pnorm(limit) - 1, level, na.rm = TRUE), 1 - 1e-9)
}

# A committee has thousands of columns, and as many as the rows give the same covariance.
thin_root <- function(root) {
  root[!is.finite(root)] <- 0
  if (ncol(root) > nrow(root)) symmetric_root(tcrossprod(root)) else root
}

remark_on_optimum <- function(goals, row, space, point, score) {
  means <- goal_means(goals, row, space)
  missed <- unlist(Map(goals, means, names(goals), f = function(goal, mean, name) {
    if (!is_extreme(goal) && shortfall(goal, mean) > 1e-3 * goal$span) {
      paste0(
        "The goal of ", describe_goal(goal), " for ", name, " cannot be met",
        if (length(goals) > 1) " along with the others", ": the nearest is ", signif(mean, 4), "."
      )
    }
  }), use.names = FALSE)
  is_pushing <- length(missed) > 0 || any(vapply(goals, is_extreme, NA))
  edges <- if (is_pushing) edges_met(space, point, score)
  places <- c(
    if (!all(is.na(edges))) paste("at the limit of", list_some(edges[!is.na(edges)], 8)),
    if (anyNA(edges)) "at the rim of the data"
  )
  if (length(missed) > 0) {
    levnet_inform("unmet_goal", paste(missed, collapse = " "))
  }
  for (name in names(space$blocks)) {
    levnet_inform("block", paste0(
      "`", name, "` is taken for a block, and not for a setting: the answer is the mean over its ",
      "values. `at` sets it."
    ))
  }
  aliased <- aliased_products(space$domain, space$fit)
  if (length(aliased) > 0) {
    levnet_inform("aliased", paste0(
      "These runs cannot tell ", list_some(aliased), " from the other terms, so only settings ",
      "that do not depend on that were searched. Add runs that vary one input at a time."
    ))
  }
  if (length(places) > 0) {
    levnet_inform("edge", paste0(
      "The best settings lie on an edge, ", paste(places, collapse = " and "),
      ". Better ones may lie beyond it."
    ))
  }
}

optima_table <- function(rows, bands, goals, order, fit) {
  columns <- do.call(c, unname(lapply(bands, as.list)))
  if (length(bands) > 1) {
    names(columns) <- paste0(names(columns), ".", rep(names(bands), lengths(bands)))
  }
  if (length(goals) > 1) {
    means <- lapply(bands[names(goals)], `[[`, "fit")
    logs <- lapply(Map(log_desirability, goals, means), pmin, 0)
    columns$desirability <- exp(Reduce(`+`, logs) / length(goals))
  }
  table <- variable_rows(c(rows, columns), order)
  # The inputs keep their names, so that the table serves as new data.
  names(table) <- make.unique(names(table))
  structure(table, fit = fit, class = c("levnet_optima", "data.frame"))
}

tidy_answer <- function(x, ...) {
  warn_unused(...)
  as_tidy(variable_rows(x, seq_len(nrow(x))))
}

#' @rdname optimise_inputs
#' @export
tidy.levnet_optima <- function(x, ...) tidy_answer(x, ...)
