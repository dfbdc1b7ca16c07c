# The variance of coefficients and of outputs.

# The covariance of the coefficients is s^2 root root'.
covariance_root <- function(fit, type = "bayesian", name = "vcov") {
  type <- check_choice(type, c("bayesian", "frequentist"), name)
  require_full_rank(require_coefficients(fit))
  member_root(fit_members(fit)[[1]], fit, type, 1)
}

# A square root of a member's covariance, for noise of that `scale`. `vcov` names one, or is one.
member_root <- function(member, fit, vcov, scale) {
  root <- held_root(member, fit, vcov, scale)
  if (is.matrix(vcov) || is.null(member[["nuisance"]])) {
    root
  } else {
    cbind(root, scale * member$nuisance$moves)
  }
}

# The same, were the family's own parameters known.
held_root <- function(member, fit, vcov, scale) {
  if (is.matrix(vcov) && has_thresholds(fit)) {
    levnet_abort("unsupported", "An ordinal fit cannot take a covariance matrix as {.arg vcov}.")
  }
  if (is.matrix(vcov)) {
    return(given_root(vcov, is.na(require_coefficients(fit)$coefficients)))
  }
  if (vcov == "bayesian" || !is_penalised(fit)) {
    return(scale * member$root)
  }
  require_independent(fit, "The frequentist covariance of a fit with a decay")
  # A^-1 Z'Z A^-1 = root (Z root)'(Z root) root'
  scale * member$root %*% symmetric_root(crossprod(scaled_jacobian(fit, member) %*% member$root))
}

given_root <- function(vcov, aliased) {
  if (all(dim(vcov) == length(aliased))) {
    vcov <- vcov[!aliased, !aliased, drop = FALSE]
  }
  usable <- is.numeric(vcov) && all(dim(vcov) == sum(!aliased)) && all(is.finite(vcov))
  if (!usable || any(diag(vcov) < 0)) {
    abort_argument("vcov", "a covariance matrix with a row for each coefficient", vcov)
  }
  symmetric_root(vcov)
}

# The members' mean variance by the delta method. With several outputs, it is of the function of
# them whose gradient is `inputs$mix`.
delta_variance <- function(fit, inputs, scale, vcov) {
  variance <- mean_over(fit_members(fit), function(member) {
    added <- if (is.matrix(vcov)) 0 else scale^2 * nuisance_variance(member, inputs)
    if (!is.null(inputs[["known"]])) {
      return(scale^2 * known_variances(member, inputs) + added)
    }
    root <- held_root(member, fit, vcov, scale)
    predictor_variance(member$predictor, inputs, member$coefficients, root) + added
  }, fit$shares)
  if (identical(vcov, "bayesian")) {
    variance <- variance + scale^2 * unseen_variance(fit, inputs)
  }
  replace(variance, is.na(variance), NA)
}

# The rivals' mean `shift` from the outputs, and the `variance` that they add, which is a share of
# their mean squared gap. Both are on the scale `value` of the outputs. `fit$rivals` holds their
# `minima`, that `share`, their mean `gap` on the training rows, and whether the residuals
# have `seen` it: a network's have, and an average's have not. A surface also has a `bend`.
rival_spread <- function(fit, inputs, outputs, value = identity) {
  centre <- value(outputs)
  moments <- function(minimum) {
    gap <- value(rival_values(minimum, fit, inputs)) - centre
    cbind(gap, gap^2)
  }
  minima <- fit$rivals$minima
  means <- if (length(minima) > 0) mean_over(minima, moments, fit$shares) else cbind(0, 0)
  variance <- fit$rivals$share * unname(means[, 2]) + bend_variance(fit, inputs)
  list(shift = unname(means[, 1]), variance = variance)
}

rival_values <- function(minimum, fit, inputs) {
  on_floor(member_values(as_member(minimum, fit), inputs), fit)
}

weak_signal_share <- 1.5

# The weaker the signal, the more often a search settles for too plain a model, and most of its
# rivals with it. Gaussian noise has held-out errors to correct for that, and classes have their own
# limits.
default_rival_share <- function(fit) {
  if (length(fit$rivals$minima) < 2 || !has_numeric_outcome(fit)) {
    return(fit$rivals$share)
  }
  unexplained <- fit_deviance(fit) / null_model(likelihood_of(fit), fit)$deviance
  fit$rivals$share + weak_signal_share * min(unexplained, 1, na.rm = TRUE)
}

check_vcov <- function(vcov) {
  if (is.matrix(vcov)) vcov else check_choice(vcov, c("bayesian", "frequentist"))
}

# S with S S' = matrix, for a positive semidefinite matrix.
symmetric_root <- function(matrix) {
  scales <- sqrt(diag(matrix))
  scales[scales == 0] <- 1
  spectrum <- eigen(matrix / outer(scales, scales), symmetric = TRUE)
  scales * sweep(spectrum$vectors, 2, sqrt(pmax(spectrum$values, 0)), `*`)
}

bend_variance <- function(fit, inputs) {
  bend <- fit$rivals$bend
  if (is.null(bend)) {
    return(0)
  }
  member <- as_member(bend$minimum, fit)
  inputs$offset <- 0
  square <- (member_values(member, inputs) - bend$centre)^2
  bend$variance * unname(square - predictor_values(member$predictor, inputs, bend$absorbed))^2
}
