# One minimum of a dynamic model, on some rows of a table from shared_tables(). A minimum has its
# `size`, the `steps` of the runs that it was fitted to, its `theta` and its `decays`. One step is
# ordinary least squares on the lagged columns, and more is multiple shooting.

table_recursion <- function(table, size) recursion_predictor(ncol(table$x), size, table$lags[[1]])

# A run starts afresh after the rows that are not `used`, or later rows would pin its course through
# them. With no output of its own to feed back, a recursion is a plain network.
run_problem <- function(table, size, steps, used, task) {
  recursion <- table_recursion(table, size)
  x <- in_runs(restarted(table, which(diff(used) > 0) + 1), recursion$lags, steps)
  used <- used & !is.na(table$y)
  part <- list(x = x, y = replace(table$y, !used, 0), weights = 1 * used)
  if (anyNA(x)) {
    recursion$kind <- "recursion"
  } else {
    part <- lapply(part, take_used, used)
  }
  problem <- scouting_problem(recursion, part, task$decay, task$control$threads)
  problem$solver$tolerance <- task$roughness * task$control$tolerance
  problem$solver$max_iterations <- min(task$control$max_iterations, policy$brief_iterations)
  problem$deadline <- task$deadline
  problem
}

# One step ahead, a linear model is lm()'s. A `start` from runs of the same length keeps its decays.
run_penalty <- function(problem, steps, start) {
  strategy <- if (is.numeric(problem$decay)) {
    "fixed"
  } else if (problem$decay != "auto") {
    problem$decay
  } else {
    if (start$size == 0 && steps == 1) "none" else "layers"
  }
  penalty <- network_penalty(strategy, problem, problem$predictor)
  if (identical(steps, start$steps)) replace(penalty, "decay", list(start$decays)) else penalty
}

# What to give the core for one descent. If `held`, the feedback of the linear part stays put.
run_descent <- function(table, start, steps, used, task, held) {
  problem <- run_problem(table, start$size, steps, used, task)
  penalty <- run_penalty(problem, steps, start)
  if (held) {
    own <- seq_along(start$theta) %in% feedback_weights(problem$predictor)
    penalty$group[own] <- 0L
    problem$predictor$box <-
      list(lower = ifelse(own, start$theta, -Inf), upper = ifelse(own, start$theta, Inf))
  }
  list(problem = problem, start = start$theta, penalty = penalty)
}

# The minima that some `starts` lead to, each on its own `used` rows. One is `sound` unless it
# diverges. A network that does is fitted again, with the feedback of its linear part held.
descend_runs <- function(table, starts, steps, used, task, held = FALSE) {
  descents <- Map(run_descent, list(table), starts, steps, used, list(task), held)
  ends <- engine_descend_each(descents, task$control$threads, task$report)
  minimum <- function(start, theta, decays, stop) {
    # The linear model of one step is there to fall back on.
    sound <- start$size == 0 && steps == 1 ||
      stop != "not_finite" && !diverges(table, table_recursion(table, start$size), theta, task)
    list(size = start$size, steps = steps, theta = theta, decays = decays, sound = sound)
  }
  minima <- Map(minimum, starts, ends$theta, ends$decays, ends$stop)
  again <- !held & vapply(minima, function(own) !own$sound && own$size > 0, NA)
  if (any(again)) {
    used <- rep_len(used, length(starts))[again]
    minima[again] <- descend_runs(table, starts[again], steps, used, task, TRUE)
  }
  minima
}

are_sound <- function(minima) vapply(minima, `[[`, NA, "sound")

linear_start <- function(table) list(size = 0L, theta = numeric(ncol(table$x)))

# A linear minimum with random units that do not yet move it.
with_units <- function(linear, table, size) {
  network <- table_recursion(table, size)
  units <- draw_units(size, network, replace(table$x, is.na(table$x), 0), run_rules$steepness)
  theta <- c(pack_networks(network, units, rbind(rnorm(size, sd = policy$output_spread)), 1))
  list(size = size, theta = replace(theta, seq_along(linear$theta), linear$theta))
}

# The minima for ever longer runs, each from the last that was sound.
lengthen_runs <- function(table, starts, used, task) {
  ladder <- if (length(table$lags[[1]]) > 0) pmin(c(1, run_rules$shot, Inf), task$horizon) else 1
  lapply(unique(ladder), function(steps) {
    minima <- descend_runs(table, starts, steps, used, task)
    starts[are_sound(minima)] <<- minima[are_sound(minima)]
    minima
  })
}
