# An indicator is a further input, which is 1 where a variable was missing.

indicator_rules <- list(
  least_rows = 5, # with and without the variable
  level = 0.01, # the chance that holes which mean nothing get any indicator
  most_columns = 200 # to allow for in the test
)

# The `variables` whose holes tell of the response in the model `frame`, beyond what a regression on
# their filled codes `z` does. They are taken one at a time, so shared holes get one indicator.
telling_holes <- function(variables, z, frame) {
  n <- nrow(z)
  holes <- vapply(Filter(anyNA, variables), function(x) !complete.cases(x), logical(n))
  holes <- matrix(as.double(holes), n, dimnames = list(NULL, names(Filter(anyNA, variables))))
  counts <- colSums(holes)
  holes <- holes[, pmin(counts, n - counts) >= indicator_rules$least_rows, drop = FALSE]
  y <- response_numbers(frame[[1]])
  if (ncol(holes) == 0 || is.null(y)) {
    return(character())
  }
  z[is.na(z)] <- 0
  room <- min(n / 2, indicator_rules$most_columns)
  x <- cbind(rep(1, n), frame_offset(frame), if (ncol(z) <= room) z, if (5 * ncol(z) <= room) z^2)
  level <- indicator_rules$level / (ncol(holes) * ncol(y))
  chosen <- character()
  while (length(chosen) < n / 10) {
    p_values <- hole_p_values(qr(cbind(x, holes[, chosen])), holes, y)
    if (min(p_values) >= level) break
    tied <- colnames(holes)[p_values <= min(p_values) * (1 + 1e-6)]
    chosen <- c(chosen, sort(enc2utf8(tied), method = "radix")[1])
  }
  intersect(names(variables), chosen)
}

# A column for a number or a share, and one for each class but the first. NULL for anything else,
# which has an error of its own to come.
response_numbers <- function(y) {
  y <- if (is_categorical(y)) {
    outer(as.vector(y), utils::head(commonest_values(y), -1), `==`)
  } else if (is.numeric(y) && NCOL(y) > 1) {
    y[, 1] / pmax(rowSums(y), 1)
  } else if (is.numeric(y)) {
    y
  }
  if (length(y) > 0) matrix(as.double(y), NROW(y))
}

# Of the t test for adding each column of `holes` to a regression, the least over the columns of
# `y`. Filled rows are the noisier, so it must also pass with White's variance, which rests on the
# fewer of the rows with and without the hole.
hole_p_values <- function(regression, holes, y) {
  df <- nrow(y) - regression$rank - 1
  fewer <- pmin(colSums(holes), colSums(1 - holes))
  holes <- qr.resid(regression, holes)
  sizes <- colSums(holes^2)
  p_values <- lapply(seq_len(ncol(y)), function(k) {
    left <- qr.resid(regression, y[, k])
    slopes <- colSums(holes * left) / sizes
    squares <- (left - t(t(holes) * slopes))^2
    tail <- function(variances, df) 2 * pt(-abs(slopes) / sqrt(variances), df)
    white <- colSums(holes^2 * squares) / sizes^2 * fewer / (fewer - 1) * nrow(y) / (df + 1)
    larger <- pmax(tail(colSums(squares) / (df * sizes), df), tail(white, fewer - 1))
    exact <- sum(left^2) <= 1e-20 * sum(y[, k]^2)
    ifelse(sizes < 1e-8 | exact, 1, larger)
  })
  do.call(pmin, c(p_values, 1, na.rm = TRUE))
}

# The variables, under the names of their indicators.
name_indicators <- function(variables, taken) {
  if (length(variables) > 0) {
    names <- make.unique(c(unique(taken), paste0(variables, "_missing")), sep = "_")
    setNames(variables, utils::tail(names, length(variables)))
  }
}

mark_holes <- function(variables, indicators) {
  lapply(indicators, function(name) as.double(!complete.cases(variables[[name]])))
}

# The formula with a term for each of the variables `added`, and with its own is.na(x) as the
# indicator, since x will have no hole.
with_indicators <- function(formula, indicators, added) {
  if (length(indicators) == 0) {
    return(formula)
  }
  symbol <- function(variable) as.name(names(indicators)[indicators == variable])
  rewrite <- function(expr) {
    if (!is.call(expr) || !"is.na" %in% all.names(expr)) {
      expr
    } else if (rlang::is_call(expr, "is.na", 1) && deparse1(expr[[2]]) %in% indicators) {
      symbol(deparse1(expr[[2]]))
    } else {
      as.call(lapply(expr, rewrite))
    }
  }
  rhs <- Reduce(function(sum, name) call("+", sum, symbol(name)), added, rewrite(formula[[3]]))
  rlang::new_formula(formula[[2]], rhs, environment(formula))
}
