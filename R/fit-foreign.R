# A view is a fit from lm(), glm() or nls(), with as much of ours as the diagnostics need. They are
# taken at its own coefficients.

as_levmodel <- function(fit) {
  if (inherits(fit, c("levmodel", "levnet_responses", "levdyn"))) {
    return(open_fit(fit))
  }
  view <- if (inherits(fit, "nls")) {
    view_nls(fit)
  } else if (class(fit)[1] == "glm") {
    view_glm(fit)
  } else if (class(fit)[1] %in% c("lm", "aov")) {
    view_lm(fit)
  } else {
    abort_argument("fit", "a fit from levnet(), levnls(), lm(), glm() or nls()", fit)
  }
  view <- c(view, list(
    coefficients = coef(fit), weights = fit$prior.weights %||% fit$weights,
    na.action = fit$na.action, scaling = no_scaling(0)
  ))
  view$minimum <- view_minimum(view)
  view$tangent <- engine_tangent(view$minimum$problem, view$minimum)
  view$edf <- view$rank <- view$tangent$rank
  view$tangent$full_rank <- view$rank == length(view$minimum$theta)
  view$df.residual <- count_used(view) - view$edf
  structure(view, class = c(likelihood_of(view)$fit_class, "levnet_view"))
}

# The least-squares problem that its tangent model solves.
view_minimum <- function(view) {
  used <- weighted_rows(view)
  theta <- as.double(estimated_coefficients(view))
  training <- list(
    values = function(theta) view$values(theta)[used],
    jacobian = function(theta) view$jacobian(theta)[used, , drop = FALSE],
    y = as.double(view$values(theta) + view$residuals)[used],
    weights = as.double(tangent_weights(view) %||% rep(1, sum(used)))
  )
  problem <- list(
    predictor = view$predictor, training = training, solver = solver_options(view$predictor),
    control = levnet_control()
  )
  problem <- with_likelihood(problem, gaussian_likelihood())
  list(predictor = view$predictor, theta = theta, decays = 0 * theta, problem = problem)
}

view_lm <- function(fit) {
  x <- if_possible(unname(model.matrix(fit)[, !is.na(coef(fit)), drop = FALSE]))
  offset <- fit$offset %||% 0
  # A fit that kept no model frame reads its data again.
  if (is.null(fit[["model"]])) {
    outputs <- unname(fit$linear.predictors %||% fit$fitted.values)
    again <- if_possible(as.vector(x %*% na.omit(coef(fit)) + offset))
    if (!isTRUE(all.equal(again, outputs, tolerance = 1e-6))) {
      abort_data_not_found("Fit it again with {.code model = TRUE}.")
    }
  }
  list(
    residuals = fit$residuals, fitted.values = fit$fitted.values, converged = TRUE,
    y = unname(fit$fitted.values + fit$residuals),
    values = function(theta) drop(x %*% theta) + offset, jacobian = function(theta) x,
    predictor = formula_predictor(NULL, NULL, rep(-Inf, ncol(x)), rep(Inf, ncol(x)))
  )
}

# glm() keeps the working weights of its last step but one, so they are taken afresh.
view_glm <- function(fit) {
  family <- fit$family
  slopes <- family$mu.eta(fit$linear.predictors)
  view <- utils::modifyList(view_lm(fit), list(
    y = glm_response(fit),
    family = family, linear.predictors = fit$linear.predictors, converged = fit$converged,
    working_weights = fit$prior.weights * slopes^2 / family$variance(fit$fitted.values),
    levels = if (endsWith(family$family, "binomial")) binomial_levels(model.frame(fit)[[1]])
  ))
  view$predictor$glm <- list(
    x = view$jacobian(), y = view$y, weights = fit$prior.weights, offset = fit$offset,
    family = family
  )
  class(view$predictor) <- c("levnet_glm_view", class(view$predictor))
  view
}

# With `y = FALSE` it is rebuilt from the working residuals. Rounding must not take it below 0.
glm_response <- function(fit) {
  if (!is.null(fit[["y"]])) {
    return(unname(fit$y))
  }
  y <- unname(fit$fitted.values + fit$residuals * fit$family$mu.eta(fit$linear.predictors))
  ifelse(abs(y - round(y)) < 1e-12 * pmax(abs(y), abs(unname(fit$fitted.values))), round(y), y)
}

abort_data_not_found <- function(advice) {
  levnet_abort(
    "data_not_found", c("The data of this fit cannot be found, or have changed since.", i = advice)
  )
}

binomial_levels <- function(y) {
  if (is.logical(y)) c("FALSE", "TRUE") else if (is_text(y)) levels(factor(y))[1:2] else c("0", "1")
}

refit_outputs.levnet_glm_view <- function(predictor, problem, minimum) {
  arguments <- c(predictor$glm, list(start = minimum$theta))
  vapply(which(arguments$weights > 0), function(row) {
    arguments$weights[row] <- 0
    suppressWarnings(do.call(glm.fit, arguments))$linear.predictors[[row]]
  }, numeric(1))
}

view_nls <- function(fit) {
  formula <- formula(fit)
  env <- environment(formula) <- fit$m$getEnv()
  estimates <- coef(fit)
  objects <- mget(intersect(all.vars(formula), ls(env, all.names = TRUE)), env)
  first_element <- vapply(names(objects), function(name) {
    match(names(unlist(objects[name]))[1], names(estimates))
  }, integer(1))
  skeleton <- objects[order(first_element, na.last = NA)]
  # algorithm = "plinear" leaves the linear parameters out of the formula.
  n_linear <- length(estimates) - sum(lengths(skeleton))
  if (n_linear > 0) {
    skeleton$.lin <- numeric(n_linear)
    formula[[3]] <- bquote(as.matrix(.(formula[[3]])) %*% .lin)
  }
  fitted <- as.vector(fit$m$fitted())
  rows <- setdiff(seq_len(length(fitted) + length(fit$na.action)), fit$na.action)
  bound <- function(value, default) {
    rep_len(if (is.numeric(value)) as.double(value) else default, length(estimates))
  }
  functions <- formula_functions(formula, skeleton, data.frame(row.names = rows))
  box <- list(bound(fit$call$lower, -Inf), bound(fit$call$upper, Inf))
  c(functions[c("values", "jacobian")], list(
    residuals = setNames(as.vector(fit$m$lhs()) - fitted, rows), fitted.values = fitted,
    y = as.vector(fit$m$lhs()) + 0 * fitted, converged = fit$convInfo$isConv,
    predictor = formula_predictor(formula, skeleton, box[[1]], box[[2]])
  ))
}
