# A network on many columns is fitted in a basis: a linear map from the standardised columns to a
# few inputs. The inputs are the basis's `columns` as they are, the constant first, and then the
# combinations of all the columns that its `loadings` give. Only the solver sees it. Coefficients
# are always those of the same network in the columns.

count_basis_inputs <- function(basis) length(basis$columns) + ncol(basis$loadings)

# A `basis` of NULL gives the network in the columns.
in_basis <- function(network, basis) {
  if (is.null(basis) && is.null(.subset2(network, "basis"))) {
    return(network)
  }
  n_columns <- if (is.null(basis)) nrow(network$basis$loadings) else count_basis_inputs(basis)
  network[c("n_columns", "basis")] <- list(n_columns, basis)
  with_size(network, network_layers(network))
}

in_columns <- function(network) in_basis(network, NULL)

# From weights on the inputs of a basis, one set to a column, to the same weights on the columns.
spread_weights <- function(basis, weights) {
  own <- seq_len(nrow(weights)) <= length(basis$columns)
  spread <- basis$loadings %*% weights[!own, , drop = FALSE]
  spread[basis$columns, ] <- spread[basis$columns, ] + weights[own, ]
  spread
}

# The way back, for a basis whose loadings are orthonormal.
gather_weights <- function(basis, weights) {
  rbind(weights[basis$columns, , drop = FALSE], crossprod(basis$loadings, weights))
}

# Applies `move` to each set of weights on all the inputs, and leaves the other parameters alone.
move_parameters <- function(theta, from, to, move) {
  theta <- as.matrix(theta)
  old <- input_weights(from)
  new <- input_weights(to)
  moved <- matrix(0, count_parameters(to), ncol(theta))
  moved[setdiff(seq_len(nrow(moved)), new), ] <- theta[setdiff(seq_len(nrow(theta)), old), ]
  moved[c(new), ] <- move(matrix(theta[c(old), ], nrow(old)))
  moved
}

leave_basis <- function(network, theta) {
  basis <- network[["basis"]]
  if (is.null(basis)) {
    return(theta)
  }
  move_parameters(theta, network, in_columns(network), function(w) spread_weights(basis, w))
}

enter_basis <- function(network, theta) {
  basis <- network[["basis"]]
  if (is.null(basis)) {
    return(theta)
  }
  c(move_parameters(theta, in_columns(network), network, function(w) gather_weights(basis, w)))
}

is_wide <- function(predictor) !is.null(predictor[["wide"]])

# Whether there is more than one basis to choose from.
chooses_basis <- function(predictor) isFALSE(predictor[["wide"]]$exact)
