# The checks of how a model suits its data. Some read the `summary` that is being made.

check_freedom <- function(fit, ...) {
  if (has_full_rank(fit) && test_df(fit) <= 0) {
    doubt(
      "The model has as many parameters as rows, so the noise is unknown.",
      "Simplify it, or add rows."
    )
  }
}

check_free_of_bounds <- function(fit, ...) {
  doubt(doubt_bounds(fit), "Widen the bound, or hold that value with `fixed`.")
}

check_leverages <- function(fit, ...) {
  doubt(
    doubt_leverage(fit),
    "The fit follows such a row whatever its value: check it, or measure again near it."
  )
}

check_columns <- function(fit, ...) {
  dropped <- aliased_columns(fit$columns)
  if (length(dropped) > 0) {
    doubt(
      paste0("Dropped as constant or collinear: ", list_some(dropped, 10), "."),
      "Leave them out of the formula, or add rows in which they vary by themselves."
    )
  }
}

# Errors that are stated too large cost only precision, so those wait for the summary.
check_known_sd <- function(fit, summary = NULL) {
  test <- chi_squared_test(fit)
  failed <- if (is.null(summary)) {
    !is.null(test) && !is.null(excess_scatter(fit))
  } else {
    isTRUE(abs(test$p.value - 0.5) > 0.5 - thresholds$strict_level)
  }
  if (failed) {
    ratio <- signif(sqrt(test$statistic / test$df), 2)
    advice <- paste0(
      "Check ", if (ratio > 1) "the model and ", "the stated errors; ",
      "`weights = 1 / sd^2` would rescale them."
    )
    doubt(
      paste("The residuals are", ratio, "times as large as `known_sd` says."), advice,
      "overdispersed", "the residuals are larger than known_sd says",
      if (has_excess(fit)) describe_excess(fit)
    )
  }
}

check_dispersion <- function(fit, summary = NULL) {
  likelihood <- likelihood_of(fit)
  wider <- wider_family(likelihood, fit)
  ratio <- if (!is.null(wider)) excess_scatter(fit, summary[["given_dispersion"]] %||% 1)
  if (!is.null(ratio)) {
    finding <- paste(
      "The response is overdispersed: its variance is", signif(ratio, 2), "times what the",
      likelihood$family, "family allows."
    )
    doubt(
      finding, paste0("Use family = ", wider, ", unless the model lacks an input or a term."),
      "overdispersed", "the response is overdispersed", describe_excess(fit)
    )
  }
}

describe_excess <- function(fit) {
  if (has_excess(fit)) {
    "The search and the intervals allow for that."
  } else {
    "The intervals are too narrow."
  }
}

check_zeros <- function(fit, ...) {
  zeros <- spare_zeros(fit)
  if (!is.null(zeros)) {
    finding <- sprintf(
      "%d of the counts are 0, where the model expects about %.0f.", zeros$seen, zeros$expected
    )
    advice <- paste(
      "Zeros may have a cause of their own. Model whether a count is 0 with binomial(), and the",
      "other counts apart."
    )
    doubt(finding, advice, "zeros", "too many of the counts are 0")
  }
}

check_error_figure <- function(fit, summary) {
  unchecked <- (has_hidden_units(fit) || has_chosen_inputs(fit)) && !has_held_out_errors(fit)
  if (unchecked && !is.null(doubt_optimism(fit, summary$loo) %||% doubt_convergence(fit))) {
    doubt(
      "No refits stand behind the error on new data, and for this network it is probably too low.",
      "Use cross_validate()."
    )
  } else if (summary$error$question == "new row") {
    copies <- doubt_duplicates(fit)
    # Rounding alone makes some replicates equal.
    if (!is.null(copies) && !all(find_replicates(fit)$original)) doubt(copies, "Remove the copies.")
  }
}

# A twentieth of the risk is within the luck of the rows.
check_gain <- function(fit, summary) {
  if (NROW(summary$discounted) > 0) {
    return(NULL)
  }
  risks <- vapply(summary$baselines, `[[`, 0, "risk")
  error <- summary$error
  lowest <- if (error$loss == "squared") error$lower^2 else error$lower
  if (length(input_names(fit)) > 0 && isTRUE(error$risk > 0.95 * risks["mean"])) {
    doubt(
      "The model predicts hardly better than the mean, if at all.",
      "Look for other inputs, or measure more rows."
    )
  } else if (isTRUE(risks["linear"] < lowest && risks["linear"] < 0.95 * error$risk)) {
    doubt(
      "The linear model predicts clearly better.",
      "Use levnet() with `size = 0`, or revise this model."
    )
  }
}

check_pure_error <- function(fit, ...) {
  change <- if (is_nls(fit)) "Revise the formula" else "Add terms or hidden units"
  doubt(
    doubt_pure_error(fit),
    paste0(change, ", unless the replicates are repeated readings of one run.")
  )
}

check_corner <- function(fit, ...) {
  if (identical(fit$stop_reason, "corner")) {
    finding <- paste0(
      "The minimum is on a kink or an edge of the model in ", name_culprits(fit),
      ", where the standard errors are rough."
    )
    doubt(finding, "confint() does not rest on them.")
  }
}

check_size_limit <- function(fit, ...) {
  if (isTRUE(fit$at_limit)) {
    doubt("The chosen size is the largest that was allowed.", "A larger `size` may do better.")
  }
}
