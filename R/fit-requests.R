# Requests that the data cannot meet, refused before any search.

check_family_options <- function(specification, frame) {
  family <- specification$family$family
  given <- c(
    smoothness = specification$smoothness > 0, noise = !is.null(specification$noise),
    offset = !is.null(model.offset(frame))
  )
  refuses <- family_likelihood(specification$family, NULL)$refuses
  refused <- names(given)[given & names(given) %in% refuses]
  if (length(refused) > 0) {
    levnet_abort("unsupported", "The {family} family does not take {.arg {refused}}.")
  }
}

check_parameter_count <- function(frame, specification, n_outputs) {
  widths <- term_widths(frame)
  n_columns <- count_solver_columns(frame, specification)
  sizes <- specification$size %||% 0L
  counts <- vapply(sizes, function(layers) {
    count_parameters(network_predictor(n_columns, layers, specification$skip, n_outputs))
  }, 0)
  count <- max(counts)
  if (identical(specification$degree, 2L)) {
    count <- count + n_outputs * choose(length(numeric_terms(frame)) + 1, 2)
  }
  limit <- specification$control$max_parameters
  if (count > limit) {
    size <- size_argument(sizes[[which.max(counts)]])
    widest <- names(widths)[which.max(widths)]
    levnet_abort("too_large", c(
      "With {.code size = {size}}, the model has {format(count, scientific = FALSE)} parameters,
       and {.arg max_parameters} is {limit}.",
      x = if (length(widths) > 0) {
        "The widest term is {.var {widest}}, with {max(widths)} column{?s}."
      },
      i = "Use fewer units or columns, or raise the limit in {.fn levnet_control}."
    ))
  }
}

size_argument <- function(layers) {
  if (length(layers) > 1) sprintf("list(c(%s))", toString(layers)) else layers
}

check_network_inputs <- function(x, size, intercept) {
  if (ncol(x) == 0) {
    levnet_abort("formula", "The formula leaves nothing to fit: it has no intercept and no input.")
  }
  if (!intercept && !identical(size, 0L)) {
    levnet_abort("formula", c(
      "The formula has no intercept, but a network always has biases.",
      i = "Put the intercept back, or use {.code size = 0} for the linear model."
    ))
  }
  if (ncol(x) == 1 && any(unlist(size) > 0)) {
    levnet_abort("no_inputs", c(
      "Hidden units need an input that varies, and the formula has none.",
      i = "Add an input, or use {.code size = 0}."
    ))
  }
}

size_of_start <- function(start, size, network) {
  if (!is.numeric(start) || !all(is.finite(start))) {
    abort_argument("start", "a vector of finite coefficients", start)
  }
  if (length(size) > 1) {
    levnet_abort("argument", "{.arg start} fits one {.arg size}, but {length(size)} were given.")
  }
  counts <- function(size) count_parameters(with_size(network, size))
  # A fit's `size` is only its first layer, so the names may add the second.
  named <- named_layers(start)
  layers <- if (!is.list(size) && identical(size %||% named[1], named[1])) named else size[[1]]
  layers <- layers %||%
    as.integer(max(0, round(1 + (length(start) - counts(1)) / (counts(2) - counts(1)))))
  if (length(start) != counts(layers)) {
    levnet_abort("argument", c(
      "{.arg start} has {length(start)} value{?s}, but size {describe_layers(layers)} has
       {counts(layers)} coefficient{?s}.",
      i = "Lay it out as {.fn coef} does."
    ))
  }
  list(layers)
}

# Coefficients that name a product show the form of the network that they came from.
form_of_start <- function(start, products) {
  names_one <- function(prefix) any(paste0(prefix, products$names[products$kept]) %in% names(start))
  if (!any(products$kept)) {
    "plain"
  } else if (names_one("h1:")) {
    "peak"
  } else if (names_one("")) {
    "quadratic"
  } else {
    "plain"
  }
}
