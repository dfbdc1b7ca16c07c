# One hidden layer of tanh units. With none, it is the linear predictor.

network_predictor <- function(n_inputs, size, skip, n_outputs = 1L) {
  `class<-`(list(
    kind = "network", n_inputs = n_inputs, n_direct = if (size == 0 || skip) n_inputs else 1L,
    size = size, n_outputs = n_outputs, skip = skip
  ), c(if (size == 0) "levnet_linear", "levnet_network"))
}

with_size.levnet_network <- function(predictor, size) {
  network_predictor(predictor$n_inputs, size, predictor$skip, predictor$n_outputs)
}

predictor_inputs.levnet_network <- function(predictor, blueprint, frame) {
  frame <- frame %||% blueprint$model
  design <- design_matrix(frame, blueprint$contrasts, blueprint$xlevels)
  network_inputs(design, blueprint$columns$kept, frame_offset(frame))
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
  values <- engine_predict(predictor, inputs$x, coefficients) + inputs$offset
  replace(values, is.na(values), NA)
}

predictor_jacobian.levnet_network <- function(predictor, inputs, coefficients) {
  engine_jacobian(predictor, inputs$x, coefficients, inputs$mix)
}

predictor_variance.levnet_network <- function(predictor, inputs, coefficients, root) {
  engine_variance(predictor, inputs$x, coefficients, root, inputs$mix)
}

name_coefficients.levnet_network <- function(predictor, coefficients, setup) {
  columns <- setup$columns
  setNames(coefficients, parameter_names(predictor, columns$names[columns$kept], setup$levels))
}

# As in lm(), a dropped column keeps its place, with NA.
name_coefficients.levnet_linear <- function(predictor, coefficients, setup) {
  whole <- network_predictor(length(setup$columns$kept), 0, FALSE, predictor$n_outputs)
  names <- parameter_names(whole, setup$columns$names, setup$levels)
  setNames(replace(rep(NA_real_, length(names)), setup$columns$kept, coefficients), names)
}

has_free_constant.levnet_network <- function(predictor, problem, minimum) {
  problem$intercept && minimum$decays[1] == 0
}

refit_outputs.levnet_network <- function(predictor, problem, minimum) {
  progress <- progress_bar(problem$control$progress)
  engine_refit_outputs(problem, minimum, progress("Refitting", count_rows(problem)))
}

# The size and the decay are held. An early stop is stood in for by its decay.
follow_minimum.levnet_network <- function(predictor, problem, minimum) {
  problem[c("decay", "validation")] <- NULL
  held <- list(fixed_penalty(minimum$decays))
  moved <- engine_descend(problem, predictor, cbind(minimum$theta), held)
  # A linear model that loses all the rows of a level cannot predict it.
  if (predictor$size > 0 || isTRUE(moved$rank == length(minimum$theta))) moved$theta[[1]]
}

describe_predictor.levnet_network <- function(predictor) {
  paste0(
    "Network with ", count_of(predictor$n_inputs - 1, "input"), ", ",
    count_of(predictor$size, "hidden unit"), if (predictor$skip) ", direct terms", " and"
  )
}

describe_predictor.levnet_linear <- function(predictor) "Linear model with no hidden unit and"
