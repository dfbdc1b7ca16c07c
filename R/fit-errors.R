# Each training row's prediction by a fit that did not see it.

# Refits have fewer rows and starts, so they err upwards, about half as far as the virtual score
# errs downwards. The stated error lies that share of the way to theirs, on a logarithmic scale.
refit_share <- 2 / 3

# Whether the refits stand for this fit, or found that the virtual score does.
has_held_out_errors <- function(fit) {
  chosen <- is.null(fit$coefficients) || isTRUE(fit$members == fit$refits$row)
  !is.null(fit$refits) && chosen
}

uses_refits <- function(fit) {
  has_held_out_errors(fit) && fit$refits$n_folds > 0 &&
    (has_hidden_units(fit) || chooses_basis(fit$predictor))
}

refit_column <- function(fit) if (is.null(fit$coefficients)) "average" else "single"

error_groups <- function(fit, inputs) {
  if (declares_repeats(fit)) {
    return(seq_len(count_used(fit)))
  }
  fit$refits$groups %||% holdout_groups(
    keep_rows(input_matrix(fit$predictor, inputs), weighted_rows(fit)), row_weights(fit),
    has_hidden_units(fit), virtual_predictions(fit)$errors
  )
}

# Each row's `outputs` without its group, their `variance` in units of the noise's, and the row's
# error. Equal inputs give H_aa rank one, so (I - H_aa)^-1 has a closed form. Classes and counts
# leave out single rows, and have neither variance nor errors.
virtual_predictions <- function(fit, groups = seq_along(fit$tangent$leverages)) {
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

# The best held-out `outputs` that the fit has, and what prediction_losses() makes of them. `shrink`
# takes their errors to the stated error, and `excess` is the logarithm of their loss over the
# virtual one. The `variance` of an output is in units of the noise's, and the `gap` between starts
# in the response's. `centre` is halfway to the average of those starts.
held_out_predictions <- function(fit, groups) {
  likelihood <- likelihood_of(fit)
  y <- take(fit$y, weighted_rows(fit))
  virtual <- virtual_predictions(fit, groups)
  # Not y less its error: where the model is nearly flat, that is a function of y itself.
  held <- c(virtual, list(centre = unname(fitted_outputs(fit)), gap = 0, excess = 0))
  if (uses_refits(fit)) {
    refits <- fit$refits
    own <- refit_column(fit)
    held <- list(
      outputs = restore_outputs(refits[[own]], fit), variance = refits[[paste0(own, "_variance")]],
      centre = restore_outputs((refits[[own]] + refits$average) / 2, fit),
      gap = fit$rivals$share * refits$gap * fit$scaling$y_scale^2
    )
    losses <- prior_weights(fit) * cbind(
      prediction_losses(likelihood, y, held$outputs)$losses,
      prediction_losses(likelihood, y, virtual$outputs)$losses
    )
    totals <- colSums(losses[is.finite(rowSums(losses)), , drop = FALSE])
    held$excess <- if (all(totals > 0)) log(totals[1] / totals[2]) else 0
  }
  # A virtual score above the refits' has met a leverage near 1, and says nothing more.
  held$shrink <- exp(-(1 - refit_share) * max(held$excess, 0) / 2)
  # Nor does one that the choice of inputs has flattered. With no refits, it pays for that.
  if (has_chosen_inputs(fit)) {
    optimism <- if (uses_refits(fit)) 0 else mean(fit$pool$optimism[fit$members])
    held$shrink <- exp(optimism / (2 * length(groups)))
  }
  c(held, prediction_losses(likelihood, y, held$outputs))
}

# The weights that the user gave, without those of a noise model.
prior_weights <- function(fit) {
  weights <- (frame_weights(fit$model) %||% rep(1, length(fit$rows))) * (fit$trials %||% 1)
  weights[weighted_rows(fit)]
}
