# A problem is all that the solver needs, on its own scale. A fit does not store it.

new_problem <- function(setup, inputs = setup[["inputs"]] %||% model_inputs(setup)) {
  specification <- unclass(setup$specification)
  likelihood <- likelihood_of(setup)
  part <- function(rows) {
    c(
      core_inputs(setup$predictor, setup, inputs, rows),
      core_response(likelihood, setup, rows, setup$scaling)
    )
  }
  problem <- list(
    predictor = setup$predictor, scaling = setup$scaling, inputs = inputs,
    intercept = attr(setup$terms, "intercept") == 1, training = part(weighted_rows(setup)),
    validation = if (any(setup$held_out)) part(setup$held_out),
    groups = if (declares_repeats(setup)) seq_len(count_used(setup)),
    shrunk = setup[["columns"]][["shrunk"]], deadline = setup[["deadline"]],
    # A scheme chooses only the size.
    select = if (is.character(specification$select)) specification$select else "auto",
    sizes = specification$size, decay = specification$decay, control = specification$control
  )
  problem <- with_likelihood(problem, likelihood)
  if (specification$smoothness > 0) {
    curved <- curved_inputs(problem$training$x)
    problem$curvature <- list(weight = specification$smoothness, inputs = curved)
  }
  problem <- with_effects(problem, setup)
  if (!is.null(setup[["copies"]])) {
    problem$groups <- problem$training$copies <- copy_groups(setup)
  }
  problem$least_decay <- crowded_surface_decay(problem)
  c(problem, list(solver = solver_options(setup$predictor, problem)))
}

with_effects <- function(problem, setup) {
  if (!is_dependent(setup)) {
    return(problem)
  }
  core <- core_effects(setup, row_information(problem$training))
  held <- held_out_units(setup, policy$folds)
  per_row <- lapply(core[c("memberships", "shares")], keep_rows, weighted_rows(setup))
  problem$training <- c(problem$training, per_row, held[names(held) == "clock"])
  replace(problem, c("effects", "groups"), list(core$effects, held$units))
}

with_likelihood <- function(problem, likelihood) {
  problem$loss <- core_loss(likelihood, problem$scaling)
  problem$likelihood <- likelihood
  problem
}

# The same inputs, with another response on the solver's scale, to be fitted by least squares.
least_squares_problem <- function(problem, y, weights) {
  problem$training[c("offset", "information")] <- NULL
  problem$training[c("y", "weights")] <- list(y, weights)
  problem[c("validation", "curvature", "decay", "effects")] <- NULL
  with_likelihood(problem, gaussian_likelihood())
}

# The default search's problem for least squares on a `part` that is standardised already.
scouting_problem <- function(network, part, decay, threads) {
  problem <- with_likelihood(likelihood = gaussian_likelihood(), list(
    predictor = network, scaling = no_scaling(0), intercept = TRUE, training = part, decay = decay,
    select = "auto", scouting = TRUE, n_isolated = Inf, control = levnet_control(threads)
  ))
  c(problem, list(solver = solver_options(network, problem)))
}

solver_options <- function(predictor, problem) UseMethod("solver_options")

solver_options.levnet_network <- function(predictor, problem) {
  control <- problem$control
  screening <- if (is.null(problem$validation)) policy$screening_iterations
  list(
    max_iterations = min(control$max_iterations, screening), tolerance = control$tolerance,
    equilibrate = !control$scale, racing = problem$select == "rss" && is_plain_search(problem),
    negligible_loss = policy$exact_share * response_size(problem$likelihood, problem$training)
  )
}

solver_options.levnet_formula <- function(predictor, problem) {
  list(negligible_loss = 0, equilibrate = TRUE)
}

# The same problem on some of its rows.
problem_rows <- function(problem, rows) {
  share <- length(rows) / count_rows(problem)
  problem$training <- lapply(problem$training, take, rows)
  problem$solver$negligible_loss <- problem$solver$negligible_loss * share
  if (is.null(problem[["effects"]])) problem else without_empty_levels(problem)
}

# A level with no row would cost as much as any other. The gaps on either side of a time add up.
without_empty_levels <- function(problem) {
  for (k in seq_along(problem$effects$terms)) {
    levels <- problem$training$memberships[, k]
    kept <- sort(unique(levels))
    problem$training$memberships[, k] <- match(levels, kept)
    problem$effects$terms[[k]]$n_levels <- length(kept)
  }
  gaps <- problem$effects$gaps[seq_len(max(kept))]
  if (!is.null(gaps)) {
    problem$effects$gaps <- c(rowsum(gaps, findInterval(seq_along(gaps) - 1, kept)))
  }
  problem
}

# Rows that the inputs single out, as a factor level with one row does, can have a leverage of 1 in
# any model. A search counts them first, so as to reject no network for them. Wide columns
# single out every row, and only a factor's count.
with_isolated_rows <- function(problem) {
  if (problem$select != "rss") {
    plane <- least_squares_problem(problem, numeric(count_rows(problem)), problem$training$weights)
    if (is_wide(problem$predictor)) {
      plane$training$x <- plane$training$x[, c(1, problem$predictor$wide$dummies), drop = FALSE]
    }
    zeros <- numeric(ncol(plane$training$x))
    linear <- network_predictor(length(zeros), 0, FALSE)
    flat <- list(predictor = linear, theta = zeros, decays = zeros)
    leverages <- engine_tangent(plane, flat, whole = FALSE)$leverages
    problem$n_isolated <- sum(is.nan(engine_leave_one_out(leverages, leverages)$residuals))
  }
  problem
}

# Plain least squares has many poor minima, so its starts get two kinds of help. Under a decay the
# help would only make the minima more alike, and early stopping must set out from small weights.
is_plain_search <- function(problem) {
  identical(problem$decay, 0) && problem$likelihood$quadratic &&
    is.null(problem$validation %||% problem[["effects"]])
}
