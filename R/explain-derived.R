#' Quantities derived from the coefficients
#'
#' Estimates functions of a model's coefficients, such as a half-life or the dose that gives 90% of
#' the effect, each with a confidence interval.
#'
#' A *profile* interval holds every value of the quantity at which the best fit is not significantly
#' worse than the fit itself. It is what [confint()] would give if the quantity were a parameter,
#' and it need not be symmetric. If the data set no limit on one side, that limit is infinite, with
#' a warning. So it is for `1 / rate` where the rate may be 0, and the values of the other sign,
#' past that pole, are then possible too. The default, *calibrated*, is that interval with an
#' allowance for noise that varies, as in [confint()][confint.levmodel]. The *delta* method takes
#' the quantity to be linear in the coefficients, and gives the estimate plus or minus a multiple of
#' its standard error. The
#' *bootstrap* fits the model again to rows that are drawn with replacement, and gives percentiles
#' of the quantity.
#'
#' With [groups or serial errors][levnet-dependence] a quantity is the population's, and its default
#' interval is the delta method's.
#'
#' Where a formula's parameters can change places and give the same curve, a message gives the other
#' value of any quantity that this changes.
#'
#' The weights of hidden units mean nothing by themselves, so a network that has any is refused. Ask
#' it with [predict()], [inverse_predict()] or [optimise_inputs()] instead.
#'
#' @param fit A fit from [levnls()], with or without `by`, or from [levnet()] with `size = 0`.
#' @param ... Expressions in the names of [coef()], such as `half_life = log(2) / k`. Write an odd
#'   name in backticks. An indexed parameter is a vector too, as in `top[1] / top[2]`.
#' @param level The confidence level.
#' @param method `"calibrated"`, `"profile"`, `"delta"` or `"bootstrap"`. More than two classes have
#'   no profile.
#' @param n_resamples The number of the bootstrap's fits.
#' @return A data frame with a row for each quantity: `term`, `estimate`, `std.error`, `conf.low`
#'   and `conf.high`. With groups, their variables come first.
#' @examples
#' fit <- levnls(conc ~ start * exp(-k * time), subset(Indometh, Subject == 1 & time < 2))
#' derived(fit, half_life = log(2) / k, area = start / k)
#' @export
derived <- function(fit, ..., level = 0.95,
                    method = c("calibrated", "profile", "delta", "bootstrap"), n_resamples = 1000) {
  if (any(names(sys.call()) %in% c("f", "fi")) && !"fit" %in% names(sys.call())) {
    levnet_abort("argument", "R takes a quantity named {.arg f} or {.arg fi} for the {.arg fit}.")
  }
  expressions <- rlang::enquos(..., .named = TRUE)
  if (length(expressions) == 0) {
    levnet_abort("argument", "Give a quantity, such as {.code half_life = log(2) / k}.")
  }
  request <- list(
    level = check_fraction(level), n = check_count(n_resamples, 2, 1e5),
    method = check_choice(method, c("calibrated", "profile", "delta", "bootstrap"))
  )
  answer <- function(one) derived_table(open_fit(one), expressions, request)
  if (inherits(fit, "levnls_list")) stack_groups(fit, answer) else answer(fit)
}

derived_table <- function(fit, expressions, request) {
  if (has_hidden_units(require_coefficients(fit))) {
    levnet_abort("unsupported", c(
      "The weights of a network with hidden units mean nothing by themselves.",
      i = "Use {.fn predict}, {.fn inverse_predict} or {.fn optimise_inputs}, or {.code size = 0}."
    ))
  }
  quantities <- Map(as_quantity, expressions, names(expressions), list(fit))
  coefficients <- estimated_coefficients(fit)
  left_out <- Reduce(`|`, lapply(quantities, attr, "uses")) & left_out_coefficients(fit)
  if (any(left_out)) {
    levnet_abort("unsupported", c(
      "The wide fit left out the column of {.var {names(coefficients)[left_out]}}.",
      i = "{.fn confint} gives the limits of such a coefficient."
    ))
  }
  root <- residual_scale(fit) * covariance_root(fit)
  errors <- sqrt(rowSums(root^2))
  slopes <- do.call(rbind, lapply(quantities, quantity_slopes, coefficients, errors))
  table <- data.frame(
    term = names(quantities), row.names = NULL,
    estimate = vapply(quantities, function(quantity) quantity(coefficients), 0),
    std.error = sqrt(rowSums((slopes %*% root)^2))
  )
  note_twin_values(fit, quantities, table$estimate)
  reaches <- profile_reaches(fit, slopes, request$level, request$method == "calibrated")
  if (request$method == "profile") {
    require_independent(fit, "A profile", "The default interval is Wald's.")
  }
  switch(if (is_dependent(fit)) sub("calibrated", "delta", request$method) else request$method,
    delta = with_limits(table, t(table$estimate + outer(reaches * table$std.error, c(-1, 1)))),
    bootstrap = resampled_table(table, fit, quantities, request),
    profiled_table(table, fit, quantities, errors, reaches)
  )
}

note_twin_values <- function(fit, quantities, estimates) {
  for (twin in fit_twins(fit)) {
    values <- vapply(quantities, function(quantity) quantity(twin), 0)
    changed <- which(abs(values - estimates) > 1e-3 * abs(estimates))
    if (length(changed) > 0) {
      return(levnet_inform("twin", paste0(
        "Parameters can change places: the curve is the same with ",
        describe_values(twin, fit$coefficients), ", where ",
        list_some(paste(names(values)[changed], "is", signif(values[changed], 3))),
        ". The data cannot choose, and the intervals are for this fit's values."
      )))
    }
  }
}

# `limits` has a column for each row.
with_limits <- function(table, limits) {
  cbind(table, conf.low = unname(limits[1, ]), conf.high = unname(limits[2, ]))
}

# A function of the coefficients, which knows the ones that it `uses`.
as_quantity <- function(expression, label, fit) {
  estimates <- estimated_coefficients(fit)
  skeleton <- fit$predictor[["skeleton"]]
  positions <- c(
    if (!is.null(skeleton)) parameter_positions(skeleton),
    setNames(as.list(seq_along(estimates)), names(estimates))
  )
  names(positions)[seq_along(skeleton)] <- names(skeleton)
  named <- all.vars(expression)
  positions <- positions[intersect(named, names(positions))]
  env <- rlang::quo_get_env(expression)
  is_found <- function(name) !is.function(get0(name, env, ifnotfound = c))
  unknown <- c(
    intersect(named, names(which(is.na(fit$coefficients)))),
    Filter(Negate(is_found), setdiff(named, names(positions)))
  )
  if (length(positions) == 0 || length(unknown) > 0) {
    levnet_abort("argument", c(
      if (length(unknown) > 0) "{.var {label}} uses {.var {unique(unknown)}}, which the fit lacks.",
      if (length(unknown) == 0) "{.var {label}} uses none of the coefficients.",
      i = "The estimated coefficients are {list_some(names(estimates), 12)}."
    ))
  }
  evaluate <- function(coefficients) {
    values <- lapply(positions, function(own) unname(coefficients[own]))
    suppressWarnings(rlang::eval_tidy(expression, values))
  }
  value <- with_levnet_errors(evaluate(estimates), "argument", "A quantity cannot be evaluated.")
  if (!is_number(value) || !is.finite(value)) {
    abort_argument(label, "one finite number at the estimates", value)
  }
  quantity <- function(coefficients) as.double(if_possible(evaluate(coefficients), NaN))
  structure(quantity, uses = seq_along(estimates) %in% unlist(positions))
}

profiled_table <- function(table, fit, quantities, errors, reaches) {
  require_one_output(fit)
  if (!is.null(fit$held_out)) {
    levnet_abort("unsupported", c(
      "A fit that was stopped early is not at a minimum, and so has no profile.",
      i = "Use {.code method = \"delta\"}."
    ))
  }
  squares <- loss_squares(fit)
  both_limits <- function(quantity, at, error, reach) {
    if (!isTRUE(error > 1e-10 * abs(at))) {
      return(at + c(-reach, reach) * error)
    }
    vapply(c(-1, 1) * error * reach / 2, FUN.VALUE = 0, function(stride) {
      suppressWarnings(quantity_limit(squares, quantity, errors, stride, reach))
    })
  }
  limits <- mapply(both_limits, quantities, table$estimate, table$std.error, reaches)
  open <- table$term[colSums(!is.finite(limits)) > 0]
  if (length(open) > 0) {
    levnet_warn("profile", c(
      "The interval of {.var {open}} is open: the data set no limit to it on one side, or both.",
      i = "Measure where the model depends on it more."
    ))
  }
  with_limits(table, limits)
}

resampled_table <- function(table, fit, quantities, request) {
  draws <- bootstrap_coefficients(fit, "pairs", request$n)
  failed <- colSums(is.na(draws)) > 0
  values <- matrix(unlist(lapply(quantities, function(quantity) {
    vapply(which(!failed), function(k) quantity(draws[, k]), 0)
  })), ncol = length(quantities))
  lost <- sum(failed) + sum(rowSums(is.na(values)) > 0)
  if (lost > 0) {
    levnet_warn("replicates_failed", "{lost} of {request$n} replicates failed, and are left out.")
  }
  # Percentiles are too close for few rows, since they divide by n and know nothing of Student's t.
  n <- if (is_dependent(fit)) max(error_groups(fit)) else count_used(fit)
  widening <- sqrt(n / if (is_dependent(fit)) n - 1 else fit$df.residual)
  tails <- pnorm(c(-1, 1) * widening * t_quantile(request$level, test_df(fit)))
  table$std.error <- widening * apply(values, 2, sd, na.rm = TRUE)
  with_limits(table, apply(values, 2, quantile, tails, type = 6, na.rm = TRUE))
}
