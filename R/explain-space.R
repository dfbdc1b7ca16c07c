# The settings that the inputs may take. Inside, a setting is a row of `x`: each free number as a
# share of its range, and then the number of each free category's level.

settable_inputs <- function(fit) {
  require_own_rows(fit, "No input can be moved by itself")
  single <- Filter(function(values) is.atomic(values) && NCOL(values) == 1, training_inputs(fit))
  moving <- all.vars(as.expression(coordinate_expressions(fit)))
  intersect(intersect(names(single), measured_inputs(fit)), moving)
}

mean_at <- function(fit, rows) {
  outputs <- suppressWarnings(model_values(fit, model_inputs(fit, rows)))
  as.vector(inverse_link(likelihood_of(fit), unname(outputs)))
}

input_space <- function(fit, lower = NULL, upper = NULL, at = NULL, constraint = NULL,
                        whole = NULL) {
  inputs <- training_inputs(fit)
  at <- check_settings(at, fit)
  blocks <- block_inputs(fit, names(at))
  free <- setdiff(settable_inputs(fit), c(names(at), names(blocks)))
  if (length(free) == 0) {
    levnet_abort("argument", "No input is left to vary.")
  }
  lower <- check_settings(lower, fit, "lower")
  upper <- check_settings(upper, fit, "upper")
  bounded <- union(names(lower), names(upper))
  numbers <- setdiff(free, categorical_inputs(fit))
  if (!all(bounded %in% numbers)) {
    levnet_abort(
      "argument", "{.var {setdiff(bounded, numbers)}} {?is/are} held or a category: give no bounds."
    )
  }
  # A number that took two values may be a dummy, unless it has bounds.
  numbers <- Filter(function(name) name %in% bounded || length(unique(inputs[[name]])) > 2, numbers)
  whole <- intersect(check_whole(whole, inputs), numbers)
  space <- c(space_bounds(inputs[numbers], lower, upper, whole), list(
    whole = match(whole, numbers), blocks = blocks, runs = inputs,
    fit = fit, held = held_settings(fit, at), domain = fit_domain(fit),
    levels = lapply(inputs[setdiff(free, numbers)], function(values) sort(unique(values)))
  ))
  space$rules <- c(
    flat_rules(inputs, numbers, fit), alias_rules(space$domain, fit),
    constraint_rules(constraint, space)
  )
  space
}

check_whole <- function(whole, inputs) {
  numbers <- names(Filter(is.numeric, inputs))
  if (!is.null(whole) && !isFALSE(whole) && !(is.character(whole) && all(whole %in% numbers))) {
    abort_argument("whole", paste("FALSE, or names among", list_some(numbers, 12)), whole)
  }
  whole %||% names(Filter(function(values) is.integer(values) && is.numeric(values), inputs))
}

# The values of any input that is named as plan_runs() names its blocks, unless it is `set`.
block_inputs <- function(fit, set = NULL) {
  names <- setdiff(grep("^blocks?$", input_names(fit), ignore.case = TRUE, value = TRUE), set)
  lapply(training_inputs(fit)[utils::head(names, 1)], function(values) sort(unique(values)))
}

# The mean of compute(fit, rows) with the rows in each of the `blocks`.
mean_over_blocks <- function(fit, rows, blocks, compute) {
  if (length(blocks) == 0) {
    return(compute(fit, rows))
  }
  mean_over(seq_along(blocks[[1]]), function(k) {
    compute(fit, replace(rows, names(blocks), list(rep(blocks[[1]][k], nrow(rows)))))
  })
}

# The domain ends well within a range beyond the data, so no bound need lie farther out.
space_bounds <- function(inputs, lower, upper, whole) {
  limits <- function(given, end) {
    vapply(names(inputs), function(name) as.numeric(given[[name]] %||% end(inputs[[name]])), 0)
  }
  least <- limits(NULL, min)
  most <- limits(NULL, max)
  bounds <- list(
    lower = pmax(limits(lower, min), 2 * least - most),
    upper = pmin(limits(upper, max), 2 * most - least)
  )
  bounds$lower[whole] <- ceiling(bounds$lower[whole])
  bounds$upper[whole] <- floor(bounds$upper[whole])
  crossed <- names(which(bounds$lower > bounds$upper))
  if (length(crossed) > 0) {
    levnet_abort("bounds", "The bounds leave no room for {.var {crossed}} near the data.")
  }
  bounds
}

space_rows <- function(space, x) {
  numbers <- seq_along(space$lower)
  columns <- c(
    lapply(setNames(numbers, names(space$lower)), function(j) {
      values <- (1 - x[, j]) * space$lower[[j]] + x[, j] * space$upper[[j]]
      values <- if (j %in% space$whole) signif(round(values, 10), 13) else values
      as_like(values, space$held[[names(space$lower)[j]]])
    }),
    Map(function(levels, j) levels[x[, j]], space$levels, length(numbers) + seq_along(space$levels))
  )
  settings_table(space$held, columns, nrow(x))
}

# The same for the user: with no rounding error in a whole number, and no block.
shown_settings <- function(space, rows) {
  for (name in names(space$lower)[space$whole]) {
    rows[[name]] <- as.vector(round(rows[[name]]), typeof(space$held[[name]]))
  }
  rows[setdiff(names(rows), names(space$blocks))]
}

space_points <- function(space, rows) {
  spans <- pmax(space$upper - space$lower, .Machine$double.xmin)
  bind_columns(n = nrow(rows), c(
    Map(function(x, low, by) (as.numeric(x) - low) / by, rows[names(spans)], space$lower, spans),
    Map(match, rows[names(space$levels)], space$levels)
  ))
}

# The root mean square of the gaps from each row of `x` to a `point`. Another level is a whole gap.
space_distances <- function(space, x, point) {
  gaps <- abs(t(x) - point)
  stepped <- seq_along(point) > length(space$lower)
  gaps[stepped, ] <- gaps[stepped, ] > 0
  sqrt(colMeans(gaps^2))
}

# Runs, blends of two, the box and its faces, all brought within the rules.
sample_space <- function(space, n) {
  runs <- space_points(space, space$runs)
  pick <- function() runs[sample.int(nrow(runs), n, replace = TRUE), , drop = FALSE]
  numbers <- seq_along(space$lower)
  blends <- box <- pick()
  blends[, numbers] <- blends[, numbers] + runif(n, -0.3, 0.7) * (pick() - blends)[, numbers]
  box[, numbers] <- runif(n * length(numbers), -0.15, 1.15)
  box <- draw_levels(space, box)
  obey_rules(space, rbind(runs[evenly(seq_len(nrow(runs)), n), , drop = FALSE], blends, box))
}

draw_levels <- function(space, x, chance = 1) {
  for (k in seq_along(space$levels)) {
    rows <- which(runif(nrow(x)) < chance)
    x[rows, length(space$lower) + k] <- sample.int(length(space$levels[[k]]), length(rows), TRUE)
  }
  x
}

is_in_domain <- function(space, rows) {
  inside <- function(fit, rows) (locate_rows(fit, rows, space$domain)$remoteness <= 1) %in% TRUE
  mean_over_blocks(space$fit, rows, space$blocks, inside) > 0
}

# The distinct rows of `x` that keep the rules and lie among the data.
allowed_points <- function(space, x) {
  x <- unique(x[complete.cases(x), , drop = FALSE])
  rows <- space_rows(space, x)
  x <- x[keeps_rules(space, rows) & is_in_domain(space, rows), , drop = FALSE]
  if (nrow(x) == 0) {
    levnet_abort("infeasible", c(
      "No setting that lies among the data meets {.arg at}, the bounds and the {.arg constraint}.",
      i = "Loosen them. {.fn in_domain} tells which settings lie among the data."
    ))
  }
  x
}
