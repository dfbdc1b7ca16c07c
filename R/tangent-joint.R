# The covariance of several estimates, which are the function `value` of the outputs. `mixes` has
# the gradient of each block of them. A rival that is no member counts only if the intervals are
# calibrated, and then each variance is that of predict() on `newdata`.
joint_covariance <- function(fit, newdata, inputs, outputs, vcov, value = c, mixes = list(NULL)) {
  require_full_rank(fit)
  calibrated <- !is.matrix(vcov) && default_method(fit) == "calibrated"
  own <- function(member) {
    slopes <- lapply(mixes, function(mix) member_jacobian(member, c(inputs, list(mix = mix))))
    tcrossprod(do.call(rbind, slopes) %*% member_root(member, fit, vcov, residual_scale(fit)))
  }
  gap <- function(row) {
    tcrossprod(value(member_values(pool_member(row, fit), inputs)) - value(outputs))
  }
  rivals <- if (calibrated || !fit$rivals$seen) fit$rivals$rows
  covariance <- mean_over(fit_members(fit), own, fit$shares) +
    if (length(rivals) > 0) fit$rivals$share * mean_over(rivals, gap, fit$shares) else 0
  if (!calibrated) {
    return(covariance)
  }
  request <- replace(default_request(fit), "vcov", vcov)
  request$places <- place_rows(fit, newdata, inputs)
  local <- widened_distributions(fit, inputs, outputs, request)[[1]]$variance
  covariance * tcrossprod(sqrt(local / pmax(diag(covariance), .Machine$double.xmin)))
}
