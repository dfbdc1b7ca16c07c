#' The input that gives a response
#'
#' Reads a model backwards: which concentration does this reading mean, or which dose gives that
#' effect? The estimate is where the model's mean equals `y`. The interval is the stretch of the
#' input around it in which the band of [predict()] holds `y`, so it need not be symmetric.
#'
#' Every solution within the input's range in the data gets a row, with the `status` `"ok"`. For a
#' reading that has none there, the `status` says whether the input lies `"below"` or `"above"` that
#' range. The curve is then followed on, for as far again as the range is wide, and while it keeps
#' its direction. If it still does not reach the reading, the estimate is `NA`, with a warning. A
#' limit may lie outside the data. It is infinite if the band never lets go of the reading on that
#' side, as on the flat end of a curve. A formula that runs in R is not followed past 0 if its input
#' never was, nor farther than about 17 times the input's range.
#'
#' @param fit A fit from [levnet()] or [levnls()], with or without groups, or a [committee()].
#' @param y Readings, on the scale of the mean: that of the formula's left side, and for two classes
#'   a probability. They may have names.
#' @param solve_for The name of a numeric input. It can be left out if there is only one.
#' @param at Named values for the other inputs. Any that are left out are held at their median or
#'   their commonest level, and a message says so.
#' @param interval Use `"prediction"` if `y` was measured, and so has noise of its own. Use
#'   `"confidence"` if it is an exact level of the mean, such as half of the effect. That is the
#'   default for a binomial fit.
#' @param level The level of the interval.
#' @param replicates How many measurements each reading is the mean of. For a proportion, the
#'   number of its trials.
#' @param weights The weight of one such measurement: a number, one for each reading, or a one-sided
#'   formula in the inputs. By default, the fit's own `weights` if they are a function of the inputs
#'   or of the response. Counts take none.
#' @param x,object The result.
#' @param ... Unused.
#' @return A data frame of class `levnet_inverse`, with a row for each solution: `y`, `estimate`,
#'   `lower`, `upper`, `status` and any `name`, which also names the row. `autoplot()` draws the
#'   readings on the curve. With groups it is a plain data frame, and their variables come first.
#' @examples
#' assay <- levnls(density ~ SSlogis(log(conc), top, middle, width), subset(DNase, Run == 1))
#' inverse_predict(assay, c(0.4, 1.1), replicates = 2)
#' autoplot(inverse_predict(assay, 1.1))
#' @export
inverse_predict <- function(fit, y, solve_for = NULL, at = NULL,
                            interval = c("prediction", "confidence", "none"), level = 0.95,
                            replicates = 1, weights = NULL) {
  local_progress("Inverting")
  request <- check_readings(y, replicates)
  request$interval <- if (!missing(interval)) {
    check_choice(interval, c("prediction", "confidence", "none"))
  }
  if (is.numeric(weights) && length(weights) > 1) {
    if (length(weights) != length(y) || !all(is.finite(weights) & weights > 0 | is.na(y))) {
      abort_argument("weights", "one number, or a positive one for each reading", weights)
    }
    request$shares <- as.double(weights)
    weights <- 1
  }
  request <- c(request, list(
    level = check_fraction(level), weights = weights, counted = !missing(replicates)
  ))
  answer <- function(one) inverse_table(input_line(open_fit(one), solve_for, at), request)
  if (inherits(fit, "levnls_list")) stack_groups(fit, answer) else answer(fit)
}

check_readings <- function(y, replicates) {
  if (!is.numeric(y) && !(is.logical(y) && all(is.na(y))) || length(y) > 1e4) {
    abort_argument("y", "up to 10,000 numbers", y)
  }
  if (!are_counts(replicates, 1) || !length(replicates) %in% c(1, length(y))) {
    abort_argument("replicates", "a count of at least 1, or one for each reading", replicates)
  }
  list(
    y = as.double(read_integer64(y)), replicates = rep_len(replicates, length(y)), names = names(y)
  )
}

# The line along one input through the `held` settings: its `name`, its `values` in the data, and
# the `rows` at some points.
input_line <- function(fit, solve_for, at) {
  require_one_output(fit)
  at <- check_settings(at, fit)
  inputs <- training_inputs(fit)
  movable <- settable_inputs(fit)
  free <- setdiff(movable, c(categorical_inputs(fit), names(at)))
  if (length(free) == 0) {
    levnet_abort("argument", "The model has no numeric input left to solve for.")
  }
  name <- solve_for %||% free
  if (!rlang::is_string(name) || !name %in% free) {
    expected <- paste("the name of one numeric input that is not in `at`:", list_some(free, 12))
    abort_argument("solve_for", expected, solve_for)
  }
  held <- held_settings(fit, at)
  inform_held(held[setdiff(movable, c(name, names(at)))])
  rows <- function(x) settings_table(held, setNames(list(as_like(x, inputs[[name]])), name))
  list(
    fit = ready_for_intervals(fit), name = name, values = as.numeric(inputs[[name]]), rows = rows
  )
}

# A function from points on the line, and the replicates at each, to the band there.
line_band <- function(line, request) {
  fit <- line$fit
  if (request$interval == "prediction" && is_counts(likelihood_of(fit))) {
    return(function(x, replicates) count_band(fit, line$rows(x), replicates, request$level))
  }
  trials <- if (is_shares(likelihood_of(fit))) 1
  weights_at <- function(rows) {
    observation_weights(fit, rows, model_inputs(fit, rows), request$weights %||% trials)
  }
  if (request$interval == "prediction") {
    if (is.numeric(request$weights)) check_amount(request$weights, "weights")
    weights_at(line$rows(line$values[1]))
  }
  function(x, replicates) {
    # Far from the data, the model and its terms may be undefined.
    predicted <- suppressWarnings(predict(
      fit, line$rows(x), type = "response", interval = request$interval, level = request$level,
      weights = if (request$interval == "prediction") weights_at(line$rows(x)) * replicates,
      conditional = FALSE
    ))
    data.frame(predicted, row.names = NULL)
  }
}

# A weight does not narrow the distribution of one count, as replicates do that of their mean.
count_band <- function(fit, rows, replicates, level) {
  link <- suppressWarnings(
    predict(fit, rows, FALSE, "confidence", level, type = "link", conditional = FALSE)
  )
  link <- data.frame(link, row.names = NULL)
  likelihood <- as_mean_of_counts(likelihood_of(fit))
  limits <- suppressWarnings(
    observation_limits(likelihood, link$fit, link, family_noise(fit, replicates), level)
  )
  data.frame(fit = inverse_link(likelihood, link$fit), limits)
}

inverse_table <- function(line, request) {
  is_level <- is_shares(likelihood_of(line$fit)) && !request$counted
  request$interval <- request$interval %||% if (is_level) "confidence" else "prediction"
  if (!is_counts(likelihood_of(line$fit))) {
    request$replicates <- request$replicates * request[["shares"]] %||% 1
  }
  found <- line_solutions(line, request$y)
  limits <- matrix(NA_real_, nrow(found), 2)
  solved <- which(!is.na(found$estimate))
  if (request$interval != "none" && length(solved) > 0) {
    owners <- found$reading[solved]
    band <- line_band(line, request)
    estimates <- found$estimate[solved]
    limits[solved, ] <- widening_search(line, any(found$status[solved] != "ok"), function(grid) {
      band_crossings(band, grid, estimates, request$y[owners], request$replicates[owners])
    })
  }
  # The status has spoken of the others.
  within <- which(found$status == "ok")
  if (request$interval != "none" && length(within) > 0) {
    rows <- line$rows(found$estimate[within])
    inputs <- model_inputs(line$fit, rows)
    warn_extrapolation(place_rows(line$fit, rows, inputs), as.character(within))
  }
  as_input <- function(x) as_like(x, line$rows(0)[[line$name]])
  table <- data.frame(
    y = request$y[found$reading], estimate = as_input(found$estimate),
    lower = as_input(limits[, 1]), upper = as_input(limits[, 2]), status = found$status
  )
  table$name <- request[["names"]][found$reading]
  row.names(table) <- if (!is.null(table$name)) make.unique(paste(table$name))
  structure(table, line = line, request = request, class = c("levnet_inverse", "data.frame"))
}

# The limits that `crossings` finds on a grid, which leaves the data only on a side that is still
# open, or if an estimate lies `beyond` them. A side stays open where the model fails.
widening_search <- function(line, beyond, crossings) {
  grid <- sort(c(range_grid(line$values), if (beyond) unlist(onward_grids(line))))
  limits <- crossings(grid)
  stages <- line_stages(line)
  for (side in 1:2) {
    for (points in stages[[side]]) {
      if (!any(is.infinite(limits[, side]))) break
      wider <- unless_refused(crossings(sort(unique(c(grid, points)))))
      if (is.null(wider)) break
      limits[, side] <- wider[, side]
    }
  }
  limits
}

line_stages <- function(line) {
  outer_grids(line$values, is_nls(line$fit) && is.null(model_inputs(line$fit)$tape))
}

# For each side, points that lead away from the data for as far as their range is wide, and end
# where the curve fails or turns.
onward_grids <- function(line) {
  ends <- range(line$values)
  inner <- ends + c(1, -1) * 1e-3 * diff(ends)
  Map(line_stages(line), ends, inner, f = function(stages, end, inner) {
    points <- unique(stages[[2]][abs(stages[[2]] - end) <= diff(ends)])
    points <- points[order(abs(points - end))]
    means <- unless_refused(suppressWarnings(mean_at(line$fit, line$rows(c(inner, end, points)))))
    steps <- diff(c(means, NA, NA))
    points[seq_len(sum(cumprod((is.finite(steps) & steps * sign(steps[1]) >= 0)[-1])))]
  })
}

# The side of the data's range on which each of those readings lies. A curve that turns has none.
outer_status <- function(means, y) {
  means <- means[is.finite(means)]
  ends <- means[c(1, length(means))]
  side <- c("below", "above")[1 + (abs(y - ends[2]) < abs(y - ends[1]))]
  replace(side, !isTRUE(abs(diff(ends)) > diff(range(means)) / 2), NA)
}

# At least a row for each reading, in their order.
line_solutions <- function(line, y) {
  curve <- function(x) mean_at(line$fit, line$rows(x))
  grid <- range_grid(line$values)
  found <- curve_crossings(curve, grid, y)
  found$status <- rep("ok", nrow(found))
  missed <- setdiff(seq_along(y), found$reading)
  status <- outer_status(curve(grid), y)
  onward <- if (!all(is.na(status[missed]))) onward_grids(line)
  for (side in seq_along(onward)) {
    own <- missed[status[missed] %in% c("below", "above")[side]]
    more <- curve_crossings(curve, sort(c(range(grid)[side], onward[[side]])), y[own])
    more <- more[!duplicated(more$reading), ]
    more$reading <- own[more$reading]
    found <- rbind(found, cbind(more, status = status[more$reading]))
  }
  missed <- setdiff(missed, found$reading)
  unsolved <- y[missed][!is.na(y[missed])]
  if (length(unsolved) > 0) {
    levnet_warn("no_solution", c(
      "There is no solution for y = {list_some(signif(unsolved, 4))}, so the estimate is NA.",
      i = "Over the data's range of {.var {line$name}}, the model runs from
           {paste(signif(range(curve(grid), finite = TRUE), 4), collapse = ' to ')}."
    ))
  }
  found <- rbind(found, data.frame(
    reading = missed, estimate = NA_real_ * missed, status = status[missed]
  ))
  found[order(found$reading, found$estimate), ]
}

#' @rdname inverse_predict
#' @export
tidy.levnet_inverse <- function(x, ...) tidy_answer(x, ...)

#' @export
print.levnet_inverse <- function(x, ...) {
  print(structure(x[names(x) != "name"], class = "data.frame"), ...)
  invisible(x)
}
