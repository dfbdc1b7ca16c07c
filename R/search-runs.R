# The search of a dynamic model. A recipe is a set of lags, a size, and the `steps` of the runs that
# are fitted: 1 fits one step ahead, and more is multiple shooting. Each recipe is fitted without
# each stretch of time in turn, and is judged by its error there at the horizon.

run_rules <- list(
  folds = 5, # fewer than for independent rows, since a stretch must outlast the process's memory
  sample_rows = 4000, # in as many stretches as folds, tell recipes apart
  shot = 16, # steps, between one and the whole run, which is hard to fit from afar
  sizes = c(4L, 2L, 8L), # the first chooses the lags
  steepness = c(0.1, 1.5), # of a new unit: feedback makes a steep one erratic
  escape = 3, # half-ranges from the response's middle: a run that goes farther has diverged
  unit_price = 0.05, # of the log squared error, which a network must gain on a linear model
  finalists = 3, # recipes, if they are within
  margin = 0.3 # this of the best
)

# For a large log, stretches that are evenly spread over it.
sampled_log <- function(log) {
  n <- length(log$y)
  if (n <= run_rules$sample_rows) {
    return(log)
  }
  width <- run_rules$sample_rows / run_rules$folds
  firsts <- round(seq(0, n - width, length.out = run_rules$folds))
  log_rows(log, c(outer(seq_len(width), firsts, `+`)))
}

# The rows that every one of the `sets` of lags can predict, as a table for each.
shared_tables <- function(log, sets) {
  all <- lapply(do.call(Map, c(list(c), sets)), function(lags) sort(unique(lags)))
  table <- require_rows(lag_table(log, all))
  keys <- function(lags) do.call(paste, lag_columns(lags, log$term))
  lapply(sets, function(lags) {
    x <- keep_columns(table$x, c(TRUE, keys(all) %in% keys(lags)))
    c(replace(table, "x", list(x)), list(lags = lags))
  })
}

# Each table gets a `probe`: the same inputs backwards in time, which are like the training ones and
# were not fitted.
probed_tables <- function(log, sets) {
  backwards <- bridged(log)
  fields <- c("y", "u", "stretch")
  backwards[fields] <- lapply(backwards[fields], take, rev(seq_along(log$y)))
  Map(shared_tables(log, sets), shared_tables(backwards, sets), f = function(table, probe) {
    c(table, list(probe = probe))
  })
}

# Each row's stretch of time. The stretches hold equal numbers of responses.
time_folds <- function(table) {
  measured <- cumsum(!is.na(table$y))
  pmax(ceiling(run_rules$folds * measured / max(measured)), 1)
}

table_recursion <- function(table, size) recursion_predictor(ncol(table$x), size, table$lags[[1]])

# The problem of fitting the `used` rows of a table in runs of `steps`. With no output of its own to
# feed back, a recursion is a plain network.
run_problem <- function(table, size, steps, used, task) {
  recursion <- table_recursion(table, size)
  used <- used & !is.na(table$y)
  part <- list(
    x = in_runs(table, recursion$lags, steps), y = replace(table$y, !used, 0), weights = 1 * used
  )
  if (anyNA(part$x)) recursion$kind <- "recursion" else part <- lapply(part, take_used, used)
  problem <- scouting_problem(recursion, part, task$decay, task$control$threads)
  problem$solver$tolerance <- task$roughness * task$control$tolerance
  problem$solver$max_iterations <- min(task$control$max_iterations, policy$brief_iterations)
  problem$deadline <- task$deadline
  problem
}

# One step ahead, a linear model is lm()'s.
run_penalty <- function(problem, steps) {
  strategy <- if (is.numeric(problem$decay)) {
    "fixed"
  } else if (problem$predictor$size == 0 && steps == 1) {
    "none"
  } else {
    if (problem$decay == "auto") "layers" else problem$decay
  }
  network_penalty(strategy, problem, problem$predictor)
}

# How far a model's free runs go from the middle of the responses, in half-ranges: on the training
# inputs, on the probe's, and at the end of runs that set out from far above and far below.
run_reach <- function(table, recursion, theta) {
  ends <- range(table$y, na.rm = TRUE)
  runs <- lapply(list(table, table$probe), in_runs, recursion$lags, Inf)
  outputs <- unlist(lapply(runs, engine_run, recursion = recursion, thetas = theta))
  own <- feedback_weights(recursion)
  for (far in if (recursion$size > 0) mean(ends) + c(-1, 1) * run_rules$escape * diff(ends) / 2) {
    x <- runs[[1]]
    x[, own] <- 0 * x[, own] + far
    outputs <- c(outputs, engine_run(recursion, x, theta)[which.max(table$places)])
  }
  max(range_ratios(outputs, ends), if (anyNA(outputs)) Inf, na.rm = TRUE)
}

# The minimum that a `start` leads to, which is `sound` unless it diverges. A network that does is
# fitted again, with the feedback of its linear part held where it began.
descend_run <- function(table, start, steps, used, task) {
  problem <- run_problem(table, start$size, steps, used, task)
  penalty <- run_penalty(problem, steps)
  if (identical(steps, start$steps)) {
    penalty$decay <- start$decays
  }
  descend <- function(recursion) {
    end <- engine_descend(problem, recursion, cbind(start$theta), list(penalty))
    theta <- end$theta[[1]]
    sound <- end$stop != "not_finite" && (start$size == 0 && steps == 1 ||
      pole_radius(recursion, theta) <= task$radius && run_reach(table, recursion, theta) <= task$reach)
    list(size = start$size, steps = steps, theta = theta, decays = end$decays[[1]], sound = sound)
  }
  minimum <- descend(problem$predictor)
  if (minimum$sound || start$size == 0) {
    return(minimum)
  }
  held <- seq_along(start$theta) %in% feedback_weights(problem$predictor)
  penalty$group[held] <- 0L
  box <- list(lower = ifelse(held, start$theta, -Inf), upper = ifelse(held, start$theta, Inf))
  descend(replace(problem$predictor, "box", list(box)))
}

linear_start <- function(table) list(size = 0L, theta = numeric(ncol(table$x)))

# A task is what a search is asked: the `specification`, with the `sets` of lags, their `tables` and
# `folds`. A process that drifts or grows needs a model that does, so the limits of `radius` and
# `reach` are never tighter than the linear model of one step needs.
new_task <- function(log, specification, sets) {
  tables <- probed_tables(sampled_log(log), sets)
  task <- c(specification, list(sets = sets, tables = tables, folds = time_folds(tables[[1]])))
  task$roughness <- policy$roughness[1]
  linear <- table_recursion(tables[[1]], 0L)
  theta <- descend_run(tables[[1]], linear_start(tables[[1]]), 1, TRUE, task)$theta
  c(task, list(
    radius = max(pole_radius(linear, theta), 1),
    reach = max(2 * run_reach(tables[[1]], linear, theta), run_rules$escape)
  ))
}

# A linear minimum with random units that do not yet move it.
with_units <- function(linear, table, size) {
  network <- table_recursion(table, size)
  x <- replace(table$x, is.na(table$x), 0)
  outward <- rbind(rnorm(size, sd = policy$output_spread))
  theta <- c(pack_networks(network, draw_units(size, network, x, run_rules$steepness), outward, 1))
  list(size = size, theta = replace(theta, seq_along(linear$theta), linear$theta))
}

# The minima for ever longer runs, each from the last that was sound.
lengthen_runs <- function(table, start, used, task) {
  minima <- list()
  for (steps in unique(pmin(c(1, run_rules$shot, Inf), task$horizon))) {
    minimum <- descend_run(table, start, if (length(table$lags[[1]]) > 0) steps else 1, used, task)
    start <- if (minimum$sound) minimum else start
    minima <- c(minima, list(minimum))
  }
  minima
}

# A trial is a recipe's minimum in each fold. It has the mean squared `errors` of the folds, where
# one that diverged is replaced by the `fallback` trial's.
new_trial <- function(minima, set, task, fallback = NULL) {
  table <- task$tables[[set]]
  trial <- c(minima[[1]][c("size", "steps")], list(
    set = set, sound = vapply(minima, `[[`, NA, "sound"), minima = minima
  ))
  if (!is.null(fallback)) {
    trial$minima[!trial$sound] <- fallback$minima[!trial$sound]
  }
  errors <- table$y - held_out_runs(table, trial$minima, task$folds, task$horizon)
  errors[!is.finite(errors) & !is.na(table$y)] <- Inf
  trial$errors <- c(tapply(errors^2, task$folds, mean, na.rm = TRUE))
  trial
}

# A column for each of the `horizons`, with each row's output from the minimum that did not see it.
held_out_runs <- function(table, minima, folds, horizons) {
  outputs <- matrix(NA_real_, length(folds), length(horizons))
  for (k in seq_along(minima)) {
    recursion <- table_recursion(table, minima[[k]]$size)
    outputs[folds == k, ] <- outputs_at(recursion, table, minima[[k]]$theta, horizons, folds == k)
  }
  outputs
}

trial_scores <- function(trials) {
  vapply(trials, FUN.VALUE = 0, function(trial) {
    error <- log(mean(trial$errors) + policy$exact_share)
    if (any(trial$sound)) error + run_rules$unit_price * (trial$size > 0) else Inf
  })
}

# The trials of one size on one set of lags. A network is grown from the linear model of one step,
# and again from that of the whole run, whose minimum is often another.
size_trials <- function(set, size, task, linear = NULL) {
  table <- task$tables[[set]]
  best <- linear[which.min(trial_scores(linear))][1][[1]]
  by_fold <- lapply(seq_len(max(task$folds)), function(k) {
    used <- task$folds != k
    if (size == 0) {
      return(lengthen_runs(table, linear_start(table), used, task))
    }
    grown <- function(trial) with_units(trial$minima[[k]], table, size)
    last <- linear[[length(linear)]]
    c(
      lengthen_runs(table, grown(linear[[1]]), used, task),
      if (last$steps > 1) list(descend_run(table, grown(best), last$steps, used, task))
    )
  })
  lapply(do.call(Map, c(list(list), by_fold)), new_trial, set, task, best)
}

# All the trials. Every set of lags gets the first size, and the best of them the others.
search_runs <- function(task) {
  sets <- seq_along(task$tables)
  linear <- lapply(sets, size_trials, 0L, task)
  trials <- unlist(linear, recursive = FALSE)
  sizes <- setdiff(task$size %||% run_rules$sizes, 0)
  report <- progress_bar(task$control$progress)("Fitting runs", length(sizes) + length(sets) - 1)
  done <- 0
  for (size in sizes) {
    for (set in sets) {
      count <- count_parameters(table_recursion(task$tables[[set]], size))
      wanted <- !is.null(task$size) || count <= min(policy$most_parameters, length(task$folds))
      if (wanted && (!has_passed(task$deadline) || !is.null(task$size) && done == 0)) {
        trials <- c(trials, size_trials(set, size, task, linear[[set]]))
      }
      done <- done + 1
      if (!is.null(report)) report(done)
    }
    networks <- Filter(function(trial) trial$size > 0, trials)
    sets <- c(networks[which.min(trial_scores(networks))][1][[1]]$set, sets)[1]
  }
  trials
}

# The best trials on the best one's lags, each with the `finals` that its folds lead to on all rows.
final_trials <- function(trials, task) {
  scores <- trial_scores(trials)
  asked <- vapply(trials, function(trial) trial$size %in% (task$size %||% trial$size), NA)
  chosen <- list()
  for (k in order(!asked, scores)) {
    trial <- trials[[k]]
    leader <- if (length(chosen) > 0) chosen[[1]]
    close <- is.null(leader) ||
      asked[k] && trial$set == leader$set && scores[k] < leader$score + run_rules$margin
    if (close && length(chosen) < run_rules$finalists) {
      starts <- utils::head(trial$minima[trial$sound], if (trial$size == 0) 1 else Inf)
      finals <- lapply(starts, descend_run, table = task$tables[[trial$set]], trial$steps, TRUE, task)
      trial[c("finals", "score", "number")] <- list(Filter(function(own) own$sound, finals), scores[k], k)
      chosen <- c(chosen, if (length(trial$finals) > 0) list(trial))
    }
  }
  chosen
}

# The finals' average on new inputs is the best guess at the truth there, so the one nearest to it
# is the likeliest to be right. Returns its number among the first trial's.
most_typical <- function(chosen, task) {
  table <- task$tables[[chosen[[1]]$set]]
  finals <- unlist(lapply(chosen, `[[`, "finals"), recursive = FALSE)
  runs <- do.call(cbind, lapply(finals, function(one) {
    run_outputs(table_recursion(table, one$size), table$probe, one$theta, task$horizon)
  }))
  which.min(colMeans((runs - rowMeans(runs))^2)[seq_along(chosen[[1]]$finals)])
}
