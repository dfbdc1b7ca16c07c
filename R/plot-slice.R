# A slice through the inputs: some move, and the others are held.

# The values that the inputs are `held` at, those `given` in `at`, and any `mixture` among them.
new_slice <- function(fit, at) {
  given <- check_settings(at, fit)
  inputs <- training_inputs(fit)
  mixture <- find_mixture(inputs[setdiff(names(inputs), categorical_inputs(fit))])
  # The means of a mixture's parts have its sum, which their medians need not.
  centre <- lapply(inputs[setdiff(mixture$parts, names(given))], mean)
  held <- held_settings(fit, c(given, centre))
  there <- if (length(given) > 0) suppressWarnings(predict(fit, settings_table(held, list(), 1)))
  if (!all(is.finite(there))) {
    levnet_abort("argument", c(
      "The model has no prediction at the values in {.arg at}.",
      i = "Choose values at which every term of the formula is defined."
    ))
  }
  list(held = held, given = given, mixture = mixture)
}

# The `parts` that have the same `total` in every row, up to rounding, or NULL.
find_mixture <- function(inputs) {
  is_amount <- function(x) is.numeric(x) && is.null(dim(x)) && min(x) >= 0 && max(x) > min(x)
  amounts <- as.matrix(Filter(function(x) isTRUE(is_amount(x)), inputs))
  relations <- constant_combinations(amounts, domain_rules$resolution)
  for (k in seq_along(relations$constants)) {
    parts <- mixture_parts(relations$normals[, k], amounts, domain_rules$resolution)
    if (!is.null(parts)) {
      return(list(parts = colnames(amounts)[parts], total = median(rowSums(amounts[, parts]))))
    }
  }
}

# The parts that keep a mixture's sum: those not given or, if a part moves and all are, the rest.
filling_parts <- function(slice, moving) {
  others <- setdiff(slice$mixture$parts, moving)
  free <- setdiff(others, names(slice$given))
  if (length(free) == 0 && any(moving %in% slice$mixture$parts)) others else free
}

# The `rows` in which the `columns` move. A blend is not `possible` if they alone exceed its sum.
slice_rows <- function(slice, columns) {
  rows <- settings_table(slice$held, columns)
  filling <- filling_parts(slice, names(columns))
  if (length(filling) == 0) {
    return(list(rows = rows, possible = rep(TRUE, nrow(rows))))
  }
  total <- slice$mixture$total
  rest <- total - unname(rowSums(rows[setdiff(slice$mixture$parts, filling)]))
  shares <- unlist(slice$held[filling])
  shares <- if (sum(shares) > 0) shares / sum(shares) else rep(1 / length(shares), length(shares))
  rows[filling] <- lapply(shares, `*`, pmax(rest, 0))
  possible <- rest > -1e-9 * total
  if (!any(possible)) {
    levnet_abort("argument", c(
      "{.arg at} leaves no room for {.var {names(columns)}}.",
      i = "{.var {slice$mixture$parts}} add up to {signif(total, 4)} in the data."
    ))
  }
  list(rows = rows, possible = possible)
}

is_outside <- function(fit, rows, domain = learn_domain(fit)) {
  !(suppressWarnings(locate_rows(fit, rows, domain))$remoteness <= 1) %in% TRUE
}

held_caption <- function(held, opening) {
  shown <- vapply(held, function(value) {
    if (NCOL(value) > 1) "its medians" else format(value, digits = 4)
  }, "")
  # The spaces do not break, so that a name stays with its value.
  pairs <- paste0(names(held), "\u00a0=\u00a0", shown)
  if (length(held) > 0) paste0(opening, " ", list_some(pairs, 12), ".")
}

mixture_caption <- function(mixture, ending) {
  if (!is.null(mixture)) {
    total <- format(mixture$total, digits = 4)
    paste0("The sum of ", list_some(mixture$parts, 8), " is ", total, ending)
  }
}

outside_caption <- "Grey: far from the data, where the prediction is a guess."

# Marks the values that `at` gives to inputs that move.
setting_lines <- function(geom, ...) geom(..., colour = colours$highlight, linetype = 2)
