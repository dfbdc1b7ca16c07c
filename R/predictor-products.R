# The second-order terms of a response surface.

# Beyond this many standard deviations from 0, an input's square loses half of its digits.
far_from_zero <- 1e4

# Which terms are numeric variables by themselves. A factor, a spline and an interaction have the
# shape that the user gave them.
numeric_terms <- function(frame) {
  factors <- attr(attr(frame, "terms"), "factors")
  which(vapply(seq_len(if (length(factors) > 0) ncol(factors) else 0), function(term) {
    parts <- frame[which(factors[, term] > 0)]
    length(parts) == 1 && !is_categorical(parts[[1]]) && NCOL(parts[[1]]) == 1
  }, NA))
}

# The squares and then the pairwise products of those columns of `x`: their `pairs` of columns,
# their `names` as lm() would give them, which are `kept`, and the `origin` from which each column
# is measured. A column with two values has no square, and a term of the formula is not repeated.
learn_products <- function(x, numeric, scaling) {
  far <- abs(scaling$x_centre) > far_from_zero * scaling$x_scale
  origin <- far * round(scaling$x_centre, -floor(log10(scaling$x_scale)))
  labels <- colnames(x, do.NULL = FALSE)
  labels[far] <- sprintf("I(%s - %.15g)", labels[far], origin[far])
  crossed <- which(lower.tri(diag(length(numeric))), arr.ind = TRUE)
  first <- numeric[crossed[, "col"]]
  second <- numeric[crossed[, "row"]]
  names <- c(sprintf("I(%s^2)", labels[numeric]), sprintf("%s:%s", labels[first], labels[second]))
  curved <- vapply(numeric, function(j) has_three_values(column_of(x, j)), NA)
  new <- !names %in% colnames(x)
  list(
    pairs = cbind(c(numeric, first), c(numeric, second))[new, , drop = FALSE], names = names[new],
    kept = c(curved, rep(TRUE, length(first)))[new], origin = origin
  )
}

is_square <- function(pairs) pairs[, 1] == pairs[, 2]

# As lm() does, this drops the products that earlier columns explain. Cross products go before
# squares, which gives a mixture Scheffe's form.
independent_products <- function(products, x, weights) {
  order <- order(is_square(products$pairs))
  columns <- with_products(x, list(pairs = products$pairs[order, , drop = FALSE]))
  products$kept[order] <- independent_columns(columns, weights)[-seq_len(ncol(x))]
  products
}

# The blueprint's `columns` with a quadratic's products, each of which is a term by itself.
term_columns <- function(network, columns) {
  if (network$form == "plain") {
    return(columns)
  }
  products <- network$products
  list(
    names = c(columns$names, products$names), kept = c(columns$kept, products$kept),
    assign = c(columns$assign, max(columns$assign) + seq_along(products$names)),
    labels = c(columns$labels, products$names)
  )
}

# The model matrix of those columns, dropped ones included.
term_design <- function(network, inputs) {
  if (network$form == "plain") {
    return(inputs$design)
  }
  products <- network$products
  columns <- with_products(inputs$x, products, products$origin)
  columns <- columns[, -seq_len(ncol(inputs$x)), drop = FALSE]
  design <- cbind(inputs$design, `colnames<-`(columns, products$names))
  assign <- attr(inputs$design, "assign")
  assign <- c(assign, max(assign) + seq_along(products$names))
  structure(design, assign = assign, contrasts = attr(inputs$design, "contrasts"))
}
