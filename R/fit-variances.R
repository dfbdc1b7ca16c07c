# The variances of dependent rows, and how well the data know them.

# Sigma points lie this many standard errors from the estimates: near enough for a derivative.
sigma_step <- 1e-3

# The first member's `components`, their `units`, and the `dispersion` where the noise is plain.
# `points` has the `components`, the `dispersions` and, without hidden units, the `roots` at each
# sigma point. Were the components known, the dispersion would have `df` degrees of freedom. No
# coefficient has fewer than `least_df`.
learn_variances <- function(fit, problem) {
  minimum <- first_minimum(fit)
  found <- engine_sigma_points(problem, minimum, sigma_step)
  roots <- rescale_parameters(minimum$predictor, found$roots, fit$scaling) / fit$scaling$y_scale
  points <- rep(seq_along(found$dispersions), each = length(minimum$theta))
  free <- count_rows(problem) - member_column(fit, "edf")
  fit$variances <- list(
    components = minimum$components, units = c(found$units),
    dispersion = if (problem$likelihood$plain) {
      sum((fit$shares %||% (1 / length(free))) * member_column(fit, "rss") / free)
    },
    df = if (estimates_noise(problem$likelihood)) free[1] else Inf,
    points = list(
      components = found$components, dispersions = c(found$dispersions),
      roots = lapply(split(seq_along(points), points), function(own) roots[, own, drop = FALSE])
    )
  )
  fit$variances$least_df <- min(contrast_df(fit), fit$variances$df, na.rm = TRUE)
  if (has_hidden_units(fit) || is.null(fit$coefficients)) {
    fit$variances$points$roots <- NULL
  }
  fit$variances
}

# Satterthwaite's degrees of freedom of some variances. Each row of `ratios` has one at each sigma
# point, in units of the dispersion there.
satterthwaite <- function(fit, ratios) {
  variances <- fit$variances
  logs <- log(ratios) + rep(log(variances$points$dispersions), each = nrow(ratios))
  spread <- rowSums((logs[, -1, drop = FALSE] - logs[, 1])^2) / sigma_step^2
  # Differences give about three digits.
  df <- signif(2 / (spread + 2 / variances$df), 3)
  pmax(replace(df, is.na(df), variances[["least_df"]] %||% NA), 1)
}

# The degrees of freedom of the estimates whose gradients are the rows of `slopes`, by default of
# each coefficient.
contrast_df <- function(fit, slopes = NULL) {
  roots <- fit[["variances"]]$points$roots
  if (is.null(roots)) {
    return(test_df(fit))
  }
  if (!is.null(slopes)) {
    roots <- lapply(roots, function(root) slopes %*% root)
  }
  ratios <- lapply(roots, function(root) rowSums(root^2))
  satterthwaite(fit, do.call(cbind, unname(ratios)))
}

# The `variance` of a new observation about the mean that is predicted for it, and the `df` of that
# figure. The `noise` is that of an independent row, whose standard deviation has that `scale`.
observation_variance <- function(fit, inputs, noise, scale) {
  unshared <- unshared_variances(fit, inputs)
  components <- fit$variances$components
  shares <- inputs[["known"]]$shares
  if (is_serial(fit) && !is.null(shares)) {
    noise <- noise * (1 - (1 - serial_components(components)$white) * shares[, ncol(shares)]^2)
  }
  list(
    variance = noise + scale^2 * drop(unshared %*% components),
    df = satterthwaite(fit, noise / scale^2 + unshared %*% fit$variances$points$components)
  )
}
