# The equation as a function in C or Python.

reserved_words <- c(
  "auto", "break", "case", "char", "const", "continue", "default", "do", "double", "else", "enum",
  "extern", "float", "for", "goto", "if", "inline", "int", "long", "register", "restrict", "return",
  "short", "signed", "sizeof", "static", "struct", "switch", "typedef", "union", "unsigned", "void",
  "volatile", "while", "alignas", "alignof", "asm", "bool", "constexpr", "false", "nullptr",
  "static_assert", "thread_local", "true", "typeof", "typeof_unqual", "linux", "unix", "i386",
  "errno", "math_errhandling", "strcmp", "pow", "fabs", "fmin", "fmax", "ceil", "rint", "tgamma",
  "erfc", "atan2", "False", "None", "True", "and", "as", "assert", "async", "await", "class", "def",
  "del", "elif", "except", "finally", "from", "global", "import", "in", "is", "lambda", "nonlocal",
  "not", "or", "pass", "raise", "try", "with", "yield", "math", "min", "max", "sum"
)

# Distinct names that both languages accept, and that hide nothing that the code uses.
identifiers <- function(names) {
  names <- gsub("^_+|_+$", "", gsub("[^A-Za-z0-9]+", "_", names, useBytes = TRUE))
  names <- sub("^([0-9]|$)", "v\\1", names)
  macros <- "^(M_|FP_|MATH_|HUGE|S?NAN|NULL$|INFINITY$|MAXFLOAT$)"
  taken <- names %in% c(reserved_words, native_functions) | grepl(macros, names)
  make.unique(paste0(ifelse(taken, "v_", ""), names), sep = "_")
}

# Anything that could end a string or a comment is escaped: bytes for C, and characters for Python.
quote_code <- function(text, language) {
  text <- enc2utf8(text)
  codes <- if (language == "C") as.integer(charToRaw(text)) else utf8ToInt(text)
  plain <- codes %in% setdiff(32:126, utf8ToInt("\"\\?*"))
  escapes <- sprintf(if (language == "C") "\\%03o" else "\\U%08x", codes)
  paste0(
    "\"", paste(ifelse(plain, intToUtf8(codes, multiple = TRUE), escapes), collapse = ""), "\""
  )
}

# The arguments' names, the written `steps` and `outputs`, and `local`, which finds a free name.
code_parts <- function(model, variables, dialect, digits) {
  arguments <- setNames(identifiers(names(variables)), names(variables))
  local <- function(name) utils::tail(make.unique(c(arguments, name), sep = "_"), 1)
  dialect <- c(dialect, list(
    variable = function(symbol) arguments[[as.character(symbol)]],
    element = function(array, j) paste0(array, "[", j - 1, "]"),
    number = function(value) write_double(value, digits),
    operators = c(`+` = " + ", `-` = " - ", `*` = " * ", `/` = " / "),
    times = " * ", brackets = c("(", ")")
  ))
  parts <- in_steps(
    model, function(expr) write_expression(expr, dialect),
    function(number, letter) local(paste0(letter, number))
  )
  c(parts, list(arguments = unname(arguments), local = function(name) unname(local(name))))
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
    if (length(classes) > 0) paste("Gives the probability of", toString(quoted(classes)))
  )
}

write_double <- function(value, digits) sub("^(-?[0-9]+)$", "\\1.0", write_number(value, digits))

call_text <- function(name, arguments) paste0(name, "(", toString(arguments), ")")

c_dialect <- function(digits) {
  renamed <- c(
    `^` = "pow", abs = "fabs", ceiling = "ceil", round = "rint", gamma = "tgamma", .erfc = "erfc",
    .atan2 = "atan2", pmin = "fmin", pmax = "fmax"
  )
  equal <- function(a, b, text) {
    if (text) sprintf("strcmp(%s, %s) == 0", a, b) else paste(a, "==", b)
  }
  list(
    string = function(text) quote_code(text, "C"),
    lookup = function(key, keys, values, text) {
      cases <- paste0(
        equal(key, keys, text), " ? ", vapply(values, write_double, "", digits), " : "
      )
      paste0("(", paste(cases, collapse = ""), "NAN)")
    },
    call = function(name, x, text) {
      switch(name,
        `==` = paste0("(", equal(x[1], x[2], text), ")"),
        `<` = , `<=` = , `>` = , `>=` = , `!=` = sprintf("(%s %s %s)", x[1], name, x[2]),
        `&` = , `|` = sprintf("(%s != 0 %s %s != 0)", x[1], strrep(name, 2), x[2]),
        `!` = sprintf("(%s == 0)", x),
        .choose = sprintf("(%s != 0 ? %s : %s)", x[1], x[2], x[3]),
        call_text(if (name %in% names(renamed)) renamed[[name]] else name, x)
      )
    }
  )
}

write_c <- function(model, variables, name, digits) {
  parts <- code_parts(model, variables, c_dialect(digits), digits)
  text <- vapply(variables, is_text, NA)
  types <- ifelse(
    text, "const char *", ifelse(vapply(variables, is.matrix, NA), "const double *", "double ")
  )
  array <- if (!is.null(model$link$array)) paste0("double *", parts$local(model$link$array))
  arguments <- c(if (length(types) > 0) paste0(types, parts$arguments), array)
  ending <- model$link$C(parts$outputs, parts$local)
  paste0(collapse = "", c(
    "#include <math.h>", if (any(text)) "#include <string.h>", "",
    sprintf("/* %s */", describe_arguments(parts$arguments, variables, model, "C")),
    paste(if (is.null(array)) "double" else "void", call_text(name, arguments %||% "void"), "{"),
    paste0("  ", c(sprintf("const double %s = %s;", names(parts$steps), parts$steps), ending)),
    "}"
  ), "\n")
}

python_dialect <- function(digits) {
  renamed <- c(
    `^` = "math.pow", abs = "abs", ceiling = "math.ceil", round = "round", .erfc = "math.erfc",
    .atan2 = "math.atan2", pmin = "min", pmax = "max"
  )
  list(
    string = function(text) quote_code(text, "python"),
    lookup = function(key, keys, values, text) {
      paste0(
        "{", toString(paste0(keys, ": ", vapply(values, write_double, "", digits))), "}[", key, "]"
      )
    },
    call = function(name, x, text) {
      switch(name,
        `==` = , `<` = , `<=` = , `>` = , `>=` = , `!=` = sprintf("(%s %s %s)", x[1], name, x[2]),
        `&` = , `|` = sprintf("(%s != 0 %s %s != 0)", x[1], if (name == "&") "and" else "or", x[2]),
        `!` = sprintf("(not %s)", x),
        .choose = sprintf("(%s if %s else %s)", x[2], x[1], x[3]),
        call_text(if (name %in% names(renamed)) renamed[[name]] else paste0("math.", name), x)
      )
    }
  )
}

write_python <- function(model, variables, name, digits) {
  parts <- code_parts(model, variables, python_dialect(digits), digits)
  ending <- model$link$python(parts$outputs, parts$local)
  paste0(collapse = "", c(
    "import math", "", "",
    sprintf("# %s", describe_arguments(parts$arguments, variables, model, "python")),
    paste0("def ", call_text(name, parts$arguments), ":"),
    paste0("    ", c(sprintf("%s = %s", names(parts$steps), parts$steps), ending))
  ), "\n")
}
