# The models that rows are judged by. The fit itself will not do: it may have bent to meet a
# mistake, or been flattened by one. A reference is a function of the rows to `keep` and of its
# previous result. It gives the `edf`, and a function to `predict` the values of any measurements,
# with their variance in units of the noise's.

# The scale on which a likelihood's noise is about Gaussian: the way `there` and `back`, each row's
# `weight`, and the `least` noise there can be. NULL for classes, any of which may occur.
gaussian_scale <- function(likelihood) UseMethod("gaussian_scale")

gaussian_scale.default <- function(likelihood) NULL

gaussian_scale.levnet_normal <- function(likelihood) {
  if (likelihood$link != "identity") {
    return(NextMethod())
  }
  list(there = `-`, back = `+`, weight = function(offset) 1, least = 0)
}

gaussian_scale.levnet_student <- gaussian_scale.levnet_normal

gaussian_scale.levnet_censored <- gaussian_scale.levnet_normal

gaussian_scale.levnet_classes <- gaussian_scale.default

# An offset is an exposure under the log link, which the logarithm of an amount simply loses. Under
# another link it stays in the response.
gaussian_scale.levnet_linked <- function(likelihood) {
  scatter <- likelihood$scatter
  exposure <- function(offset) exp(offset * (likelihood$link == "log"))
  power <- scatter$core$power %||% 2
  list(
    there = function(y, offset) scatter$steady(y / exposure(offset)),
    back = function(y, offset) scatter$unsteady(y) * exposure(offset),
    weight = function(offset) exposure(offset)^(2 - power), least = 0
  )
}

# Anscombe's root, of the rate.
gaussian_scale.levnet_poisson <- function(likelihood) {
  if (likelihood$link != "log") {
    return(replace(NextMethod(), "least", 1))
  }
  list(
    there = function(y, offset) 2 * sqrt((y + 3 / 8) / exp(offset)),
    back = function(y, offset) pmax(pmax(y / 2, 0)^2 * exp(offset) - 3 / 8, 0),
    weight = exp, least = 1
  )
}

response_values <- function(fit, data) {
  values <- with_levnet_errors(
    eval(attr(fit$terms, "predvars")[[2]], data, environment(fit$terms)), "new_data",
    "The response cannot be evaluated."
  )
  if (is_censored_column(values)) censored_response(values)$y else as.double(values)
}

# The `inputs`, their matrix `x` and the response `y` on that scale, of the fit's rows or of `data`.
measurements <- function(fit, data = NULL) {
  scale <- gaussian_scale(likelihood_of(fit))
  inputs <- model_inputs(fit, data)
  offset <- inputs$offset %||% 0
  y <- scale$there(if (is.null(data)) fit$y else response_values(fit, data), offset)
  x <- unname(input_matrix(fit$predictor, inputs))
  x <- cbind(if (is_wide(fit$predictor)) few_inputs(fit, x) else x, block_columns(fit, data))
  list(
    inputs = inputs, x = x, y = unname(y),
    offset = rep_len(offset, length(y)), exposure = rep_len(scale$weight(offset), length(y))
  )
}

# A mistake would move the effect of its group, and so make the other rows look wrong. So the
# references take the rows as independent, with a dummy for each of the `blocks`, if they have room.
with_blocks <- function(fit) {
  if (is_grouped(fit)) {
    keys <- groupings(fit)[[1]]$keys
    room <- min(suspicion$most_parameters, count_used(fit)) / 2
    fit$blocks <- if (nrow(keys) <= room) list(keys = keys, dependence = dependence_of(fit))
  }
  fit$specification$dependence <- fit$found <- NULL
  fit
}

block_columns <- function(fit, data) {
  keys <- fit[["blocks"]]$keys
  if (!is.null(keys)) {
    own <- if (!is.null(data)) {
      read_dependence(fit$blocks$dependence, data, seq_len(nrow(data)), environment(fit$terms))
    }
    codes <- group_codes((own %||% fit)$clusters[names(keys)], keys)
    1 * outer(codes, group_codes(keys)[-1], `==`)
  }
}

# Wide columns would leave a reference no degree of freedom. It gets those that the fit kept or
# picked, and the leading components.
few_inputs <- function(fit, x) {
  bases <- Filter(function(basis) !sees_response(basis), fit$predictor$wide$bases)
  widest <- bases[[which.max(vapply(bases, count_basis_inputs, 0))]]
  most <- ceiling(suspicion$component_share * count_used(fit))
  columns <- union(widest$columns, utils::head(member_bases(fit)[[1]]$columns, most))
  loadings <- widest$loadings[, seq_len(min(ncol(widest$loadings), most)), drop = FALSE]
  cbind(x[, columns, drop = FALSE], standardise_inputs(x, fit$scaling) %*% loadings)
}

reference_at <- function(problem, minimum, encode, scaling = no_scaling(0)) {
  tangent <- engine_tangent(problem, minimum, whole = FALSE)
  list(minimum = minimum, edf = sum(tangent$leverages), predict = function(measured) {
    inputs <- encode(measured)
    values <- unname(predictor_values(minimum$predictor, inputs, minimum$theta))
    # A network may shoot off where it has no rows, so what passes the responses seen is unsure.
    seen <- if (isTRUE(minimum$predictor$size > 0)) range(problem$training$y) else c(-Inf, Inf)
    list(
      values = scaling$y_centre + scaling$y_scale * values, doubt = inputs[["doubt"]] %||% 1,
      overshoot = scaling$y_scale * pmax.int(seen[1] - values, values - seen[2], 0),
      variance = predictor_variance(minimum$predictor, inputs, minimum$theta, tangent$root)
    )
  })
}

# The references that a fit's own predictor adds to the general ones.
own_references <- function(predictor, fit, weights, trusted) UseMethod("own_references")

own_references.default <- function(predictor, fit, weights, trusted) list()

# A wild value may have led the search astray, so it is run again without those that show.
own_references.levnet_formula <- function(predictor, fit, weights, trusted) {
  # The references work on that scale, which is the formula's own only for a constant variance.
  if (is.finite(likelihood_of(fit)$scatter$range[1])) {
    return(list())
  }
  problem <- least_squares_problem(new_problem(fit), fit$y, weights)
  first <- first_minimum(fit)
  if (!all(trusted)) {
    data <- splittable_data(fit)
    again <- unless_refused(
      refit_on(own_recipe(fit, names(data)), list(data = data, weights = weights * trusted))
    )
    if (!is.null(again)) first <- with_predictor(again$minima[[1]], predictor)
  }
  list(function(keep, previous) {
    problem$training$weights <- weights * keep
    minimum <- previous$minimum %||% first
    minimum$theta <- engine_solve(problem, minimum$theta, policy$brief_iterations, 1e-8)$theta[[1]]
    reference_at(problem, minimum, function(measured) measured$inputs)
  })
}

# A plane, a quadratic surface and ever larger networks, as far as the rows can support them.
general_references <- function(fit, measured, weights, trusted) {
  n <- sum(trusted)
  response <- output_scaling(
    gaussian_likelihood(), list(y = measured$y[trusted], weights = weights[trusted]), TRUE
  )
  scaling <- replace(no_scaling(0), c("y_centre", "y_scale"), response)
  y <- (measured$y - scaling$y_centre) / scaling$y_scale
  seen <- measured$x[trusted, , drop = FALSE]
  linear <- learn_encoding(seen, function(column) identity)
  x <- linear(seen)
  graded <- curved_inputs(x)
  reference <- function(network, expand = linear, decay = "auto") {
    encode <- keeping_latest(function(measured) {
      doubt <- if (!is.numeric(decay)) remoteness(linear(measured$x)[, graded, drop = FALSE])
      list(x = expand(measured$x), offset = 0, doubt = doubt)
    })
    function(keep, previous) {
      part <- list(x = encode(measured)$x, y = y, weights = weights)
      whole <- previous$whole %||%
        scouting_problem(network, part, decay, fit$specification$control$threads)
      problem <- problem_rows(whole, which(keep))
      ends <- if (is.null(previous)) {
        search_size(NULL, problem, network, policy$starts[1], NULL, progress_bar(FALSE))
      } else {
        descend_again(NULL, previous$ends, previous$row, problem)
      }
      row <- best_row(ends, problem)
      minimum <- pool_minimum(ends, row, network)
      c(
        reference_at(problem, minimum, encode, scaling), list(whole = whole, ends = ends, row = row)
      )
    }
  }
  plane <- network_predictor(ncol(x), 0L, FALSE)
  room <- min(n - thresholds$least_df, suspicion$most_parameters)
  networks <- Filter(function(network) {
    ncol(x) > 1 && count_parameters(network) <= min(room, n / suspicion$rows_per_weight)
  }, lapply(suspicion$sizes, with_size, predictor = plane))
  c(
    # The faint decay gives a level that has lost its rows a variance without limit.
    if (ncol(x) <= n - thresholds$least_df) {
      reference(plane, decay = decay_rules$lowest_decay * sum(weights))
    },
    lapply(utils::head(affordable_surfaces(x, room), 1), reference, decay = "evidence"),
    lapply(networks, reference, learn_encoding(seen, learn_unskewing))
  )
}

# The quadratics on `x`, with all products and with the squares alone, that need no more `room`. A
# design aliases many terms, so it is their rank that counts. A surface can also acquit a row that a
# plane accuses, which is worth one more degree of freedom.
affordable_surfaces <- function(x, room) {
  if (ncol(x) == 1 || ncol(x) > room + 1) {
    return(list())
  }
  products <- learn_products(x, seq_len(ncol(x))[-1], no_scaling(ncol(x)))
  surfaces <- lapply(list(TRUE, is_square(products$pairs)), function(wanted) {
    products$kept <- products$kept & wanted
    network_predictor(ncol(x), 0L, FALSE, 1L, products, "quadratic")
  })
  Filter(function(surface) {
    length(surface$pairs) > 0 && count_parameters(surface) <= suspicion$most_parameters &&
      qr(with_products(x, surface))$rank <= room + 1
  }, surfaces)
}

# A function of a model matrix that gives a constant and the columns that vary in `seen`,
# transformed and standardised.
learn_encoding <- function(seen, learn_transform) {
  varying <- which(apply(seen, 2, function(column) any(column != column[1])))
  transforms <- lapply(varying, function(j) learn_transform(seen[, j]))
  transform <- function(x) {
    columns <- Map(function(f, j) f(column_of(x, j)), transforms, varying)
    do.call(cbind, c(list(rep(1, nrow(x))), columns))
  }
  scaling <- learn_scaling(transform(seen), rep(1, nrow(seen)), TRUE, list(0, 1))
  function(x) standardise_inputs(transform(x), scaling)
}

# Doses and other inputs with a long upper tail tend to act through their logarithm.
learn_unskewing <- function(column) {
  if (!is_skewed(column)) {
    return(identity)
  }
  above <- column - min(column)
  unit <- quantile(above[above > 0], 0.25, names = FALSE)
  function(values) asinh((values - min(column)) / unit)
}

# In the thin tail of an input, a curve may do anything between the rows. So an error there is
# divided by the row's leverage on a plane over twice the mean, which evenly spread rows never
# reach.
remoteness <- function(x) pmax((1 + rowSums(x^2)) / (2 * (1 + ncol(x))), 1)
