# data.table changes columns in place, and bit64 keeps integers in the bits of doubles. So a fit
# holds copies, with plain numbers.

own_copy <- function(value) rlang::duplicate(read_integer64(value))

# The fit with training rows of its own. The copy waits until the search has given up its memory.
own_rows <- function(fit) {
  if (prod(dim(fit$data)) > 5e6) {
    gc()
  }
  copied <- intersect(c("data", "y", "weights", "offset", "trials", "prior.weights"), names(fit))
  fit[copied] <- rlang::duplicate(.subset(fit, copied))
  fit$model <- own_frame(fit$model, fit$data)
  fit
}

# The model frame with columns of its own. It shares those that it can with the copied `variables`.
own_frame <- function(frame, variables) {
  columns <- Map(function(column, name) {
    if (identical(column, variables[[name]])) variables[[name]] else rlang::duplicate(column)
  }, frame, names(frame))
  `attributes<-`(columns, attributes(frame))
}

has_integer64 <- function(value) {
  inherits(value, "integer64") ||
    is.list(value) && (!is.object(value) || is.data.frame(value)) &&
      any(vapply(value, has_integer64, NA))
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
  found <- Filter(has_integer64, find_variables(names, data, environment(formula)))
  if (length(found) > 0) {
    found <- read_integer64(found)
    environment(formula) <- list2env(found, parent = environment(formula))
    if (is.environment(data)) {
      data <- rlang::env_clone(data)
    }
    for (name in intersect(names(found), names(data))) {
      data[[name]] <- found[[name]]
    }
  }
  list(formula = formula, data = data)
}

label_integer64 <- function(value) {
  rlang::check_installed("bit64", "to read integer64 values.")
  as.character(value)
}
