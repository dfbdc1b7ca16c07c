# The axes of an input and of the response: plain, or logarithmic where the formula or the data call
# for it.

# The fit with the `axes` that the user wants logarithmic, in the letters of plot()'s `log`.
with_axes <- function(fit, log) {
  if (!is.null(log) && !(rlang::is_string(log) && log %in% c("", "x", "y", "xy", "yx"))) {
    abort_argument("log", "NULL, \"x\", \"y\", \"xy\" or \"\"", log)
  }
  `[[<-`(fit, "axes", log)
}

wants_logarithm <- function(fit, letter, usual) {
  if (is.null(fit[["axes"]])) usual else grepl(letter, fit$axes, fixed = TRUE)
}

is_elapsed_time <- function(fit, name) {
  identical(name, fit$predictor[["states"]]$time) || inherits(fit$data[[name]], "difftime") ||
    grepl("^(t|time|hours?|days?|minutes?)s?([._].*)?$", name, ignore.case = TRUE)
}

# The axis's `title`, and its transformation `trans` and `breaks` if it is logarithmic.
input_axis <- function(fit, name, values = training_inputs(fit)[[name]]) {
  unit <- if (inherits(values, "difftime")) paste0(" (", units(values), ")")
  plain <- list(title = paste0(name, unit))
  possible <- is.numeric(values) && min(values) >= 0 && !name %in% categorical_inputs(fit)
  positive <- if (possible) unique(values[values > 0])
  usual <- length(positive) >= 3 && (takes_logarithm(rlang::f_rhs(formula(fit)), name) ||
                                       !is_elapsed_time(fit, name) && suits_logarithm(positive))
  if (wants_logarithm(fit, "x", usual)) log_axis(name, values) else plain
}

# A concentration in time is drawn on semi-logarithmic axes, where each phase of its fall is a line.
# So is any response that falls to a fifth in time, and is 0 at most at the start.
response_axis <- function(fit, along, rows) {
  title <- fit_words(fit)$mean
  later <- rows$observed[rows$input > min(rows$input)]
  usual <- is_elapsed_time(fit, along) && is.null(fit[["levels"]]) && !has_cells(fit) &&
    min(rows$observed) >= 0 && min(later) > 0 &&
    max(rows$observed) > 5 * min(rows$observed[rows$input >= mean(range(rows$input))])
  if (!wants_logarithm(fit, "y", usual && is.name(fit_formula(fit)[[2]]))) {
    return(list(title = title))
  }
  positive <- rows$observed[rows$observed > 0]
  axis <- log_axis(title, if (length(positive) > 0) positive else -1)
  c(axis, list(limits = range(positive) * c(0.7, 1.4)))
}

# A band may reach below 0, and then runs off the foot of a logarithmic axis.
response_scale <- function(axis, otherwise = NULL) {
  if (is.null(axis$trans)) {
    return(otherwise)
  }
  least <- axis$limits[1] / 100
  list(ggplot2::coord_cartesian(ylim = axis$limits), ggplot2::scale_y_continuous(
    trans = scales::trans_new("log", function(y) log10(pmax(y, least)), function(y) 10^y),
    breaks = axis$breaks, labels = plain_labels, minor_breaks = NULL
  ))
}

log_axis <- function(name, values) {
  if (!is.numeric(values) || min(values) < 0 || max(values) == 0) {
    levnet_abort(
      "argument", "{.var {name}} is not a positive number, so it has no logarithmic axis."
    )
  }
  positive <- values[values > 0]
  breaks <- log_ticks(range(positive))
  if (min(values) > 0) {
    return(list(title = paste(name, "(log scale)"), trans = scales::log10_trans(), breaks = breaks))
  }
  # This is linear near 0, which so lies a little to the left of the smallest dose.
  list(
    title = paste(name, "(log scale, with 0)"),
    trans = scales::pseudo_log_trans(min(positive) / 4, 10),
    breaks = c(0, breaks[breaks >= min(positive) / 2])
  )
}

# Whether `expr` has the logarithm of that variable, or of it plus a number.
takes_logarithm <- function(expr, name) {
  # A level at a time, since a long sum is nested too deeply for recursion.
  calls <- Filter(is.call, list(expr))
  while (length(calls) > 0) {
    for (call in Filter(function(x) rlang::is_call(x, c("log", "log2", "log10", "log1p")), calls)) {
      parts <- if (rlang::is_call(call[[2]], "+")) as.list(call[[2]])[-1] else list(call[[2]])
      if (identical(Filter(Negate(is.numeric), parts), list(as.name(name)))) {
        return(TRUE)
      }
    }
    calls <- Filter(is.call, do.call(c, lapply(calls, as.list), quote = TRUE))
  }
  FALSE
}

# Values that span decades, and are far more even on a logarithmic axis than on a plain one.
suits_logarithm <- function(values) {
  if (!is.numeric(values) || min(values) <= 0 || max(values) < 30 * min(values)) {
    return(FALSE)
  }
  values <- sort(unique(values))
  unevenness <- function(places) 1 - cor(places, seq_along(places))
  length(values) > 3 && unevenness(log(values)) < unevenness(values) / 3
}

# Round values in and just around the `limits`, few enough for a small panel.
log_ticks <- function(limits) {
  decades <- log10(limits[2] / limits[1])
  if (decades < 0.7) {
    return(Filter(function(tick) tick > 0, pretty(limits, 4)))
  }
  powers <- 10^seq(floor(log10(limits[1])), ceiling(log10(limits[2])), ceiling(decades / 6))
  c(outer(if (decades < 1.5) c(1, 2, 5) else if (decades < 2.5) c(1, 3) else 1, powers))
}

axis_scale <- function(axis, scale = ggplot2::scale_x_continuous) {
  if (!is.null(axis$trans)) {
    scale(trans = axis$trans, breaks = axis$breaks, labels = plain_labels, minor_breaks = NULL)
  }
}

axis_places <- function(axis, values) (axis$trans$transform %||% identity)(as.numeric(values))

# The values at some `places`. Rounding must not carry them beyond those of the `model` column.
axis_values <- function(axis, places, model) {
  numbers <- (axis$trans$inverse %||% identity)(places)
  limits <- range(as.numeric(model))
  as_like(pmin(pmax(numbers, limits[1]), limits[2]), model)
}

# Enough values for a smooth curve along the axis.
axis_sweep <- function(axis, values, n = 100) {
  if (is.null(axis$trans)) {
    return(sweep_values(values, FALSE, n))
  }
  axis_values(axis, sweep_values(axis_places(axis, values), FALSE, n), values)
}

# ggplot2 would write any duration as a time of day.
drawable <- function(values) if (inherits(values, "difftime")) as.numeric(values) else values
