#' Plan the first runs
#'
#' Chooses the settings of an experiment before any data exist.
#'
#' * With `model = "linear"` the runs are D-optimal for a plane: they make the confidence region of
#'   its coefficients as small as it can be.
#' * `"quadratic"` adds the squares and the products of the numeric inputs, which is `degree = 2` in
#'   [levnet()].
#' * A formula, such as `~ a * b + I(a^2)`, gives the same for those terms. With `start` it is a
#'   nonlinear model, and the runs are optimal at those guesses of its parameters.
#' * `"space"` spreads the runs over the region, and along each input by itself. This suits networks
#'   and simulators, and assumes no model.
#'
#' An optimal design trusts its model, and may have no more settings than the model has parameters.
#' It could then not show [lack_of_fit()]. So one run goes to the setting farthest from the others,
#' provided that this costs under 1% of the design's efficiency. `checks` asks for such runs at any
#' cost. A message says what the design cannot estimate.
#'
#' The search starts from random designs, so set a seed to repeat it. A plan may have up to 50
#' inputs, 300 parameters and 1,000 runs.
#'
#' @param inputs A named list. Two numbers, as in `c(130, 170)`, are a range. Integers, as in `1:4`,
#'   more than two numbers, text or a factor are the values that are allowed.
#' @param n The number of runs.
#' @param model See above.
#' @param start Named guesses of the parameters of a nonlinear formula.
#' @param constraint As in [optimise_inputs()]. The parts of a mixture have one such as
#'   `~ a + b + c == 1`.
#' @param blocks The number of *blocks*, or the size of each. A block is a set of runs that share
#'   some condition, such as a day or a batch of material. The design keeps their differences from
#'   being taken for effects of the inputs.
#' @param checks The number of runs that are spent on testing the model.
#' @param x,object The result.
#' @param ... Unused.
#' @return A data frame of class `levnet_plan`, in the random order in which to make the runs. With
#'   `blocks` it has the factor `block`, and goes block by block. `autoplot()` draws it.
#' @seealso [suggest_points()] for the runs that follow.
#' @examples
#' set.seed(1)
#' plan_runs(list(heat = c(130, 170), minutes = c(15, 60), catalyst = c("A", "B")), 12)
#' plan_runs(
#'   list(conc = c(0, 10)), 6, ~ top * conc / (half + conc), c(top = 1, half = 2), checks = 2
#' )
#' @export
plan_runs <- function(inputs, n, model = "quadratic", start = NULL, constraint = NULL,
                      blocks = NULL, checks = NULL) {
  local_progress("Planning the runs")
  space <- planned_space(inputs, constraint)
  n <- check_count(n, highest = 1000)
  checks <- if (!is.null(checks)) check_count(checks, 0, n)
  block <- check_blocks(blocks, n, names(inputs))
  candidates <- plan_candidates(space, model)
  criterion_for <- function(block) plan_criterion(model, start, space, candidates, block)
  criterion <- criterion_for(block)
  if (n < criterion$least) {
    levnet_abort("too_few_runs", c(
      "This model needs at least {criterion$least} runs, and {.arg n} is {n}.",
      i = "A few more would show the size of the noise."
    ))
  }
  x <- best_plan(criterion_for, space, candidates, block, checks)
  if (identical(model, "space") && max(block) > 1) {
    x <- deal_to_blocks(space, x, block)
  }
  rows <- tidy_settings(space, x, criterion)[names(inputs)]
  rows$block <- if (max(block) > 1) factor(block)
  notes <- criterion$notes(x)
  if (length(notes) > 0) {
    levnet_inform("plan", paste(notes, collapse = " "))
  }
  rows <- variable_rows(rows, stratified_order(n, block))
  structure(rows, inputs = names(inputs), class = c("levnet_plan", "data.frame"))
}

# As input_space(), from what the user allows.
planned_space <- function(inputs, constraint) {
  is_usable <- function(values) {
    is.atomic(values) && is.null(dim(values)) && !anyNA(values) && length(unique(values)) > 1 &&
      (is_categorical(values) || is.numeric(values) && all(is.finite(values)))
  }
  if (!is.list(inputs) || !rlang::is_dictionaryish(inputs) || !length(inputs) %in% 1:50) {
    abort_argument("inputs", "a named list of up to 50, such as list(heat = c(130, 170))", inputs)
  }
  for (name in names(Filter(Negate(is_usable), inputs))) {
    abort_argument(
      paste0("inputs$", name), "a range, or two or more allowed values", inputs[[name]]
    )
  }
  ranges <- Filter(function(values) is.double(values) && length(values) == 2, inputs)
  levels <- lapply(inputs[!names(inputs) %in% names(ranges)], function(values) {
    values <- unique(unname(values))
    if (is.character(values)) {
      return(in_order(values))
    }
    if (is.factor(values)) droplevels(values) else sort(values)
  })
  space <- list(
    lower = vapply(ranges, min, 0), upper = vapply(ranges, max, 0), levels = levels,
    held = c(lapply(ranges, min), lapply(levels, `[`, 1))
  )
  space$runs <- space_rows(space, rbind(lattice_points(space, 200), random_points(space, 200)))
  space$rules <- constraint_rules(constraint, space)
  space
}

# The block of each run.
check_blocks <- function(blocks, n, names) {
  if (is.null(blocks)) {
    return(rep(1L, n))
  }
  if (!are_counts(blocks, 1) || (if (length(blocks) == 1) blocks > n else sum(blocks) != n)) {
    abort_argument("blocks", paste("a number of blocks, or sizes that add up to", n), blocks)
  }
  if ("block" %in% names) {
    levnet_abort("argument", "With {.arg blocks}, no input may be named {.var block}.")
  }
  if (length(blocks) == 1) sort(rep_len(seq_len(blocks), n)) else rep(seq_along(blocks), blocks)
}

# The ends and the middle of each range, and each level or a few of many.
lattice_values <- function(space) {
  c(lapply(space$lower, function(end) c(0, 0.5, 1)), lapply(space$levels, function(levels) {
    evenly(seq_along(levels), if (is.numeric(levels)) 7 else Inf)
  }))
}

# All their combinations or, if those are `most` or more, a sample.
lattice_points <- function(space, most, corners = FALSE) {
  values <- unname(lattice_values(space))
  ends <- replace(values, seq_along(space$lower), list(0:1))
  values <- if (corners) ends else values
  if (prod(lengths(values)) <= most) {
    return(unname(as.matrix(expand.grid(values))))
  }
  # Half are corners, which a sample of many inputs would otherwise lack.
  draw <- function(own) own[sample.int(length(own), most / 2, TRUE)]
  rbind(bind_columns(lapply(values, draw), most / 2), bind_columns(lapply(ends, draw), most / 2))
}

random_points <- function(space, n) {
  draw_levels(space, matrix(runif(n * length(space$held)), n))
}

# A plane needs only corners, and the centre to test it. A quadratic needs the lattice.
plan_candidates <- function(space, model) {
  count <- planning$candidates
  x <- if (!identical(model, "space")) lattice_points(space, count, identical(model, "linear"))
  x <- rbind(x, if (identical(model, "linear")) replace(x[1, ], seq_along(space$lower), 0.5))
  polynomial <- rlang::is_string(model, c("linear", "quadratic"))
  if (!polynomial || length(space$rules) > 0) {
    x <- rbind(x, random_points(space, count / if (polynomial) 6 else 2))
  }
  x <- lawful_points(space, x)
  if (nrow(x) == 0) {
    levnet_abort("infeasible", "No setting within {.arg inputs} meets the {.arg constraint}.")
  }
  if (length(space$rules) > 0) unique(rbind(x, inner_points(space, x, count / 6))) else x
}

# Settings that were brought within the rules lie on their edge. Metropolis's walk takes `n` of them
# inside, and spreads them evenly. A step along one range is the gap there between two other points.
inner_points <- function(space, x, n) {
  x <- x[sample.int(nrow(x), n, replace = TRUE), , drop = FALSE]
  flat <- replace(space, "rules", list(equalities(space)))
  ranges <- seq_along(space$lower)
  for (j in rep(ranges, planning$sweeps)) {
    show_progress()
    moved <- x
    moved[, j] <- x[, j] + sample(x[, j]) - sample(x[, j])
    within <- moved[, j] >= 0 & moved[, j] <= 1
    moved <- obey_rules(flat, moved)
    stopped <- moved[, ranges, drop = FALSE] %in% 0:1 & moved[, ranges] != x[, ranges]
    taken <- within & rowSums(matrix(stopped, n)) == 0 &
      keeps_rules(space, space_rows(space, moved))
    x[taken, ] <- moved[taken, ]
  }
  x
}

lawful_points <- function(space, x) {
  x <- obey_rules(space, x)
  x <- x[!duplicated(number_settings(round(x, 9))), , drop = FALSE]
  x[keeps_rules(space, space_rows(space, x)), , drop = FALSE]
}

# Numbers that a person can set: to about a thousandth of the range, or three digits if that is
# finer. They get more digits where the model is so steep that the design would suffer.
tidy_settings <- function(space, x, criterion) {
  least <- criterion$value(x) + log(planning$cheap_check)
  for (extra in c(0, 2, 4)) {
    rows <- round_settings(space, x, extra)
    if (criterion$value(space_points(space, rows)) >= least) {
      return(rows)
    }
  }
  space_rows(space, x)
}

# A run that rounding would take past a rule stays as it is.
round_settings <- function(space, x, extra) {
  rows <- rounded <- space_rows(space, x)
  for (name in names(space$lower)) {
    places <- function(size) 2 + extra - floor(log10(size))
    digits <- places(space$upper[[name]] - space$lower[[name]])
    values <- round(rows[[name]], pmax(digits, places(abs(rows[[name]]) + 1e-9 / 10^digits)))
    values[abs(values) < 1e-4 / 10^digits] <- 0
    rounded[[name]] <- pmin(pmax(values, space$lower[[name]]), space$upper[[name]])
  }
  lawful <- keeps_rules(space, rounded)
  rows[lawful, ] <- rounded[lawful, ]
  rows
}

#' @rdname plan_runs
#' @export
tidy.levnet_plan <- function(x, ...) tidy_answer(x, ...)
