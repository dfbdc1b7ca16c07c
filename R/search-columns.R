# The few columns that matter among many. Terms enter a least-squares fit one at a time, well past
# the point where they pay, and then leave it one at a time. The way back undoes early mistakes
# among correlated columns. Each term pays log N for each response, and each column 2 log p for
# having been picked among p: an extended BIC.

# The columns that are not `own`, in `order` of importance, and how many are `worth` their price.
# If `curved`, a column can also act through its square, its cube or a product with another.
# At least `least` are ranked. `optimism` is that of each number of columns: see walk_back().
rank_columns <- function(problem, own, curved, least = 1) {
  rank_terms(problem$training$x, own, selection_target(problem), curved, least)
}

# The same for any `target`, whose rows may have a covariance with the triangular `root`. The `free`
# columns pay nothing for having been picked, and are left out of the order.
rank_terms <- function(x, own, target, curved, least = 1, free = NULL) {
  others <- setdiff(seq_len(ncol(x)), own)
  if (length(others) == 0) {
    return(list(order = others, optimism = numeric(), worth = 0))
  }
  path <- c(new_path(x, own, others, target, curved), list(free = match(free, others)))
  most <- max(min(nrow(path$y) / policy$rows_per_term, policy$most_terms), 1)
  repeat {
    spent <- length(path$scores) - which.min(path$scores) >= policy$spare_terms ||
      length(path$terms) >= most
    term <- if (!spent || length(unique(unlist(path$terms))) < least) best_term(path)
    if (is.null(term)) break
    path <- add_term(path, term)
  }
  ranking <- walk_back(path)
  replace(ranking, "order", list(others[ranking$order]))
}

# A response `y` for least squares that stands for the likelihood's, with its `weights`. Classes
# give their indicators, and counts the root of their rate. `information` is that of all the rows on
# one output, which sets the scale of a decay.
selection_target <- function(problem) {
  part <- problem$training
  weights <- row_information(part)
  y <- part$y
  information <- sum(weights)
  if (!is.null(part[["rough"]])) {
    y <- (part$rough - part$offset) / problem$scaling$y_scale
  } else if (NCOL(y) > 1) {
    shares <- colSums(weights * y) / information
    information <- information * mean(shares * (1 - shares))
    y <- y[, -1]
  } else if (!is.null(part[["offset"]])) {
    information <- sum(weights * y)
    weights <- weights * exp(part$offset)
    y <- sqrt(y / exp(part$offset))
  }
  if (!is.null(part[["precisions"]])) {
    y <- median(y) + hold_within(y - median(y), thresholds$usual * robust_spread(y))
  }
  list(y = as.matrix(y), weights = weights / mean(weights), information = information)
}

hold_within <- function(values, limit) pmin(pmax(values, -limit), limit)

unit_columns <- function(x) {
  lengths <- sqrt(colSums(x^2))
  x * rep(ifelse(lengths > 1e-9, 1 / lengths, 0), each = nrow(x))
}

# Orthonormal columns that span those of `x`.
orthonormal_span <- function(x) {
  decomposition <- qr(x)
  qr.Q(decomposition)[, seq_len(decomposition$rank), drop = FALSE]
}

without_span <- function(x, span) x - span %*% crossprod(span, x)

# The columns of `x` on the scale where the target's rows are independent and alike or, `back`, the
# transpose of that map.
whiten <- function(target, x, back = FALSE) {
  weights <- sqrt(target$weights)
  if (is.null(target[["root"]])) {
    weights * x
  } else if (back) {
    weights * drop(backsolve(target$root, x))
  } else {
    backsolve(target$root, weights * x, transpose = TRUE)
  }
}

# All is whitened. `offers` has the terms of single columns, of which the
# share `left` lies outside the `span` of the fit so far. `y` is what the own columns leave of the
# response, and `residuals` what the fit leaves.
new_path <- function(x, own, others, target, curved) {
  span <- orthonormal_span(whiten(target, cbind(1, x[, own, drop = FALSE])))
  x <- x[, others, drop = FALSE]
  offers <- list(unit_columns(without_span(whiten(target, x), span)))
  # A long tail would let a power pick out one row.
  tame <- if (curved) hold_within(x, thresholds$usual)
  for (power in if (curved) 2:3) {
    offer <- without_span(whiten(target, tame^power), span)
    for (lower in offers) {
      offer <- offer - lower * rep(colSums(lower * offer), each = nrow(x))
    }
    offers[[power]] <- unit_columns(offer)
  }
  offers <- do.call(cbind, offers)
  y <- orthonormal_span(without_span(whiten(target, target$y), span))
  list(
    target = target, tame = tame, offers = offers, left = colSums(offers^2), span = span, y = y,
    residuals = y, n_columns = ncol(x), n_fixed = ncol(span), terms = list(), values = NULL,
    bends = logical(), scores = 0
  )
}

# Of a term that brings that many `new` columns. One that `bends` was picked among three ways to.
term_price <- function(path, new, bends) {
  ncol(path$y) * log(nrow(path$y)) + 2 * new * log(path$n_columns) + 2 * bends * log(3)
}

# By Wilks's ratio, a term that explains that `share` of the whitened residuals gains
# -N log(1 - share). NULL if there is no term, or nothing left to explain.
best_term <- function(path) {
  n <- nrow(path$y)
  if (ncol(path$span) >= n - 1 || sum(path$residuals^2) < policy$exact_share) {
    return(NULL)
  }
  residuals <- orthonormal_span(path$residuals)
  chosen <- union(path$free, unlist(path$terms))
  pairs <- promising_pairs(path, residuals, chosen)
  owners <- rep_len(seq_len(path$n_columns), length(path$left))
  left <- c(path$left, pairs$left)
  shares <- c(colSums(crossprod(residuals, path$offers)^2), pairs$explained) / left
  new <- c(!owners %in% chosen, pairs$new)
  bends <- seq_along(left) > path$n_columns
  profits <- -n * log1p(-pmin(shares, 1 - policy$exact_share)) - term_price(path, new, bends)
  best <- which.max(replace(profits, left < sqrt(policy$exact_share), NA))
  if (length(best) == 0) {
    return(NULL)
  }
  pair <- best - length(owners)
  list(
    columns = if (pair > 0) pairs$columns[pair, ] else owners[best], bends = bends[best],
    values = if (pair > 0) pairs$values[, pair] else path$offers[, best], profit = profits[best]
  )
}

# The products that follow the residuals best. One of their columns is already chosen, or goes
# with the size of the residuals, as it does if it acts only through a product.
promising_pairs <- function(path, residuals, chosen) {
  x <- path$tame
  if (NCOL(x) < 2) {
    return(NULL)
  }
  sizes <- rowSums(residuals^2)
  likely <- order(-drop((sizes - mean(sizes)) %*% x^2))
  partners <- utils::head(unique(c(chosen, likely)), max(policy$pairs_screened %/% ncol(x), 3))
  strengths <- 0
  for (k in seq_len(ncol(residuals))) {
    strengths <- strengths + (t(x[, partners] * whiten(path$target, residuals[, k], TRUE)) %*% x)^2
  }
  strengths[, partners][lower.tri(diag(length(partners)), diag = TRUE)] <- 0
  # Pairs with more new columns cost more, so each kind has its own finalists.
  new <- outer(!partners %in% chosen, !seq_len(ncol(x)) %in% chosen, `+`)
  ranked <- utils::head(order(-strengths), sum(strengths > 0))
  finalists <- unlist(lapply(0:2, function(count) {
    utils::head(ranked[new[ranked] == count], policy$pair_finalists)
  }))
  columns <- arrayInd(finalists, dim(strengths))
  columns[, 1] <- partners[columns[, 1]]
  values <- whiten(path$target, x[, columns[, 1], drop = FALSE] * x[, columns[, 2], drop = FALSE])
  values <- unit_columns(without_span(values, path$span[, seq_len(path$n_fixed), drop = FALSE]))
  list(
    columns = columns, values = values, new = new[finalists],
    left = colSums(without_span(values, path$span)^2),
    explained = colSums(crossprod(residuals, values)^2)
  )
}

add_term <- function(path, term) {
  direction <- unit_columns(without_span(without_span(term$values, path$span), path$span))
  path$span <- cbind(path$span, direction)
  path$left <- path$left - drop(crossprod(direction, path$offers))^2
  path$residuals <- without_span(path$residuals, direction)
  path$terms <- c(path$terms, list(term$columns))
  path$bends <- c(path$bends, term$bends)
  path$values <- cbind(path$values, term$values)
  path$scores <- c(path$scores, path$scores[length(path$scores)] - term$profit)
  path
}

# Removes the term that pays least, until none is left. A column ranks by how long it stays.
# A term that is there by chance loses on new rows what it seems to gain on these, and its profit is
# -2 log of the odds of that. The sum over the terms is the optimism of N log Ep^2.
walk_back <- function(path) {
  n <- nrow(path$y)
  kept <- seq_along(path$terms)
  order <- integer()
  score <- 0
  optimism <- numeric()
  best <- c(score = Inf, worth = 0)
  while (length(kept) > 0) {
    counts <- replace(tabulate(unlist(path$terms[kept]), path$n_columns), path$free, 0)
    if (score <= best[["score"]]) best <- c(score = score, worth = sum(counts > 0))
    fit <- qr(path$values[, kept, drop = FALSE], tol = 0)
    slopes <- qr.coef(fit, path$y)
    scatter <- crossprod(qr.resid(fit, path$y)) + diag(policy$exact_share, ncol(path$y))
    rises <- rowSums(slopes %*% solve(scatter) * slopes) / diag(chol2inv(qr.R(fit)))
    alone <- lapply(path$terms[kept], function(columns) columns[counts[columns] == 1])
    gains <- n * log1p(rises)
    profits <- gains - term_price(path, lengths(alone), path$bends[kept])
    optimism[sum(counts > 0)] <- sum((2 * gains * plogis(-profits / 2))[lengths(alone) > 0])
    worst <- which.min(profits)
    order <- c(alone[[worst]], order)
    score <- score + profits[worst]
    kept <- kept[-worst]
  }
  worth <- if (score <= best[["score"]]) 0 else best[["worth"]]
  list(order = order, optimism = optimism, worth = worth)
}

# The best number of columns, and its neighbours. Their prior makes each number half as likely as
# the one before, and all the sets of that number alike.
selection_bases <- function(problem, own, curved) {
  n_columns <- ncol(problem$training$x)
  ranking <- rank_columns(problem, own, curved)
  widths <- max(ranking$worth, 1) + policy$nearby[!curved | policy$nearby %in% 0:1]
  lapply(intersect(widths, which(!is.na(ranking$optimism))), function(width) {
    list(
      kind = "selection", columns = c(own, ranking$order[seq_len(width)]),
      loadings = matrix(0, n_columns, 0), curved = curved, optimism = ranking$optimism[width],
      cost = 2 * lchoose(n_columns - length(own), width) + 2 * log(2) * width
    )
  })
}

# As many columns, from the top of another `order`. One that is chosen again keeps its place, and
# with it its first decay. Should the order run out, the rest stay.
choose_again <- function(basis, order) {
  chosen <- utils::head(union(order, basis$columns), length(basis$columns))
  basis$columns[!basis$columns %in% chosen] <- setdiff(chosen, basis$columns)
  basis
}
