# A dynamic model as a function from its state and the present inputs to its next state.

# What each element of the state holds: the `source` of a past value and its `lag`. A source is a
# column of cbind(y, u) or, after those, a member of a committee, which is fed its own outputs. The
# first element is the latest prediction.
state_layout <- function(fit, log) {
  depths <- vapply(fit$lags[c(1, 1 + log$term)], max, 0, 0)
  members <- if (fit$n_members > 1) rep(depths[1], fit$n_members)
  depths <- c(if (is.null(members)) max(depths[1], 1) else 1, depths[-1], members)
  data.frame(source = rep(seq_along(depths), depths), lag = sequence(depths))
}

# As model_equation() gives one, with an output for each element of the next state.
step_equation <- function(fit, log, layout) {
  state <- free_name("state", names(fit$data))
  present <- design_expressions(fit)[fit$columns$kept][-1]
  terms <- c(present, lapply(seq_len(nrow(layout)), function(j) bquote(.(as.name(state))[, .(as.double(j))])))
  value <- function(source, lag) {
    call(".term", if (lag == 0) source - 1L else length(present) + which(layout$source == source & layout$lag == lag))
  }
  columns <- lag_columns(fit$lags, log$term)
  sources <- if (fit$n_members > 1) ncol(log$u) + 1 + seq_len(fit$n_members) else 1
  units <- list()
  blend <- list()
  for (k in seq_len(fit$n_members)) {
    member <- fit$minima[[k]]
    inputs <- c(1, Map(value, replace(columns$variable, columns$variable == 1, sources[k]), columns$lag))
    weights <- unpack_network(minimum_recursion(fit, member, log), dynamic_coefficients(fit, member, log))
    own <- lapply(length(units) + seq_len(member$size), function(h) call(".unit", h))
    units <- c(units, place_units(list(weights), inputs)[[1]]$units)
    blend[[k]] <- weighted_sum(c(weights$direct, weights$outward), c(inputs, own))
  }
  runs <- lapply(seq_along(blend), function(k) call(".blend", k))
  outputs <- Map(layout$source, layout$lag, f = function(source, lag) {
    if (lag > 1 || source > 1 && !source %in% sources) {
      value(source, lag - 1)
    } else if (source %in% sources) {
      runs[[match(source, sources)]]
    } else {
      weighted_sum(rep(1 / length(runs), length(runs)), runs)
    }
  })
  variables <- c(setNames(list(matrix(0, 1, nrow(layout))), state), fit$data[input_names(fit)])
  list(
    terms = unname(terms), labels = names(terms), units = units, blend = blend, outputs = outputs,
    env = environment(fit$terms), variables = variables, link = step_link()
  )
}

# Every element is read before any is written, so C's two arrays may be one.
step_link <- function() {
  list(
    array = "next", R = function(outputs) call_text("c", outputs),
    C = function(outputs, local) {
      places <- seq_along(outputs) - 1
      c(
        sprintf("const double %s[] = {%s};", local("values"), toString(outputs)),
        sprintf("%s[%d] = %s[%d];", local("next"), places, local("values"), places)
      )
    },
    python = function(outputs, local) paste0("return [", toString(outputs), "]")
  )
}

export_step <- function(fit, language, name, digits) {
  if (!language %in% c("R", "C", "python")) {
    levnet_abort("unsupported", "A dynamic model can be written in R, C or Python, and not in {language}.")
  }
  log <- read_log(fit)
  layout <- state_layout(fit, log)
  model <- step_equation(fit, log, layout)
  state <- end_state(fit, log, layout)
  notes <- strwrap(paste0(
    "One step of a dynamic model. It gives the next state, whose first element is the prediction. ",
    "The state holds, in order: ", toString(vapply(names(state), quote_code, "", "C")), "."
  ), 90)
  digits <- digits %||% 17L
  text <- switch(language,
    R = paste0(paste0("# ", notes, "\n", collapse = ""), write_r_step(model, digits), "\n"),
    C = paste0(paste0("/* ", notes, " */\n", collapse = ""), write_c(lower_model(model, language), name, digits)),
    python = paste0(paste0("# ", notes, "\n", collapse = ""), write_python(lower_model(model, language), name, digits))
  )
  structure(text, state = state)
}

write_r_step <- function(model, digits) {
  arguments <- vapply(lapply(names(model$variables), as.name), deparse1, "", backtick = TRUE)
  paste0(
    "function(", toString(arguments), ") {\n  ", arguments[1], " <- rbind(unname(", arguments[1], "))\n  ",
    write_r(model, digits), "\n}"
  )
}

# The state at the end of the training log, with a name for each element.
end_state <- function(fit, log, layout) {
  table <- lag_table(log, fit$lags)
  own <- minima_runs(fit, dynamic_members(fit), table, 1)[match(seq_along(log$y), table$rows), , drop = FALSE]
  responses <- ifelse(matrix(is.na(log$y), nrow(own), ncol(own)), own, log$y)
  values <- cbind(rowMeans(responses), log$u, responses)
  variable <- replace(layout$source, layout$source > ncol(log$u) + 1, 1)
  names <- c(names(fit$lags)[1], colnames(log$u), sprintf("%s of member %d", names(fit$lags)[1], seq_len(ncol(own))))
  setNames(
    values[cbind(nrow(values) + 1 - layout$lag, layout$source)] * fit$moments[2, variable] + fit$moments[1, variable],
    sprintf("%s[t-%d]", names[layout$source], layout$lag)
  )
}
