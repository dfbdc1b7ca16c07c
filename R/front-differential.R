#' Differential equations for a model
#'
#' Describes *states*, such as concentrations, by their rates of change. Give the result to
#' [levnls()] as `states`, and the right side of its formula may use the states. No starting values
#' and no compiler are needed.
#'
#' A rate may use the states, the time, parameters and columns of the data. A state hides a column
#' of the same name, and need not be measured. The model is computed from single numbers, as in
#' deSolve, but a summary such as `mean(temperature)` is taken over the data.
#'
#' @section Runs, inputs and doses:
#' A *run* is one experiment, which starts from its initial values at the time `from`. A column that
#' is constant within each run is a *condition*, such as its temperature. A parameter may be indexed
#' by the run, as in `P0[run]`. Rows may be in any order, and several may share a time.
#'
#' A column that varies within a run is an *input*. It is held from each row to the next, and has
#' its first value from the start. A row with no response still sets the inputs, and a missing input
#' keeps its last value. [predict()] takes the inputs from `newdata` if it has them. Otherwise, and
#' in every other function, they are those of the run that was fitted.
#'
#' A dose at the time `from` adds to the initial value. A later one comes just after any row at its
#' time, so that row is a trough.
#'
#' @section Integration:
#' The states and their derivatives in the parameters are integrated together, to about nine digits.
#' A stiff system, which has both fast and slow changes, needs no setting. A rate may jump, as with
#' `ifelse(time < lag, 0, k)`. If the moment depends on a parameter or a state, the derivatives are
#' numerical, and have about six digits. A rate that cannot be compiled (see [levnls()]) runs in R,
#' far more slowly, and then does best with a `start`.
#'
#' A system may have 50 states. An integration gives up after 10,000 steps and 100 for each row.
#' Without a start, the guesses are positive, and are scaled by the sizes of the responses and the
#' times. As in any formula, the estimates may still be negative unless you give `lower = 0`.
#'
#' @param ... A formula for each state, as in `P ~ -k * P`, which means that dP/dt is `-k * P`.
#' @param initial A list of formulas for the values at the time `from`, as in `P ~ P0` or `P ~
#'   dose`. A state that has none starts at 0.
#' @param time The name of the column of times, which are numbers.
#' @param runs The name of a column that separates experiments.
#' @param from The time at which each run starts.
#' @param events A data frame of doses, with the columns `time`, `state` and `amount`. If it has the
#'   column of `runs`, each dose is for that run, and otherwise for all.
#' @return An object of class `levnet_differential`.
#' @seealso [levnls-systems] for several responses and the methods, and `vignette("kinetics")`.
#' @examples
#' one <- subset(Theoph, Subject == 1)
#' oral <- differential(
#'   gut ~ -ka * gut, body ~ ka * gut - ke * body, initial = list(gut ~ Dose), time = "Time"
#' )
#' fit <- levnls(conc ~ body / volume, one, states = oral)
#' derived(fit, half_life = log(2) / ke)
#' autoplot(fit)
#' @export
differential <- function(..., initial = list(), time = "time", runs = NULL, from = 0,
                         events = NULL) {
  rates <- sides_by_state(list(...), "...")
  initial <- sides_by_state(if (rlang::is_formula(initial)) list(initial) else initial, "initial")
  if (length(rates) == 0 || length(rates) > most_states) {
    levnet_abort(
      if (length(rates) == 0) "argument" else "too_large",
      "A system has from 1 to {most_states} states, and this one has {length(rates)}."
    )
  }
  check_state_names(names(initial), names(rates), "initial")
  if (!is_number(from) || !is.finite(from)) {
    abort_argument("from", "one number", from)
  }
  system <- list(
    rates = rates, initial = initial, time = column_name(time, "time"),
    runs = if (!is.null(runs)) column_name(runs, "runs"), from = as.double(from)
  )
  used <- intersect(c(all.vars(as.expression(initial)), system$time, system$runs), names(rates))
  if (length(used) > 0) {
    levnet_abort("states", "{.var {used}} {?is a state/are states}, and cannot be used in
      {.arg initial}, {.arg time} or {.arg runs}.")
  }
  system$events <- if (!is.null(events)) check_events(events, system)
  structure(system, class = "levnet_differential", env = environment(..1))
}

most_states <- 50

# The right sides of some formulas, named by their left sides.
sides_by_state <- function(formulas, name) {
  is_rate <- function(one) rlang::is_formula(one, lhs = TRUE) && is.name(one[[2]])
  if (!is.list(formulas) && !is.null(formulas) || !all(vapply(formulas, is_rate, NA))) {
    abort_argument(name, "formulas with a state on the left, such as P ~ -k * P", formulas)
  }
  states <- vapply(formulas, function(one) as.character(one[[2]]), "", USE.NAMES = FALSE)
  if (anyDuplicated(states)) {
    levnet_abort("states", "There are two formulas for {.var {states[duplicated(states)]}}.")
  }
  setNames(lapply(formulas, function(one) check_depth(one)[[3]]), states)
}

column_name <- function(value, name) {
  side <- side_of(value, name, paste0("~ ", sub("s$", "", name)))
  if (is.name(side)) as.character(side) else abort_argument(name, "the name of a column", value)
}

check_state_names <- function(given, states, where) {
  unknown <- setdiff(given, states)
  if (length(unknown) > 0) {
    levnet_abort("states", c(
      "{.arg {where}} names {.var {unknown}}, which {?is no state/are no states}.",
      i = "The states are {.var {states}}."
    ))
  }
}

# With the number of each dose's state, and its `run` as text if it has one.
check_events <- function(events, system) {
  check_class(events, "data.frame", "a data frame")
  time <- events[["time"]] %||% events[[system$time]]
  numbers <- list(time, events[["amount"]])
  usable <- vapply(numbers, function(own) is.numeric(own) && all(is.finite(own)), NA)
  run <- if (!is.null(system$runs)) events[[system$runs]]
  if (!all(usable) || is.null(events[["state"]]) || anyNA(run)) {
    levnet_abort("states", "{.arg events} needs a {.var state}, a number for {.var time} and for
      {.var amount}, and any run, in each row.")
  }
  check_state_names(as.character(events$state), names(system$rates), "events")
  check_not_early(time, system$from, row.names(events), "`events`")
  list2DF(c(
    list(time = as.double(time), state = match(events$state, names(system$rates))),
    list(amount = as.double(events$amount)), if (!is.null(run)) list(run = key_text(run))
  ))
}

#' @export
print.levnet_differential <- function(x, ...) {
  writeLines(describe_system(x))
  invisible(x)
}

# The formula with the system written into it, so that whatever reads a formula sees all its names.
with_system <- function(formula, system, specification, data) {
  check_class(system, "levnet_differential", "the result of differential()", "states")
  if (length(formula) != 3) {
    levnet_abort("unsupported", "A formula with {.arg states} needs a response.")
  }
  states <- names(system$rates)
  columns <- find_variables(c(system$time, system$runs), data, environment(formula))
  for (name in setdiff(c(system$time, system$runs), names(columns))) {
    levnet_abort("states", "The data have no column {.var {name}}, which {.fn differential}
      names.{misread_hint(name, data)}")
  }
  check_system_names(formula, system, c(specification$start, specification[["fixed"]]), data)
  # What the rates take from their own surroundings comes along.
  sides <- c(system$rates, system$initial)
  own <- as.list(slim_environment(sides, attr(system, "env"), c(states, names(data))))
  if (!identical(attr(system, "env"), environment(formula))) {
    environment(formula) <- list2env(own, parent = environment(formula))
  }
  initial <- lapply(states, function(state) system$initial[[state]] %||% 0)
  formula[[3]] <- integrated_call(
    mark_own(formula[[3]], states),
    lapply(unname(c(system$rates, initial)), mark_own, c(states, system$time)),
    lapply(c(system$time, system$runs), as.name)
  )
  formula
}

# A misspelt state would pass for a parameter, and a response for an input.
check_system_names <- function(formula, system, given, data) {
  states <- names(system$rates)
  refuse <- function(problem) {
    levnet_abort("states", c(problem, i = "The states are {.var {states}}."))
  }
  outputs <- if (rlang::is_call(formula[[3]], "cbind")) as.list(formula[[3]])[-1] else formula[3]
  for (output in Filter(function(own) !any(all.vars(own) %in% states), as.list(outputs))) {
    refuse("{.code {deparse1(output)}} in the formula uses no state.")
  }
  used <- setdiff(all.vars(as.expression(c(system$rates, system$initial))), states)
  for (name in intersect(used, all.vars(formula[[2]]))) {
    refuse("The equations use {.var {name}}, which is a response and not a state.")
  }
  for (name in intersect(names(given), states)) {
    refuse("{.var {name}} is a state. Name its first value in {.arg initial}, and start from that.")
  }
  open <- setdiff(used, c(names(given), all.vars(as.expression(system$initial))))
  open <- setdiff(open, names(find_variables(open, data, attr(system, "env"))))
  for (name in intersect(lone_factors(system$rates, open), open[resembles(open, states)])) {
    refuse("{.var {name}} is no state, but looks like one. If it is a parameter, give it a start.")
  }
}

# Those of the `parameters` that are multiplied by other parameters, and by nothing else.
lone_factors <- function(rates, parameters) {
  is_product <- function(call) rlang::is_call(call, "*")
  products <- Filter(is_product, unlist(lapply(rates, all_calls, is_product)))
  names <- lapply(products, all.vars)
  unlist(Filter(function(own) length(own) > 1 && all(own %in% parameters), names))
}

# A digit after a state's name is the usual way to name its baseline.
resembles <- function(names, states) {
  slips <- rep(nchar(states) > 2, each = length(names))
  near <- utils::adist(tolower(names), tolower(states)) <= slips
  rowSums(near) > 0 & !sub("_?0$", "", names) %in% states
}
