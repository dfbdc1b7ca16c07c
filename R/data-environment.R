# A formula made inside a function refers to that function's frame, and saveRDS() would write all
# of it. The fit keeps only what some `exprs` need, besides those `supplied` names and `values`: the
# user's constants, and the user's functions with whatever they need in turn. Those in the workspace
# count, since another process lacks them too.
slim_environment <- function(exprs, env, supplied = NULL, values = list()) {
  exprs <- as.expression(exprs[vapply(exprs, is.language, NA)])
  names <- all.vars(exprs)
  keep_bindings(names[!names %in% supplied], called_names(exprs), env, values)
}

# The names that an expression calls. Any of them may be a variable too, as in mean(mean).
called_names <- function(expr) {
  all <- all.names(expr)
  names <- unique.default(all)
  count <- function(found) tabulate(match(found, names), length(names))
  names[count(all) > count(all.names(expr, functions = FALSE))]
}

# As R does, a call passes over whatever is no function. A function that a value hides is kept one
# level up.
keep_bindings <- function(variables, functions, env, values = list(), depth = 0) {
  top <- topenv(env)
  frames <- user_frames(env, top)
  find <- function(names, wanted) {
    found <- list()
    for (frame in frames) {
      for (name in names[names %in% names(frame) & !names %in% names(found)]) {
        value <- if_possible(get(name, frame))
        if (wanted(value)) {
          found[[name]] <- if (is.function(value)) slim_function(value, depth) else own_copy(value)
        }
      }
    }
    found
  }
  variables <- variables[!variables %in% names(values)]
  values <- c(own_copy(values), find(variables, function(value) !is.null(value)))
  kept <- names(values)[vapply(values, is.function, NA)]
  functions <- find(functions[!functions %in% kept], is.function)
  hidden <- names(functions) %in% names(values)
  parent <- if (any(hidden)) list2env(functions[hidden], parent = top) else top
  list2env(c(values, functions[!hidden]), new.env(parent = parent))
}

# From `env` outwards.
user_frames <- function(env, top) {
  last <- if (identical(top, globalenv())) parent.env(top) else top
  frames <- list()
  while (!identical(env, last) && !identical(env, emptyenv())) {
    frames <- c(frames, env)
    env <- parent.env(env)
  }
  frames
}

slim_function <- function(fun, depth) {
  env <- environment(fun)
  # Functions that call each other would never end; past this depth they keep their frames.
  if (is.primitive(fun) || isNamespace(env) || depth > 5) {
    return(fun)
  }
  free <- codetools::findGlobals(fun, merge = FALSE)
  kept <- attributes(fun)
  fun <- utils::removeSource(fun)
  environment(fun) <- keep_bindings(free$variables, free$functions, env, depth = depth + 1)
  attributes(fun) <- kept[names(kept) != "srcref"]
  fun
}
