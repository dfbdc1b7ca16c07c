#' Fit any nonlinear model
#'
#' Fits an [nls()] formula with the solver of [levnet()], and gives it the same diagnostics and
#' methods. It needs no starting values, and it can fit each of many groups in one call.
#'
#' @param formula,data,subset,weights,na.action As in [nls()]. Parameters may be indexed, as in
#'   `a[group]`, and the model may be self-starting. Numbers in an index are labels, unless `start`
#'   has a value for each position. [na_impute()] keeps rows with missing inputs. Several responses
#'   are written `cbind(a, b) ~ cbind(f, g)`: see [levnls-systems]. For values such as "<0.05", see
#'   [levnet-censored].
#' @param start A named list or vector. Each parameter has a value, or a range `c(from, to)` to draw
#'   starts from; a vector has a value for each element. Parameters that are left out, or all of
#'   them, are searched for.
#' @param lower,upper Bounds: one number for all, one for each parameter, or named for some.
#' @param n_starts The number of starts: by default 1 from values, 20 from ranges, and as many as a
#'   search needs. Further starts from values are scattered around them. Giving a number also turns
#'   off the rescue of a poor start, so `n_starts = 1` keeps to yours.
#' @param control See [levnet_control()]. The result of [nls.control()] will do too. Its tolerances
#'   are not needed, since the solver runs to full precision, and its `maxiter` counts if it is
#'   under 50 or over 1,000.
#' @param frequencies How many identical observations each row stands for, found like `weights`.
#'   See [levnet-tables].
#' @param family How the response scatters about the mean, which the formula gives itself: see
#'   [levnet-families]. The default is least squares.
#' @param noise A one-sided formula if the noise level varies, as in [levnet()]. With `~ .fitted`
#'   the standard deviation is a power of the mean, as with `nlme::varPower()`. `~ I(.fitted)` lets
#'   it take any smooth shape, and so does `~ .fitted` where the means change sign.
#' @param known_sd The known standard deviation of each row, as in [levnet()].
#' @param fixed Named values at which parameters are held, as in `c(bottom = 0)`. Equal bounds do
#'   the same. Such a parameter stays in [coef()] with a standard error of 0, and costs no degree of
#'   freedom.
#' @param by A one-sided formula such as `~ plate`, for a fit to each group: see [levnls_list].
#' @param groups,random,serial How the rows belong together. With `groups = ~ subject` each
#'   parameter varies by subject, and `random = a + b ~ 1 | subject` names those that do. `serial =
#'   ~ time` makes the errors follow each other. See [levnet-dependence].
#' @param states Differential equations, from [differential()], whose states the formula may use.
#' @param algorithm,trace,model These let a call of [nls()] run as it is. With
#'   `algorithm = "plinear"` the formula gives columns, whose coefficients are named `.lin`; the
#'   other algorithms all mean the one solver. `trace` prints where each start ended. The model
#'   frame is always kept.
#'
#' @section The formula:
#' The parameters are the names in `start` and `fixed`, and any others that are neither columns of
#' `data` nor objects in the workspace. A number from the workspace is a constant. [summary()]
#' lists such constants, and so does a message if there is no `start`.
#'
#' The formula is compiled if what it does with the parameters is arithmetic, comparisons, R's
#' mathematical functions, `ifelse()`, `pmin()`, `pmax()`, `plogis()`, `pnorm()`, `dnorm()`, the
#' self-starting models of stats, or your own functions made of those. It then runs on threads, with
#' exact derivatives. Parts that hold no parameter may use any function. Any other formula runs in
#' R, more slowly, with numerical derivatives of about ten digits. So does one whose compiled values
#' differ from R's, which every fit checks. A formula may nest 1,500 calls deep, or 120 if it has
#' indices or other functions.
#'
#' A summary such as `mean(x)` or `scale(x)` keeps its fitted value on new data. A date counts as
#' days, and a date-time as seconds, since 1970. A duration keeps the unit that it had in the fit.
#'
#' @section The search:
#' Without a start, the parameters that enter linearly are solved exactly. The others are guessed
#' from the formula and the data, in whatever units, and the solver runs from the best guesses until
#' more of them stop helping. That seldom misses, but it is no proof: [candidates()] lists the
#' minima that were kept.
#'
#' The same search runs if your start fails, or ends in a fit that plainly misses the shape of the
#' data. Its result is taken only if it is clearly better, and a message then says so. A formula
#' that runs in R, such as a solver of equations, may not bear wild guesses. It stays near its start
#' unless that fails, or leaves much of the response unexplained.
#'
#' Two sets of parameters may give the very same curve, as when the rates of absorption and of
#' elimination change places. No data can choose between such *twins*. The fit takes the one with
#' the signs and the order of your start. Without a start it goes by the usual names, such as `ka`
#' above `ke` and `top` above `bottom`, and then takes positive values and low frequencies.
#' [summary()] names the other twin, and [derived()] says what it would give.
#'
#' A warning says when the fit cannot be trusted:
#' * The data do not determine a parameter, or it runs off towards 0 or infinity.
#' * Another minimum fits about equally well, and is more than a change of signs or of order.
#' * An estimate is so large or so small that the model is about to overflow.
#' * A value looks like a gross mistake. It stays in: see [suspect_rows()].
#'
#' A model that jumps, such as `ifelse(x < x0, a, b)`, gets its best `x0`, but any value between
#' the same two rows fits as well. Hold it with `fixed` to get the errors of the other parameters.
#'
#' @section Noise that varies:
#' Without `noise`, the estimates and [vcov()] are those of [nls()]. Where the residuals plainly
#' grow with the prediction or with an input, the default intervals of [predict()],
#' [confint()][confint.levmodel] and [derived()] still allow for that.
#'
#' The power under `noise = ~ .fitted` allows for the parameters that were fitted, as a restricted
#' likelihood does, where `nlme::gnls()` does not. The two agree closely unless the rows are too few
#' to determine the power. Like that function's, the standard errors take the power as known.
#'
#' @return A list of class `levnls`, with the fields of a [levnet()] fit. `size` is `NA`. With
#'   groups, a [levnls_list].
#' @seealso [profile.levmodel()] shows how far the standard errors hold.
#' @examples
#' fit <- levnls(rate ~ top * conc / (half + conc), Puromycin, subset = state == "treated")
#' summary(fit)
#' confint(fit)
#'
#' levnls(rate ~ top[state] * conc / (half + conc), Puromycin, lower = 0)
#' levnls(density ~ low + (top - low) / (1 + half / conc), DNase, fixed = c(low = 0), by = ~ Run)
#' @export
levnls <- function(formula, data, start, subset, weights, na.action, lower, upper,
                   n_starts = NULL, control = levnet_control(), family = gaussian(), noise = NULL,
                   known_sd, frequencies, fixed = NULL, by = NULL,
                   algorithm = c("default", "plinear", "port", "LM"), trace = FALSE,
                   model = TRUE, groups = NULL, random = NULL, serial = NULL, states = NULL) {
  call <- storable_call(match.call(), quote(levnet::levnls))
  # The fourth argument of nls() is `control`.
  if (!missing(subset) && rlang::is_call(call$subset, c("nls.control", "nls.lm.control", "list"))) {
    control <- subset
    names(call)[names(call) == "subset"] <- "control"
  }
  specification <- formula_specification(list(
    control = if (missing(control)) {
      default_control(getOption("levnet.threads", 2), wants_progress())
    } else {
      as_formula_control(control)
    },
    n_starts = if (!is.null(n_starts)) check_count(n_starts, highest = 1e5),
    start = as_start_list(if (!missing(start)) own_copy(start)), lower = if (!missing(lower)) lower,
    upper = if (!missing(upper)) upper,
    family = if (missing(family)) gaussian_family else family_of_means(family),
    fixed = if (!is.null(fixed)) as_start_list(fixed, "fixed"), one_stream = TRUE
  ))
  specification$dependence <- as_dependence(groups, serial, random)
  specification$denied <- denied_dependence(groups, serial)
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
  list2env(read_limits(formula, data), environment())
  written <- `attributes<-`(formula, NULL)
  if (!is.null(states)) {
    formula <- with_system(formula, states, specification, data)
    grouped$formula[[3]] <- formula[[3]]
  }
  specification$start <- match_start_names(specification$start, formula)
  algorithms <- c("default", "plinear", "port", "LM")
  if (!missing(algorithm) && check_choice(algorithm, algorithms) == "plinear") {
    formula <- with_linear_terms(formula, specification$start, data)
  }
  specification <- with_system_fields(specification, formula, written, states, noise)
  na_action <- if (missing(na.action)) getOption("na.action") else na.action
  if (!is.null(grouped$by)) {
    return(fit_by_group(specification, formula, grouped, data, call, na_action))
  }
  fit <- run_procedure(specification, formula, data, call, na_action)
  if (trace) {
    print_trace(fit)
  }
  fit <- note_grouping_columns(own_rows(fit), data)
  as_system(remark_on_data(remark_on_formula(fit, grouped$formula, data)))
}

# The `noise`, and what fit-systems.R needs. Only several responses can be asked to have one noise.
with_system_fields <- function(specification, formula, written, states, noise) {
  joint <- is_joint(formula)
  one_noise <- joint && rlang::is_formula(noise, lhs = FALSE) && identical(noise[[2]], 1)
  specification["noise"] <- list(if (!one_noise) check_noise(noise))
  specification$cells <- if (joint) list(own_noise = !one_noise)
  specification$states <- if (!is.null(states)) `attr<-`(unclass(states), "env", NULL)
  specification$written <- if (joint || !is.null(states)) written
  specification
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

# A formula gives the mean itself or, for grades, the output under their thresholds.
family_of_means <- function(family) {
  family <- check_family(family)
  if (inherits(family_likelihood(family), "levnet_ordinal")) {
    return(family)
  }
  if (is.null(family_likelihood(family)[["scatter"]])) {
    levnet_abort("unsupported", c(
      "The multinomial family needs a mean for each class, and a formula gives only one.",
      i = "For two classes use {.fn binomial}, and for more use {.fn levnet}."
    ))
  }
  usual <- if (is.null(family[["theta"]])) check_family(family$family)$link else "log"
  if (!family$link %in% c(usual, "identity")) {
    levnet_inform("link", paste0(
      "In levnls() the formula gives the mean itself, so the link \"", family$link,
      "\" is not applied to it."
    ))
  }
  replace(replace(family, "link", "identity"), "power", NULL)
}
