# data.table changes columns in place, and bit64 keeps integers in the bits of doubles. So a fit
# holds copies, with plain numbers.

own_copy <- function(value) duplicate(read_integer64(value))

# The fit with training rows of its own. The copy waits until the search has given up its memory.
own_rows <- function(fit) {
  fields <- unclass(fit)
  if (length(fields$rows) * as.double(length(fields$data)) > 5e6) {
    gc()
  }
  copied <- names(fields) %in%
    c("y", "weights", "offset", "trials", "prior.weights", "clusters", "times")
  fields[copied] <- duplicate(fields[copied])
  # A copy of the row names would spell each of them out.
  data <- unclass(fields$data)
  for (k in seq_along(data)) {
    data[[k]] <- duplicate(data[[k]])
  }
  fields$data <- `oldClass<-`(data, "data.frame")
  fields$model <- own_frame(fields$model, fields$data)
  `oldClass<-`(fields, oldClass(fit))
}

# The model frame with columns of its own. It shares those that it can with the copied `variables`.
own_frame <- function(frame, variables) {
  class <- oldClass(frame)
  oldClass(frame) <- NULL
  for (k in seq_along(frame)) {
    copy <- .subset2(variables, names(frame)[k])
    frame[[k]] <- if (identical(frame[[k]], copy)) copy else duplicate(frame[[k]])
  }
  `oldClass<-`(frame, class)
}

has_integer64 <- function(value) {
  if (is.list(value) && (!is.object(value) || is.data.frame(value))) {
    for (part in value) {
      if (!missing(part) && (is.object(part) || is.list(part)) && has_integer64(part)) {
        return(TRUE)
      }
    }
  }
  is.object(value) && inherits(value, "integer64")
}

# A value, or a list or table of them, with doubles for integer64. Above 2^53 that can make
# different values equal: such a column stays as it is unless it is `used`.
read_integer64 <- function(value, used = TRUE) {
  if (!has_integer64(value)) {
    return(value)
  }
  if (is.list(value)) {
    return(`attributes<-`(lapply(value, read_integer64, used), attributes(value)))
  }
  rlang::check_installed("bit64", "to read integer64 values.")
  numbers <- suppressWarnings(as.double(value))
  large <- which(abs(numbers) >= 2^53)
  if (length(unique(numbers[large])) < length(unique(as.character(value[large])))) {
    if (!used) {
      return(value)
    }
    levnet_warn("precision", c(
      "Some integer64 values, such as {as.character(value[large[1]])}, are too large to be told
       apart as numbers.",
      i = "Subtract an origin from them or, if they are labels, convert them to text."
    ))
  }
  kept <- attributes(value)
  `attributes<-`(numbers, kept[intersect(c("names", "dim", "dimnames"), names(kept))])
}

# The `formula` and the `data`, with doubles for any integer64 among the variables `names`, wherever
# those are found.
read_integer64_variables <- function(names, formula, data) {
  found <- find_variables(names, data, environment(formula))
  found <- if (has_integer64(found)) read_integer64(Filter(has_integer64, found))
  with_variables(found, list(formula = formula, data = data))
}
