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

# As model_equation() gives one. Its outputs are those of the members, and then the elements of the
# next state after the first.
step_equation <- function(fit, log, layout) {
  state <- as.name(free_name("state", names(fit$data)))
  present <- design_expressions(fit)[fit$columns$kept][-1]
  past <- lapply(as.double(seq_len(nrow(layout))), function(j) bquote(.(state)[, .(j)]))
  value <- function(source, lag) {
    place <- which(layout$source == source & layout$lag == lag)
    call(".term", if (lag == 0) as.integer(source) - 1L else length(present) + place)
  }
  columns <- lag_columns(fit$lags, log$term)
  sources <- if (fit$n_members > 1) ncol(log$u) + 1 + seq_len(fit$n_members) else 1
  units <- list()
  blend <- list()
  for (k in seq_along(sources)) {
    member <- fit$minima[[k]]
    own_sources <- replace(columns$variable, columns$variable == 1, sources[k])
    inputs <- c(1, Map(value, own_sources, columns$lag))
    coefficients <- dynamic_coefficients(fit, member, log)
    weights <- unpack_network(minimum_recursion(fit, member, log), coefficients)
    own <- lapply(length(units) + seq_len(member$size), function(h) call(".unit", h))
    units <- c(units, place_units(list(weights), inputs)[[1]]$units)
    blend[[k]] <- weighted_sum(c(weights$direct, weights$outward), c(inputs, own))
  }
  runs <- lapply(seq_along(blend), function(k) call(".blend", k))
  shifted <- Map(layout$source[-1], layout$lag[-1], f = function(source, lag) {
    if (lag == 1 && source %in% sources) runs[[match(source, sources)]] else value(source, lag - 1)
  })
  variables <- setNames(list(matrix(0, 1, nrow(layout))), as.character(state))
  list(
    terms = unname(c(present, past)), labels = c(names(present), character(nrow(layout))),
    units = units, blend = blend, outputs = c(runs, shifted), env = environment(fit$terms),
    variables = c(variables, fit$data[input_names(fit)]), link = step_link(fit$n_members)
  )
}

# As link_code() gives one. The prediction is central_means() of the first `n` outputs. Every
# element is read before any is written, so C's two arrays may be one.
step_link <- function(n) {
  runs <- seq_len(n)
  cut <- n %/% 4
  kept <- (1 + cut):(n - cut)
  list(
    array = "next",
    R = function(outputs) {
      mean <- sprintf("mean(%s, trim = 0.25)", call_text("c", outputs[runs]))
      call_text("c", c(if (n > 1) mean else outputs[1], outputs[-runs]))
    },
    python = function(outputs, local) {
      sorted <- sprintf("sorted([%s])", toString(outputs[runs]))
      mean <- sprintf("sum(%s[%d:%d]) / %d", sorted, cut, n - cut, length(kept))
      paste0("return [", toString(c(if (n > 1) mean else outputs[1], outputs[-runs])), "]")
    },
    C = function(outputs, local) {
      values <- sprintf("%s[%d]", local("values"), seq_along(outputs) - 1)
      mean <- sprintf("(%s) / %d.0", paste(values[kept], collapse = " + "), length(kept))
      elements <- c(if (n > 1) mean else values[1], values[-runs])
      c(
        sprintf("double %s[] = {%s};", local("values"), toString(outputs)),
        if (cut > 0) c_sorting(local("values"), n, local),
        sprintf("%s[%d] = %s;", local("next"), seq_along(elements) - 1, elements)
      )
    }
  )
}

# Sorts the first `n` elements of an array, by insertion.
c_sorting <- function(array, n, local) {
  lines <- c(
    "for (int {i} = 1; {i} < {n}; ++{i})",
    "  for (int {j} = {i}; {j} > 0 && {a}[{j} - 1] > {a}[{j}]; --{j}) {",
    "    const double {x} = {a}[{j}];", "    {a}[{j}] = {a}[{j} - 1];",
    "    {a}[{j} - 1] = {x};", "  }"
  )
  names <- c(a = array, n = n, i = local("i"), j = local("j"), x = local("moved"))
  for (key in names(names)) {
    lines <- gsub(paste0("{", key, "}"), names[[key]], lines, fixed = TRUE)
  }
  lines
}

export_step <- function(fit, language, name, digits) {
  if (!language %in% c("R", "C", "python")) {
    levnet_abort("unsupported", "A dynamic model can be written in R, C or Python, not {language}.")
  }
  if (isTRUE(digits < 17)) {
    levnet_abort("unsupported", "A run feeds back its rounding, so it takes no {.arg digits}.")
  }
  log <- read_log(fit)
  layout <- state_layout(fit, log)
  model <- step_equation(fit, log, layout)
  state <- end_state(fit, log, layout)
  notes <- strwrap(width = 90, paste0(
    "One step of a dynamic model. It gives the next state, whose first element is the prediction. ",
    "The state holds, in order: ", toString(vapply(names(state), quote_code, "", "C")), "."
  ))
  code <- switch(language,
    R = write_r_step(model), C = write_c(lower_model(model, language), name, 17L),
    python = write_python(lower_model(model, language), name, 17L)
  )
  comments <- sprintf(if (language == "C") "/* %s */\n" else "# %s\n", notes)
  structure(paste(c(comments, code), collapse = ""), state = state)
}

write_r_step <- function(model) {
  arguments <- vapply(lapply(names(model$variables), as.name), deparse1, "", backtick = TRUE)
  sprintf(
    "function(%1$s) {\n  %2$s <- rbind(unname(%2$s))\n  %3$s\n}\n", toString(arguments),
    arguments[1], write_r(model, 17L)
  )
}

# The state at the end of the training log, with a name for each element.
end_state <- function(fit, log, layout) {
  table <- lag_table(log, fit$lags)
  own <- take(minima_runs(fit, dynamic_members(fit), table, 1), match(seq_along(log$y), table$rows))
  responses <- ifelse(matrix(is.na(log$y), nrow(own), ncol(own)), own, log$y)
  values <- cbind(central_means(responses), log$u, responses)
  values <- values[cbind(pmax(nrow(values) + 1 - layout$lag, 1), layout$source)]
  moments <- fit$moments[, replace(layout$source, layout$source > ncol(log$u) + 1, 1), drop = FALSE]
  response <- names(fit$lags)[1]
  names <- c(response, colnames(log$u), paste(response, "of member", seq_len(ncol(own))))
  names <- sprintf("%s[t-%d]", names[layout$source], layout$lag)
  setNames(moments[1, ] + moments[2, ] * values, names)
}
