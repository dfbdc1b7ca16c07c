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
#' With `by`, each group gets its own answer, unless an expression names groups, as in
#' `half["a"] / half["b"]`. Every parameter is then a vector over the groups. Each group keeps its
#' own noise, as in Welch's t test.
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
#'   name in backticks. An indexed parameter is a vector, named by its levels, as in
#'   `half["treated"] / half["untreated"]`. An expression may give a vector.
#' @param level The confidence level.
#' @param method `"calibrated"`, `"profile"`, `"delta"` or `"bootstrap"`. More than two classes have
#'   no profile, and an ordinal fit has only the delta method.
#' @param n_resamples The number of the bootstrap's fits.
#' @return A data frame with a row for each quantity: `term`, `estimate`, `std.error`, `conf.low`
#'   and `conf.high`. Where an expression gives a vector, each element has a row, and its name is in
#'   `level`. With `by`, the variables of the groups come first.
#' @examples
#' fit <- levnls(conc ~ start * exp(-k * time), subset(Indometh, Subject == 1 & time < 2))
#' derived(fit, half_life = log(2) / k, area = start / k)
#'
#' both <- levnls(rate ~ top[state] * conc / (half[state] + conc), Puromycin)
#' derived(both, ratio = half["treated"] / half["untreated"], efficiency = top / half)
#' @export
derived <- function(fit, ..., level = 0.95,
                    method = c("calibrated", "profile", "delta", "bootstrap"), n_resamples = 1000) {
  local_progress("Profiling")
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
  if (!inherits(fit, "levnls_list")) {
    return(answer(fit))
  }
  fits <- open_groups(fit)
  if (compares_groups(fits, expressions)) {
    contrast_table(fits, expressions, request)
  } else {
    stack_groups(fits, answer)
  }
}

derived_table <- function(fit, expressions, request) {
  if (has_hidden_units(require_coefficients(fit))) {
    levnet_abort("unsupported", c(
      "The weights of a network with hidden units mean nothing by themselves.",
      i = "Use {.fn predict}, {.fn inverse_predict} or {.fn optimise_inputs}, or {.code size = 0}."
    ))
  }
  coefficients <- reported_coefficients(fit)
  positions <- c(
    level_positions(fit), setNames(as.list(seq_along(coefficients)), names(coefficients))
  )
  aliased <- names(which(is.na(fit$coefficients)))
  quantities <- read_quantities(expressions, coefficients, positions, aliased)
  left_out <- intersect(
    names(coefficients)[Reduce(`|`, lapply(quantities, attr, "uses"))],
    names(estimated_coefficients(fit))[left_out_coefficients(fit)]
  )
  if (length(left_out) > 0) {
    levnet_abort("unsupported", c(
      "The wide fit left out the column of {.var {left_out}}.",
      i = "{.fn confint} gives the limits of such a coefficient."
    ))
  }
  root <- residual_scale(fit) * reported_root(fit, covariance_root(fit))
  errors <- sqrt(rowSums(root^2))
  slopes <- do.call(rbind, lapply(quantities, quantity_slopes, coefficients, errors))
  table <- quantity_table(quantities, coefficients, sqrt(rowSums((slopes %*% root)^2)))
  if (has_thresholds(fit) && request$method %in% c("calibrated", "delta")) {
    return(with_wald_limits(table, t_quantile(request$level, test_df(fit))))
  }
  note_twin_values(fit, quantities, table$estimate)
  method <- if (is_dependent(fit)) sub("calibrated", "delta", request$method) else request$method
  check_interval_method(fit, method)
  reaches <- profile_reaches(fit, slopes, request$level, request$method == "calibrated")
  ratios <- nuisance_ratios(fit, slopes)
  squares <- if (!method %in% c("delta", "bootstrap")) loss_squares(fit)
  switch(method,
    delta = with_wald_limits(table, reaches),
    bootstrap = resampled_table(table, fit, quantities, request, ratios),
    profiled_table(table, function(quantity) squares, quantities, errors, reaches * ratios)
  )
}

check_interval_method <- function(fit, method) {
  if (has_thresholds(fit)) {
    levnet_abort("unsupported", "An ordinal fit has only {.code method = \"delta\"}.")
  }
  if (method %in% c("calibrated", "profile")) {
    require_independent(require_one_output(fit), "A profile", "The default interval is Wald's.")
    if (!is.null(fit$held_out)) {
      levnet_abort("unsupported", c(
        "A fit that was stopped early is not at a minimum, and so has no profile.",
        i = "Use {.code method = \"delta\"}."
      ))
    }
  }
}

quantity_table <- function(quantities, coefficients, errors) {
  table <- data.frame(
    term = names(quantities), row.names = NULL,
    estimate = vapply(quantities, function(quantity) quantity(coefficients), 0), std.error = errors
  )
  levels <- vapply(quantities, attr, "", "level", USE.NAMES = FALSE)
  if (all(is.na(levels))) table else cbind(table[1], level = levels, table[-1])
}

with_wald_limits <- function(table, reaches) {
  with_limits(table, t(table$estimate + outer(reaches * table$std.error, c(-1, 1))))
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

# `squares` gives the loss_squares() for a quantity.
profiled_table <- function(table, squares, quantities, errors, reaches) {
  both_limits <- function(quantity, at, error, reach) {
    if (!isTRUE(error > 1e-10 * abs(at))) {
      return(at + c(-reach, reach) * error)
    }
    vapply(c(-1, 1) * error * reach / 2, FUN.VALUE = 0, function(stride) {
      suppressWarnings(quantity_limit(squares(quantity), quantity, errors, stride, reach))
    })
  }
  limits <- mapply(both_limits, quantities, table$estimate, table$std.error, reaches)
  open <- unique(table$term[colSums(!is.finite(limits)) > 0])
  if (length(open) > 0) {
    levnet_warn("profile", c(
      "The interval of {.var {open}} is open: the data set no limit to it on one side, or both.",
      i = "Measure where the model depends on it more."
    ))
  }
  with_limits(table, limits)
}

# The replicates hold the family's own parameters, and so spread too little by those `ratios`.
resampled_table <- function(table, fit, quantities, request, ratios) {
  draws <- bootstrap_coefficients(fit, "pairs", request$n)
  failed <- colSums(is.na(draws)) > 0
  values <- matrix(unlist(lapply(quantities, function(quantity) {
    vapply(which(!failed), function(k) quantity(draws[, k]), 0)
  })), ncol = length(quantities))
  values <- values + t((ratios - 1) * (t(values) - table$estimate))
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
