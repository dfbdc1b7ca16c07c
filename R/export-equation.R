#' The fitted function as text
#'
#' Writes out what [predict()] computes, in the data's units, to use without levnet. For classes
#' and counts that is the probability or the mean.
#'
#' | language | text |
#' | --- | --- |
#' | `"R"` | One expression in the data's variables. |
#' | `"C"` | A C99 function. With several classes it fills an array of probabilities. |
#' | `"python"` | A function that needs no package. With several classes it returns a list. |
#' | `"latex"` | Equations for a math environment; they need `amsmath`. |
#' | `"excel"` | A formula for Excel or LibreOffice Calc, or a table of cells. |
#'
#' The C and Python functions take one row, with an argument for each variable, and a comment says
#' which is which. Text and factors are strings, dates and times the numbers that R holds, and a
#' matrix's row an array. A category that the fit never saw gives `NA` in R, `NAN` in C and a
#' `KeyError` in Python. An offset that was given as numbers, and not as a function of the data,
#' becomes one more variable, named `offset`.
#'
#' C and Python give R's limits, infinities and undefined values, as at a division by zero, the
#' logarithm of zero or a comparison with `NaN`. Where the language would give another value or
#' raise an error, a small helper function comes before the equation. `%%` and `%/%` follow R 4.2 on
#' x86-64, where `1 %/% 0.1` is 9; C matches that where its `long double` has 64 bits of precision.
#' `NA` is `NaN`, and every number is a double, so R's integer overflow and integer division by zero
#' have no counterpart.
#'
#' R can express any term, but needs your own functions to be defined. The other languages take
#' arithmetic, comparisons, the usual mathematical functions, `ifelse()`, `pmin()`, `pmax()`,
#' `is.na()`, `%in%`, `plogis()`, `pnorm()`, `dnorm()`, `factor()`, `scale()`, `poly()` of one
#' variable and the self-starting models. Any other term, such as a spline, is an error. In LaTeX,
#' square brackets are 1 where what they hold is true and otherwise 0, and mod and div are `%%` and
#' `%/%`.
#'
#' The equation of a fit with [na_impute()] is that of a complete row, and a message says so. It
#' fills no empty cell, and takes every indicator to be 0.
#'
#' @section Dynamic models:
#' A fit from [levdyn()] becomes a step function in R, C or Python. It takes the `state`, which is a
#' vector of past values, and the present value of each input. It gives the next state, whose first
#' element is the prediction. C writes that into a last argument, which may be the state itself. A
#' comment lists the elements, and the text's attribute `state` has their values at the end of the
#' training data. Calling it again and again is a free run. To use a measured response instead,
#' write it over the prediction.
#'
#' @section Differential equations and several responses:
#' These can be written in R or LaTeX, which has 4 digits by default. In R, several responses give a
#' call of `cbind()`. [differential()] equations give a function for `deSolve::ode()`, whose `parms`
#' is a list of any conditions and inputs. An input may be a function of time. The text's attribute
#' `initial` is an expression for the first state, and `events` has any doses in deSolve's form.
#'
#' @section Spreadsheets:
#' The formula reads the model's variables from `A2`, `B2` and so on, in their order in the model,
#' and its attribute `inputs` says which is which. Put it in a free cell of row 2 and fill it down.
#' It is in English notation, with English function names, commas between arguments and a decimal
#' point, so a spreadsheet in another language needs it translated. It needs Excel 2010 or later.
#'
#' With several classes, or where one formula would pass Excel's limits of 8,192 characters, 16,384
#' bytes and 64 levels of nesting, the result is a data frame with a row for each `cell`, what it
#' `holds` and its `formula`. The inputs come first and have an empty formula. The last cell is the
#' prediction, or the last cells are the probabilities of the classes.
#'
#' Categories are text, and their case matters. Logical values are `TRUE` and `FALSE`, dates and
#' times are the spreadsheet's own (in UTC, with 1970-01-01 as day 25569), and a matrix takes a cell
#' for each column. An unknown category, text in place of a number, or an empty cell gives `#N/A`,
#' unless the model provides for the empty cell with `is.na()` or a category `""`.
#'
#' A spreadsheet has no infinity. An infinite constant in the model is refused, and an infinite or
#' undefined step gives an error value, which `is.na()` takes as missing. Logistic curves and the
#' probabilities of classes still reach 0 and 1, and a curve such as `top / (1 + half / dose)` keeps
#' its value at a dose of 0. A spreadsheet also takes numbers that share 15
#' digits as equal, so a comparison, `floor()`, `%%` or `%/%` can differ from R's that close to a
#' step: `1 %/% 0.1` is 10. Excel reads 15 digits of a number, so where the fit needs more, numbers
#' are written as sums of two.
#'
#' @param fit A fit or a [committee()].
#' @param language See above.
#' @param name The name of the C or Python function. One that the language or its standard library
#'   takes, such as `y1` in C, is an error.
#' @param digits The significant digits of the numbers. By default, code has all of them, and LaTeX
#'   has the fewest, from 4, that move no training row by more than 0.1 residual standard
#'   deviations. For classes and counts, that is the change in the row's deviance residual. If the
#'   digits that you give move a row by more than 0.5, a warning of class `levnet_warning_rounding`
#'   says how many are enough.
#' @return A string, for [cat()] or [writeLines()]. For `"excel"` it can be a data frame of cells.
#' @examples
#' set.seed(1)
#' fit <- levnet(dist ~ speed, cars, size = 1)
#' equation <- export_equation(fit)
#' eval(str2lang(equation), list(speed = 10))
#' cat(export_equation(fit, "python"))
#' export_equation(fit, "excel")
#' @export
export_equation <- function(fit, language = c("R", "C", "python", "latex", "excel"),
                            name = "predict", digits = NULL) {
  fit <- if (is_dynamic(fit)) open_dynamic(fit) else open_fit(fit)
  languages <- c("R", "C", "python", "latex", "excel")
  any_case <- match(tolower(if (rlang::is_string(language)) language), tolower(languages))
  language <- if (isTRUE(any_case > 0)) languages[any_case] else check_choice(language, languages)
  check_function_name(name, language)
  digits <- if (!is.null(digits)) check_count(digits, highest = 17)
  if (is_dynamic(fit)) {
    return(export_step(fit, language, name, digits))
  }
  note_population(fit)
  if (is_system(fit)) {
    return(export_system(fit, language, digits))
  }
  model <- for_complete_rows(model_equation(fit), fit)
  model$link <- link_code(likelihood_of(fit))
  model <- if (language == "R") model else lower_model(model, language)
  digits <- choose_digits(digits, model, fit, language)
  note_complete_rows(fit)
  switch(language,
    R = write_r(model, digits),
    C = write_c(model, name, digits),
    python = write_python(model, name, digits),
    latex = write_latex(model, response_name(fit), digits),
    excel = write_excel(model, fit, digits)
  )
}

note_population <- function(fit) {
  if (is_dependent(fit)) {
    levnet_inform("population", paste(
      "The equation is the population's, as for a new group or a distant time. It leaves out the",
      "effects that predict() adds for known groups and recent residuals."
    ))
  }
}

lower_model <- function(model, language) {
  model$terms <- Map(function(term, label) {
    refuse <- function(fault) {
      levnet_abort("unsupported", c(
        "The term {.code {label}} cannot be written in {language}: it uses {fault$what}.",
        i = "Compute it as a column of the data and fit again, or export to R."
      ))
    }
    withCallingHandlers(lower(term, model$variables, model$env), levnet_inexpressible = refuse)
  }, model$terms, model$labels)
  # The terms now use only R's functions, and take times as numbers.
  model$env <- baseenv()
  model$values <- lapply(model$variables, function(x) if (is_time(x)) as.numeric(x) else x)
  model
}

# The expressions in the language, by `write`, with the ones that others use given a name each.
# `name` is a function of a letter and a number. Returns the named `steps` and the
# `outputs`.
in_steps <- function(model, write, name) {
  computed <- vapply(model$terms, is.call, NA) & !identical(model$outputs, list(quote(.term(1))))
  names <- list(
    term = vapply(cumsum(computed), name, "", letter = "t"),
    unit = vapply(seq_along(model$units), name, "", letter = "h"),
    blend = vapply(seq_along(model$blend), name, "", letter = "m")
  )
  resolve <- function(expr) {
    replace_calls(expr, function(call) {
      if (rlang::is_call(call, ".unit")) {
        call(".text", names$unit[call[[2]]])
      } else if (rlang::is_call(call, ".blend")) {
        call(".text", names$blend[call[[2]]])
      } else if (rlang::is_call(call, ".term")) {
        if (computed[call[[2]]]) call(".text", names$term[call[[2]]]) else model$terms[[call[[2]]]]
      }
    })
  }
  written <- function(exprs) vapply(exprs, function(expr) write(resolve(expr)), "")
  # A weight of 0 leaves a step unused, of which a compiler would warn.
  last <- steps_used(c(model$blend, model$outputs), ".unit")
  units <- sort(union(last, steps_used(model$units[last], ".unit")))
  terms <- seq_along(computed) %in% steps_used(c(model$units[units], model$blend, model$outputs))
  steps <- written(c(model$terms[computed & terms], model$units[units], model$blend))
  names(steps) <- c(names$term[computed & terms], names$unit[units], names$blend)
  list(steps = steps, outputs = written(model$outputs))
}
