# A system as R or LaTeX: its equations, if it has states, and an expression for each response.

export_system <- function(fit, language, digits) {
  if (!language %in% c("R", "latex")) {
    levnet_abort("unsupported", c(
      "A model with {if (has_cells(fit)) 'several responses' else 'differential equations'} can be
       written in R or LaTeX, not {language}.",
      i = if (!is.null(fit$predictor[["states"]])) "The R text is a function for deSolve."
    ))
  }
  system <- fit$predictor[["states"]]
  own <- c(names(system$rates), names(system$schedule$values))
  rhs <- formula_expression(fit, own)
  responses <- fit$specification[["cells"]]$responses %||% response_name(fit)
  output <- if (is.null(system)) rhs else rhs[[2]]
  outputs <- list()
  for (response in utils::head(responses, -1)) {
    outputs[[response]] <- output[[3]]
    output <- output[[4]]
  }
  outputs[[responses[length(responses)]]] <- output
  sides <- if (!is.null(system)) as.list(rhs[[3]])[-1]
  parts <- lapply(list(rates = 0, initial = length(system$rates)), function(before) {
    setNames(sides[before + seq_along(system$rates)], names(system$rates))
  })
  parts$outputs <- outputs
  if (language == "latex") {
    latex_system(parts, fit, digits %||% 4L)
  } else if (is.null(system)) {
    deparse_term(as.call(c(quote(cbind), outputs)), digits %||% 17L)
  } else {
    desolve_function(parts, system, digits %||% 17L)
  }
}

# An input may come as a function of time. Outputs that are no mere states follow the rates.
desolve_function <- function(parts, system, digits) {
  text <- function(exprs) deparse_term(as.call(c(quote(c), exprs)), digits)
  states <- names(system$rates)
  outputs <- Filter(Negate(is.name), parts$outputs)
  known <- sprintf(
    "c(stats::setNames(as.list(c(time, state)), %s), given)", deparse1(c(system$time, states))
  )
  code <- paste0(
    "function(time, state, parms = NULL) {\n",
    "  given <- lapply(parms, function(value) if (is.function(value)) value(time) else value)\n",
    "  with(", known, ", list(\n    ",
    paste(c(text(parts$rates), if (length(outputs) > 0) text(outputs)), collapse = ",\n    "),
    "\n  ))\n}\n"
  )
  events <- system$events
  if (!is.null(events)) {
    doses <- list(var = states[events$state], time = events$time, value = events$amount)
    events <- data.frame(doses, method = rep("add", nrow(events)), events[names(events) == "run"])
  }
  structure(code, initial = text(parts$initial), events = events)
}

latex_system <- function(parts, fit, digits) {
  system <- fit$predictor[["states"]]
  name <- function(exprs) vapply(names(exprs), latex_text, "")
  left <- c(
    sprintf("\\frac{d\\,%s}{d\\,%s}", name(parts$rates), latex_text(toString(system$time))),
    sprintf("%s(%s)", name(parts$initial), toString(system$from)), name(parts$outputs)
  )
  variables <- c(
    lapply(system$rates, function(rate) 0), system$schedule$values, fit$data[input_names(fit)]
  )
  lines <- Map(left, do.call(c, unname(parts), quote = TRUE), f = function(side, expr) {
    model <- list(
      terms = list(expr), labels = deparse1(expr), units = list(), outputs = list(quote(.term(1))),
      env = environment(fit$terms), variables = variables, link = list(latex = function(name) side)
    )
    latex_lines(lower_model(model, "latex"), "", digits)
  })
  aligned(unlist(lines))
}
