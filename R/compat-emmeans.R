# The grid's predictions stand in for coefficients, and X is the identity.

#' @exportS3Method emmeans::recover_data
recover_data.levmodel <- function(object, data = NULL, ...) {
  terms <- delete.response(terms(object))
  call <- object$call
  call$formula <- formula(object)
  recovered <- emmeans::recover_data(
    call, terms, NULL,
    data = data %||% object$data, params = setdiff(all.vars(terms), names(object$data)),
    frame = if (is.null(data)) object$model else list()
  )
  if (is.null(data) && is.data.frame(recovered)) {
    recovered[["(weights)"]] <- frame_weights(object$model)
  }
  recovered
}

#' @exportS3Method emmeans::emm_basis
emm_basis.levmodel <- function(object, trms, xlev, grid, vcov. = "bayesian", ...) {
  # emmeans adds any offset itself.
  object <- open_fit(object)
  object$call$offset <- NULL
  inputs <- model_inputs(object, grid)
  inputs$offset <- 0
  covariance <- if (is.function(vcov.)) vcov.(object) else vcov.
  basis <- if (is_linear(object) && !is_multiclass(object)) {
    linear_basis(object, inputs, check_vcov(covariance))
  } else {
    prediction_basis(object, grid, inputs, check_vcov(covariance))
  }
  misc <- if (is_multiclass(object)) {
    list(ylevs = setNames(list(object$levels), response_name(object)), estName = "prob")
  } else {
    emmeans::.std.link.labels(object$family, list())
  }
  c(
    basis,
    list(misc = misc, dffun = function(k, dfargs) dfargs$df, dfargs = list(df = test_df(object)))
  )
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

# With several classes, the estimates are their probabilities.
prediction_basis <- function(fit, grid, inputs, vcov) {
  link <- model_values(fit, inputs)
  value <- c
  mixes <- list(NULL)
  if (is_multiclass(fit)) {
    value <- function(link) c(inverse_link(likelihood_of(fit), link))
    scales <- interval_scales(likelihood_of(fit), link, "response")
    mixes <- lapply(scales, function(scale) scale$slope(scale$value(link)) * scale$mix)
  }
  list(
    X = diag(length(value(link))), bhat = value(link), nbasis = estimability::all.estble,
    V = joint_covariance(fit, grid, inputs, link, vcov, value, mixes)
  )
}
