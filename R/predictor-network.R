# A hidden layer of `size` tanh units, and perhaps a `second`. With none, the predictor is linear.
# Its `form` says what becomes of the `products` of its columns, which learn_products() lists:
#   plain      nothing
#   quadratic  they are direct terms, as the columns are
#   peak       they are inputs of the units, each of which can then make a whole hill

network_predictor <- function(n_columns, layers, skip, n_outputs = 1L, products = NULL,
                              form = "plain") {
  size <- layers[1]
  pairs <- if (form != "plain") keep_rows(products$pairs, products$kept)
  n_terms <- n_columns + NROW(pairs)
  `class<-`(list(
    kind = "network", n_columns = n_columns, n_inputs = if (form == "peak") n_terms else n_columns,
    n_direct = if (form == "quadratic") n_terms else if (size == 0 || skip) n_columns else 1L,
    size = size, second = if (length(layers) > 1) layers[2], n_outputs = n_outputs, skip = skip,
    form = form, products = products, pairs = pairs
  ), c(if (size == 0) "levnet_linear", "levnet_network"))
}

with_size.levnet_network <- function(predictor, size, form = predictor$form) {
  own <- unclass(predictor)
  network <- network_predictor(own$n_columns, size, own$skip, own$n_outputs, own$products, form)
  if (!is.null(own[["wide"]] %||% own[["basis"]])) {
    network$wide <- own[["wide"]]
    network$basis <- own[["basis"]]
  }
  if (is.null(own[["signs"]])) network else with_signs(network, own$signs)
}

network_layers <- function(network) c(network$size, network$second)

describe_layers <- function(layers) paste(layers, collapse = " + ")

form_degrees <- c(plain = 1L, quadratic = 2L, peak = 2L, formula = NA)

predictor_inputs.levnet_network <- function(predictor, blueprint, frame) {
  frame <- frame %||% blueprint$model
  design <- design_matrix(frame, blueprint$contrasts, blueprint$xlevels)
  inputs <- network_inputs(design, blueprint$columns$kept, frame_offset(frame))
  inputs$averaged <- attr(frame, "averaged")
  if (!is.null(inputs$averaged)) {
    inputs$x <- with_average_levels(inputs$x, inputs$averaged, blueprint)
  }
  hidden <- any(blueprint[["size"]] > 0)
  if (hidden && !is.finite(sum(inputs$x))) without_infinities(inputs) else inputs
}

# tanh would turn an infinite input into an ordinary output.
without_infinities <- function(inputs) {
  infinite <- is.infinite(inputs$x)
  if (any(infinite)) {
    levnet_warn("not_finite", "{.var {colnames(infinite)[colSums(infinite) > 0]}} {?is/are} infinite
      in {name_rows(inputs$row_names[rowSums(infinite) > 0])}, so the prediction there is NA.")
    inputs$x[infinite] <- NA
  }
  inputs
}

network_inputs <- function(design, kept, offset) {
  x <- keep_columns(design, kept)
  list(design = design, x = x, offset = offset %||% 0, row_names = rownames(design))
}

input_matrix.levnet_network <- function(predictor, inputs) inputs$x

core_inputs.levnet_network <- function(predictor, setup, inputs, rows) {
  list(x = standardise_inputs(keep_rows(inputs$x, rows), setup$scaling))
}

predictor_values.levnet_network <- function(predictor, inputs, coefficients) {
  origin <- .subset2(predictor, "products")$origin
  values <- engine_predict(predictor, inputs$x, coefficients, origin) + inputs$offset
  values[is.na(values)] <- NA
  values
}

predictor_jacobian.levnet_network <- function(predictor, inputs, coefficients) {
  engine_jacobian(predictor, inputs$x, coefficients, inputs$mix, predictor$products$origin)
}

predictor_variance.levnet_network <- function(predictor, inputs, coefficients, root) {
  engine_variance(predictor, inputs$x, coefficients, root, inputs$mix, predictor$products$origin)
}

name_coefficients.levnet_network <- function(predictor, coefficients, setup) {
  columns <- term_columns(predictor, setup$columns)
  setNames(coefficients, parameter_names(predictor, columns$names[columns$kept], setup$levels))
}

# As in lm(), a dropped column keeps its place, with NA.
name_coefficients.levnet_linear <- function(predictor, coefficients, setup) {
  columns <- term_columns(predictor, setup$columns)
  whole <- network_predictor(length(columns$kept), 0, FALSE, predictor$n_outputs)
  names <- parameter_names(whole, columns$names, setup$levels)
  setNames(replace(rep(NA_real_, length(names)), columns$kept, coefficients), names)
}

has_free_constant.levnet_network <- function(predictor, problem, minimum) {
  problem$intercept && minimum$decays[1] == 0
}

refit_outputs.levnet_network <- function(predictor, problem, minimum) {
  progress <- progress_bar(problem$control$progress)
  engine_refit_outputs(problem, minimum, progress("Refitting", count_rows(problem)))
}

describe_predictor.levnet_network <- function(predictor) {
  form <- c(quadratic = " over a quadratic surface", peak = " on a quadratic of them")
  units <- if (is.null(predictor$second)) {
    count_of(predictor$size, "hidden unit")
  } else {
    paste(describe_layers(network_layers(predictor)), "hidden units in two layers")
  }
  paste0(
    "Network with ", count_of(predictor$n_columns - 1, "input"), ", ",
    units, form[names(form) == predictor$form],
    if (predictor$skip && predictor$form != "quadratic") ", direct terms", " and"
  )
}

describe_predictor.levnet_linear <- function(predictor) {
  model <- if (predictor$form == "plain") "Linear model" else "Quadratic response surface"
  paste(model, "with no hidden unit and")
}
