# Variables as one matrix of standardised numbers, with NA for each hole, and back again.

is_codable <- function(values) {
  if (is.matrix(values)) {
    return(is.numeric(values))
  }
  is.null(dim(values)) && (is_categorical(values) || is.numeric(values) || is_time(values)) &&
    is.atomic(values)
}

# For each variable its `levels`, if it is among the `categories`, and whether it is `logged`. For
# each column its `owner`, `centre`, `scale` and `limits`. The variables are taken in the order of
# their names, so that the formula's does not count.
learn_codes <- function(variables, categories, logged) {
  variables <- as.list(variables)[order(enc2utf8(names(variables)), method = "radix")]
  levels <- Map(variables, names(variables) %in% categories, f = function(values, categorical) {
    if (categorical) commonest_values(values)
  })
  widths <- ifelse(lengths(levels) > 0, lengths(levels), vapply(variables, NCOL, 0L))
  codes <- list(
    names = names(variables), levels = unname(levels), logged = names(variables) %in% logged,
    owner = rep(seq_along(variables), widths)
  )
  x <- variable_numbers(codes, variables)
  moments <- vapply(seq_len(ncol(x)), function(j) {
    values <- x[!is.na(x[, j]), j]
    values <- if (length(values) > 0) values else 0
    c(centre_and_scale(values, rep(1, length(values)), TRUE), range(values))
  }, numeric(4))
  # One scale for all dummies keeps a rare level from seeming far from the others.
  scale <- ifelse(is_dummy(codes), 0.5, ifelse(moments[2, ] > 0, moments[2, ], 1))
  limits <- unname(moments[3:4, , drop = FALSE])
  c(codes, list(centre = moments[1, ], scale = scale, limits = limits))
}

commonest_values <- function(values) {
  values <- as.vector(values[!is.na(values)])
  distinct <- unique(values)
  utils::head(distinct[order(-tabulate(match(values, distinct)))], fill_rules$most_levels)
}

is_dummy <- function(codes) lengths(codes$levels)[codes$owner] > 0

# What is infinite tells nothing of the other cells.
variable_numbers <- function(codes, variables) {
  columns <- Map(as.list(variables)[codes$names], codes$levels, codes$logged, f = function(
    values, levels, logged
  ) {
    if (!is.null(levels)) {
      chosen <- replace(match(as.vector(values), levels, 0), is.na(values), NA)
      return(outer(chosen, seq_along(levels), `==`))
    }
    if (logged) log(pmax(as.double(values), 0)) else as.double(values)
  })
  x <- matrix(as.double(unlist(columns, use.names = FALSE)), ncol = length(codes$owner))
  replace(x, !is.finite(x), NA)
}

encode_variables <- function(codes, variables) {
  t((t(variable_numbers(codes, variables)) - codes$centre) / codes$scale)
}

# The variables, with their holes taken from `z`. A category takes its likeliest level.
decode_holes <- function(codes, variables, z) {
  class <- oldClass(variables)
  oldClass(variables) <- NULL
  places <- match(codes$names, names(variables))
  columns <- split(seq_along(codes$owner), codes$owner)
  for (k in which(vapply(variables[places], anyNA, NA))) {
    values <- variables[[places[k]]]
    holes <- which(is.na(values))
    j <- columns[[k]]
    x <- t(t(z[, j, drop = FALSE]) * codes$scale[j] + codes$centre[j])
    variables[[places[k]]] <- if (is.null(codes$levels[[k]])) {
      filling <- if (codes$logged[k]) exp(x[holes]) else x[holes]
      `oldClass<-`(replace(unclass(values), holes, filling), oldClass(values))
    } else {
      with_levels(values, holes, codes$levels[[k]][max.col(x[holes, , drop = FALSE], "first")])
    }
  }
  `oldClass<-`(variables, class)
}

with_levels <- function(values, holes, filling) {
  if (is.factor(values)) {
    attr(values, "levels") <- union(levels(values), filling)
  }
  replace(values, holes, filling)
}
