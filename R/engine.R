# This room has the only calls into C++, which checks the type and length of all that it is given.

supported_kernels <- function() cpp_supported_kernels()

# `report` gets the number of finished tasks, twenty times a second. Descents end at any `deadline`.
runtime <- function(threads = 1L, report = NULL, deadline = NULL) {
  show_progress()
  chosen <- getOption("levnet.kernel")
  list(
    kernel = if (!is.null(chosen)) check_choice(chosen, supported_kernels(), "levnet.kernel"),
    threads = threads, report = function(finished) {
      if (is.null(report)) show_progress() else report(finished)
      has_passed(deadline)
    }
  )
}

# Work of a few milliseconds at most needs no interrupt, and is not worth starting a thread for.
runtime_for <- function(operations, threads = 1L) runtime(if (operations < 3e6) 0L else threads)

stop_reasons <- c(
  stationary = "reached a stationary point",
  small_progress = "stopped making progress",
  exact_fit = "fitted the data exactly",
  iteration_limit = "reached the limit of iterations",
  time_limit = "ran out of time",
  early_stop = "stopped early, where the held-out rows did best,",
  separation = "met perfect separation",
  not_finite = "met a gradient that is not finite",
  corner = "reached a minimum on a kink or an edge of the model",
  stalled = "could not follow the slope any farther",
  runaway = "ran off along a ridge or onto a plateau",
  degenerate = "ran on to where the model loses a parameter"
)

has_converged <- function(stop) stop %in% c("stationary", "small_progress", "exact_fit", "corner")

fixed_penalty <- function(decays) {
  list(decay = decays, group = integer(length(decays)), lowest = 0, highest = Inf, fading = 0)
}

# A model written in R may warn at a trial point, of NaNs for example. The step is just rejected.
guard_model <- function(expr) {
  suppressWarnings(with_levnet_errors(expr, "model", "The model cannot be evaluated."))
}

# Calls `routine` on what the core minimises: a predictor and a loss on the problem's training
# rows, with any penalty on curvature and any bounds.
on_objective <- function(routine, problem, predictor, ...) {
  objective <- core_objective(problem, predictor, problem$training, problem$curvature)
  in_r <- predictor$kind == "function" && is.null(problem$training[["tape"]])
  if (in_r) guard_model(routine(objective, ...)) else routine(objective, ...)
}

# The columns that the core reads: the inputs, then a quadratic's products of the `pairs` of them,
# each measured from its `origin`. A network in a basis reads the inputs of that.
with_products <- function(x, predictor, origin = NULL) {
  basis <- .subset2(predictor, "basis")
  if (!is.null(basis)) {
    return(cbind(x[, basis$columns, drop = FALSE], x %*% basis$loadings))
  }
  pairs <- .subset2(predictor, "pairs")
  if (length(pairs) == 0) {
    return(x)
  }
  factors <- if (any(origin != 0)) sweep(x, 2, origin) else x
  cbind(x, factors[, pairs[, 1], drop = FALSE] * factors[, pairs[, 2], drop = FALSE])
}

# Curvature means nothing along a dummy variable.
curved_inputs <- function(x) which(apply(x, 2, function(column) length(unique(column)) > 2))

core_objective <- function(problem, predictor, part, curvature = NULL) {
  predictor <- unclass(predictor)
  part[["x"]] <- with_products(part[["x"]], predictor)
  if (!is.null(curvature) && !is.null(predictor[["basis"]])) {
    curvature$inputs <- curved_inputs(part$x)
  }
  list(
    predictor = c(predictor, part), loss = c(problem$loss, part),
    smoothness = curvature, box = predictor[["box"]],
    effects = core_random(problem, predictor, part),
    squares = if (predictor$kind == "function") leading_squares(part)
  )
}

# The least squares that lead a formula towards its minimum under any loss. The `havens` lie ever
# farther inside the range of the means.
leading_squares <- function(part) {
  rough <- part[["rough"]]
  list(
    y = part$y, weights = part[["information"]] %||% part$weights,
    havens = if (!is.null(rough)) cbind(part$y, rough, mean(rough))
  )
}

validation_objective <- function(problem, predictor) {
  if (!is.null(problem$validation)) core_objective(problem, predictor, problem$validation)
}

count_rows <- function(problem) length(problem$training$weights)

engine_descend <- function(problem, predictor, starts, penalties, report = NULL) {
  on_objective(
    cpp_descend, problem, predictor, starts, penalties, problem$solver,
    validation_objective(problem, predictor), identical(problem$decay, "loo"),
    # The linear model is always finished, so that there is a fit to give.
    runtime(problem$control$threads, report, if (isTRUE(predictor$size > 0)) problem$deadline)
  )
}

# Each of `refits` has a `problem`, a `predictor`, a `start`, a `penalty`, and the inputs `x` of its
# test rows. Each result has its own `loo_rmse`, and the `variance` and the `outputs` of those rows.
engine_refit_folds <- function(refits, solver, threads, report, deadline = NULL) {
  tasks <- lapply(refits, function(refit) {
    problem <- refit$problem
    c(refit[c("start", "penalty")], list(
      x = with_products(refit$x, refit$predictor),
      objective = core_objective(problem, refit$predictor, problem$training, problem$curvature),
      validation = validation_objective(problem, refit$predictor)
    ))
  })
  results <- cpp_refit_folds(tasks, solver, runtime(threads, report, deadline))
  owners <- rep(seq_along(refits), vapply(refits, function(refit) nrow(refit$x), 0))
  lapply(unname(split(seq_along(owners), owners)), function(rows) {
    list(
      loo_rmse = results[rows[1], 1], variance = results[rows, 2],
      outputs = results[rows, -(1:2), drop = FALSE]
    )
  })
}

engine_select_units <- function(problem, wide, offered, size) {
  operations <- as.double(count_rows(problem)) * length(offered) * size
  cpp_select_units(
    core_objective(problem, wide, problem$training), offered, size,
    runtime_for(operations, problem$control$threads)
  )
}

engine_polish <- function(problem, predictor, theta, penalty, max_iterations, report = NULL) {
  on_objective(
    cpp_polish, problem, predictor, theta, penalty,
    replace(problem$solver, "max_iterations", max_iterations),
    runtime(problem$control$threads, report, problem$deadline)
  )
}

# A QR of the rows, and an SVD of its triangle.
tangent_operations <- function(n_rows, n_parameters) (n_rows + 10 * n_parameters) * n_parameters^2

# A `minimum` is a predictor with its `theta` and `decays`. Unless `whole`, there is no SVD.
engine_tangent <- function(problem, minimum, whole = TRUE) {
  operations <- tangent_operations(count_rows(problem), length(minimum$theta))
  withCallingHandlers(`std::domain_error` = abort_not_finite, on_objective(
    cpp_tangent, problem, minimum$predictor, minimum$theta, minimum$decays, whole,
    problem$solver$equilibrate, runtime_for(operations, problem$control$threads)
  ))
}

abort_not_finite <- function(error) {
  levnet_abort("all_failed", c(
    "At the estimates, the model or its gradient is not finite.",
    i = "A mean may be one that the family cannot have. Give bounds, or write the model as
         {.code exp(...)}."
  ))
}

# The `loss`, and Z'r as its `descent`.
engine_descent <- function(problem, minimum) {
  pace <- runtime_for(as.double(count_rows(problem)) * length(minimum$theta))
  values <- on_objective(cpp_descent, problem, minimum$predictor, minimum$theta, pace)
  list(loss = values[1], descent = values[-1])
}

# What rows say whose standardised errors lie within those `limits`: see Censored in the core.
engine_censored_rows <- function(limits, df) {
  rows <- cpp_censored_rows(limits, as.double(df))
  names <- c("log_probability", "deviance", "score", "scale_score", "information")
  lapply(setNames(seq_along(names), names), column_of, x = rows)
}

engine_withdrawn_outputs <- function(problem, minimum, tangent) {
  drop_column(on_objective(
    cpp_withdrawn_outputs, problem, minimum$predictor, minimum$theta, tangent$root,
    tangent$leverages, runtime()
  ))
}

engine_curved_leverages <- function(problem, minimum) {
  on_objective(
    cpp_curved_leverages, problem, minimum$predictor, minimum$theta, minimum$decays,
    runtime(problem$control$threads)
  )
}

engine_refit_outputs <- function(problem, minimum, report) {
  drop_column(on_objective(
    cpp_refit_outputs, problem, minimum$predictor, minimum$theta, minimum$decays,
    problem$control$max_iterations, runtime(problem$control$threads, report)
  ))
}

engine_refine_linear <- function(x, response, root, coefficients) {
  cpp_refine_linear(x, response$y, response$weights, root, coefficients)
}

# `errors` has `z`, their `counts` and Student's `df`. Of the columns of `priors`, the `best` gives
# `theta` with the highest `evidence`.
engine_log_scale <- function(errors, basis, priors) {
  fits <- cpp_log_scale(errors, basis, priors, runtime_for(length(basis) * length(priors)))
  evidence <- fits[nrow(fits), ] + sum(errors$counts) * dt(0, errors$df, log = TRUE)
  best <- which.max(evidence)
  list(best = best, theta = fits[-nrow(fits), best], evidence = evidence[best])
}

engine_leave_one_out <- function(residuals, leverages) cpp_leave_one_out(residuals, leverages)

# A vector or a matrix, with a column for each output under each column of `theta`.
engine_predict <- function(network, x, theta, origin = NULL) {
  operations <- as.double(nrow(x)) * length(theta)
  x <- with_products(x, network, origin)
  drop_column(cpp_network_predict(network, x, theta, runtime_for(operations)))
}

# With several outputs, these two are of their sum weighted by each row of `mix`.
engine_jacobian <- function(network, x, theta, mix = NULL, origin = NULL) {
  x <- with_products(x, network, origin)
  pace <- runtime_for(as.double(nrow(x)) * length(theta))
  cpp_network_jacobian(network, x, theta, mix %||% cbind(rep(1, nrow(x))), pace)
}

engine_variance <- function(network, x, theta, root, mix = NULL, origin = NULL) {
  x <- with_products(x, network, origin)
  pace <- runtime_for(as.double(nrow(x)) * length(root))
  cpp_network_variance(network, x, theta, mix %||% cbind(rep(1, nrow(x))), root, pace)
}

engine_independent_columns <- function(x, weights, tolerance) {
  operations <- as.double(length(x)) * ncol(x)
  cpp_independent_columns(x, as.double(weights), tolerance, runtime_for(operations)) == 1
}

engine_neighbour_distances <- function(anchors, k) {
  cpp_neighbour_distances(anchors, k, runtime_for(as.double(nrow(anchors)) * length(anchors)))
}

# For each row, its `place` in Prim's order and the length of its `edge`. The clusters of single
# linkage are the runs of that order between long edges.
engine_spanning_order <- function(x) {
  joined <- cpp_spanning_order(x, runtime_for(as.double(nrow(x)) * length(x)))
  list(place = joined[, 1], edge = joined[, 2])
}

# `cover` has the `anchors`, their `reaches`, and the `slack` of each column.
engine_reach_ratios <- function(points, cover) {
  operations <- as.double(nrow(points)) * length(cover$anchors)
  cpp_reach_ratios(points, cover$anchors, cover$reaches, cover$slack, runtime_for(operations))
}

# For each row i, the value of that `rank` and the next among all the values of the `lists`, where
# list k is scaled by scales[i, k] and shifted by centres[i, k]. They are NA if any centre is.
engine_order_statistics <- function(lists, centres, scales, rank) {
  sorted <- lapply(lists, function(values) {
    as.double(if (isFALSE(is.unsorted(values))) values else sort(values))
  })
  scales <- array(as.double(scales), dim(centres))
  values <- cpp_order_statistics(sorted, centres, scales, rank, runtime_for(1e3 * length(centres)))
  replace(values, is.na(values), NA)
}

engine_place_values <- function(values, rules) cpp_place_values(as.double(values), rules) == 1

engine_are_codes <- function(values) cpp_are_codes(as.double(values)) == 1

engine_striking_rows <- function(columns, errors, limits, rules) {
  as.integer(cpp_striking_rows(columns, as.double(errors), limits, rules))
}
