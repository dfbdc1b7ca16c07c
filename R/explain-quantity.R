# The error of a `quantity`, which is a function from the estimated coefficients to one number.

# A quantity for each element of each expression. It knows its `level`, and which of the
# `coefficients` it `uses`. The names in `positions` stand for those coefficients.
read_quantities <- function(expressions, coefficients, positions, aliased = NULL) {
  each <- Map(expressions, names(expressions), f = function(expression, label) {
    own <- named_positions(expression, label, positions, aliased)
    evaluate <- function(values) {
      columns <- lapply(own, function(places) setNames(unname(values[places]), names(places)))
      suppressWarnings(rlang::eval_tidy(expression, columns))
    }
    value <- with_levnet_errors(
      evaluate(coefficients), "argument", "A quantity cannot be evaluated."
    )
    if (!is.numeric(value) || length(value) == 0 || !all(is.finite(value))) {
      levels <- unique(unlist(lapply(own, names)))
      known <- if (length(levels) > 0) paste0(" (the levels are ", list_some(levels, 12), ")")
      abort_argument(label, paste0("finite numbers at the estimates", known), unname(value))
    }
    levels <- if (length(value) == 1) NA_character_ else names(value) %||% seq_along(value)
    # A coefficient that is missing spoils the elements that use it.
    uses <- matrix(FALSE, length(value), length(coefficients))
    for (j in unlist(own)) {
      moved <- if_possible(evaluate(replace(coefficients, j, NA)))
      uses[, j] <- if (length(moved) == length(value)) is.na(moved) | moved != value else TRUE
    }
    setNames(nm = rep(label, length(value)), lapply(seq_along(value), function(k) {
      quantity <- function(values) as.double(if_possible(evaluate(values)[k], NaN))
      structure(quantity, uses = uses[k, ], level = as.character(levels[k]))
    }))
  })
  do.call(c, unname(each))
}

named_positions <- function(expression, label, positions, aliased) {
  named <- all.vars(expression)
  own <- positions[intersect(named, names(positions))]
  env <- rlang::quo_get_env(expression)
  is_found <- function(name) !is.function(get0(name, env, ifnotfound = c))
  unknown <- c(intersect(named, aliased), Filter(Negate(is_found), setdiff(named, names(own))))
  if (length(own) == 0 || length(unknown) > 0) {
    levnet_abort("argument", c(
      if (length(unknown) > 0) "{.var {label}} uses {.var {unique(unknown)}}, which the fit lacks.",
      if (length(unknown) == 0) "{.var {label}} uses none of the coefficients.",
      i = "The estimated coefficients are {list_some(unique(names(positions)), 12)}."
    ))
  }
  own
}

# Central differences, over steps that are small beside both a coefficient and its error.
quantity_slopes <- function(quantity, coefficients, errors) {
  sizes <- abs(coefficients)
  steps <- pmax(1e-4 * pmin(errors, sizes), 1e-7 * sizes, 1e-8 * errors)
  slopes <- numeric(length(coefficients))
  here <- quantity(coefficients)
  for (j in which(errors > 0 & attr(quantity, "uses"))) {
    moved <- function(step) quantity(replace(coefficients, j, coefficients[j] + step)) - here
    sides <- c(moved(steps[j]), -moved(-steps[j]))
    slopes[j] <- mean(sides[is.finite(sides)]) / steps[j]
  }
  slopes
}

# A fit's loss as a sum of squares in the solver's parameters, in units of the noise: the deviance
# residuals, and then the roots of any decay. The fit's `coefficients` are linear in them.
loss_squares <- function(fit) {
  minimum <- first_minimum(fit)
  identity <- diag(length(minimum$theta))
  origin <- as_member(with_coefficients(fit$minima[[1]], fit, 0 * minimum$theta), fit)
  slopes <- rescale_parameters(minimum$predictor, identity, fit$scaling)
  coefficients <- function(theta) origin$coefficients + drop(slopes %*% theta)
  member <- function(theta) list(predictor = origin$predictor, coefficients = coefficients(theta))
  inputs <- model_inputs(fit)
  rows <- weighted_rows(fit)
  likelihood <- likelihood_of(fit)
  scale <- residual_scale(fit)
  y <- unname(response_at(fit))
  weights <- row_weights(fit)
  link <- function(theta) unname(member_values(member(theta), inputs))[rows]
  misfits <- function(link) deviance_residuals(likelihood, y, link, weights) / scale
  decays <- sqrt(minimum$decays %||% 0) * (fit$scaling$y_scale %||% 1) / scale * identity
  unbounded <- rep(Inf, ncol(identity))
  list(
    n = length(y) + nrow(decays), theta = minimum$theta, coefficients = coefficients,
    slopes = slopes, box = fit$predictor[["box"]] %||% list(lower = -unbounded, upper = unbounded),
    values = function(theta) c(misfits(link(theta)), decays %*% theta),
    jacobian = function(theta) {
      outputs <- link(theta)
      steps <- 1e-4 * scale / sqrt(weights * unit_information(likelihood, outputs))
      steps <- pmin(steps, 1e-4 * max(abs(outputs), scale), na.rm = TRUE)
      sides <- cbind(misfits(outputs + steps), -misfits(outputs - steps)) -
        outer(misfits(outputs), c(1, -1))
      rates <- rowMeans(replace(sides, !is.finite(sides), NA), na.rm = TRUE) / steps
      jacobian <- take(member_jacobian(member(theta), inputs), rows) %*% slopes
      rbind(replace(rates, !is.finite(rates), 0) * jacobian, decays)
    }
  )
}

# The parameters within a `box` at which `n` residuals have their least sum of squares. `squares`
# has that number, and functions for their `values` and `jacobian`.
solve_squares <- function(squares, start, box) {
  part <- c(squares, list(y = numeric(squares$n), weights = rep(1, squares$n), rowwise = FALSE))
  problem <- list(
    predictor = list(kind = "function", box = box), training = forgiving(part),
    loss = core_loss(gaussian_likelihood(), NULL), control = list(threads = 1L)
  )
  engine_solve(problem, start, policy$brief_iterations, 1e-12)$theta[[1]]
}

# One more residual pulls the quantity towards a `target`. However weak the pull, no fit with the
# `value` that is reached has a lower loss, so the point lies exactly on the profile.
pulled_fit <- function(squares, quantity, errors, start, target, stride) {
  pull <- 10 / abs(stride)
  value <- function(theta) quantity(squares$coefficients(theta))
  pulled <- list(
    n = squares$n + 1L,
    values = function(theta) c(squares$values(theta), pull * (value(theta) - target)),
    jacobian = function(theta) {
      slopes <- quantity_slopes(quantity, squares$coefficients(theta), errors)
      rbind(squares$jacobian(theta), pull * slopes %*% squares$slopes)
    }
  )
  theta <- solve_squares(pulled, start, squares$box)
  rise <- sum(squares$values(theta)^2) - sum(squares$values(squares$theta)^2)
  list(theta = theta, value = value(theta), tau = sqrt(max(rise, 0)), target = target)
}

# Walks from the estimate in ever longer strides, until tau passes the `quantile`. The limit is
# infinite if tau levels off, as it does towards a pole, and is where the quantity stalls if it can
# go no farther.
quantity_limit <- function(squares, quantity, errors, stride, quantile) {
  estimate <- quantity(squares$coefficients(squares$theta))
  inner <- list(theta = squares$theta, value = estimate, tau = 0)
  size <- max(abs(stride), abs(estimate))
  for (step in 1:200) {
    pulled <- function(target) pulled_fit(squares, quantity, errors, inner$theta, target, stride)
    outer <- pulled(inner$value + stride)
    if (isTRUE(outer$tau >= quantile)) {
      return(profile_crossing(pulled, inner, outer, quantile))
    }
    gone <- max((outer$value - inner$value) / stride, 0, na.rm = TRUE)
    # At this pace a thousand more strides would not reach the quantile.
    level <- gone > 0.5 && 1000 * (outer$tau - inner$tau) < quantile - outer$tau
    inner <- if (gone > 0) outer else inner
    stride <- stride * if (gone > 0.5) 1.6 else max(gone, 0.1)
    distance <- abs(inner$value - estimate)
    if (distance > size * if (level) 1e3 else 1e6) {
      return(sign(stride) * Inf)
    }
    if (abs(stride) < 1e-9 * max(distance, size)) {
      return(inner$value)
    }
  }
  NA_real_
}

# The last two points on either side of the `quantile` are joined by a line.
profile_crossing <- function(pulled, inner, outer, quantile) {
  excess <- function(target) {
    point <- pulled(target)
    if (isTRUE(point$tau < quantile)) inner <<- point else outer <<- point
    gap <- min(point$tau - quantile, quantile, na.rm = TRUE)
    gap * (abs(gap) > 1e-4)
  }
  ends <- c(inner$value, outer$target)
  gaps <- c(inner$tau, min(outer$tau, 2 * quantile)) - quantile
  order <- order(ends)
  uniroot(
    excess, ends[order], f.lower = gaps[order[1]], f.upper = gaps[order[2]],
    tol = 1e-9 * abs(diff(ends))
  )
  share <- (quantile - inner$tau) / (outer$tau - inner$tau)
  if (is.finite(share)) inner$value + share * (outer$value - inner$value) else inner$value
}
