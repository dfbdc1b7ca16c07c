# The search of a dynamic model. A recipe is a set of lags, a size and a length of run. It is fitted
# without each stretch of time in turn, and is judged by its error there at the horizon.

run_rules <- list(
  folds = 5, # fewer than for independent rows, since a stretch must outlast the process's memory
  sample_rows = 4000, # in as many stretches as folds, tell recipes apart
  shot = 16, # steps, between one and the whole run, which is hard to fit from afar
  sizes = c(4L, 2L, 8L), # the first chooses the lags
  steepness = c(0.1, 1.5), # of a new unit: feedback makes a steep one erratic
  unit_price = 0.05, # of the log squared error, which a network must gain on a linear model
  finalists = 3, # recipes give the rivals and the committee,
  margin = 0.3 # if their log squared error is this near to the best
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

# Each row's stretch of time. The stretches hold equal numbers of responses.
time_folds <- function(table) {
  measured <- cumsum(!is.na(table$y))
  pmax(ceiling(run_rules$folds * measured / max(measured)), 1)
}

# A task is what a search is asked: the `specification`, with a table and its probe for each of the
# `sets` of lags, their `folds`, and the `limits` beyond which a model diverges.
new_task <- function(log, specification, sets) {
  log <- sampled_log(log)
  tables <- Map(
    function(table, probe) c(table, list(probe = probe)),
    shared_tables(log, sets), shared_tables(probe_log(log), sets, identity)
  )
  task <- c(specification, list(
    sets = sets, tables = tables, folds = time_folds(tables[[1]]), roughness = policy$roughness[1]
  ))
  linear <- descend_runs(tables[[1]], list(linear_start(tables[[1]])), 1, list(TRUE), task)[[1]]
  c(task, list(limits = divergence_limits(tables[[1]], linear$theta, task$horizon)))
}

# A trial is a recipe's `minima`, one for each fold, and its mean squared `error`. Where one of them
# diverged, the `fallback` trial's stands in.
new_trial <- function(minima, set, task, fallback = NULL) {
  table <- task$tables[[set]]
  trial <- c(minima[[1]][c("size", "steps")], list(set = set, sound = are_sound(minima)))
  trial$minima <- replace(minima, !trial$sound, (fallback$minima %||% minima)[!trial$sound])
  errors <- table$y - held_out_runs(table, trial$minima, task$folds, task$horizon)
  error <- mean(errors[!is.na(table$y)]^2)
  c(trial, error = if (is.na(error)) Inf else error)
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
    score <- log(trial$error + policy$exact_share) + run_rules$unit_price * (trial$size > 0)
    if (any(trial$sound)) score else Inf
  })
}

best_trial <- function(trials) if (length(trials) > 0) trials[[which.min(trial_scores(trials))]]

# The trials of one size on one set of lags. A network is grown from the `linear` trial of one step,
# and again, on the longest runs at once, from the best linear one. That often finds another
# minimum.
size_trials <- function(set, size, task, linear = NULL) {
  table <- task$tables[[set]]
  used <- lapply(seq_len(run_rules$folds), `!=`, task$folds)
  grown <- function(trial) lapply(trial$minima, with_units, table, size)
  starts <- if (size == 0) rep(list(linear_start(table)), length(used)) else grown(linear[[1]])
  recipes <- lengthen_runs(table, starts, used, task)
  if (size > 0 && length(recipes) > 1) {
    longest <- linear[[length(linear)]]$steps
    recipes <- c(recipes, list(descend_runs(table, grown(best_trial(linear)), longest, used, task)))
  }
  lapply(recipes, new_trial, set, task, best_trial(linear))
}

# All the trials. Every set of lags gets the first size, and the best of them the others. Unless it
# was asked for, a size is tried only while the next smaller one is the best so far.
search_runs <- function(task) {
  sets <- seq_along(task$tables)
  linear <- lapply(sets, size_trials, 0L, task)
  networks <- list()
  stage <- progress_bar(task$control$progress)
  for (size in setdiff(task$size %||% run_rules$sizes, 0)) {
    for (set in best_trial(networks)$set %||% sets) {
      count <- count_parameters(table_recursion(task$tables[[set]], size))
      affordable <- count <= min(policy$most_parameters, length(task$folds))
      leader <- best_trial(c(unlist(linear, recursive = FALSE), networks))
      promising <- size <= max(run_rules$sizes[1], 2 * leader$size)
      if (!has_passed(task$deadline) && (affordable && promising || !is.null(task$size))) {
        task$report <- stage(paste("Fitting runs with", count_of(size, "unit")), run_rules$folds)
        networks <- c(networks, size_trials(set, size, task, linear[[set]]))
      }
    }
  }
  c(unlist(linear, recursive = FALSE), networks)
}

# The best trials on the best one's lags, each with its `number`, and the sound `finals` that its
# folds lead to on all the rows. A linear model has only one.
final_trials <- function(trials, task) {
  scores <- trial_scores(trials)
  asked <- vapply(trials, function(trial) trial$size %in% (task$size %||% trial$size), NA)
  chosen <- list()
  for (k in order(!asked, scores)) {
    trial <- c(trials[[k]], number = k)
    leader <- c(chosen, list(trial))[[1]]
    close <- asked[k] && trial$set == leader$set && length(chosen) < run_rules$finalists &&
      scores[k] < scores[leader$number] + run_rules$margin
    if (any(trial$sound) && (length(chosen) == 0 || close)) {
      starts <- utils::head(trial$minima[trial$sound], if (trial$size == 0) 1 else Inf)
      finals <- descend_runs(task$tables[[trial$set]], starts, trial$steps, list(TRUE), task)
      trial$finals <- finals[are_sound(finals)]
      chosen <- c(chosen, if (length(trial$finals) > 0) list(trial))
    }
  }
  chosen
}

# All the finals of the `chosen` trials, after the best trial's most typical one. Their average on
# new inputs is the best guess at the truth there, so the nearest to it is the likeliest to be
# right.
typical_first <- function(chosen, task) {
  table <- task$tables[[chosen[[1]]$set]]
  finals <- unlist(lapply(chosen, `[[`, "finals"), recursive = FALSE)
  runs <- do.call(cbind, lapply(finals, function(one) {
    run_outputs(table_recursion(table, one$size), table$probe, one$theta, task$horizon)
  }))
  gaps <- colMeans((runs - central_means(runs))^2)[seq_along(chosen[[1]]$finals)]
  first <- order(gaps)[1]
  c(finals[first], finals[-first])
}
