# The commonest call: least squares on finite numbers, with known functions and a number for each
# parameter. Nothing in it needs looking up or checking, and that would take longer than the fit.

plain_arguments <- c("", "formula", "data", "start", "control", "n_starts", "algorithm", "trace")

# What set_up() would give, or NULL for a call that needs it.
plain_setup <- function(specification, formula, data, call, na_action) UseMethod("plain_setup")

plain_setup.default <- function(specification, formula, data, call, na_action) NULL

plain_setup.levnet_formula_specification <- function(specification, formula, data, call,
                                                     na_action) {
  start <- specification$start
  if (!all(length(start) > 0, lengths(start) == 1, names(call) %in% plain_arguments) ||
        length(formula) != 3 || !is.null(specification[["parameters"]])) {
    return(NULL)
  }
  env <- environment(formula)
  names <- all.vars(formula[[3]])
  is_parameter <- names %in% names(start)
  if (sum(is_parameter) != length(start) || any(is_parameter == names %in% names(data)) ||
        !are_known_functions(called_names(formula[[3]]), env)) {
    return(NULL)
  }
  setup <- read_plain_rows(frame_formula(formula[[2]], names[!is_parameter], env), data, na_action)
  if (is.null(setup)) {
    return(NULL)
  }
  environment(formula) <- new.env(parent = topenv(env))
  from <- unlist(start) + 0
  upper <- from + Inf
  skeleton <- as.vector(from, "list")
  check_formula_size(skeleton, specification$control)
  c(setup, list(
    formula = formula, y = as.double(.subset2(setup$model, 1)), family = gaussian_family,
    call = call, specification = specification, offset = NULL, xlevels = start[0],
    scaling = no_scaling(0),
    ranges = list(skeleton = skeleton, from = from, to = from, lower = -upper, upper = upper),
    predictor = formula_predictor(formula, skeleton, -upper, upper)
  ))
}
