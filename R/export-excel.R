# The equation on a sheet: one formula over the cells of row 2, or a table of cells.

write_excel <- function(model, fit, digits) {
  inputs <- sheet_inputs(model)
  model$terms <- lapply(model$terms, with_limits_at_zero, model)
  dialect <- sheet_dialect(sheet_digits(model, fit, digits))
  cells <- function(spread) sheet_cells(model, inputs, new_sheet(inputs$holds, dialect, spread))
  one <- if (is.null(model$link$array)) {
    tryCatch(cells(FALSE), levnet_long_formula = function(condition) NULL)
  }
  if (is.null(one)) {
    return(cells(TRUE))
  }
  last <- nrow(one)
  structure(one$formula[last], inputs = setNames(one$holds, one$cell)[-last])
}

# A number of more than 15 digits takes twice the room, so it is kept for terms that cancel.
sheet_digits <- function(model, fit, digits) {
  if (digits <= 15) {
    return(digits)
  }
  outputs <- function(digits) {
    suppressWarnings(equation_outputs(model, digits, length(weighted_rows(fit))))
  }
  exact <- outputs(17)
  finite <- is.finite(exact)
  moved <- abs(outputs(15) - exact)[finite]
  if (isTRUE(all(moved <= min(1e-13 * max(abs(exact[finite]), 0), 1e-10)))) 15L else digits
}

# What each input cell `holds`, the `values` that each variable stands for, one for each of its
# columns, and the `checks` that the cells are filled.
sheet_inputs <- function(model) {
  calls <- unlist(lapply(model$terms, all_calls))
  tests <- Filter(function(call) rlang::is_call(call, "is.na"), calls)
  may_be_empty <- unlist(lapply(tests, all.vars))
  inputs <- list(holds = character(), values = list(), checks = list())
  for (name in names(model$variables)) {
    values <- model$variables[[name]]
    for (j in seq_len(NCOL(values))) {
      input <- sheet_input(written(cell_name(length(inputs$holds) + 1)), values)
      if (name %in% may_be_empty && !is_text(values)) {
        input$value <- call("IF", input$check, input$value, NaN)
        input$check <- NULL
      }
      # No description starts with the user's text, which a spreadsheet could take for a formula.
      column <- if (is.matrix(values)) paste("column", j, "of ")
      holds <- paste0(column, "the variable ", encodeString(name, quote = "\""), input$unit)
      inputs$holds <- c(inputs$holds, holds)
      inputs$values[[name]] <- c(inputs$values[[name]], list(input$value))
      inputs$checks <- c(inputs$checks, input$check)
    }
  }
  inputs
}

# Arithmetic takes an empty cell for 0, hence the `check`. Day 25569 is 1970-01-01.
sheet_input <- function(cell, values) {
  number <- call("ISNUMBER", cell)
  if (is_text(values)) {
    list(value = cell, check = if (!"" %in% values) call("LEN", cell))
  } else if (is.logical(values)) {
    list(value = call("IF", cell, 1, 0), check = call("OR", call("ISLOGICAL", cell), number))
  } else if (inherits(values, "Date")) {
    list(value = call("-", cell, 25569), check = number, unit = ", as a date")
  } else if (inherits(values, "POSIXt")) {
    seconds <- call("*", call("-", cell, 25569), 86400)
    # A fraction of a day misses a whole second by up to a microsecond.
    whole <- all(as.numeric(values) %% 1 == 0, na.rm = TRUE)
    value <- if (whole) call("ROUND", seconds, 5) else seconds
    list(value = value, check = number, unit = ", as a date and time in UTC")
  } else {
    unit <- if (inherits(values, "difftime")) paste(", in", units(values))
    list(value = cell, check = number, unit = unit)
  }
}

# The table of the `sheet`, once the model is on it. The results come last.
sheet_cells <- function(model, inputs, sheet) {
  found <- list()
  resolve <- function(expr) {
    replace_calls(expr, function(part) {
      if (is.name(part)) {
        inputs$values[[as.character(part)]][[1]]
      } else {
        switch(as.character(part[[1]]),
          .element = inputs$values[[as.character(part[[2]])]][[part[[3]]]],
          .term = found$terms[[part[[2]]]],
          .unit = found$units[[part[[2]]]],
          .blend = found$blend[[part[[2]]]]
        )
      }
    })
  }
  share <- function(expr, holds = "a step") keep_cell(sheet_formula(expr, sheet), sheet, holds)
  labels <- list(
    terms = paste("the term", encodeString(model$labels)),
    units = paste("hidden unit", seq_along(model$units)),
    blend = paste("step", seq_along(model$blend), "of the committee")
  )
  for (kind in names(labels)) {
    for (k in seq_along(model[[kind]])) {
      found[[kind]] <- c(found[[kind]], list(share(resolve(model[[kind]][[k]]), labels[[kind]][k])))
    }
  }
  outputs <- lapply(model$outputs, function(output) sheet_formula(resolve(output), sheet))
  results <- model$link$excel(outputs, share)
  checks <- c(inputs$checks, unique(sheet$checks))
  if (length(checks) > 0) {
    valid <- share(as.call(c(quote(AND), checks)), "whether the inputs are valid")
    results <- lapply(results, function(result) call("IF", valid, result, NaN))
  }
  results <- lapply(results, sheet_formula, sheet)
  classes <- encodeString(as.character(model$link$classes), quote = "\"")
  holds <- if (length(classes) > 0) paste("the probability of", classes) else "the prediction"
  for (k in seq_along(results)) {
    add_cell(write_expression(results[[k]], sheet$dialect), sheet, holds[k])
  }
  data.frame(
    cell = vapply(seq_along(sheet$holds), cell_name, ""), holds = sheet$holds,
    formula = sheet$formulas
  )
}
