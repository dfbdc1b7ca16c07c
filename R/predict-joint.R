# A root of the covariance of several estimates, which are the function `value` of the outputs. It
# has a row for each estimate, and the same columns whatever the inputs: one for each coefficient of
# each member, and one for each rival. `mixes` has the gradient of each block of estimates, and
# `own_slopes` any in the family's own parameters. A rival that is no member counts only if the
# intervals are `calibrated`, and then each variance is that of predict() on `newdata`.
joint_root <- function(fit, newdata, inputs, outputs, vcov, value = c, mixes = list(NULL),
                       own_slopes = NULL,
                       calibrated = !is.matrix(vcov) && default_method(fit) == "calibrated") {
  require_full_rank(fit)
  own <- function(member) {
    slopes <- lapply(mixes, function(mix) member_jacobian(member, c(inputs, list(mix = mix))))
    root <- do.call(rbind, slopes) %*% member_root(member, fit, vcov, residual_scale(fit))
    if (!is.null(own_slopes)) {
      added <- own_slopes %*% member$nuisance$root
      root <- root + cbind(matrix(0, nrow(root), ncol(root) - ncol(added)), added)
    }
    root
  }
  gap <- function(minimum) value(rival_values(minimum, fit, inputs)) - value(outputs)
  # The root of a weighted mean of covariances.
  side_by_side <- function(roots, total) {
    shares <- fit$shares %||% (1 / length(roots))
    do.call(cbind, Map(`*`, roots, sqrt(total * shares)))
  }
  rivals <- if (calibrated || !fit$rivals$seen) fit$rivals$minima
  root <- unname(cbind(
    side_by_side(lapply(fit_members(fit), own), 1),
    if (length(rivals) > 0) side_by_side(lapply(rivals, gap), fit$rivals$share)
  ))
  if (!calibrated) {
    return(root)
  }
  request <- replace(default_request(fit), "vcov", vcov)
  request$places <- place_rows(fit, newdata, inputs)
  local <- predictive_distributions(fit, inputs, outputs, request)[[1]]$variance
  root * sqrt(local / pmax(rowSums(root^2), .Machine$double.xmin))
}
