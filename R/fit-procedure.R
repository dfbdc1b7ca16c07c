# The whole procedure, from a checked specification to a fit.

run_procedure <- function(specification, formula, data, call, na_action, deadline = NULL) {
  deadline <- deadline %||% deadline_in(specification$control[["max_seconds"]])
  local_progress("Fitting", specification$control$progress)
  specification <- `oldClass<-`(own_copy(unclass(specification)), oldClass(specification))
  extras <- as.vector(call, "list")[names(call) %in% c(frame_arguments, "frequencies")]
  used <- all.vars(as.expression(c(formula, extras, auxiliary_formula(specification))))
  given <- read_integer64_variables(c(used, if ("." %in% used) names(data)), formula, data)
  setup <- set_up(specification, given$formula, given$data, call, na_action)
  setup$specification$select <- settle_rule(specification$select, setup, data)
  setup$deadline <- deadline
  fit <- warn_of(fit_and_look(setup), search_checks())
  if (is.null(specification$committee)) fit else average_members(fit, specification$committee$n)
}

# The setup of a fit, with the `inputs` of its training rows. `call` supplies the unevaluated
# subset, weights and offset.
set_up <- function(specification, formula, data, call, na_action) UseMethod("set_up")

with_dependence <- function(setup) {
  if (is_dependent(setup)) {
    env <- environment(setup$terms)
    setup <- c(setup, read_dependence(dependence_of(setup), setup$data, setup$rows, env))
    check_dependence(setup)
  }
  setup
}

fit_setup <- function(setup) UseMethod("fit_setup", setup$specification)

# The `rule` in `select` is a name, or a resampling scheme, which has to find its strata and groups.
settle_rule <- function(rule, setup, data) UseMethod("settle_rule")

settle_rule.default <- function(rule, setup, data) rule

# A table of the layers that were `tried`, with one `chosen`. NULL leaves that to the scores.
choose_size <- function(rule, setup, tried) UseMethod("choose_size")

choose_size.default <- function(rule, setup, tried) NULL
