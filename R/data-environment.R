# A formula made inside a function refers to that function's frame, and saveRDS() would write all
# of it. The fit keeps only what `names` need: the user's constants, and the user's functions with
# whatever they need in turn. Those in the workspace count, since another process lacks them too.
slim_environment <- function(names, env, values = list(), depth = 0) {
  top <- topenv(env)
  slim <- new.env(parent = top)
  if (length(values) > 0) {
    list2env(own_copy(values), slim)
  }
  frames <- user_frames(env, top)
  for (name in names[!duplicated.default(names) & !names %in% names(values)]) {
    for (frame in frames) {
      if (exists(name, frame, inherits = FALSE)) {
        value <- if_possible(get(name, frame))
        if (!is.null(value)) {
          is_function <- rlang::is_closure(value)
          slim[[name]] <- if (is_function) slim_function(value, depth) else own_copy(value)
        }
        break
      }
    }
  }
  slim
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
  if (isNamespace(env) || depth > 5) {
    return(fun)
  }
  free <- codetools::findGlobals(fun)
  kept <- attributes(fun)
  fun <- utils::removeSource(fun)
  environment(fun) <- slim_environment(free, env, depth = depth + 1)
  attributes(fun) <- kept[names(kept) != "srcref"]
  fun
}

storable_call <- function(call, fitter) {
  # do.call() puts the function itself there, and a saved fit would keep that version of it.
  if (is.function(call[[1]])) {
    call[[1]] <- fitter
  }
  # A formula object in the call would bring its environment along.
  for (k in seq_along(call)) {
    if (inherits(call[[k]], "formula")) attributes(call[[k]]) <- NULL
  }
  duplicate(call)
}
