# The model as expressions. `terms` are those of the user's variables, with their `labels`, and
# `variables` holds the training values of those. The `units`, any `blend` and the `outputs` use
# only `.term(k)`, `.unit(k)`, `.blend(k)`, arithmetic, tanh, abs, pmin and pmax.
model_equation <- function(fit) UseMethod("model_equation", fit$predictor)

model_equation.levnet_formula <- function(fit) {
  formula <- fit$predictor$formula
  list(
    terms = list(formula_expression(fit)), labels = deparse1(rlang::f_rhs(formula)),
    units = list(), outputs = list(quote(.term(1))), env = environment(formula),
    variables = as.list(fit$data[input_names(fit)])
  )
}

model_equation.levnet_network <- function(fit) {
  columns <- design_expressions(fit)[fit$columns$kept]
  columns <- c(columns, if (2 %in% fit$degree) product_expressions(columns, fit$predictor$products))
  offsets <- offset_expressions(fit)
  terms <- c(columns, offsets$terms)
  inputs <- lapply(seq_along(terms), function(k) call(".term", k))
  inputs[vapply(terms, identical, NA, 1)] <- list(1)
  is_input <- seq_along(inputs) <= length(columns)
  members <- lapply(fit_members(fit), function(one) unpack_network(one$predictor, one$coefficients))
  members <- place_units(members, inputs[is_input])
  definitions <- unlist(lapply(members, `[[`, "units"))
  units <- lapply(seq_along(definitions), function(h) call(".unit", h))
  # For each member, the weights of the inputs, the offsets and all the units in each output.
  weights <- lapply(members, function(one) {
    table <- matrix(0, length(inputs) + length(units), fit$predictor$n_outputs)
    table[seq_len(nrow(one$direct)), ] <- one$direct
    table[length(inputs) + one$last, ] <- one$outward
    table
  })
  sums <- function(table, offset) {
    table[which(!is_input), ] <- offset
    lapply(seq_len(ncol(table)), function(k) weighted_sum(table[, k], c(inputs, units)))
  }
  equation <- list(
    terms = unname(terms), labels = names(terms), env = environment(fit$terms),
    variables = c(as.list(fit$data[input_names(fit)]), offsets$variables),
    units = as.list(definitions)
  )
  equation <- c(equation, if (is.null(fit$restraint)) {
    list(outputs = sums(mean_over(weights, identity, fit$shares), 1))
  } else {
    restrained_equation(fit, unlist(lapply(weights, sums, 0)), inputs[!is_input])
  })
  if (!is.null(fit[["floor"]])) {
    equation$outputs <- list(call("pmax", equation$outputs[[1]], fit$floor))
  }
  equation
}

# Numbers the units of all the members in one run. Each member gains the expressions of its `units`,
# and the numbers of those in its `last` layer.
place_units <- function(members, inputs) {
  layer <- function(weights, sources) {
    lapply(seq_len(ncol(weights)), function(h) {
      call("tanh", weighted_sum(weights[, h], sources[seq_len(nrow(weights))]))
    })
  }
  counts <- vapply(members, function(one) ncol(one$inward) + ncol(one$between), 0)
  Map(members, cumsum(counts) - counts, cumsum(counts), f = function(one, before, end) {
    first <- lapply(as.integer(before) + seq_len(ncol(one$inward)), function(h) call(".unit", h))
    one$units <- c(layer(one$inward, inputs), layer(one$between, c(1, first)))
    one$last <- end - rev(seq_len(nrow(one$outward))) + 1
    one
  })
}

# As restrain() computes it. The `blend` is the members, their average, and the excess of their gap.
restrained_equation <- function(fit, members, offsets) {
  n <- length(members)
  shares <- fit$shares %||% rep(1 / n, n)
  steps <- lapply(seq_len(n + 2), function(k) call(".blend", k))
  average <- steps[[n + 1]]
  excess <- steps[[n + 2]]
  gaps <- lapply(steps[1:n], function(member) call("abs", call("-", member, average)))
  beyond <- weighted_sum(c(shares, -fit$restraint$scale), c(gaps, 1))
  from_centre <- weighted_sum(c(1, -fit$restraint$centre), list(average, 1))
  pull <- call("pmin", call("pmax", from_centre, call("-", excess)), excess)
  list(
    blend = c(members, weighted_sum(shares, steps[1:n]), call("pmax", beyond, 0)),
    outputs = list(weighted_sum(c(1, -1, rep(1, length(offsets))), c(average, pull, offsets)))
  )
}

# The numbers of the steps of that kind which the expressions name.
steps_used <- function(exprs, kind = ".term") {
  calls <- unlist(lapply(exprs, all_calls))
  unique(vapply(calls[vapply(calls, rlang::is_call, NA, kind)], `[[`, 0, 2))
}
