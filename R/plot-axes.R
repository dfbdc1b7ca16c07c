# The axis of an input: plain, or logarithmic where the formula or the data call for it.

# The axis's `title`, and its transformation `trans` and `breaks` if it is logarithmic.
input_axis <- function(fit, name, values = training_inputs(fit)[[name]]) {
  unit <- if (inherits(values, "difftime")) paste0(" (", units(values), ")")
  plain <- list(title = paste0(name, unit))
  if (!is.numeric(values) || min(values) < 0 || name %in% categorical_inputs(fit)) {
    return(plain)
  }
  positive <- unique(values[values > 0])
  logged <- takes_logarithm(rlang::f_rhs(formula(fit)), name)
  if (length(positive) < 3 || !(logged || suits_logarithm(positive))) {
    return(plain)
  }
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
