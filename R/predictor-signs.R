# A monotone network. tanh rises, so the output follows a column everywhere if each weight on that
# column has its sign and no weight from a unit is negative. `signs` has a value for each column: 1,
# -1, or 0 where it is free. Scales are positive, so theta and the coefficients have the same signs.

is_monotone <- function(predictor) !is.null(predictor[["signs"]])

# `signs` may be NULL, for none.
with_signs <- function(network, signs) {
  network$signs <- if (any(signs != 0)) signs
  network$box <- if (is_monotone(network)) {
    wanted <- network_signs(network)
    list(lower = ifelse(wanted > 0, 0, -Inf), upper = ifelse(wanted < 0, 0, Inf), binding = TRUE)
  }
  network
}

network_signs <- function(network) {
  if (is_monotone(network)) parameter_signs(network, input_signs(network)) else 0
}

# A basis keeps the columns with a sign as they are, and leaves them out of its other inputs.
input_signs <- function(network) {
  basis <- network[["basis"]]
  signs <- network[["signs"]]
  if (is.null(signs) || is.null(basis)) {
    return(signs %||% numeric(network$n_inputs))
  }
  c(signs[basis$columns], numeric(ncol(basis$loadings)))
}

# Values that were drawn about 0, reflected to the side that each one's sign asks for. Adding
# 0 takes the sign from a zero.
take_signs <- function(values, signs) {
  signed <- rep_len(signs != 0, length(values))
  replace(values, signed, (abs(values) * signs + 0)[signed])
}
