# The checks of summary(). Each gives NULL, or a sentence on what is wrong and one on what to do.

failed_checks <- function(fit, summary) {
  c(
    character(), convergence = failed_convergence(fit), rank = failed_rank(fit),
    time = advise(doubt_time(fit), time_advice),
    corner = advise(doubt_corner(fit), "confint() does not rest on them."),
    magnitude = advise(doubt_magnitude(fit), magnitude_advice),
    rival = advise(doubt_rival(fit), rival_advice(fit)),
    bounds = advise(doubt_bounds(fit), "Widen the bound, or hold that value with `fixed`."),
    leverage = advise(
      doubt_leverage(fit),
      "The fit follows such a row whatever its value: check it, or measure again near it."
    ),
    monotone = advise(doubt_monotone(fit), monotone_advice),
    columns = failed_columns(fit), suspects = failed_suspects(fit),
    size = advise(
      if (isTRUE(fit$at_limit)) "The chosen size is the largest that was allowed.",
      "A larger `size` may do better."
    ),
    known_sd = doubt_known_sd(fit), error = failed_error_figure(fit, summary),
    gain = if (NROW(summary$discounted) == 0) failed_gain(fit, summary),
    lack_of_fit = advise(
      doubt_pure_error(fit),
      "Add terms or hidden units, unless the replicates are repeated readings of one run."
    )
  )
}

advise <- function(finding, advice) if (!is.null(finding)) paste(finding, advice)

failed_convergence <- function(fit) {
  if (identical(fit$stop_reason, "separation") && fit$family$link %in% names(link_powers)) {
    "Some means are at the edge of their range, so the intervals mean little. Simplify the model."
  } else if (identical(fit$stop_reason, "separation")) {
    paste(
      "The inputs predict some rows exactly, so the weights grow without limit.",
      "Leave `decay` at its default, which keeps them finite."
    )
  } else if (identical(fit$stop_reason, "runaway")) {
    paste(doubt_runaway(fit), runaway_advice)
  } else if (identical(fit$stop_reason, "degenerate")) {
    paste0("The fit did not converge: it ", stop_reasons[["degenerate"]], ". ", runaway_advice)
  } else if (!fit$converged && !any(fit$held_out) && !isTRUE(fit[["timed_out"]])) {
    paste(
      "The fit did not converge, and its intervals assume that it did.",
      "Raise `max_iterations` in levnet_control(), or",
      if (has_hidden_units(fit)) "use a `decay`." else "try another `start`."
    )
  }
}

failed_rank <- function(fit) {
  if (!has_full_rank(fit)) {
    names <- undetermined_coefficients(fit)
    paste0(
      "The data do not determine ", if (length(names) > 0) list_some(names) else "all the weights",
      ", so there are no intervals. Simplify the model",
      if (has_hidden_units(fit)) " with a smaller `size` or a `decay`", "."
    )
  } else if (test_df(fit) <= 0) {
    "The model has as many parameters as rows, so the noise is unknown. Simplify it, or add rows."
  }
}

failed_columns <- function(fit) {
  dropped <- aliased_columns(fit$columns)
  if (length(dropped) > 0) {
    paste0(
      "Dropped as constant or collinear: ", list_some(dropped, 10),
      ". Leave them out of the formula, or add rows in which they vary by themselves."
    )
  }
}

failed_error_figure <- function(fit, summary) {
  unchecked <- (has_hidden_units(fit) || has_chosen_inputs(fit)) && !has_held_out_errors(fit)
  if (unchecked && !is.null(doubt_optimism(fit, summary$loo) %||% doubt_convergence(fit))) {
    paste(
      "No refits stand behind the error on new data, and for this network it is probably too low.",
      "Use cross_validate()."
    )
  } else if (summary$error$question == "new row") {
    copies <- doubt_duplicates(fit)
    # Rounding alone makes some replicates equal.
    if (!is.null(copies) && !all(find_replicates(fit)$original)) paste(copies, "Remove the copies.")
  }
}

# A twentieth of the risk is within the luck of the rows.
failed_gain <- function(fit, summary) {
  risks <- vapply(summary$baselines, `[[`, 0, "risk")
  error <- summary$error
  lowest <- if (error$loss == "squared") error$lower^2 else error$lower
  if (length(input_names(fit)) > 0 && isTRUE(error$risk > 0.95 * risks["mean"])) {
    paste(
      "The model predicts hardly better than the mean, if at all.",
      "Look for other inputs, or measure more rows."
    )
  } else if (isTRUE(risks["linear"] < lowest && risks["linear"] < 0.95 * error$risk)) {
    "The linear model predicts clearly better. Use levnet() with `size = 0`, or revise this model."
  }
}
