# Requests that levnet() cannot meet, refused before any work.

check_family_options <- function(arguments, frame) {
  family <- arguments$family
  given <- c(
    smoothness = family != "gaussian" && arguments$smoothness > 0,
    noise = family != "gaussian" && !is.null(arguments$noise),
    offset = family == "multinomial" && !is.null(model.offset(frame))
  )
  if (any(given)) {
    levnet_abort("unsupported", "The {family} family does not take {.arg {names(which(given))}}.")
  }
}

check_combination <- function(arguments) {
  stopping_early <- !is.null(arguments$early_stop)
  if (identical(arguments$select, "evidence") && (stopping_early || arguments$smoothness > 0)) {
    levnet_abort("argument", c(
      "{.code select = \"evidence\"} cannot go with {.arg early_stop} or {.arg smoothness}.",
      i = "The evidence is defined for a decay only. Use {.code select = \"auto\"}."
    ))
  }
  if (stopping_early && identical(arguments$decay, "loo")) {
    levnet_abort(
      "argument",
      "{.code decay = \"loo\"} needs a minimum, which {.arg early_stop} avoids."
    )
  }
}

check_parameter_count <- function(frame, settings, n_outputs) {
  widths <- term_widths(frame)
  size <- max(settings$size, 0L)
  count <- count_parameters(network_shape(sum(widths) + 1, size, settings$skip, n_outputs))
  limit <- settings$control$max_parameters
  if (count > limit) {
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
  if (ncol(x) == 1 && any(size > 0)) {
    levnet_abort("no_inputs", c(
      "Hidden units need an input that varies, and the formula has none.",
      i = "Add an input, or use {.code size = 0}."
    ))
  }
}

size_of_start <- function(start, size, problem) {
  if (!is.numeric(start) || !all(is.finite(start))) {
    abort_argument("start", "a vector of finite coefficients", start)
  }
  if (length(size) > 1) {
    levnet_abort("argument", "{.arg start} fits one {.arg size}, but {length(size)} were given.")
  }
  counts <- function(size) count_parameters(problem_shape(problem, size))
  if (is.null(size)) {
    size <- as.integer(max(0, round(1 + (length(start) - counts(1)) / (counts(2) - counts(1)))))
  }
  if (length(start) != counts(size)) {
    levnet_abort("argument", c(
      "{.arg start} has {length(start)} value{?s}, but size {size} has {counts(size)}
       coefficient{?s}.",
      i = "Lay it out as {.fn coef} does."
    ))
  }
  size
}
