# Bases from the principal components of the columns, which never see the response.

# The `loadings` of at most `most` components of the columns that are not `own`, and the `spreads`
# of their scores. They come from the smaller of X'X and XX'.
principal_components <- function(part, own, most = Inf) {
  others <- setdiff(seq_len(ncol(part$x)), own)
  if (length(others) == 0) {
    return(list(own = own, loadings = matrix(0, ncol(part$x), 0), spreads = numeric()))
  }
  x <- part$x[, others, drop = FALSE] * sqrt(proportions(part$weights))
  dual <- ncol(x) > nrow(x)
  spectrum <- eigen(if (dual) tcrossprod(x) else crossprod(x), symmetric = TRUE)
  kept <- utils::head(which(spectrum$values > policy$exact_share * spectrum$values[1]), most)
  spreads <- sqrt(spectrum$values[kept])
  vectors <- spectrum$vectors[, kept, drop = FALSE]
  if (dual) {
    vectors <- t(t(vectors) %*% x / spreads)
  }
  # The scores decide the signs, so that the order of the columns does not.
  signs <- ifelse(drop(sin(seq_len(nrow(x))) %*% x %*% vectors) < 0, -1, 1)
  loadings <- matrix(0, ncol(part$x), length(kept))
  loadings[others, ] <- vectors * rep(signs, each = length(others))
  list(own = own, loadings = loadings, spreads = spreads)
}

# All of them, unscaled. A shared decay draws the weights into the span of the rows, and does not
# change under a rotation. So the fit in this basis is exactly that in the columns. Where they could
# meet every row, the least decay leaves some degrees of freedom to measure the noise.
whole_basis <- function(components, problem) {
  target <- selection_target(problem)
  squares <- components$spreads^2 * target$information
  room <- max(policy$edf_share * count_rows(problem) - length(components$own), 1)
  list(
    kind = "whole", columns = components$own, loadings = components$loadings,
    first_decay = ridge_by_evidence(components, problem$training$x, target) * target$information,
    least_decay = decay_for_edf(squares, room)
  )
}

# The shared decay under which directions with those `squares` spend `room` degrees of freedom, or
# NULL if they never spend more.
decay_for_edf <- function(squares, room) {
  excess <- function(log_decay) sum(squares / (squares + exp(log_decay))) - room
  if (length(squares) > room) exp(uniroot(excess, log(range(squares)) + c(-20, 20))$root)
}

# Roughly the decay with the best evidence for least squares, over the sum of the weights. MacKay's
# steps would creep there, since in many directions noise and signal look alike.
ridge_by_evidence <- function(components, x, target) {
  variances <- components$spreads^2
  root <- sqrt(proportions(target$weights))
  y <- without_span(root * target$y, orthonormal_span(root * x[, components$own, drop = FALSE]))
  along <- colSums((t(root * y) %*% x %*% components$loadings)^2) / variances
  across <- max(sum(y^2) - sum(along), 0)
  decays <- max(variances, 1) * policy$ridge_grid
  costs <- vapply(decays, function(decay) {
    sum(log1p(variances / decay)) +
      (nrow(x) - length(components$own)) * log(across + sum(along / (1 + variances / decay)))
  }, 0)
  decays[which.min(costs)]
}

# The first `width`, each divided by its spread to the power `evening`, and then all scaled to a
# mean square of 1. A fold that has fewer gives the rest no loadings.
leading_basis <- function(components, width, evening) {
  found <- seq_len(min(width, length(components$spreads)))
  spreads <- components$spreads[found]
  scales <- spreads^-evening / sqrt(mean(spreads^(2 - 2 * evening)))
  loadings <- matrix(0, nrow(components$loadings), width)
  loadings[, found] <- components$loadings[, found] * rep(scales, each = nrow(loadings))
  list(kind = "components", columns = components$own, loadings = loadings, evening = evening)
}

component_bases <- function(components, n_rows) {
  room <- max(floor(policy$edf_share * (n_rows - length(components$own))), 1)
  widths <- unique(pmin(policy$component_ladder, room, length(components$spreads)))
  # A linear model may also favour the large components, with no sharp end.
  c(
    lapply(widths, leading_basis, components = components, evening = policy$evening),
    list(leading_basis(components, max(widths), -policy$evening))
  )
}
