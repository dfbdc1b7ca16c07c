# From a fit that knows its data to one that has its network.

# The first estimate of a varying noise comes from a fit that ignored it, so there is a second.
noise_rounds <- 2

fit_network <- function(fit, x) {
  noise <- fit$arguments$noise
  for (round in seq_len(if (is.null(noise)) 0 else noise_rounds)) {
    pilot <- suppressWarnings(search_and_settle(fit, x), classes = "levnet_warning")
    fit$noise <- estimate_noise(pilot, noise)
    fit$weights <- (frame_weights(fit$model) %||% 1) / unname(relative_noise(fit))
  }
  fit <- search_and_settle(fit, x)
  if (!any(candidates(fit)$status == "ok")) {
    warn_all_rejected(candidates(fit), nobs(fit), length(fit$coefficients))
  }
  fit
}

search_and_settle <- function(fit, x) {
  arguments <- fit$arguments
  problem <- fit_problem(fit, x)
  if (problem$select != "rss") {
    problem$n_isolated <- fit$settings$n_isolated <- count_isolated_rows(problem)
  }
  release_temporaries(x)
  size <- arguments$size
  if (!is.null(arguments$start)) {
    size <- size_of_start(arguments$start, size, problem)
  }
  choose_size <- if (is_scheme(arguments$select)) function(sizes) resample_sizes(fit, sizes)
  search <- search_networks(problem, size, arguments$n_starts, arguments$start, choose_size)
  settle_network(fit, problem, search)
}

# The risk of each size, by the scheme in `select`.
resample_sizes <- function(fit, sizes) {
  sample <- risk_sample(fit, NULL)
  selection <- list(by = fit$arguments$select, loss = as_loss(NULL, sample), df = sizes)
  recipes <- lapply(setNames(sizes, paste("size", sizes)), function(size) {
    fit$arguments[c("size", "select", "rule")] <- list(size, "auto", "best")
    refit_recipe(fit)
  })
  table <- risk_table(recipes, sample, selection)
  data.frame(
    size = sizes, table[c("risk", "se", "rmse")],
    chosen = seq_along(sizes) == chosen_model(table, fit$arguments$rule), row.names = NULL
  )
}

# Those rows of the pool in the data's units, each with its shape and its coefficients.
pool_networks <- function(pool, rows, problem) {
  networks <- vector("list", length(rows))
  for (size in unique(pool$size[rows])) {
    same <- which(pool$size[rows] == size)
    shape <- problem_shape(problem, size)
    coefficients <- to_data_units(do.call(cbind, pool$theta[rows[same]]), shape, problem$scaling)
    networks[same] <- lapply(seq_along(same), function(k) {
      list(shape = shape, coefficients = coefficients[, k])
    })
  }
  networks
}

# Adds the root of its covariance, from the engine's tangent.
with_root <- function(network, tangent, scaling) {
  c(
    network,
    list(root = rescale_parameters(tangent$root, network$shape, scaling) / scaling$y_scale)
  )
}

# Makes row `search$row` of the pool the fit.
settle_network <- function(fit, problem, search) {
  pool <- search$pool
  row <- search$row
  decays <- pool$decays[[row]]
  tangent <- engine_tangent(
    problem, problem_shape(problem, pool$size[row]), pool$theta[[row]], decays
  )
  fit$search <- tabulate_search(search, problem)
  fit$rivals <- describe_rivals(fit$search, problem)
  networks <- pool_networks(pool, c(row, fit$rivals$rows), problem)
  fit$rivals$networks <- networks[-1]
  network <- with_root(networks[[1]], tangent, problem$scaling)
  shape <- network$shape
  tangent$withdrawn <- withdrawn_outputs(fit, problem, pool, row, tangent)
  tangent$root <- network$root
  tangent$free_constant <- problem$intercept && !by_deviance(fit) && decays[1] == 0
  tangent$penalised <- any(decays > 0) || (problem$smoothness > 0 && shape$size > 0)

  columns <- fit$network$columns
  kept <- fit$network$kept
  if (shape$size > 0) {
    names <- parameter_names(shape, columns[kept], fit$levels)
    fit$coefficients <- setNames(network$coefficients, names)
  } else {
    if (!tangent$penalised && !by_deviance(fit)) {
      network$coefficients <- engine_refine_linear(
        problem$original, tangent$root, network$coefficients
      )
    }
    names <- parameter_names(
      network_shape(length(columns), 0, FALSE, shape$n_outputs), columns, fit$levels
    )
    fit$coefficients <- setNames(rep(NA_real_, length(names)), names)
    fit$coefficients[kept] <- network$coefficients
  }
  fit$aliased <- is.na(fit$coefficients)
  fit$network$shape <- shape
  fit$size <- shape$size
  fit$decay <- if (identical(problem$decay, "relevance")) {
    input_decays(decays - pool$implicit_decay[row], shape, columns[kept])
  } else {
    fit$search$table$decay[row]
  }
  fit$history <- training_history(pool, row, problem)
  settle_fit(fit, tangent, problem$inputs)
}

# Each row's outputs without it, for a fit by deviance. `tangent` is the engine's.
withdrawn_outputs <- function(fit, problem, pool, row, tangent) {
  if (by_deviance(fit)) {
    shape <- problem_shape(problem, pool$size[row])
    restore_outputs(engine_withdrawn_outputs(problem, shape, pool$theta[[row]], tangent), fit)
  }
}

training_history <- function(pool, row, problem) {
  training <- pool$training_curve[[row]]
  if (length(training) == 0) {
    return(NULL)
  }
  rmse <- function(losses, sample) sqrt(losses / length(sample$weights)) * problem$scaling$y_scale
  data.frame(
    iteration = seq_along(training) - 1L, training = rmse(training, problem$sample),
    validation = rmse(pool$validation_curve[[row]], problem$validation)
  )
}
