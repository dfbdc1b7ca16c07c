#' @exportS3Method emmeans::recover_data
recover_data.levmodel <- function(object, data = NULL, param = NULL, ...) {
  object <- open_fit(object)
  if (!is.null(param)) {
    return(parameter_data(as_grid_factors(indexed_parameter(object, param)$variables)))
  }
  terms <- delete.response(terms(object))
  call <- object$call
  call$formula <- formula(object)
  rows <- data %||% object$data
  # The means are those of complete rows.
  rows[names(object[["imputation"]]$indicators)] <- 0
  # emmeans looks for the argument `offset` under the model frame's name for it.
  rows[["(offset)"]] <- if (is.null(data)) {
    object$model[["(offset)"]]
  } else if (!is.null(call$offset)) {
    data[[".static.offset."]] %||% data[["(offset)"]] %||%
      eval(call$offset, data, environment(terms))
  }
  recovered <- emmeans::recover_data(
    call, terms, NULL, data = rows, params = setdiff(all.vars(terms), names(object$data)),
    frame = if (is.null(data)) object$model else rows
  )
  if (!is.data.frame(recovered)) {
    return(recovered)
  }
  if (is.null(data)) {
    recovered[["(weights)"]] <- object$prior.weights %||% frame_weights(object$model)
  }
  if (!has_plain_terms(object)) {
    attr(recovered, "terms") <- with_interaction(attr(recovered, "terms"))
  }
  recovered
}

# emmeans takes a short cut over a `nuisance` variable, unless the terms show that it interacts.
with_interaction <- function(terms) {
  factors <- attr(terms, "factors")
  if (length(factors) == 0 || sum(rowSums(factors) > 0) < 2) {
    return(terms)
  }
  used <- rowSums(factors) > 0
  label <- paste(rownames(factors)[used], collapse = ":")
  if (label %in% colnames(factors)) {
    return(terms)
  }
  structure(
    terms, factors = cbind(factors, matrix(as.integer(used), dimnames = list(NULL, label))),
    term.labels = c(colnames(factors), label), order = c(attr(terms, "order"), sum(used))
  )
}

#' @exportS3Method emmeans::emm_basis
emm_basis.levmodel <- function(object, trms, xlev, grid, vcov. = "bayesian", misc, options,
                               param = NULL, ...) {
  object <- open_fit(object)
  if (!is.null(param)) {
    return(parameter_basis(object, param, grid))
  }
  covariance <- if (is.function(vcov.)) vcov.(object, ...) else vcov.
  # emmeans adds any offset itself.
  object$call$offset <- NULL
  inputs <- model_inputs(object, grid)
  inputs$offset <- 0
  by_coefficients <- is_linear(object) && !is_multiclass(object)
  basis <- if (by_coefficients) {
    linear_basis(object, inputs, check_vcov(covariance))
  } else {
    prediction_basis(object, grid, inputs, check_vcov(covariance))
  }
  misc <- if (is_multiclass(object)) {
    list(ylevs = setNames(list(object$levels), response_name(object)), estName = "prob")
  } else {
    emmeans::.std.link.labels(stats_family(object$family) %||% object$family, list())
  }
  # emmeans strips a function of its environment.
  df <- function(k) if (by_coefficients) contrast_df(object, rbind(k)) else test_df(object)
  c(basis, list(misc = misc, dffun = function(k, dfargs) dfargs$df(k), dfargs = list(df = df)))
}

# A linear model keeps its coefficients, so that emmeans can tell which means are not estimable.
linear_basis <- function(fit, inputs, vcov) {
  design <- linear_design(fit, model_inputs(fit))[weighted_rows(fit), , drop = FALSE]
  require_full_rank(fit)
  list(
    X = linear_design(fit, inputs), bhat = unname(coef(fit)),
    V = tcrossprod(member_root(fit_members(fit)[[1]], fit, vcov, residual_scale(fit))),
    nbasis = if (anyNA(coef(fit))) estimability::nonest.basis(design) else estimability::all.estble
  )
}

# X is the predictions beside a root of their covariance, and only the first column has a
# coefficient. So `bhat` and `V` are the same on every grid, which `counterfactuals` relies on.
prediction_basis <- function(fit, grid, inputs, vcov) {
  estimates <- joint_estimates(fit, grid, inputs, vcov, is_multiclass(fit))
  # emmeans rounds away what is small in a row of X, so the first column is sized like the others.
  unit <- max(abs(fitted_outputs(fit))) / residual_scale(fit)
  unit <- if (is.finite(unit) && unit > 0) unit else 1
  random <- c(0, rep(1, ncol(estimates$root)))
  list(
    X = cbind(estimates$values / unit, estimates$root), bhat = unit * (1 - random),
    V = diag(random), nbasis = estimability::all.estble
  )
}

# The `values` of the outputs or of the means, column after column, and a `root` of their
# covariance.
joint_estimates <- function(fit, grid, inputs, vcov, of_means, ...) {
  link <- model_values(fit, inputs)
  likelihood <- likelihood_of(fit)
  if (is_multiclass(fit)) {
    value <- if (of_means) function(link) c(inverse_link(likelihood, link)) else c
    scales <- interval_scales(likelihood, link, if (of_means) "response" else "link")
    gradients <- function(name) {
      lapply(scales, function(scale) {
        slope <- if (of_means) scale$slope(scale$value(link)) else 1
        if (!is.null(scale[[name]])) scale[[name]] * slope
      })
    }
    own <- do.call(rbind, gradients("own"))
    root <- joint_root(fit, grid, inputs, link, vcov, value, gradients("mix"), own, ...)
    return(list(values = value(link), root = root))
  }
  root <- joint_root(fit, grid, inputs, link, vcov, ...)
  if (!of_means || is_least_squares(likelihood)) {
    return(list(values = c(link), root = root))
  }
  list(values = c(inverse_link(likelihood, link)), root = root * likelihood$links$slope(c(link)))
}
