# The layout of a network's parameters: for each output its direct weights, intercept first, then
# for each hidden unit its output weights and its input weights. The inputs include the constant.

network_shape <- function(n_inputs, size, skip, n_outputs = 1L) {
  list(
    n_inputs = n_inputs, n_direct = if (size == 0 || skip) n_inputs else 1L, size = size,
    n_outputs = n_outputs
  )
}

count_outputs <- function(levels) max(length(levels) - 1L, 1L)

count_parameters <- function(shape) {
  shape$n_outputs * shape$n_direct + as.double(shape$size) * (shape$n_outputs + shape$n_inputs)
}

# For each parameter: its hidden unit (0 if direct), its input (0 for an output weight), and its
# output (0 for an input weight).
parameter_layout <- function(shape) {
  outputs <- seq_len(shape$n_outputs)
  per_unit <- shape$n_outputs + shape$n_inputs
  list(
    unit = c(integer(shape$n_outputs * shape$n_direct), rep(seq_len(shape$size), each = per_unit)),
    input = c(
      rep(seq_len(shape$n_direct), shape$n_outputs),
      rep(c(0L * outputs, seq_len(shape$n_inputs)), shape$size)
    ),
    output = c(
      rep(outputs, each = shape$n_direct),
      rep(c(outputs, integer(shape$n_inputs)), shape$size)
    )
  )
}

# With several outputs, a weight that leads to one starts with the name of its class.
parameter_names <- function(shape, columns, levels) {
  layout <- parameter_layout(shape)
  hidden <- paste0("h", layout$unit, c("", paste0(":", columns))[layout$input + 1])
  names <- ifelse(layout$unit == 0, c("", columns)[layout$input + 1], hidden)
  make.unique(paste0(
    if (shape$n_outputs > 1) c("", paste0(levels[-1], ":"))[layout$output + 1],
    names
  ))
}

# The linear part of the map from standardised parameters to the data's units, on each column.
# An input weight w becomes w / scale, and its unit's bias gives up w centre / scale.
rescale_parameters <- function(theta, shape, scaling) {
  layout <- parameter_layout(shape)
  theta <- as.matrix(theta) / c(1, scaling$x_scale)[layout$input + 1]
  biases <- layout$input == 1
  theta[biases, ] <- theta[biases, ] -
    rowsum(theta * c(0, scaling$x_centre)[layout$input + 1], cumsum(biases), reorder = FALSE)
  theta * scaling$y_scale^(layout$output > 0)
}

to_data_units <- function(theta, shape, scaling) {
  coefficients <- rescale_parameters(theta, shape, scaling)
  coefficients[1, ] <- coefficients[1, ] + scaling$y_centre
  coefficients
}

to_standard_units <- function(coefficients, shape, scaling) {
  inverse <- list(
    x_centre = -scaling$x_centre / scaling$x_scale, x_scale = 1 / scaling$x_scale,
    y_centre = -scaling$y_centre / scaling$y_scale, y_scale = 1 / scaling$y_scale
  )
  to_data_units(unname(coefficients), shape, inverse)
}
