# The stops on a row's way out of the data. They lie on boxes: the ranges of the inputs, scaled
# about their means. All rows share the boxes, so a row farther along passes the same stops.

stop_rules <- list(
  boxes = c(0.35, 0.45, 0.6, 0.8, 1, 1.1, 1.25, 1.45, 1.7, 2, 2.5, 3.2, 4.5, 7, 12, 25, 60),
  batch = 5000 # rows whose stops are held in memory together
)

# Reduces the stops of the rows at `places` with `f`, a batch at a time. A batch has the `rows` that
# pass the stops, and the stops' `variables` and `remoteness`.
fold_stops <- function(fit, places, result, f) {
  names <- if (!is.null(places)) movable_inputs(fit, places$domain)
  if (length(names) == 0) {
    return(result)
  }
  box <- learn_box(quantities(training_inputs(fit)[names]))
  x <- quantities(places$variables[names])
  sizes <- box_sizes(x, box)
  out_of_range <- sizes > 1 + 1e-12 & !places$domain$thin
  away <- which(places$remoteness > 1 | out_of_range & !is.na(places$remoteness))
  for (rows in split(away, seq_along(away) %/% stop_rules$batch)) {
    stops <- list_stops(x, rows, sizes, box)
    if (length(stops$rows) == 0) next
    variables <- with_quantities(variable_rows(places$variables, stops$rows), names, stops$x)
    remoteness <- locate_rows(fit, variables, places$domain)$remoteness
    # A stop counts once it has left the data, unless it is farther from them than the row is.
    kept <- which((stops$sizes >= 1 | remoteness > 1) & remoteness <= places$remoteness[stops$rows])
    if (length(kept) == 0) next
    result <- f(result, list(
      rows = stops$rows[kept], variables = variable_rows(variables, kept),
      remoteness = remoteness[kept]
    ))
  }
  result
}

# There are two ways to a row: straight from the mean, and along the inputs that are out of range,
# with the others as they are in the row.
list_stops <- function(x, rows, sizes, box) {
  counts <- findInterval(sizes[rows], stop_rules$boxes, left.open = TRUE)
  rows <- rep(rows, counts)
  boxes <- stop_rules$boxes[sequence(counts)]
  centres <- rep(box$centre, each = length(rows))
  offsets <- x[rows, , drop = FALSE] - centres
  straight <- centres + offsets * (boxes / sizes[rows])
  along <- centres + pmin(pmax(offsets, outer(boxes, box$below)), outer(boxes, box$above))
  second <- boxes >= 1 & ncol(x) > 1
  list(
    rows = c(rows, rows[second]), sizes = c(boxes, boxes[second]),
    x = rbind(straight, along[second, , drop = FALSE])
  )
}

# The inputs that are quantities. There are none if a term takes its values from a table, as data$x
# does, or from other rows, since then no row can be repeated.
movable_inputs <- function(fit, domain) {
  if (length(unmovable_terms(fit)) > 0) {
    return(NULL)
  }
  used <- intersect(input_names(fit), all.vars(as.expression(domain$expressions)))
  if (all(vapply(fit$data[input_names(fit)], is.atomic, NA))) setdiff(used, categorical_inputs(fit))
}

# Dates and matrices too, as one matrix of numbers.
quantities <- function(variables) {
  matrix(as.double(unlist(variables, use.names = FALSE)), nrow(variables))
}

with_quantities <- function(variables, names, x) {
  owners <- rep(names, vapply(variables[names], NCOL, 0L))
  for (name in names) {
    variables[[name]] <- `attributes<-`(c(x[, owners == name]), attributes(variables[[name]]))
  }
  variables
}

learn_box <- function(x) {
  centre <- colMeans(x, na.rm = TRUE)
  limits <- vapply(seq_along(centre), function(j) range(column_of(x, j), na.rm = TRUE), numeric(2))
  list(centre = centre, below = limits[1, ] - centre, above = limits[2, ] - centre)
}

# The scale of the box on which each row lies.
box_sizes <- function(x, box) {
  sizes <- numeric(nrow(x))
  for (j in which(box$below < 0 & box$above > 0)) {
    offsets <- column_of(x, j) - box$centre[j]
    sizes <- pmax.int(sizes, offsets / box$below[j], offsets / box$above[j], na.rm = TRUE)
  }
  sizes
}
