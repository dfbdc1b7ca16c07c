# Nuisance parameters whose estimates move with the coefficients', as a censored fit's scale and an
# ordinal fit's thresholds do. With information A on the coefficients, C on these and B between
# them, the profile likelihood of these has the information S = C - B'A^-1 B.

# Which of them are `free`, with S for those as `information`, and their `scores`. Each unit of them
# `moves` theta by a column. The first is not free if theta can make up for it wholly, as a constant
# can for a threshold. The gaps always are, though sharp grades tie them closely to the slopes.
joint_profile <- function(problem, minimum, root, spent = 0) {
  likelihood <- problem$likelihood
  gradients <- function(family) {
    moved <- with_family(problem, family)
    means <- training_means(moved, minimum)
    own <- joint_scores(moved$likelihood, moved$training, means, spent)
    c(own, engine_descent(moved, minimum)$descent)
  }
  own <- seq_along(likelihood$joint)
  slopes <- joint_slopes(likelihood, gradients)
  shared <- crossprod(root, slopes[-own, , drop = FALSE])
  alone <- -(slopes[own, , drop = FALSE] + t(slopes[own, , drop = FALSE])) / 2
  information <- alone - crossprod(shared) * problem$scaling$y_scale^2 /
    (likelihood$stored[["scale"]] %||% 1)^2
  free <- which(abs(diag(information)) > 1e-4 * abs(diag(alone)) | own > 1)
  list(
    free = free, information = information[free, free, drop = FALSE],
    scores = gradients(likelihood$stored)[free], moves = root %*% shared[, free, drop = FALSE]
  )
}

# A root of the inverse of S, or NULL where the profile has no peak.
profile_root <- function(profile) {
  information <- profile$information
  if (length(information) > 0 && all(is.finite(c(information, profile$moves)))) {
    spectrum <- eigen(information, symmetric = TRUE)
    if (all(spectrum$values > 0)) sweep(spectrum$vectors, 2, sqrt(spectrum$values), `/`)
  }
}

# Taking turns with the coefficients creeps where the two are closely tied. So near the peak, the
# family that was `learnt` at fixed coefficients gives way to Newton's step on the profile.
joint_step <- function(learnt, problem, minimum, spent) {
  here <- problem$likelihood$joint
  likelihood <- family_likelihood(learnt, problem$likelihood$levels)
  profile <- joint_profile(problem, minimum, engine_tangent(problem, minimum, FALSE)$root, spent)
  root <- profile_root(profile)
  step <- (likelihood$joint - here)[profile$free]
  if (length(step) == 0) {
    return(learnt)
  }
  if (!is.null(root) && max(abs(step)) < 1 && identical(likelihood$df, problem$likelihood$df)) {
    step <- drop(root %*% crossprod(root, profile$scores))
    step <- step / max(abs(step), 1)
  }
  with_joint(likelihood, replace(here, profile$free, here[profile$free] + step))
}

# What the error of those parameters adds to a minimum's: a `root` of their covariance, and how each
# column of it `moves` the coefficients, in the units of their own root.
joint_error <- function(problem, minimum, root) {
  likelihood <- problem$likelihood
  profile <- joint_profile(problem, minimum, root)
  own <- profile_root(profile) %||% diag(0, length(profile$free))
  moves <- replace(profile$moves, !is.finite(profile$moves), 0) %*% own
  spread <- matrix(0, length(likelihood$joint), ncol(own))
  spread[profile$free, ] <- own
  list(
    root = spread,
    moves = rescale_parameters(
      minimum$predictor, moves, problem$scaling
    ) / sqrt(likelihood$dispersion)
  )
}
