# Tracing takes longer than a small fit, and each prediction, fold and refit would trace the same
# formula again. So the latest tape is kept, with what it assumed, but without its data.

latest_tape <- new.env(parent = emptyenv())

# Only a formula of operations and rules has no path but one, and no columns but its own parts.
remember_tape <- function(key, compiled, tape, data_env) {
  words <- setdiff(all.names(key[[1]]), all.vars(key[[1]]))
  if (are_known_functions(words, data_env) && all(lengths(tape$sources) > 0, key[[2]] == 1) &&
        tape$n > 1) {
    parts <- c(tape$sources, lapply(tape$constants, `[[`, 1))
    latest_tape$entry <- list(
      key = key, compiled = compiled, words = words, constants = lapply(tape$constants, `[[`, 2),
      parts = as.call(c(list, parts)),
      names = if (all(vapply(parts, is.name, NA))) vapply(parts, as.character, "")
    )
  }
}

# The latest tape with the columns of these data, or NULL if it does not hold for them.
reuse_tape <- function(key, data_env, n) {
  entry <- latest_tape$entry
  if (n == 1 || !identical(key, entry$key) || !are_known_functions(entry$words, data_env)) {
    return(NULL)
  }
  parts <- if (length(entry$names) > 0) {
    `names<-`(mget(entry$names, data_env, ifnotfound = list(NULL), inherits = TRUE), NULL)
  } else {
    if_possible(suppressWarnings(eval(entry$parts, data_env)))
  }
  is_column <- seq_along(parts) <= length(parts) - length(entry$constants)
  columns <- parts[is_column]
  if (identical(parts[!is_column], entry$constants) &&
        all(lengths(columns) == n) && all(vapply(columns, is_bare_number, NA))) {
    c(entry$compiled, list(columns = bind_columns(columns, n)))
  }
}
