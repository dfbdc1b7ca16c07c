# The equation as a function in C or Python.

# The arguments' names, the written `steps` and `outputs`, and `local`, which finds a free name.
code_parts <- function(model, dialect, digits) {
  variables <- model$variables
  arguments <- setNames(identifiers(names(variables)), names(variables))
  local <- function(name) free_name(name, arguments)
  dialect <- c(dialect, list(
    variable = function(symbol) arguments[[as.character(symbol)]],
    element = function(array, j) paste0(array, "[", j - 1, "]"),
    number = function(value, shown = digits) write_double(value, shown, dialect$not_finite),
    operators = c(`+` = " + ", `-` = " - ", `*` = " * ", `/` = " / "),
    times = " * ", brackets = c("(", ")")
  ))
  parts <- in_steps(
    model, function(expr) write_expression(expr, dialect),
    function(number, letter) local(paste0(letter, number))
  )
  c(parts, list(arguments = unname(arguments), local = local))
}

describe_arguments <- function(arguments, variables, model, language) {
  units <- vapply(variables, function(values) {
    if (is.matrix(values)) {
      paste(", a row of", ncol(values))
    } else if (inherits(values, "difftime")) {
      paste(", in", units(values))
    } else if (inherits(values, c("Date", "POSIXt"))) {
      paste(", in", if (inherits(values, "Date")) "days" else "seconds", "since 1970-01-01 UTC")
    } else {
      ""
    }
  }, "")
  quoted <- function(texts) vapply(texts, quote_code, "", language)
  classes <- model$link$classes
  c(
    sprintf("%s: the variable %s%s", arguments, quoted(names(variables)), units),
    if (isTRUE(model[["complete"]])) "Every input needs a value: unlike the fit, this fills none",
    if (length(classes) > 0) paste("Gives the probability of", toString(quoted(classes)))
  )
}

write_double <- function(value, digits, not_finite) {
  sub("^(-?[0-9]+)$", "\\1.0", write_number(value, digits, not_finite))
}

call_text <- function(name, arguments) paste0(name, "(", toString(arguments), ")")

# A test gives a double, so that no arithmetic is in integers.
c_dialect <- function() {
  renamed <- c(
    `^` = "pow", abs = "fabs", ceiling = "ceil", round = "rint", .erfc = "erfc", .atan2 = "atan2",
    pmin = "fmin", pmax = "fmax"
  )
  equal <- function(a, b, text) {
    if (text) sprintf("strcmp(%s, %s) == 0", a, b) else paste(a, "==", b)
  }
  list(
    string = function(text) quote_code(text, "C"), not_finite = c("INFINITY", "NAN"),
    lookup = function(key, keys, values, text, number) {
      cases <- paste0(equal(key, keys, text), " ? ", vapply(values, number, ""), " : ")
      paste0("(", paste(cases, collapse = ""), "NAN)")
    },
    call = function(name, x, text) {
      switch(name,
        .is = sprintf("(%s ? 1.0 : 0.0)", equal(x[1], x[2], text)),
        is.na = sprintf("(isnan(%s) ? 1.0 : 0.0)", x),
        call_text(if (name %in% names(renamed)) renamed[[name]] else name, x)
      )
    }
  )
}

write_c <- function(model, name, digits) {
  variables <- model$variables
  # Helpers carry the function's name, so that several equations can share a file.
  rename <- function(helper) free_name(paste0(name, "_", helper), identifiers(names(variables)))
  model <- with_helpers(model, c_helpers(), "C", rename)
  helpers <- Map(names(model$helpers), model$helpers, f = function(helper, lines) {
    arguments <- gsub("(\\w+)", "double \\1", lines[1])
    c(sprintf("static double %s(%s) {", helper, arguments), paste0("  ", lines[-1]), "}", "")
  })
  parts <- code_parts(model, c_dialect(), digits)
  text <- vapply(variables, is_text, NA)
  types <- ifelse(
    text, "const char *", ifelse(vapply(variables, is.matrix, NA), "const double *", "double ")
  )
  array <- if (!is.null(model$link$array)) paste0("double *", parts$local(model$link$array))
  arguments <- c(if (length(types) > 0) paste0(types, parts$arguments), array)
  ending <- model$link$C(parts$outputs, parts$local)
  paste0(collapse = "", c(
    "#include <math.h>", if (any(text)) "#include <string.h>", "", unlist(helpers),
    sprintf("/* %s */", describe_arguments(parts$arguments, variables, model, "C")),
    paste(if (is.null(array)) "double" else "void", call_text(name, arguments %||% "void"), "{"),
    paste0("  ", c(sprintf("const double %s = %s;", names(parts$steps), parts$steps), ending)),
    "}"
  ), "\n")
}

python_dialect <- function() {
  renamed <- c(abs = "abs", .erfc = "math.erfc", .atan2 = "math.atan2", pmin = "min", pmax = "max")
  list(
    string = function(text) quote_code(text, "python"), not_finite = c("math.inf", "math.nan"),
    lookup = function(key, keys, values, text, number) {
      table <- paste0("{", toString(paste0(keys, ": ", vapply(values, number, ""))), "}")
      if (text) paste0(table, "[", key, "]") else call_text("_lookup", c(table, key))
    },
    call = function(name, x, text) {
      switch(name,
        .is = sprintf("float(%s == %s)", x[1], x[2]),
        is.na = sprintf("float(math.isnan(%s))", x),
        call_text(if (name %in% names(renamed)) renamed[[name]] else paste0("math.", name), x)
      )
    }
  )
}

write_python <- function(model, name, digits) {
  variables <- model$variables
  # No name of the user's starts with an underscore.
  model <- with_helpers(model, python_helpers(), "python", function(helper) paste0("_", helper))
  helpers <- Map(names(model$helpers), model$helpers, f = function(helper, lines) {
    c(sprintf("def %s(%s):", helper, lines[1]), paste0("    ", lines[-1]), "", "")
  })
  parts <- code_parts(model, python_dialect(), digits)
  ending <- model$link$python(parts$outputs, parts$local)
  paste0(collapse = "", c(
    "import math", if ("_extended" %in% names(helpers)) "from fractions import Fraction", "", "",
    unlist(helpers),
    sprintf("# %s", describe_arguments(parts$arguments, variables, model, "python")),
    paste0("def ", call_text(name, parts$arguments), ":"),
    paste0("    ", c(sprintf("%s = %s", names(parts$steps), parts$steps), ending))
  ), "\n")
}
