# A noise level that varies. Its log variance is piecewise linear in each variable, and fitted to
# the squared leave-one-out residuals. Along `.fitted` it may also be a power of the mean. Only its
# shape is used: the level comes from the fit.

noise_rules <- list(
  ridges = 2^(-3:10), # on the steps from knot to knot; the evidence picks one
  power_ridge = 0.1, # a power of the mean is seldom beyond 3, and this hardly restrains it
  only_power = 1e8, # the ridge that leaves no steps. It is all that a formula gets along `.fitted`,
  power_favour = 3, # and a network needs this log evidence to have more
  # Shares of the mean variance, below which none falls. The next is tried if a network then strays
  least_variances = c(1e-8, 1e-3, 1e-2, 0.1, 1),
  most_gap = 0.25 # from the fit with no noise model by this share of that fit's own squared error
)

# Ramps from one knot to the next, so that a ridge penalises changes of level and the level stays
# constant beyond the data. One more, across the whole range, makes a steady trend cheap.
noise_basis <- function(x, knots) {
  ramp <- function(values, from, to) pmin(pmax((values - from) / (to - from), 0), 1)
  columns <- lapply(seq_along(knots), function(j) {
    at <- knots[[j]]
    steps <- lapply(seq_along(at)[-1], function(k) ramp(x[, j], at[k - 1], at[k]))
    c(steps, if (length(at) > 1) list(3 * ramp(x[, j], min(at), max(at))))
  })
  matrix(c(rep(1, nrow(x)), unlist(columns)), nrow(x), 1 + sum(lengths(columns)))
}

# Penalised Gaussian likelihood of residuals with variance exp(basis theta), with its evidence.
fit_log_variance <- function(ridges, basis, squares) {
  ratios <- function(theta) squares * exp(-drop(basis %*% theta))
  minimum <- nlminb(
    numeric(ncol(basis)),
    objective = function(theta) (sum(basis %*% theta + ratios(theta)) + sum(ridges * theta^2)) / 2,
    gradient = function(theta) drop(crossprod(basis, 1 - ratios(theta))) / 2 + ridges * theta,
    hessian = function(theta) {
      crossprod(basis * sqrt(ratios(theta) / 2)) + diag(ridges, length(ridges))
    }
  )
  triangle <- chol(crossprod(basis) / 2 + diag(ridges, length(ridges)))
  list(
    theta = minimum$par, root = backsolve(triangle, diag(ncol(basis))),
    log_evidence = sum(log(ridges[-1])) / 2 - sum(log(diag(triangle))) - minimum$objective
  )
}

# The logarithm of the mean's size, as a column, for a `power` with the `sign` and the `least` size
# of the means. Below that it levels off, since no noise is 0.
power_basis <- function(power, means) {
  if (!is.null(power)) log(pmax(power$sign * means, power$least) / power$least)
}

with_fitted <- function(data, fit, newdata = NULL) {
  data <- as.list(data)
  means <- if (!is.null(newdata)) model_values(fit, model_inputs(fit, newdata))
  data$.fitted <- unname(means %||% fit$fitted.values)
  data
}

# `fit` is the latest fit, which may already have a noise model. `ridge` fixes the model's form.
learn_noise_model <- function(fit, formula, least, ridge = NULL) {
  data <- with_fitted(fit$data, fit)
  frame <- with_levnet_errors(model.frame(formula, data), "formula", "`noise` cannot be evaluated.")
  check_finite(frame)
  check_text_inputs(frame)
  design <- internal_design(frame)
  x <- design[weighted_rows(fit), , drop = FALSE]
  prior <- base_weights(fit)[weighted_rows(fit)] %||% 1
  withdrawn <- engine_leave_one_out(scaled_residuals(fit), fit$tangent$leverages)$residuals
  # A formula does not overfit, so r^2 / (1 - h) has the noise's own variance.
  shrink <- if (is_nls(fit)) 1 - fit$tangent$leverages else 1
  squares <- prior * shrink * (withdrawn / sqrt(row_weights(fit)))^2
  known <- is.finite(squares)
  # The floor keeps a stretch of exact data from driving the variance to zero.
  squares <- pmax(squares[known] / mean(squares[known]), least, na.rm = TRUE)

  shares <- seq(0, 1, length.out = min(13, max(2, nrow(x) %/% 8)))
  knots <- lapply(seq_len(ncol(x)), function(j) {
    unique(quantile(x[, j], shares, type = 1, names = FALSE))
  })
  means <- data$.fitted[weighted_rows(fit)]
  one_sided <- ".fitted" %in% names(frame) && (all(means > 0) || all(means < 0))
  power <- if (one_sided) list(sign = sign(means[1]), least = min(abs(means)))
  basis <- cbind(noise_basis(x, knots), power_basis(power, means))
  alone <- one_sided && ncol(x) == 2
  only_power <- noise_rules$only_power
  ridges <- ridge %||% c(if (!alone || !is_nls(fit)) noise_rules$ridges, only_power[alone])
  fits <- lapply(ridges, function(ridge) {
    all <- c(0, rep(ridge, ncol(basis) - 1 - one_sided), if (one_sided) noise_rules$power_ridge)
    fit_log_variance(all, basis[known, , drop = FALSE], squares)
  })
  evidence <- vapply(fits, `[[`, 0, "log_evidence") +
    noise_rules$power_favour * (ridges == only_power)
  best <- fits[[which.max(evidence)]]
  # The mean variance is 1, so that sigma() keeps its meaning.
  best$theta[1] <- best$theta[1] - log(mean(exp(basis %*% best$theta)))
  list(
    terms = learn_reach(attr(frame, "terms"), NULL, variable_rows(data, seq_along(fit$rows))),
    xlevels = .getXlevels(attr(frame, "terms"), frame), contrasts = attr(design, "contrasts"),
    knots = knots, power = power, ridge = ridges[which.max(evidence)], theta = best$theta,
    root = best$root
  )
}

# The noise variance at each row, relative to sigma^2. A variance known only to within a factor
# calls for a wider interval, as Student's t does; `widened` allows for that.
relative_noise <- function(fit, newdata = NULL, widened = FALSE) {
  model <- fit$noise_model
  if (is.null(model)) {
    return(1)
  }
  needed <- intersect(setdiff(all.vars(model$terms), ".fitted"), names(fit$data))
  data <- if (is.null(newdata)) fit$data else fill_new_data(fit, newdata)
  data <- check_new_data(data, needed, fit$data)
  if (is.data.frame(data) && nrow(data) == 0) {
    return(1)
  }
  unmovable <- names(which(attr(model$terms, "reach") != "summary"))
  if (length(unmovable) > 0 && !identical(as.list(data)[needed], as.list(fit$data)[needed])) {
    abort_other_rows("The noise of new data is unknown", unmovable)
  }
  if (".fitted" %in% all.vars(model$terms)) {
    data <- with_fitted(data, fit, newdata)
  }
  frame <- new_model_frame(model$terms, data, model$xlevels, NULL, na.pass)
  basis <- cbind(
    noise_basis(design_matrix(frame, model$contrasts, model$xlevels), model$knots),
    power_basis(model[["power"]], data$.fitted)
  )
  exp(drop(basis %*% model$theta) + widened * rowSums((basis %*% model$root)^2))
}

# Those of its shape. A ridge leaves an effective number of them, as a decay does.
count_noise_parameters <- function(fit) {
  model <- fit[["noise_model"]]
  if (is.null(model)) {
    return(0)
  }
  has_power <- !is.null(model[["power"]])
  steps <- setdiff(seq_len(length(model$theta) - has_power), 1)
  has_power + round(sum(1 - (model[["ridge"]] %||% 0) * rowSums(model$root^2)[steps]), 4)
}
