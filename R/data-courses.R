# The experiments on which differential equations are run. A `system` is the result of
# differential(), with its `known_runs` and the `schedule` of any inputs: their `run`, their `time`,
# and their `values` from then on. A *course* is one solution, for a run and its conditions. It has
# a *segment* from each time at which an input changes or a dose is given.

check_not_early <- function(times, from, labels, where) {
  early <- which(times < from)
  if (length(early) > 0) {
    levnet_abort("early_time", c(
      "In {where}, {name_rows(labels[early])} {cli::qty(length(early))}{?is/are} before the start,
       which is at {from}.",
      i = "Give {.fn differential} an earlier {.arg from}, or leave such rows out."
    ))
  }
}

system_times <- function(system, data) {
  times <- data[[system$time]]
  if (!is.numeric(times) && !inherits(times, "difftime") && !all(is.na(times))) {
    check_numbers_as_text(.subset(data, system$time))
    levnet_abort("states", c(
      "{.var {system$time}} must be numbers.", i = "Give the time since the start of each run."
    ))
  }
  as.double(times)
}

runs_of <- function(system, data, n) {
  runs <- if (!is.null(system$runs)) data[[system$runs]]
  if (is.null(runs)) character(n) else key_text(runs)
}

# The names of those `columns` that take two values within a run.
varying_columns <- function(columns, runs) {
  names(Filter(f = function(column) {
    known <- !is.na(column) & !is.na(runs)
    any(column[known] != column[known][match(runs[known], runs[known])])
  }, columns))
}

# Only the rows at which something changes are kept. NULL if two rows of one time disagree.
new_schedule <- function(columns, runs, times) {
  rows <- order(runs, times, method = "radix", na.last = NA)
  runs <- runs[rows]
  times <- times[rows]
  stretch <- match(runs, runs)
  moment <- cumsum(!duplicated(stretch) | c(TRUE, diff(times) != 0))
  if (length(varying_columns(lapply(columns, `[`, rows), moment)) > 0) {
    return(NULL)
  }
  values <- lapply(columns, function(column) {
    known <- !is.na(column[rows])
    first <- which(known)[match(stretch, stretch[known])]
    last <- last_known(known, stretch)
    column[rows][ifelse(is.na(last), first, last)]
  })
  kept <- !duplicated(moment, fromLast = TRUE)
  changes <- lapply(values, function(own) c(TRUE, diff(match(own[kept], own)) != 0))
  kept[kept] <- Reduce(`|`, changes, !duplicated(stretch[kept]))
  list(run = runs[kept], time = times[kept], values = lapply(values, `[`, kept))
}

abort_unsteady <- function(names, system) {
  levnet_abort("states", c(
    "{.var {names}} {?has/have} different values at one {.var {system$time}} of a run.",
    i = "If the rows are of separate experiments, name their column in {.arg runs}."
  ))
}

# The schedule of the `columns` that vary among the `chosen` rows. Rows that were not chosen have
# still set the inputs, unless they are of another experiment.
learn_schedule <- function(columns, runs, times, chosen, system) {
  some <- function(values) lapply(values, `[`, chosen)
  columns <- columns[varying_columns(some(columns), runs[chosen])]
  if (length(columns) > 0) {
    new_schedule(columns, runs, times) %||%
      new_schedule(some(columns), runs[chosen], times[chosen]) %||%
      abort_unsteady(names(columns), system)
  }
}

# Whether a row's run says more than its conditions do.
needs_runs <- function(system) {
  !is.null(system$runs) && !is.null(system[["schedule"]] %||% system$events$run)
}

# Each row's `course`, from 0, and for each segment its course, its start, its doses and its
# `values` of the `conditions` and the inputs. The `coming` runs of a system are those of some new
# rows, by their names, with a schedule of their own.
plan_courses <- function(system, data, conditions) {
  n <- .row_names_info(data, 2L)
  coming <- system[["coming"]]
  runs <- coming$runs[match(row.names(data), coming$labels)]
  own <- length(runs) > 0 && !anyNA(match(row.names(data), coming$labels))
  schedule <- if (own) coming$schedule else system[["schedule"]]
  runs <- if (own) runs else runs_of(system, data, n)
  conditions <- .subset(data, setdiff(conditions, names(schedule$values)))
  keys <- do.call(paste, lapply(unname(c(list(runs), conditions)), function(key) match(key, key)))
  firsts <- which(!duplicated(keys))
  labels <- unique(runs)
  pieces <- lapply(labels, run_segments, system, schedule)[match(runs[firsts], labels)]
  all <- function(name) unlist(lapply(pieces, `[[`, name))
  owners <- rep(seq_along(firsts), lengths(lapply(pieces, `[[`, "starts")))
  list(
    course = replace(match(keys, keys[firsts]) - 1, is.na(runs), NA),
    segments = list(
      courses = owners - 1, starts = all("starts"),
      doses = do.call(rbind, lapply(pieces, `[[`, "doses"))
    ),
    values = c(lapply(conditions, take, firsts[owners]), lapply(schedule$values, `[`, all("rows")))
  )
}

# The `starts` of one run's segments, their `doses`, and their `rows` of the schedule.
run_segments <- function(run, system, schedule) {
  own <- which(schedule$run == run)
  events <- system$events
  undosed <- !is.null(events$run) && !run %in% c(events$run, system$known_runs)
  if (!is.na(run) && (undosed || !is.null(schedule) && length(own) == 0)) {
    levnet_abort("new_level", c(
      "The fit never saw the run {.val {run}}, so it does not know its inputs or its doses.",
      i = "Give inputs in {.arg newdata} of {.fn predict}, and doses in {.arg events} of the fit."
    ))
  }
  given <- which((events$run %||% rep(run, NROW(events))) == run)
  changes <- c(schedule$time[own[-1]], events$time[given])
  starts <- c(system$from, sort(unique(changes[changes > system$from])))
  doses <- matrix(0, length(starts), length(system$rates))
  for (k in given) {
    place <- cbind(match(events$time[k], starts), events$state[k])
    doses[place] <- doses[place] + events$amount[k]
  }
  rows <- own[pmax(findInterval(starts, schedule$time[own]), 1)]
  list(starts = starts, doses = doses, rows = rows)
}
