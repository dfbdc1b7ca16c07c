# Fits from lm(), glm() and nls(), seen as ours. The diagnostics are taken at their own
# coefficients.

as_levmodel <- function(fit) {
  if (inherits(fit, "levmodel")) {
    return(check_format(fit))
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
  classes <- c("levnet_view", if (inherits(fit, "glm")) "levnet_glm", "levmodel")
  view <- structure(class = classes, c(view, list(
    coefficients = coef(fit),
    aliased = is.na(coef(fit)),
    weights = fit$prior.weights %||% fit$weights,
    na.action = fit$na.action, decay = 0, settings = list(control = levnet_control()),
    format_version = format_version
  )))
  view$tangent <- objective_tangent(model_objective(view), estimated_coefficients(view))
  view$tangent$full_rank <- view$tangent$rank == sum(!view$aliased)
  view$edf <- view$rank <- view$tangent$rank
  view$df.residual <- nobs(view) - view$edf
  view
}

view_lm <- function(fit) {
  x <- unname(model.matrix(fit)[, !is.na(coef(fit)), drop = FALSE])
  offset <- fit$offset %||% 0
  list(
    residuals = fit$residuals, fitted.values = fit$fitted.values, converged = TRUE,
    y = unname(fit$fitted.values + fit$residuals),
    values = function(theta) drop(x %*% theta) + offset, jacobian = function(theta) x
  )
}

# glm() keeps the working weights of its last step but one, so they are taken afresh.
view_glm <- function(fit) {
  family <- fit$family
  link <- fit$linear.predictors
  utils::modifyList(view_lm(fit), list(
    y = unname(fit$y %||% (fit$fitted.values + fit$residuals * family$mu.eta(link))),
    family = family,
    linear.predictors = link, offset = fit$offset, converged = fit$converged,
    working_weights = fit$prior.weights *
      family$mu.eta(link)^2 /
      family$variance(fit$fitted.values),
    levels = read_outcome(fit, model.frame(fit)[[1]])$levels
  ))
}

#' @export
model_refit_outputs.levnet_view <- function(fit) {
  if (!by_deviance(fit)) {
    return(NextMethod())
  }
  theta <- estimated_coefficients(fit)
  x <- fit$jacobian(theta)
  vapply(which(weighted_rows(fit)), function(row) {
    weights <- replace(fit$weights, row, 0)
    refit <- suppressWarnings(glm.fit(
      x, fit$y, weights, theta, offset = fit$offset, family = fit$family
    ))
    refit$linear.predictors[[row]]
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
  c(
    formula_functions(formula, skeleton, data.frame(row.names = rows))[c("values", "jacobian")],
    list(
      residuals = setNames(as.vector(fit$m$lhs()) - fitted, rows), fitted.values = fitted,
      y = as.vector(fit$m$lhs()) + 0 * fitted, converged = fit$convInfo$isConv,
      lower = bound(fit$call$lower, -Inf), upper = bound(fit$call$upper, Inf)
    )
  )
}

#' @export
model_objective.levnet_view <- function(fit) {
  used <- weighted_rows(fit)
  unbounded <- rep(Inf, sum(!fit$aliased))
  list(
    values = function(theta) fit$values(theta)[used],
    jacobian = function(theta) fit$jacobian(theta)[used, , drop = FALSE],
    y = as.double(fit$values(estimated_coefficients(fit)) + fit$residuals)[used],
    weights = as.double(tangent_weights(fit) %||% rep(1, sum(used))),
    lower = fit$lower %||% -unbounded, upper = fit$upper %||% unbounded
  )
}
