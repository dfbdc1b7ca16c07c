# A fit whose rows are the cells of several responses: see fit-systems.R.

# The cells of one row are held out together.
cell_rows <- function(positions, cells) (positions - 1) %% length(cells$labels) + 1

# A *view* is the fit with the field `response`, for which new rows are of that response.
response_views <- function(fit) {
  lapply(setNames(nm = fit$specification$cells$responses), function(name) {
    `[[<-`(fit, "response", name)
  })
}

# For the rows that carry weight.
in_view <- function(fit) {
  if (is.null(fit[["response"]])) TRUE else fit$data$.response[weighted_rows(fit)] == fit$response
}

# Counts whose family fixes their variance, and a `known_sd`, leave nothing to learn.
has_response_levels <- function(setup) {
  isTRUE(setup$specification[["cells"]]$own_noise) && is.null(attr(setup$model, "known_sd")) &&
    (!likelihood_of(setup)$scatter$counted || startsWith(setup$family$family, "quasi"))
}

# Each response's variance, over their mean. As in REML, its residuals have the degrees of freedom
# that its leverages leave. Exact data are given a trace of noise.
learn_response_levels <- function(fit, shapes) {
  used <- weighted_rows(fit)
  total <- function(values) c(tapply(values, fit$data$.response[used], sum, default = 0))
  base <- rep_len((base_weights(fit) %||% 1) / shapes, length(used))[used]
  squares <- total(loss_residuals(fit)^2 * base / row_weights(fit))
  df <- total(1 - fit$tangent$leverages)
  sizes <- total(base * fit$y[used]^2) / total(used[used])
  levels <- pmax(squares / df, 1e-16 * sizes)
  known <- df > 0.5 & levels > 0
  levels[!known] <- if (any(known)) mean(levels[known] / sizes[known]) * sizes[!known] else 1
  levels <- replace(levels, !(levels > 0 & is.finite(levels)), max(levels[known], 1e-300))
  levels / mean(levels)
}

# Before any fit, each response counts by its own spread, whatever its units.
with_first_weights <- function(setup) {
  if (!has_response_levels(setup) || likelihood_of(setup)$scatter$range[1] > -Inf) {
    return(setup)
  }
  spread <- ave(setup$y, setup$data$.response, FUN = function(y) var(y) + 1e-6 * mean(y^2))
  spread[!(spread > 0) | is.na(spread)] <- 1
  replace(setup, "weights", list((setup$weights %||% 1) * mean(spread) / spread))
}

# The errors (I - H)^-1 r of the cells of each of those `groups` of them, as virtual_predictions().
withdrawn_cells <- function(fit, groups) {
  scales <- root_weights(fit)
  rooted <- scaled_jacobian(fit) %*% fit$roots[[1]]
  residuals <- unname(scaled_residuals(fit))
  moves <- matrix(NaN, length(groups), 2)
  for (own in split(seq_along(groups), groups)) {
    hat <- eigen(tcrossprod(rooted[own, , drop = FALSE]), symmetric = TRUE)
    odds <- engine_leave_one_out(hat$values, hat$values)$residuals
    excess <- hat$vectors %*% (odds * t(hat$vectors))
    moves[own, ] <- cbind(excess %*% residuals[own], diag(excess))
  }
  shifts <- moves[, 1] / scales
  list(
    outputs = unname(fitted_outputs(fit)) - shifts, variance = moves[, 2] / scales^2,
    errors = unname(fit$residuals[weighted_rows(fit)]) + shifts
  )
}
