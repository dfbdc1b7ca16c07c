# Each training row's prediction by a fit that did not see it.

# A committee's refits average far fewer networks than it does, so they err upwards, and the virtual
# score errs downwards. Its stated error gives the latter this share, on a logarithmic scale.
virtual_share <- 0.25

# Whether there are refits, or the search found that the virtual score stands for them.
has_held_out_errors <- function(fit) !is.null(fit$refits)

uses_refits <- function(fit) {
  has_held_out_errors(fit) && fit$refits$n_folds > 0 &&
    (has_hidden_units(fit) || chooses_basis(fit$predictor))
}

# The rows that are held out together, to find the error on what is `new`. Unless that is a row,
# they have the attribute `question`, which holds `new`, its `label` and any `clock`.
error_groups <- function(fit, inputs, new = NULL) {
  source <- fit[["found"]] %||% fit
  new <- new %||% error_questions(source)[1]
  if (new != "row") {
    held <- held_out_units(source, policy$folds, new)
    question <- list(new = new, label = question_label(source, new), clock = held$clock)
    return(structure(held$units, question = question))
  }
  if (declares_repeats(fit) || is_dependent(fit)) {
    return(seq_len(count_used(fit)))
  }
  fit$refits$groups %||% copy_groups(fit) %||% holdout_groups(
    keep_rows(input_matrix(fit$predictor, inputs), weighted_rows(fit)), row_weights(fit),
    has_hidden_units(fit), virtual_predictions(fit)$errors
  )
}

question_of <- function(groups) attr(groups, "question") %||% list(new = "row")

question_label <- function(fit, new) {
  dependence <- dependence_of(fit)
  named <- !isTRUE(dependence$found) && length(dependence$terms[[1]]) == 1
  group <- if (named) names(dependence$terms)[1] else "group"
  if (new == "time") "later row" else paste("new", group)
}

# Each row's `outputs` without its group, their `variance` in units of the noise's, and the row's
# error. Equal inputs give H_aa rank one, so (I - H_aa)^-1 has a closed form. Classes and counts
# leave out single rows, and have neither variance nor errors.
virtual_predictions <- function(fit, groups = seq_along(fit$tangent$leverages)) {
  if (has_cells(fit) && anyDuplicated(groups)) {
    return(withdrawn_cells(fit, groups))
  }
  if (!is.null(fit$tangent$withdrawn)) {
    return(list(outputs = fit$tangent$withdrawn, errors = 0 * groups))
  }
  weights <- row_weights(fit)
  residuals <- unname(fit$residuals[weighted_rows(fit)])
  leverages <- group_sums(fit$tangent$leverages, groups)
  variance <- engine_leave_one_out(leverages, leverages)$residuals / group_sums(weights, groups)
  moves <- variance * group_sums(weights * residuals, groups)
  outputs <- unname(fitted_outputs(fit)) - moves
  list(outputs = outputs, variance = variance, errors = residuals + moves)
}

# The best held-out `outputs` that the fit has, and what prediction_losses() makes of them. The
# `variance` of an output is in units of the noise's, and the `gap` between starts in the
# response's. `centre` is halfway to the average of those starts. `correction` takes their errors to
# the stated error.
held_out_predictions <- function(fit, groups, inputs = model_inputs(fit)) {
  new <- question_of(groups)$new
  losses_of <- function(held) {
    c(held, prediction_losses(likelihood_of(fit), response_at(fit), held$outputs))
  }
  refitted <- uses_refits(fit) && new == error_questions(fit)[1]
  if (new != "row") {
    held <- if (refitted) refit_predictions(fit) else followed_predictions(fit, groups, inputs)
    return(losses_of(c(held, correction = 1)))
  }
  # The centre is not y less its error: where the model is nearly flat, that is a function of y.
  # A choice of inputs flatters the virtual errors.
  virtual <- losses_of(c(virtual_predictions(fit, groups), list(
    centre = unname(fitted_outputs(fit)), gap = 0,
    correction = exp(mean(member_column(fit, "optimism") %||% 0) / (2 * length(groups)))
  )))
  if (!refitted) {
    return(virtual)
  }
  held <- losses_of(refit_predictions(fit))
  losses <- prior_weights(fit) * cbind(virtual$losses, held$losses)
  totals <- colSums(losses[is.finite(rowSums(losses)), , drop = FALSE])
  # A virtual score above the refits' has met a leverage near 1, and says nothing more.
  blended <- is.null(fit$coefficients) && all(totals > 0) && !has_chosen_inputs(fit)
  c(held, correction = if (blended) min(totals[1] / totals[2], 1)^(virtual_share / 2) else 1)
}

refit_predictions <- function(fit) {
  refits <- fit$refits
  list(
    outputs = restore_outputs(refits$outputs, fit), variance = refits$variance,
    centre = restore_outputs((refits$outputs + refits$average) / 2, fit),
    gap = fit$rivals$share * refits$gap * fit$scaling$y_scale^2, n_folds = refits$n_folds
  )
}

# The same from following the fit's own minima without each fold of groups or of time. A row that is
# held out in time keeps the effects of its groups.
followed_predictions <- function(fit, groups = error_groups(fit), inputs = model_inputs(fit)) {
  problem <- new_problem(fit, inputs)
  question <- question_of(groups)
  n_folds <- min(policy$folds, max(groups))
  folds <- with_own_stream(assign_folds(length(groups), n_folds, groups = groups))
  # A fold hardly moves the variances of so many rows.
  if (is_dependent(fit) && length(groups) > thresholds$sample_rows) {
    problem$effects$estimation <- "held"
  }
  asked <- problem$training
  asked$shares <- if (is_dependent(fit)) group_shares(asked$shares, fit) * (question$new == "time")
  results <- matrix(NaN, length(folds), problem$likelihood$n_outputs + 1)
  for (k in seq_len(n_folds)) {
    apart <- seq_along(folds) %in% rows_apart(folds == k, question$clock)
    problem$training$weights <- asked$weights * apart
    results[folds == k, ] <- mean_over(fit$minima, shares = fit$shares, function(minimum) {
      moved <- if (any(apart)) moved_minimum(problem, with_predictor(minimum, fit$predictor))
      if (is.null(moved)) NaN else variance_and_outputs(problem, moved, asked)[folds == k, ]
    })
  }
  outputs <- restore_outputs(drop_column(results[, -1, drop = FALSE]), fit)
  list(outputs = outputs, variance = results[, 1], centre = outputs, gap = 0, n_folds = n_folds)
}

# The variance that a fit of independent rows would state is no guide, and is left at 0.
variance_and_outputs <- function(problem, minimum, asked) {
  if (is.null(problem[["effects"]])) {
    return(cbind(0, core_outputs(minimum$predictor, asked, minimum$theta)))
  }
  found <- engine_condition(problem, minimum, asked, engine_tangent(problem, minimum, FALSE)$root)
  cbind(found$covariances[, 1], found$outputs)
}

# The weights that the user gave, without those of a noise model.
prior_weights <- function(fit) {
  weights <- (frame_weights(fit$model) %||% rep(1, length(fit$rows))) * (fit$trials %||% 1)
  weights[weighted_rows(fit)]
}
