# A noise level that varies. Its log variance is piecewise linear in each variable, and fitted to
# the squared leave-one-out residuals. Only its shape is used: the level comes from the fit.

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
fit_log_variance <- function(ridge, basis, squares) {
  ridges <- c(0, rep(ridge, ncol(basis) - 1))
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

# `fit` is the latest fit, which may already have a noise model.
learn_noise_model <- function(fit, formula) {
  frame <- with_levnet_errors(
    model.frame(formula, fit$data), "formula", "`noise` cannot be evaluated."
  )
  check_finite(frame)
  check_text_inputs(frame)
  design <- internal_design(frame)
  x <- design[weighted_rows(fit), , drop = FALSE]
  prior <- frame_weights(fit$model)[weighted_rows(fit)] %||% 1
  withdrawn <- engine_leave_one_out(scaled_residuals(fit), fit$tangent$leverages)$residuals
  squares <- prior * (withdrawn / root_weights(fit))^2
  known <- is.finite(squares)
  # The floor keeps a stretch of exact data from driving the variance to zero.
  squares <- pmax(squares[known] / mean(squares[known]), 1e-8, na.rm = TRUE)

  shares <- seq(0, 1, length.out = min(13, max(2, nrow(x) %/% 8)))
  knots <- lapply(seq_len(ncol(x)), function(j) {
    unique(quantile(x[, j], shares, type = 1, names = FALSE))
  })
  basis <- noise_basis(x, knots)
  fits <- lapply(2^(-3:10), fit_log_variance, basis[known, , drop = FALSE], squares)
  best <- fits[[which.max(vapply(fits, `[[`, numeric(1), "log_evidence"))]]
  # The mean variance is 1, so that sigma() keeps its meaning.
  best$theta[1] <- best$theta[1] - log(mean(exp(basis %*% best$theta)))
  list(
    terms = learn_reach(attr(frame, "terms"), NULL, fit$data),
    xlevels = .getXlevels(attr(frame, "terms"), frame),
    contrasts = attr(design, "contrasts"), knots = knots, theta = best$theta, root = best$root
  )
}

# The noise variance at each row, relative to sigma^2. A variance known only to within a factor
# calls for a wider interval, as Student's t does; `widened` allows for that.
relative_noise <- function(fit, newdata = NULL, widened = FALSE) {
  model <- fit$noise_model
  if (is.null(model)) {
    return(1)
  }
  needed <- intersect(all.vars(model$terms), names(fit$data))
  data <- check_new_data(newdata %||% fit$data, needed, fit$data)
  if (is.data.frame(data) && nrow(data) == 0) {
    return(1)
  }
  unmovable <- names(which(attr(model$terms, "reach") != "summary"))
  if (length(unmovable) > 0 && !identical(as.list(data)[needed], as.list(fit$data)[needed])) {
    abort_other_rows("The noise of new data is unknown", unmovable)
  }
  frame <- new_model_frame(model$terms, data, model$xlevels, NULL, na.pass)
  basis <- noise_basis(design_matrix(frame, model$contrasts, model$xlevels), model$knots)
  exp(drop(basis %*% model$theta) + widened * rowSums((basis %*% model$root)^2))
}
