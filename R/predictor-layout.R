# The layout of a network's parameters, which no other R file knows: for each output its direct
# weights, intercept first, then for each hidden unit its output weights and its input weights. The
# inputs include the constant.

count_parameters <- function(network) {
  network$n_outputs * network$n_direct +
    as.double(network$size) * (network$n_outputs + network$n_inputs)
}

# For each parameter: its hidden unit (0 if direct), its input (0 for an output weight), and its
# output (0 for an input weight).
parameter_layout <- function(network) {
  outputs <- seq_len(network$n_outputs)
  per_unit <- rep(network$n_outputs + network$n_inputs, network$size)
  list(
    unit = rep(0:network$size, c(network$n_outputs * network$n_direct, per_unit)),
    input = c(
      rep(seq_len(network$n_direct), network$n_outputs),
      rep(c(0L * outputs, seq_len(network$n_inputs)), network$size)
    ),
    output = c(
      rep(outputs, each = network$n_direct),
      rep(c(outputs, integer(network$n_inputs)), network$size)
    )
  )
}

# With several outputs, a weight that leads to one starts with the name of its class.
parameter_names <- function(network, columns, levels) {
  layout <- parameter_layout(network)
  hidden <- paste0("h", layout$unit, c("", paste0(":", columns))[layout$input + 1])
  names <- ifelse(layout$unit == 0, c("", columns)[layout$input + 1], hidden)
  classes <- if (network$n_outputs > 1) c("", paste0(levels[-1], ":"))[layout$output + 1]
  make.unique(paste0(classes, names))
}

# The weights as matrices: `direct` (input by output), `inward` (input by unit) and `outward` (unit
# by output). `direct` has a row only for each input that has direct terms.
unpack_network <- function(network, theta) {
  layout <- parameter_layout(network)
  list(
    direct = matrix(theta[layout$unit == 0], network$n_direct),
    inward = matrix(theta[layout$output == 0], network$n_inputs),
    outward = t(matrix(theta[layout$input == 0], network$n_outputs))
  )
}

# One network to a column, with no direct weights yet. Both arguments have a column for each unit.
pack_networks <- function(network, inward, outward, n_networks) {
  rbind(
    matrix(0, network$n_outputs * network$n_direct, n_networks),
    matrix(rbind(outward, inward), ncol = n_networks)
  )
}

# For each parameter: the `input` that it weighs, or 0, and whether it is an `output_bias`.
parameter_roles <- function(network, intercept) {
  layout <- parameter_layout(network)
  list(input = layout$input, output_bias = intercept & layout$unit == 0 & layout$input == 1)
}

# An input weight w becomes w / scale, and its unit's bias gives up w centre / scale.
rescale_parameters.levnet_network <- function(predictor, theta, scaling) {
  layout <- parameter_layout(predictor)
  theta <- as.matrix(theta) / c(1, scaling$x_scale)[layout$input + 1]
  biases <- layout$input == 1
  theta[biases, ] <- theta[biases, ] -
    rowsum(theta * c(0, scaling$x_centre)[layout$input + 1], cumsum(biases), reorder = FALSE)
  theta * scaling$y_scale^(layout$output > 0)
}

to_standard_units <- function(network, coefficients, scaling) {
  inverse <- list(
    x_centre = -scaling$x_centre / scaling$x_scale, x_scale = 1 / scaling$x_scale,
    y_centre = -scaling$y_centre / scaling$y_scale, y_scale = 1 / scaling$y_scale
  )
  to_data_units(network, unname(coefficients), inverse)
}
