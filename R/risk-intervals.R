# Intervals from refits. `spread` is the noise's standard deviation at each new row, in units of
# sigma; 0 asks for a confidence interval.

# Barber, Candes, Ramdas and Tibshirani's CV+. Each fold is fitted from scratch, selection included,
# which its guarantee of 1 - 2 alpha - sqrt(2 / N) needs.
cv_plus_limits <- function(fit, inputs, newdata, spread, level, n_folds) {
  sample <- own_sample(fit)
  n <- length(sample$observed)
  rank <- ceiling(level * (n + 1))
  if (rank > n) {
    levnet_abort("argument", "CV+ at {.arg level} {level} needs more than the {n} rows at hand.")
  }
  fold <- sample(rep_len(seq_len(min(n_folds, n)), n))
  newdata <- as.data.frame(check_data(newdata) %||% splittable_data(fit), optional = TRUE)
  # predict() has warned already.
  newdata <- suppressWarnings(with_computed(newdata, fit, sample), "levnet_warning_other_rows")
  newdata <- newdata[setdiff(seq_len(nrow(newdata)), inputs$omitted), , drop = FALSE]
  recipe <- own_recipe(fit, names(sample$data))
  results <- map_replicates(
    split(seq_len(n), fold), cv_plus_fold,
    recipe = recipe, sample = sample, newdata = newdata, packages = recipe$packages
  )
  errors <- sample$observed - unsplit(lapply(results, `[[`, "held_out"), fold)
  scores <- abs(errors) * sqrt(fit$weights[sample$weighted] %||% 1)
  centres <- do.call(cbind, lapply(results, `[[`, "new"))
  spread <- rep_len(spread, nrow(centres))
  limits <- vapply(seq_len(nrow(centres)), function(i) {
    widths <- scores * spread[i]
    c(-sort(widths - centres[i, fold])[rank], sort(widths + centres[i, fold])[rank])
  }, numeric(2))
  list(lwr = limits[1, ], upr = limits[2, ])
}

cv_plus_fold <- function(test, recipe, sample, newdata) {
  outcome <- collect_conditions({
    fit <- refit_on(recipe, part_of_sample(sample, -test))
    list(held_out = predict(fit, sample$data[test, , drop = FALSE]), new = predict(fit, newdata))
  })
  outcome$value %||%
    levnet_abort("fold_failed", c("A fold of CV+ failed.", x = "{rev(outcome$notes)[1]}"))
}

# Residuals with the variance of the noise, and mean 0.
centred_errors <- function(fit) {
  equalised <- row_influence(fit)$equalised
  equalised <- equalised[is.finite(equalised)]
  equalised - mean(equalised)
}

# The spread of the replicates about their own mean, put around the fit. Centring on the mean keeps
# a decay's bias from being counted twice.
bootstrap_limits <- function(fit, inputs, values, spread, level, kind, n_replicates) {
  errors <- centred_errors(fit)
  replicates <- do.call(cbind, map_replicates(
    seq_len(n_replicates), bootstrap_replicate,
    fit = fit, problem = new_problem(fit), inputs = inputs, kind = kind, errors = errors
  ))
  failed <- colSums(is.finite(replicates)) < sum(is.finite(values))
  if (any(failed)) {
    levnet_warn(
      "replicates_failed", "{sum(failed)} of {n_replicates} replicates failed, and are left out."
    )
  }
  deviations <- replicates[, !failed, drop = FALSE] - rowMeans(replicates[, !failed, drop = FALSE])
  with_noise <- any(spread > 0, na.rm = TRUE)
  errors <- if (with_noise) quantile(errors, ppoints(100), type = 6, names = FALSE) else 0
  spread <- rep_len(spread, length(values))
  limits <- vapply(seq_along(values), function(i) {
    draws <- outer(-deviations[i, ], spread[i] * errors, `+`)
    quantile(draws, (1 + c(-level, level)) / 2, type = 6, names = FALSE, na.rm = TRUE)
  }, numeric(2))
  list(
    lwr = values + limits[1, ], upr = values + limits[2, ],
    variance = rowSums(deviations^2) / (ncol(deviations) - 1)
  )
}

# Drawing rows with replacement is the same as weighting each by how often it is drawn. Each member
# then moves by itself.
bootstrap_replicate <- function(index, fit, problem, inputs, kind, errors) {
  part <- problem$training
  n <- count_rows(problem)
  if (kind == "pairs") {
    problem$training$weights <- part$weights * tabulate(sample.int(n, n, replace = TRUE), n)
  } else {
    drawn <- errors[sample.int(length(errors), n, replace = TRUE)] / root_weights(fit)
    change <- unname(drawn - fit$residuals[weighted_rows(fit)])
    problem$training$y <- part$y + change / problem$scaling$y_scale
  }
  lost <- rep(NA_real_, length(inputs$row_names))
  follow <- function(row) {
    minimum <- pool_minimum(fit$pool, row, fit$predictor)
    theta <- follow_minimum(minimum$predictor, problem, minimum)
    if (is.null(theta)) lost else member_values(pool_member(row, fit, theta), inputs)
  }
  tryCatch(
    suppressWarnings(blend_members(fit, lapply(fit$members, follow), inputs)),
    levnet_error_model = function(error) lost
  )
}
