# The covariance of the coefficients is s^2 root root'.
covariance_root <- function(fit, type = "bayesian", name = "vcov") {
  type <- check_choice(type, c("bayesian", "frequentist"), name)
  require_coefficients(fit)
  require_full_rank(fit)
  root <- fit$tangent$root
  if (type == "bayesian" || !is_penalised(fit)) {
    return(root)
  }
  frequentist_root(root, scaled_jacobian(fit))
}

# A^-1 Z'Z A^-1 = root (Z root)'(Z root) root'
frequentist_root <- function(root, jacobian) root %*% symmetric_root(crossprod(jacobian %*% root))

# A square root of the covariance of the coefficients. `vcov` names one, or is one.
prediction_root <- function(fit, vcov, scale) {
  if (!is.matrix(vcov)) {
    return(scale * covariance_root(fit, vcov))
  }
  if (all(dim(vcov) == length(fit$aliased))) {
    vcov <- vcov[!fit$aliased, !fit$aliased, drop = FALSE]
  }
  usable <- is.numeric(vcov) && all(dim(vcov) == sum(!fit$aliased)) && all(is.finite(vcov))
  if (!usable || any(diag(vcov) < 0)) {
    abort_argument("vcov", "a covariance matrix with a row for each coefficient", vcov)
  }
  symmetric_root(vcov)
}

# The variance of each prediction by the delta method. With several outputs, it is of the function
# of them whose gradient is `inputs$mix`.
delta_variance <- function(fit, inputs, scale, vcov) {
  variance <- if (is_committee(fit) && !is.matrix(vcov)) {
    scale^2 * mean_over(fit$networks, function(network) member_variance(network, fit, inputs, vcov))
  } else {
    model_variance(require_coefficients(fit), inputs, prediction_root(fit, vcov, scale))
  }
  replace(variance, is.na(variance), NA)
}

# A linear model that only just beat some networks is no surer than they are.
default_method <- function(fit) {
  if (has_hidden_units(fit) || length(fit$rivals$rows) > 1) "minima" else "delta"
}

# What "minima" adds: the mean squared gap to the rivals, on the scale `value` of the outputs.
rival_variance <- function(fit, inputs, outputs, method, value = identity) {
  rivals <- fit[["networks"]] %||% fit$rivals$networks
  if (method != "minima" || length(rivals) == 0) {
    return(0)
  }
  gap <- function(network) (value(network_values(network, inputs)) - value(outputs))^2
  gap_share(fit) * mean_over(rivals, gap)
}

# Averaging cancels part of the gap between minima, so a committee counts half of it.
gap_share <- function(fit) {
  if (is_committee(fit)) 0.5 else 1
}

check_vcov <- function(vcov) {
  if (is.matrix(vcov)) vcov else check_choice(vcov, c("bayesian", "frequentist"))
}

member_variance <- function(network, fit, inputs, vcov) {
  root <- network$root
  if (vcov == "frequentist") {
    require_one_output(fit)
    jacobian <- engine_jacobian(network$shape, model_inputs(fit)$x, network$coefficients)
    root <- frequentist_root(root, jacobian[weighted_rows(fit), , drop = FALSE] * root_weights(fit))
  }
  engine_variance(network$shape, inputs$x, network$coefficients, root, inputs$mix)
}

# S with S S' = matrix, for a positive semidefinite matrix.
symmetric_root <- function(matrix) {
  scales <- sqrt(diag(matrix))
  scales[scales == 0] <- 1
  spectrum <- eigen(matrix / outer(scales, scales), symmetric = TRUE)
  scales * sweep(spectrum$vectors, 2, sqrt(pmax(spectrum$values, 0)), `*`)
}
