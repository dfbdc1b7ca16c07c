#' Fit any nonlinear model
#'
#' Fits an [nls()] formula with the solver of [levnet()], and gives it the same diagnostics and
#' methods. Starting values are optional.
#'
#' @param formula,data,subset,weights,na.action As in [nls()]. Parameters may be indexed, as in
#'   `a[group]`, and the model may be self-starting.
#' @param start A named list or vector. Each parameter has a value, or a range `c(from, to)` to draw
#'   starts from; an indexed one has a value for each element. Parameters that are left out, or all
#'   of them, are guessed: the solver runs from the most promising of many random values.
#' @param lower,upper Bounds: one number for all, one for each parameter, or named for some.
#' @param n_starts The number of starts: by default 1 from values, 20 from ranges, and 50 from
#'   guesses. Further starts from values are scattered around them.
#' @param control See [levnet_control()]. The model runs in R, on one thread.
#' @param frequencies How many identical observations each row stands for, found like `weights`.
#'   See [levnet-tables].
#' @param family How the response scatters about the mean, which the formula gives itself: see
#'   [levnet-families]. The default is least squares.
#' @param noise A one-sided formula if the noise level varies, as in [levnet()]. With `~ .fitted`
#'   the standard deviation is a power of the mean, as with `nlme::varPower()`. `~ I(.fitted)` lets
#'   it take any smooth shape, and so does `~ .fitted` where the means change sign.
#' @param known_sd The known standard deviation of each row, as in [levnet()].
#'
#' @details
#' Without `start`, the parameters are the names in the formula that are neither columns of `data`
#' nor objects in the workspace. Guessed starts may end in a local minimum: compare [candidates()].
#'
#' Gradients are symbolic where [deriv()] knows the functions applied to the parameters, and
#' otherwise numerical, to about ten digits. A trial step to where the model is not finite is
#' rejected. An error in the model stops the fit, unless there are other starts to go on with.
#'
#' The power under `noise = ~ .fitted` allows for the parameters that were fitted, as a restricted
#' likelihood does, where `nlme::gnls()` does not. The two agree closely unless the rows are too few
#' to determine the power. Like that function's, the standard errors take the power as known.
#'
#' A value that looks like a gross mistake draws a warning, but stays in: see [suspect_rows()].
#'
#' @return A list of class `levnls`, with the fields of a [levnet()] fit. `size` is `NA`.
#' @examples
#' fit <- levnls(rate ~ top * conc / (half + conc), Puromycin, subset = state == "treated")
#' summary(fit)
#' confint(fit)
#'
#' levnls(rate ~ top[state] * conc / (half + conc), Puromycin, lower = 0)
#' @export
levnls <- function(formula, data, start, subset, weights, na.action, lower, upper,
                   n_starts = NULL, control = levnet_control(), family = gaussian(), noise = NULL,
                   known_sd, frequencies, fixed = NULL, by = NULL,
                   algorithm = c("default", "plinear", "port", "LM"), trace = FALSE,
                   model = TRUE) {
  call <- storable_call(match.call(), quote(levnet::levnls))
  specification <- formula_specification(list(
    control = if (missing(control)) control else as_formula_control(control),
    n_starts = if (!is.null(n_starts)) check_count(n_starts, highest = 1e5),
    start = as_start_list(if (!missing(start)) own_copy(start)), lower = if (!missing(lower)) lower,
    upper = if (!missing(upper)) upper, noise = check_noise(noise),
    family = if (missing(family)) gaussian_family else family_of_means(family),
    fixed = if (!is.null(fixed)) as_start_list(fixed, "fixed"), one_stream = TRUE
  ))
  if (any(specification$control$refits > 0)) {
    levnet_warn("unused_argument", c(
      "Ignoring {.arg refits}: a formula's virtual leave-one-out errors are as good.",
      i = "{.fn cross_validate} fits it again on any folds."
    ))
  }
  check_flag(model)
  check_flag(trace)
  formula <- check_formula(if (!missing(formula)) formula, parent.frame(), one_sided = TRUE)
  data <- if (!missing(data)) check_data(data)
  grouped <- split_off_groups(check_depth(formula), by)
  formula <- with_own_columns(grouped$formula, data, names(specification$start))
  specification$start <- match_start_names(specification$start, formula)
  algorithms <- c("default", "plinear", "port", "LM")
  if (!missing(algorithm) && check_choice(algorithm, algorithms) == "plinear") {
    formula <- with_linear_terms(formula, specification$start, data)
  }
  na_action <- if (missing(na.action)) getOption("na.action") else na.action
  if (!is.null(grouped$by)) {
    return(fit_by_group(specification, formula, grouped, data, call, na_action))
  }
  fit <- run_procedure(specification, formula, data, call, na_action)
  if (trace) {
    print_trace(fit)
  }
  remark_on_data(remark_on_formula(own_rows(fit), grouped$formula, data))
}

remark_on_formula <- function(fit, written, data) {
  if (length(fit$specification$start) == 0) {
    predictor <- fit$predictor
    note_constants(predictor$formula, written, names(predictor$skeleton), names(fit$data), data)
  } else if (fit$findings$rescue) {
    note_rescue()
  }
  fit
}

note_rescue <- function(where = "") {
  levnet_inform("rescued", paste0(
    "`start` led to a poor fit or to none", where, ", so a search found a better start. ",
    "Give `n_starts = 1` to keep to yours."
  ))
}

# Without a start, nothing else tells a parameter from a leftover of the same name. `variables` are
# the names that have a value for each row. One that was `written` as d$x is no leftover.
note_constants <- function(formula, written, parameters, variables, data) {
  names <- free_variables(written[[length(written)]])
  names <- names[!names %in% c(parameters, names(data), "pi")]
  found <- if (length(names) > 0) {
    c(describe_constants(formula, names), if (is.list(data)) intersect(names, variables))
  }
  if (length(found) > 0) {
    levnet_inform("constants", paste0(
      "Taken from the workspace, and not fitted: ", list_some(found, 10),
      ". To fit such a name, give it a value in `start`."
    ))
  }
}
