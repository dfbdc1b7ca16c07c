# The layout of a network's parameters, which no other R file knows: for each output its direct
# weights, intercept first, then for each hidden unit its output weights and its input weights. The
# inputs include the constant. Any products follow the columns that they are made of.
# Under a second layer the first has no output weights. The units of the second then follow, each
# with its output weights, its bias, and its links to the first.

count_parameters <- function(network) {
  network <- unclass(network)
  network$n_outputs * network$n_direct + as.double(network$size) * network$n_inputs +
    as.double(last_layer(network)) * network$n_outputs + sum(network$second) * (network$size + 1)
}

last_layer <- function(network) network$second %||% network$size

# For each parameter: its hidden `unit` (0 if direct), and the `input` that it weighs, the `output`
# that it leads to, and the unit that it is a `link` from, each of which may be 0 for none.
parameter_layout <- function(network) {
  shape_layout(.subset(network, c("n_outputs", "n_inputs", "n_direct", "size", "second")))
}

shape_layout <- keeping_latest(function(network) {
  outputs <- seq_len(network$n_outputs)
  inputs <- seq_len(network$n_inputs)
  links <- seq_len(network$size)
  n_second <- sum(network$second)
  own <- outputs[n_second == 0]
  layers <- function(direct, first, second) {
    c(direct, rep(first, network$size), rep(second, n_second))
  }
  direct <- rep(outputs, each = network$n_direct)
  widths <- layers(length(direct), length(c(own, inputs)), length(c(outputs, 1, links)))
  list(
    unit = rep(seq_along(widths) - 1L, widths),
    input = layers(
      rep(seq_len(network$n_direct), length(outputs)), c(0L * own, inputs),
      c(0L * outputs, 1L, 0L * links)
    ),
    output = layers(direct, c(own, 0L * inputs), c(outputs, 0L, 0L * links)),
    link = layers(0L * direct, 0L * c(own, inputs), c(0L * outputs, 0L, links))
  )
})

unit_names <- function(network) {
  c(sprintf("h%d", seq_len(network$size)), sprintf("g%d", seq_len(sum(network$second))))
}

# With several outputs, a weight that leads to one starts with the name of its class.
parameter_names <- function(network, columns, levels) {
  layout <- parameter_layout(network)
  units <- unit_names(network)
  hidden <- paste0(
    c("", units)[layout$unit + 1], c("", paste0(":", columns))[layout$input + 1],
    c("", paste0(":", units))[layout$link + 1]
  )
  names <- ifelse(layout$unit == 0, c("", columns)[layout$input + 1], hidden)
  classes <- if (network$n_outputs > 1) c("", paste0(levels[-1], ":"))[layout$output + 1]
  make.unique(paste0(classes, names))
}

# The layers of the network that these coefficients came from, or NULL unless they name two.
named_layers <- function(coefficients) {
  n_first <- sum(grepl("^g1:h[0-9]+$", names(coefficients)))
  n_second <- sum(grepl("^g[0-9]+:[(]Intercept[)]$", names(coefficients)))
  if (n_first > 0 && n_second > 0) c(n_first, n_second)
}

# The weights as matrices: `direct` (input by output), `inward` (input by unit), `between` (the
# constant and the first layer, by the second) and `outward` (the last layer by output). `direct`
# has a row only for each input that has direct terms.
unpack_network <- function(network, theta) {
  layout <- parameter_layout(network)
  second <- layout$unit > network$size
  list(
    direct = matrix(theta[layout$unit == 0], network$n_direct),
    inward = matrix(theta[layout$output == 0 & !second], network$n_inputs),
    between = matrix(theta[layout$output == 0 & second], network$size + 1),
    outward = t(matrix(theta[layout$output > 0 & layout$unit > 0], network$n_outputs))
  )
}

# One network to a column, with no direct weights yet. Each matrix has a column for each unit of its
# layer, network after network.
pack_networks <- function(network, inward, outward, n_networks, between = NULL) {
  layers <- if (is.null(between)) rbind(outward, inward) else inward
  rbind(
    matrix(0, network$n_outputs * network$n_direct, n_networks), matrix(layers, ncol = n_networks),
    if (!is.null(between)) matrix(rbind(outward, between), ncol = n_networks)
  )
}

# For each parameter: its `unit` and the `input` that it weighs, or 0, whether it is an
# `output_bias` or a `link` between two layers, and its `order`: 1 for a bias or an output weight, 2
# on a column, 3 on a cross product and 4 on a square.
parameter_roles <- function(network, intercept) {
  layout <- parameter_layout(network)
  orders <- c(1L, 2L - intercept, rep(2L, network$n_columns - 1), 3L + is_square(network$pairs))
  list(
    input = layout$input, output_bias = intercept & layout$unit == 0 & layout$input == 1,
    unit = layout$unit, link = layout$link > 0, order = orders[layout$input + 1]
  )
}

# For each parameter, the sign of its input or, if it weighs a unit, 1.
parameter_signs <- function(network, input_signs) {
  layout <- parameter_layout(network)
  c(1, input_signs)[layout$input + 1]
}

# The positions of the weights on all the inputs of a plain network: a column for each unit of the
# first layer, after any for direct terms.
input_weights <- function(network) {
  layout <- parameter_layout(network)
  direct <- layout$unit == 0 & network$n_direct == network$n_columns
  first <- layout$unit %in% seq_len(network$size)
  matrix(which(layout$input > 0 & (direct | first)), network$n_columns)
}

# An input weight w becomes w / scale, and its unit's bias gives up w centre / scale.
rescale_weights <- function(network, theta, scaling) {
  layout <- parameter_layout(network)
  pairs <- network$pairs
  scales <- c(1, scaling$x_scale, scaling$x_scale[pairs[, 1]] * scaling$x_scale[pairs[, 2]])
  centres <- c(0, scaling$x_centre, numeric(NROW(pairs)))
  theta <- as.matrix(theta) / scales[layout$input + 1]
  biases <- layout$input == 1
  theta[biases, ] <- theta[biases, ] -
    rowsum.default(theta * centres[layout$input + 1], cumsum(biases), reorder = FALSE)
  theta * scaling$y_scale^(layout$output > 0)
}

# A standardised input is z = u - e, where u is measured from its origin. So z_j z_k is
# u_j u_k - e_k z_j - e_j z_k - e_j e_k, and the lower terms take up the difference. A `sign` of -1
# takes it back.
move_products <- function(network, theta, scaling, sign = 1) {
  theta <- as.matrix(theta)
  pairs <- network$pairs
  if (length(pairs) == 0) {
    return(theta)
  }
  e <- (scaling$x_centre - network$products$origin) / scaling$x_scale
  lower <- seq_len(network$n_columns)
  share <- function(j, k) outer(lower, pairs[, j], `==`) * rep(e[pairs[, k]], each = length(lower))
  moves <- share(1, 2) + share(2, 1)
  moves[1, ] <- moves[1, ] + e[pairs[, 1]] * e[pairs[, 2]]
  for (first in which(parameter_layout(network)$input == length(lower) + 1)) {
    rows <- first - rev(lower)
    products <- theta[first - 1 + seq_len(nrow(pairs)), , drop = FALSE]
    theta[rows, ] <- theta[rows, ] - sign * moves %*% products
  }
  theta
}

rescale_parameters.levnet_network <- function(predictor, theta, scaling) {
  theta <- leave_basis(predictor, theta)
  predictor <- in_columns(predictor)
  rescale_weights(predictor, move_products(predictor, theta, scaling), scaling)
}

to_standard_units <- function(network, coefficients, scaling) {
  inverse <- list(
    x_centre = -scaling$x_centre / scaling$x_scale, x_scale = 1 / scaling$x_scale,
    y_scale = 1 / scaling$y_scale
  )
  coefficients[1] <- coefficients[1] - scaling$y_centre
  move_products(network, rescale_weights(network, unname(coefficients), inverse), scaling, -1)
}
