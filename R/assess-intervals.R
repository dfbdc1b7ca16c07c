# Intervals from refits. `spread` is the noise's standard deviation at each new row, in units of
# sigma; 0 asks for a confidence interval.

# Barber, Candes, Ramdas and Tibshirani's CV+. Each fold is fitted from scratch, selection included,
# which its guarantee of 1 - 2 alpha - sqrt(2 / N) needs.
cv_plus_limits <- function(fit, inputs, newdata, spread, request) {
  require_uncensored(fit, "CV+")
  level <- request$level
  sample <- own_sample(fit)
  n <- length(sample$observed)
  rank <- ceiling(level * (n + 1))
  if (rank > n) {
    levnet_abort("argument", "CV+ at {.arg level} {level} needs more than the {n} rows at hand.")
  }
  # Rows that the fit held out to stop on have no group.
  groups <- -seq_along(fit$rows)
  groups[weighted_rows(fit)] <- error_groups(fit, model_inputs(fit))
  groups <- groups[sample$weighted]
  fold <- assign_folds(n, min(request$n_resamples %||% 10, length(unique(groups))), groups = groups)
  newdata <- as.data.frame(check_data(newdata) %||% splittable_data(fit), optional = TRUE)
  # predict() has warned already.
  newdata <- suppressWarnings(with_computed(newdata, fit, sample), "levnet_warning_other_rows")
  newdata <- newdata[setdiff(seq_len(nrow(newdata)), inputs$omitted), , drop = FALSE]
  recipe <- own_recipe(fit, names(sample$data))
  clock <- if (is_dependent(sample)) held_out_units(sample, 1, rows = TRUE)$clock
  splits <- lapply(seq_len(max(fold)), function(k) {
    list(test = which(fold == k), train = rows_apart(fold == k, clock))
  })
  results <- map_replicates(
    splits, cv_plus_fold,
    recipe = recipe, sample = sample, newdata = newdata, packages = recipe$packages
  )
  held_out <- unsplit(lapply(results, `[[`, "held_out"), fold)
  size <- noise_size(likelihood_of(fit), fit$fitted.values)
  scores <- abs(sample$observed - held_out) / size(held_out) *
    sqrt(fit$weights[sample$weighted] %||% 1)
  centres <- do.call(cbind, lapply(results, `[[`, "new"))
  scales <- rep_len(spread, nrow(centres)) * size(centres)
  # Each limit is counted from its own end.
  lowest <- function(centres) {
    engine_order_statistics(split(-scores, fold), centres, scales, n + 1 - rank)[, 1]
  }
  list(lwr = lowest(centres), upr = -lowest(-centres))
}

# The family's standard deviation as a function of the mean, kept well above 0.
noise_size <- function(likelihood, fitted) {
  scatter <- likelihood$scatter
  variance <- function(means) {
    means <- within_range(unname(means), scatter$range)
    scatter$variance(means, 1 - means)
  }
  least <- max(min(variance(fitted)), 1e-6 * median(variance(fitted)), 1e-100)
  function(means) sqrt(pmax(variance(means), least))
}

cv_plus_fold <- function(split, recipe, sample, newdata) {
  outcome <- collect_conditions({
    fit <- refit_on(recipe, part_of_sample(sample, split$train))
    rows <- list(held_out = sample$data[split$test, , drop = FALSE], new = newdata)
    lapply(rows, function(own) predict(fit, own, conditional = FALSE))
  })
  outcome$value %||%
    levnet_abort("fold_failed", c("A fold of CV+ failed.", x = "{rev(outcome$notes)[1]}"))
}

# Residuals with the variance of the noise, and mean 0. Those of dependent rows hold their effects.
centred_errors <- function(fit) {
  equalised <- if (is_dependent(fit)) {
    loss_residuals(fit, take(population_outputs(fit), weighted_rows(fit)))
  } else {
    row_influence(fit)$equalised
  }
  equalised <- equalised[is.finite(equalised)]
  equalised - mean(equalised)
}

bootstrap_limits <- function(fit, inputs, newdata, spread, request) {
  bootstrap_scales(fit, inputs, list(list(value = identity)), request, spread)[[1]]
}

# For each of the `scales` of the outputs: the `centre`, its `variance` and its limits. These are
# the replicates' deviations from their own mean, which keeps a decay's bias from counting twice.
bootstrap_scales <- function(fit, inputs, scales, request, spread = 0) {
  require_full_rank(fit)
  outputs <- unname(model_values(fit, inputs))
  n <- request$n_resamples %||% 200
  if (request$resample != "pairs") {
    require_independent(fit, "A bootstrap of residuals", "Whole groups are drawn by default.")
  }
  with_noise <- any(spread > 0, na.rm = TRUE)
  errors <- if (with_noise || request$resample != "pairs") centred_errors(fit)
  replicates <- bootstrap_outputs(fit, inputs, request$resample, n, errors)
  failed <- vapply(replicates, function(values) sum(is.finite(values)), 0) < sum(is.finite(outputs))
  if (any(failed)) {
    levnet_warn("replicates_failed", "{sum(failed)} of {n} replicates failed, and are left out.")
  }
  errors <- if (with_noise) quantile(errors, ppoints(100), type = 6, names = FALSE) else 0
  lapply(scales, function(scale) {
    values <- matrix(as.double(unlist(lapply(replicates[!failed], scale$value))), NROW(outputs))
    distances <- bootstrap_distances(values - rowMeans(values), spread, errors, request$level)
    # The noise already holds the error of any filling.
    filling <- filling_variance(request$filling, outputs, scale$value)
    # The replicates hold the family's own parameters.
    filling <- filling + request$scale^2 *
      mean_over(
        fit_members(fit), function(one) nuisance_variance(one, c(inputs, scale)), fit$shares
      )
    if (is_dependent(fit) && !with_noise && request$interval == "prediction") {
      filling <- filling + observation_variance(fit, inputs, 0, request$scale)$variance
    }
    unheld <- (!with_noise) * qt((1 + request$level) / 2, max(request$df, 1))^2 * filling
    distances <- lapply(distances, function(own) sqrt(own^2 + unheld))
    centre <- scale$value(outputs)
    list(
      centre = centre, lwr = centre - distances$below, upr = centre + distances$above,
      variance = rowSums((values - rowMeans(values))^2) / (ncol(values) - 1) + filling
    )
  })
}

# How far the limits lie `below` and `above` the fit: type 6 of quantile(), among the sums of each
# deviation with each error of the noise.
bootstrap_distances <- function(deviations, spread, errors, level) {
  count <- as.double(ncol(deviations)) * length(errors)
  place <- min(max((count + 1) * (1 - level) / 2, 1), count)
  lapply(c(below = 1, above = -1), function(sign) {
    lists <- rep(list(sort(sign * errors)), ncol(deviations))
    pair <- engine_order_statistics(lists, -sign * deviations, spread, max(floor(place), 1))
    gaps <- ifelse(place %% 1 > 0 & is.finite(pair[, 1]), pair[, 2] - pair[, 1], 0)
    pmax(-pair[, 1] - place %% 1 * gaps, 0)
  })
}

# The outputs at `inputs` of each replicate, which are NA where it failed. Drawing rows with
# replacement is the same as weighting each by how often it is drawn.
bootstrap_outputs <- function(fit, inputs, kind, n_replicates, errors) {
  UseMethod("bootstrap_outputs", fit$predictor)
}

bootstrap_outputs.levnet_formula <- function(fit, inputs, kind, n_replicates, errors) {
  thetas <- bootstrap_coefficients(fit, kind, n_replicates, errors)
  outputs <- suppressWarnings(engine_formula_values(forgiving(inputs), thetas))
  outputs[, is.na(thetas[1, ])] <- NA
  lapply(seq_len(n_replicates), function(k) outputs[, k])
}

# With a column for each replicate.
bootstrap_coefficients <- function(fit, kind, n_replicates, errors = NULL) {
  UseMethod("bootstrap_coefficients", fit$predictor)
}

bootstrap_coefficients.default <- function(fit, kind, n_replicates, errors = NULL) {
  members <- map_replicates(
    seq_len(n_replicates), bootstrap_members,
    fit = fit, problem = new_problem(fit), kind = kind, errors = errors
  )
  lost <- NA * estimated_coefficients(fit)
  matrix(vapply(members, function(own) own[[1]]$coefficients %||% lost, lost), length(lost))
}

# The draws come a few million at a time. A fit that was saved without `one_stream` keeps the draws
# that a seed gave it.
bootstrap_coefficients.levnet_formula <- function(fit, kind, n_replicates, errors = NULL) {
  if (is_dependent(fit)) {
    return(NextMethod())
  }
  problem <- new_problem(fit)
  problem$training <- forgiving(problem$training)
  n <- count_rows(problem)
  size <- if (kind == "pairs") n else length(errors)
  one_stream <- isTRUE(fit$specification[["one_stream"]])
  batches <- if (one_stream) tabulate(ceiling(seq_len(n_replicates) / max(4e6 %/% n, 1)))
  do.call(cbind, lapply(batches %||% n_replicates, function(count) {
    drawn <- if (one_stream) {
      draw_rows(1, size, n * count)
    } else {
      unlist(map_replicates(seq_len(count), draw_rows, size = size, n = n))
    }
    changes <- if (kind == "pairs") {
      as.double(tabulate(drawn + n * rep(seq_len(count) - 1, each = n), n * count))
    } else {
      unname(fitted_outputs(fit)) + errors[drawn] / root_weights(fit)
    }
    theta <- fit$minima[[1]]$theta
    engine_follow_formula(problem, theta, matrix(changes, n), kind != "pairs")
  }))
}

draw_rows <- function(index, size, n) sample.int(size, n, replace = TRUE)

bootstrap_outputs.levnet_network <- function(fit, inputs, kind, n_replicates, errors) {
  map_replicates(
    seq_len(n_replicates), bootstrap_replicate,
    fit = fit, problem = new_problem(fit), inputs = inputs, kind = kind, errors = errors
  )
}

bootstrap_replicate <- function(index, fit, problem, inputs, kind, errors) {
  lost <- drop_column(matrix(NA_real_, length(inputs$row_names), problem$likelihood$n_outputs))
  values <- function(member) if (is.null(member)) lost else member_values(member, inputs)
  blend_members(fit, lapply(bootstrap_members(index, fit, problem, kind, errors), values), inputs)
}

# Each member moves by itself, and is NULL if it is lost.
bootstrap_members <- function(index, fit, problem, kind, errors) {
  part <- problem$training
  n <- count_rows(problem)
  if (is_dependent(fit)) {
    problem <- new_problem(draw_units_again(fit))
  } else if (kind == "pairs") {
    problem$training$weights <- part$weights * tabulate(sample.int(n, n, replace = TRUE), n)
  } else {
    drawn <- errors[sample.int(length(errors), n, replace = TRUE)] / root_weights(fit)
    change <- unname(drawn - fit$residuals[weighted_rows(fit)])
    problem$training$y <- part$y + change / problem$scaling$y_scale
  }
  lapply(fit$minima, function(kept) {
    moved <- moved_minimum(problem, with_predictor(kept, fit$predictor))
    if (!is.null(moved)) as_member(with_coefficients(kept, fit, moved$theta), fit)
  })
}

# The fit's groups or stretches of time, drawn with replacement. Each draw is a new one.
draw_units_again <- function(fit) {
  units <- split(which(weighted_rows(fit)), held_out_units(fit, policy$folds)$units)
  drawn <- units[sample.int(length(units), replace = TRUE)]
  draw <- rep(seq_along(drawn), lengths(drawn))
  fit <- fit_rows(fit, unlist(drawn, use.names = FALSE))
  if (is_grouped(fit)) {
    fit$clusters[dependence_of(fit)$terms[[1]]] <- draw
  } else {
    fit$times <- fit$times + 2 * draw * diff(range(fit$times))
  }
  fit
}
