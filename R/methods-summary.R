#' Summarise a fit
#'
#' Leads with the fit's [prediction_error()], beside those of the linear model and of the mean. Then
#' come the checks that failed, each with what to do about it, and the error on the training rows.
#' The coefficients are tabulated unless the model has hidden units, whose weights mean nothing one
#' at a time. For [levnls()] they come first, each with its interval from
#' [confint()][confint.levmodel]. A formula with more than 20 gets Wald's intervals, which are
#' quicker.
#'
#' The checks are that the solver converged, the data determine the parameters, no bound holds one,
#' no row decides its own fitted value, no column was dropped, a larger network was allowed, the
#' error figure can be trusted, the model beats the simple ones, and replicates show no
#' [lack_of_fit()]. For counts and proportions, the residuals must be no more variable than the
#' family allows, and counts must not have far too many zeros. With `known_sd` the residuals must
#' agree with it. No value may look like a mistake, and no other minimum of a formula may fit as
#' well.
#'
#' @param object A fit.
#' @param x A fit or its summary.
#' @param level The level of the intervals of a formula's parameters.
#' @param digits Significant digits to print.
#' @param details Whether to print also the virtual leave-one-out score, the rank of the Jacobian,
#'   how the solver stopped, the residuals, the most influential rows, and how the sizes compared.
#' @param ... Unused; anything here draws a warning.
#' @return A list of class `summary.levmodel`. It has `call`, `residuals`, `coefficients`, `sigma`,
#'   `df`, `r.squared` and `adj.r.squared` as for [summary.lm()], and also `size`, `degree`,
#'   `decay`, `edf`, `converged`, `error` (from [prediction_error()]), `baselines` (the same for the
#'   `linear` model and the `mean`), `checks` (a named sentence for each that failed), `loo` (from
#'   [virtual_loo()]), `rank` (from [check_rank()]), and the data frames `influential` and `sizes`.
#'   A formula has the data frame `intervals`, with the columns of `tidy(conf.int = TRUE)`.
#'   With `known_sd` it has `chi_squared`: the `statistic`, its `df` and its `p.value`. Other
#'   families have a `dispersion`, and `"student"` has the `discounted` rows. Under [na_impute()],
#'   `filled` has a row for each `input` with holes: the number `filled`, their `share`, the
#'   `r.squared` with which the other inputs foretell it, and whether it has an `indicator`.
#' @examples
#' set.seed(1)
#' fit <- levnet(accel ~ times, MASS::mcycle)
#' summary(fit)
#' print(summary(fit), details = TRUE)
#' @export
summary.levmodel <- function(object, ..., level = 0.95) {
  local_progress("Summarising")
  summarise_fit(open_fit(object, ...), check_fraction(level))
}

# A `dispersion` is one that the user gave.
summarise_fit <- function(object, level, dispersion = NULL) {
  shared <- c(
    "call", "size", "layers", "degree", "decay", "edf", "converged", "stop_reason", "iterations",
    "na.action"
  )
  inputs <- model_inputs(object)
  groups <- error_groups(object, inputs)
  own <- list(
    error = stated_error(object, groups, 0.9), baselines = baseline_errors(object, inputs, groups),
    description = c(
      describe_model(object), describe_states(object), fit_words(object)$description,
      describe_bases(object),
      describe_choice(object), describe_censoring(object), describe_table(object),
      describe_dependence(object)
    ),
    weighted = !is.null(object$weights), residuals = loss_residuals(object), deviance = NULL,
    coefficients = if (!is.null(object$coefficients)) coefficient_table(object),
    sigma = fit_sigma(object), df = c(object$edf, object$df.residual, length(object$coefficients)),
    loo = leave_one_out_scores(object), rank = if (!is.null(object$rank)) check_rank(object),
    chi_squared = chi_squared_test(object), discounted = discounted_rows(object),
    influential = influential_rows(object), sizes = compare_sizes(object), notes = fit_notes(object)
  )
  own$notes <- c(
    own$notes, describe_tame_error(object, own$discounted, groups),
    describe_filled_error(object, groups), describe_fillable(object),
    suggest_committee(object, own$loo)
  )
  own <- c(own, summarise_dependence(object, inputs))
  own$intervals <- if (is_nls(object)) parameter_table(object, level, dispersion)
  own$filled <- filled_table(object)
  own$printed <- printed_coefficients(object)
  own$checks <- failed_checks(object, c(own, given_dispersion = dispersion))
  shared <- unclass(object)[intersect(shared, names(object))]
  structure(c(shared, own, explained_variance(object)), class = "summary.levmodel")
}

# Each profile is several fits, so a model with more parameters than this gets Wald's intervals.
most_profiled <- 20

parameter_table <- function(fit, level, dispersion) {
  table <- coefficient_table(fit, sqrt(dispersion %||% residual_scale(fit)^2))
  limits <- matrix(NA_real_, nrow(table), 2)
  profiled <- nrow(table) <= most_profiled && is.null(dispersion)
  if (has_intervals(fit) && profiled) {
    limits <- suppressWarnings(confint(fit, level = level), classes = "levnet_warning_profile")
  } else if (has_intervals(fit)) {
    reach <- t_quantile(level, test_df(fit)) * scale_shortfall(fit)
    limits <- table[, 1] + outer(table[, 2], c(-reach, reach))
  }
  intervals <- data.frame(
    term = rownames(table), level = coefficient_levels(fit) %||% NA_character_,
    estimate = table[, 1], std.error = table[, 2], conf.low = limits[, 1], conf.high = limits[, 2],
    row.names = NULL
  )
  structure(intervals, level = level, wald = !profiled)
}

coefficient_table <- function(fit, scale = residual_scale(fit)) {
  estimates <- estimated_coefficients(require_coefficients(fit))
  errors <- coefficient_errors(fit, scale)
  errors[is_fixed(fit) & is_monotone(fit$predictor) | left_out_coefficients(fit)] <- NA
  t_values <- replace(estimates / errors, is_fixed(fit) | chooses_basis(fit$predictor), NA)
  p_values <- NaN
  if (test_df(fit) > 0) {
    p_values <- 2 * pt(-abs(t_values) / scale_shortfall(fit), contrast_df(fit))
  }
  statistic <- sprintf(c("%s value", "Pr(>|%s|)"), if (is.finite(test_df(fit))) "t" else "z")
  table <- cbind(estimates, errors, t_values, p_values)
  table <- with_threshold_rows(fit, table, function(at, errors) {
    cbind(at, errors, at / errors, 2 * pnorm(-abs(at / errors)))
  })
  `colnames<-`(table, c("Estimate", "Std. Error", statistic))
}

coefficient_errors <- function(fit, scale = residual_scale(fit)) {
  root <- cbind(fit$roots[[1]], fit[["nuisance"]][[1]]$moves)
  variances <- rowSums(root^2) + unseen_coefficient_variances(fit)
  if (has_full_rank(fit)) scale * sqrt(variances) else NA * variances
}

explained_variance <- function(fit) {
  null <- null_model(likelihood_of(fit), fit)
  unexplained <- if (is_implicit(fit)) NA_real_ else deviance(fit) / null$deviance
  list(r.squared = 1 - unexplained, adj.r.squared = 1 - unexplained * null$df / fit$df.residual)
}

# For each size, the minimum that the fit's rule prefers.
compare_sizes <- function(fit) {
  sizes <- fit$overview$sizes
  if (is.null(sizes)) {
    return(NULL)
  }
  sizes$rmse <- sqrt(sizes$rss / nobs(fit))
  measure <- if (all(is.na(fit$resampling$rmse))) "risk" else "rmse"
  sizes[[paste0("cv_", measure)]] <- fit$resampling[[measure]][seq_len(nrow(sizes))]
  columns <- c(
    "size", if (any(sizes$second > 0)) "second", "starts", "accepted", "edf", "rmse", "loo_rmse",
    "mu", "log_evidence", if (any(fit$held_out)) "validation_rmse", "degree", "cv_risk", "cv_rmse",
    "chosen"
  )
  `rownames<-`(sizes[!sizes$failed, intersect(columns, names(sizes))], NULL)
}
