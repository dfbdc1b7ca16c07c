# What a quadratic surface q may have missed between the runs. The truth is taken to be
# q + c (q - mean q)^2, as for a peak that levels off, with a Gaussian prior on c. Most designs
# determine c. Runs at a centre and on one sphere cannot, and there the prior widens the intervals.

# The surface's `minimum`, its `centre`, the coefficients that it `absorbed` of the square,
# and the mean of c^2 as `variance`. NULL unless a search of few rows chose a surface.
learn_bend <- function(fit, problem) {
  pool <- fit$pool
  row <- which(pool$form == "quadratic" & pool$size == 0 & pool$status == "ok")[1]
  curved <- pool$form[fit$members] == "quadratic"
  searched <- is.null(problem$sizes) && count_rows(problem) < policy$surface_rows &&
    problem$likelihood$plain
  if (!searched || is.na(row) || !any(curved)) {
    return(NULL)
  }
  minimum <- keep_minimum(row, fit)
  member <- as_member(minimum, fit)
  inputs <- list(x = keep_rows(problem$inputs$x, weighted_rows(fit)), offset = 0)
  heights <- member_values(member, inputs)
  square <- (heights - mean(heights))^2
  weights <- row_weights(fit)
  design <- member_jacobian(member, inputs)
  root <- member_tangent(minimum, fit, problem, whole = FALSE)$root
  absorbed <- drop(root %*% crossprod(design %*% root, weights * square))
  left <- weights * (square - drop(design %*% absorbed))
  noise <- fit_sigma(fit)^2
  prior <- (policy$bend_prior / diff(range(heights)))^2
  variance <- 1 / (1 / prior + max(sum(left * square), 0) / noise)
  shift <- variance * sum(left * problem$training$y) * fit$scaling$y_scale / noise
  share <- sum((fit$shares %||% (1 / length(curved))) * curved)
  bend <- list(minimum = minimum, centre = mean(heights), absorbed = absorbed)
  if (is.finite(variance + shift)) c(bend, variance = share * (variance + shift^2))
}
