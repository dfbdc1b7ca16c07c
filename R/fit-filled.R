# What filling costs a row: the uncertainty of its holes, carried through the model.

filled_rules <- list(
  most_cells = 4e6, # of drawn inputs, held at once
  pilot_starts = 2, # the pilot has only to show the slopes and the size of the noise
  least_weight = 1e-4
)

# For the `rows` of `inputs` that had holes, how each draw of those `moves` what `compute` gives of
# the inputs. NULL if no row had one.
filling_moves <- function(fit, newdata, inputs, compute = function(x) model_values(fit, x)) {
  filler <- fit[["imputation"]]$filler
  if (is.null(filler) || is.null(newdata %||% fit[["unfilled"]])) {
    return(NULL)
  }
  newdata <- newdata %||% given_variables(fit)
  given <- filler_variables(fit, newdata)
  kept <- setdiff(seq_len(nrow(given)), inputs$omitted)
  # A term that looks at other rows needs them all, and hands them its uncertainty.
  alone <- length(unmovable_terms(fit)) == 0
  holed <- !complete.cases(given)
  if (!any(holed[kept])) {
    return(NULL)
  }
  rows <- if (alone) kept[holed[kept]] else seq_len(nrow(given))
  filled <- new_variables(fit, newdata)
  cells <- length(filler$codes$owner)
  batches <- if (alone) in_batches(rows, max(filled_rules$most_cells %/% cells, 1)) else list(rows)
  moves <- lapply(batches, function(rows) {
    at_once <- if (alone) max(filled_rules$most_cells %/% (cells * length(rows)), 1) else 1
    drawn_moves(fit, variable_rows(given, rows), variable_rows(filled, rows), at_once, compute)
  })
  shown <- which(rows %in% kept)
  moves <- do.call(Map, c(rbind, moves))
  list(rows = match(rows[shown], kept), moves = lapply(moves, take, shown))
}

# A matrix for each draw. One for which the model has no value moves nothing.
drawn_moves <- function(fit, given, filled, at_once, compute) {
  terms <- delete.response(fit$terms)
  values <- function(variables) {
    suppressWarnings({
      frame <- new_model_frame(terms, variables, NULL, NULL, na.pass)
      unname(as.matrix(compute(predictor_inputs(fit$predictor, fit, frame))))
    })
  }
  n <- nrow(given)
  centre <- values(filled)
  draw <- hole_drawer(fit$imputation$filler, given)
  unlist(recursive = FALSE, lapply(in_batches(seq_len(fill_rules$draws), at_once), function(draws) {
    copies <- variable_rows(filled, rep(seq_len(n), length(draws)))
    drawn <- values(with_columns(copies, as.list(draw(draws))))
    lapply(seq_along(draws), function(k) {
      move <- drawn[(k - 1) * n + seq_len(n), , drop = FALSE] - centre
      replace(move, !is.finite(move), 0)
    })
  }))
}

# The mean square by which those moves change the function `value` of the `outputs`.
filling_variance <- function(filling, outputs, value = identity) {
  if (is.null(filling)) {
    return(0)
  }
  outputs <- unname(outputs)
  cells <- c(outer(filling$rows, NROW(outputs) * (seq_len(NCOL(outputs)) - 1), `+`))
  centre <- value(outputs)
  mean_over(filling$moves, function(move) {
    (value(replace(outputs, cells, outputs[cells] + c(move))) - centre)^2
  })
}

# A filled row misses by the noise and by the error of its filling. Weighing it by the first over
# their sum leaves sigma() the noise of a complete row. A family with no scale to share out keeps
# its weights.
weigh_filled_rows <- function(setup, search) {
  likelihood <- likelihood_of(setup)
  scalable <- is.null(likelihood$dispersion) || likelihood$quadratic || has_scale(setup)
  if (!any(filled_rows(setup) & weighted_rows(setup)) || !scalable) {
    return(setup)
  }
  given <- setup$weights %||% 1
  # A pilot that filled rows have misled overstates the noise, so there is another.
  for (round in seq_len(policy$most_searches)) {
    before <- setup[["fill_weights"]] %||% 1
    pilot <- filling_pilot(setup, search)
    setup$fill_weights <- learn_fill_weights(pilot)
    setup$weights <- given * setup$fill_weights
    moves <- abs(log(setup$fill_weights / before))[filled_rows(setup)]
    if (mean(moves) / 2 < policy$noise_drift || isTRUE(pilot[["timed_out"]])) break
  }
  setup
}

filling_pilot <- function(setup, search) {
  if (!is_nls(setup) && is.null(setup$specification$start)) {
    setup$specification$n_starts <- filled_rules$pilot_starts
  }
  search_pilot(setup, search)
}

learn_fill_weights <- function(pilot) {
  used <- weighted_rows(pilot)
  so_far <- pilot[["fill_weights"]][used] %||% 1
  carried <- filling_variance(filling_moves(pilot, NULL, NULL), fitted_outputs(pilot, TRUE))
  # On the scale of Pearson's residuals, without the weights that are being learnt.
  precisions <- (if (has_scale(pilot)) row_weights(pilot) else root_weights(pilot)^2) / so_far
  carried <- rep_len(carried, length(used))[used] * precisions
  dispersion <- if (!has_scale(pilot)) likelihood_of(pilot)$dispersion
  ratios <- if (is.null(dispersion)) {
    residuals <- unname(pilot$residuals[used]) * sqrt(precisions)
    filling_ratios(engine_leave_one_out(residuals, pilot$tangent$leverages)$residuals, carried)
  } else {
    1 + carried / dispersion
  }
  weights <- pmax(1 / ratios, filled_rules$least_weight, na.rm = TRUE)
  replace(rep(1, length(used)), used, weights)
}

# The variance of each row's held-out error over that of a complete row. The noise is not known
# beside what is `carried`, so it is learnt in turn with the model of their sum.
filling_ratios <- function(errors, carried) {
  known <- is.finite(errors + carried)
  noise <- mean(errors[known]^2)
  if (!isTRUE(noise > 0)) {
    return(1 + 0 * carried)
  }
  for (round in seq_len(policy$most_rounds)) {
    # The first row is a complete one.
    rows <- scatter_rows(numeric(1 + length(carried)), NULL, noise, c(0, carried))
    seen <- lapply(rows, `[`, c(FALSE, known))
    model <- even_scatter(errors[known] / seen$plain, seen)
    model <- offer_terms(model, list(list(kind = "variance", mean_share = mean(seen$share))))
    variances <- (rows$plain * scatter_scale(model, rows, doubt = 0))^2
    if (abs(log(variances[1] / noise)) < policy$noise_drift) break
    noise <- variances[1]
  }
  pmax(variances[-1] / variances[1], 1)
}

# The weights under any model of the noise: the user's, and those of the filling.
base_weights <- function(fit) {
  weights <- frame_weights(fit$model)
  if (is.null(fit[["fill_weights"]])) weights else (weights %||% 1) * fit$fill_weights
}
