# From a search to a fit.

# `search` holds the pool, its `members` and perhaps the `family` as it has learnt it. `combine`
# gives the `kind` of fit that they make, and the fields in which the kinds differ.
assemble_fit <- function(setup, problem, search, combine = single_member) {
  fields <- names(setup)
  fit <- c(search, .subset(setup, fields %in% setup_fields & !fields %in% names(search)))
  if (!identical(fit[["family"]], problem$likelihood$stored)) {
    problem <- with_likelihood(problem, likelihood_of(fit))
  }
  pool <- search$pool
  fit$minima <- lapply(search$members, keep_minimum, fit)
  fit$overview <-
    search_overview(pool, search$members, selection_scores(pool, problem$select, problem))
  fit$size <- pool$size[search$members]
  fit$layers <- member_layers(fit)
  fit$degree <- as.vector(form_degrees[pool$form[search$members]])
  if (length(fit[["findings"]]$rival) > 0) {
    fit$findings$rival_theta <- pool$theta[[fit$findings$rival]]
  }
  fit$floor <- learn_floor(fit, problem$likelihood)
  fit <- c(fit, combine(fit, problem))
  inputs <- with_known(problem$inputs, fit, problem = problem)
  outputs <- name_predictions(model_values(fit, inputs), inputs$row_names, fit$levels)
  leverages <- fit$tangent$leverages
  shrunk <- is_penalised(fit) || is_dependent(fit)
  edf <- if (shrunk) sum(leverages) else fit$rank - sum(pinned_coefficients(fit))
  fit <- c(
    fit, fitted_fields(problem$likelihood, fit, outputs),
    list(edf = edf, df.residual = length(leverages) * NCOL(outputs) - edf - free_thresholds(fit))
  )
  fit$variances <- if (is_dependent(fit)) learn_variances(fit, problem)
  fit$rivals$bend <- if (2 %in% fit$degree && !is_dependent(fit)) learn_bend(fit, problem)
  if (has_held_out_errors(fit) && problem$likelihood$plain) {
    fit$calibration <- learn_calibration(fit, problem$inputs)
  }
  new_fit(fit, fit$kind)
}

keep_minimum <- function(row, fit) with_coefficients(take_minimum(row, fit$pool), fit)

# A committee has a list, with an element for each member. A formula has none.
member_layers <- function(fit) {
  layers <- if (!is_nls(fit)) lapply(fit$minima, `[[`, "layers")
  if (is.null(fit$specification[["committee"]])) layers[[1]] else layers
}

# The engine's tangent at a minimum, with its `root` and any `withdrawn` outputs in the
# data's units. A search may have left it as its `analysis`.
member_tangent <- function(minimum, fit, problem, whole) {
  minimum <- with_predictor(minimum, problem$predictor)
  tangent <- fit[["analysis"]] %||% engine_tangent(problem, minimum, whole)
  if (is_dependent(fit)) {
    given <- engine_mixed_influence(problem, minimum, tangent$root, !problem$likelihood$quadratic)
    tangent$leverages <- c(given$leverages)
    withdrawn <- if (!is.null(given$withdrawn)) drop_column(given$withdrawn)
  } else {
    withdrawn <- withdrawn_outputs(problem$likelihood, problem, minimum, tangent)
  }
  tangent$withdrawn <- if (!is.null(withdrawn)) restore_outputs(withdrawn, fit)
  if (!is.null(problem$likelihood$joint)) {
    tangent$nuisance <- joint_error(problem, minimum, tangent$root)
  }
  tangent$root <- rescale_parameters(minimum$predictor, tangent$root, problem$scaling) /
    problem$scaling$y_scale
  tangent
}

member_nuisances <- function(tangents) {
  if (!is.null(tangents[[1]][["nuisance"]])) lapply(tangents, `[[`, "nuisance")
}

# From the solver's outputs, for the rows that carry weight, to the scale of model_values().
restore_outputs <- function(outputs, fit) {
  offset <- fit$offset[weighted_rows(fit)] %||% 0
  on_floor(outputs * fit$scaling$y_scale + fit$scaling$y_centre + offset, fit)
}

single_member <- function(fit, problem) {
  pool <- fit$pool
  row <- fit$members
  minimum <- fit$minima[[1]]
  member <- as_member(minimum, fit)
  tangent <- member_tangent(minimum, fit, problem, whole = TRUE)
  tangent$full_rank <- tangent$rank == length(tangent$singular_values)
  tangent$penalised <- any(minimum$decays > 0) || (!is.null(problem$curvature) && fit$size > 0)
  as_lm <- !tangent$penalised && !is_wide(fit$predictor) && !is_dependent(fit)
  if (identical(fit$size, 0L) && as_lm) {
    x <- with_products(problem$inputs$x, member$predictor, member$predictor$products$origin)
    member$coefficients <-
      refine_linear(problem$likelihood, member$coefficients, x, fit, tangent$root)
    member$coefficients <- take_signs(member$coefficients, network_signs(member$predictor))
  }
  stop <- if (pool$separated[row]) "separation" else pool$stop[row]
  rivals <- describe_rivals(pool, row, problem)
  list(
    kind = if (is_nls(fit)) "levnls" else "levnet",
    coefficients = name_coefficients(member$predictor, member$coefficients, fit),
    roots = list(tangent$root), nuisance = member_nuisances(list(tangent)),
    tangent = tangent[!names(tangent) %in% c("root", "rank", "nuisance")],
    rivals = list(
      minima = lapply(rivals$rows, keep_minimum, fit), gap = rivals$gap, share = 1, seen = TRUE
    ),
    rank = tangent$rank,
    decay = if (identical(problem$decay, "relevance")) {
      network <- first_minimum(fit)$predictor
      input_decays(explicit_decays(minimum), network, colnames(problem$inputs$x))
    } else {
      typical_decay(explicit_decays(minimum))
    },
    converged = has_converged(stop), stop_reason = stop, iterations = pool$iterations[row],
    history = training_history(pool, row, problem)
  )
}

training_history <- function(pool, row, problem) {
  training <- pool$training_curve[[row]]
  if (length(training) == 0) {
    return(NULL)
  }
  rmse <- function(losses, part) sqrt(losses / length(part$weights)) * problem$scaling$y_scale
  data.frame(
    iteration = seq_along(training) - 1L, training = rmse(training, problem$training),
    validation = rmse(pool$validation_curve[[row]], problem$validation)
  )
}
