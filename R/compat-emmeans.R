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
  object$call$offset <- NULL
  inputs <- model_inputs(object, grid)
  inputs$offset <- 0
  covariance <- if (is.function(vcov.)) vcov.(object) else vcov.
  basis <- if (is_linear(object) && !is_multiclass(object)) {
    linear_basis(object, inputs, check_vcov(covariance))
  } else {
    prediction_basis(object, inputs, check_vcov(covariance))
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
  design <- model_inputs(fit)$design[weighted_rows(fit), , drop = FALSE]
  list(
    X = inputs$design, bhat = unname(coef(fit)),
    V = tcrossprod(prediction_root(fit, vcov, noise_scale(fit))),
    nbasis = if (any(fit$aliased)) estimability::nonest.basis(design) else estimability::all.estble
  )
}

prediction_basis <- function(fit, inputs, vcov) {
  if (is_committee(fit) && !identical(vcov, "bayesian")) {
    require_coefficients(fit)
  }
  require_full_rank(fit)
  scale <- if (is_multiclass(fit)) function(link) c(inverse_link(link, fit$family)) else c
  link <- model_values(fit, inputs)
  estimates <- scale(link)
  # The gradient of every estimate, given a function for the Jacobian of a mix of outputs.
  gradients <- function(jacobian) {
    if (!is_multiclass(fit)) {
      return(jacobian(NULL))
    }
    shares <- inverse_link(link, fit$family)
    do.call(rbind, lapply(seq_len(ncol(shares)), function(k) {
      jacobian(shares[, k] * ((col(shares) == k) - shares)[, -1, drop = FALSE])
    }))
  }
  covariance <- if (is_committee(fit)) {
    mean_over(fit$networks, function(network) {
      slopes <- gradients(function(mix) {
        engine_jacobian(network$shape, inputs$x, network$coefficients, mix)
      })
      tcrossprod(cbind(
        noise_scale(fit) * slopes %*% network$root,
        sqrt(gap_share(fit)) * (scale(network_values(network, inputs)) - estimates)
      ))
    })
  } else {
    slopes <- gradients(function(mix) model_jacobian(fit, c(inputs, list(mix = mix))))
    tcrossprod(slopes %*% prediction_root(fit, vcov, noise_scale(fit)))
  }
  list(
    X = diag(length(estimates)), bhat = estimates, V = covariance, nbasis = estimability::all.estble
  )
}
