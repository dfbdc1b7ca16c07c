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
    "\"",
    paste(ifelse(plain, intToUtf8(codes, multiple = TRUE), escapes), collapse = ""),
    "\""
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
    function(number, kind) local(paste0(if (kind == "term") "t" else "h", number))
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
  classes <- if (length(model$levels) == 2) model$levels[2] else model$levels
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
    .atan2 = "atan2"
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
    text,
    "const char *",
    ifelse(vapply(variables, is.matrix, NA), "const double *", "double ")
  )
  several <- model$link == "multinomial"
  local <- lapply(setNames(nm = c("link", "p", "top", "total", "k")), parts$local)
  each_class <- function(statement) {
    sprintf(
      "for (int %1$s = 0; %1$s < %2$d; ++%1$s) %3$s", local$k, length(model$levels), statement
    )
  }
  cell <- function(array) sprintf("%s[%s]", array, local$k)
  ending <- switch(model$link,
    gaussian = sprintf("return %s;", parts$outputs),
    poisson = sprintf("return exp(%s);", parts$outputs),
    binomial = sprintf("return 1.0 / (1.0 + exp(-(%s)));", parts$outputs),
    multinomial = c(
      sprintf("const double %s[] = {0.0, %s};", local$link, toString(parts$outputs)),
      sprintf("double %s = 0.0, %s = 0.0;", local$top, local$total),
      each_class(sprintf("%1$s = fmax(%1$s, %2$s);", local$top, cell(local$link))),
      each_class(sprintf(
        "%s += %s = exp(%s - %s);", local$total, cell(local$p), cell(local$link), local$top
      )),
      each_class(sprintf("%s /= %s;", cell(local$p), local$total))
    )
  )
  arguments <- c(paste0(types, parts$arguments), if (several) paste0("double *", local$p))
  paste0(collapse = "", c(
    "#include <math.h>", if (any(text)) "#include <string.h>", "",
    sprintf("/* %s */", describe_arguments(parts$arguments, variables, model, "C")),
    paste(
      if (several) "void" else "double",
      call_text(name, if (length(arguments) > 0) arguments else "void"),
      "{"
    ),
    paste0("  ", c(sprintf("const double %s = %s;", names(parts$steps), parts$steps), ending)),
    "}"
  ), "\n")
}

python_dialect <- function(digits) {
  renamed <- c(
    `^` = "math.pow", abs = "abs", ceiling = "math.ceil", round = "round", .erfc = "math.erfc",
    .atan2 = "math.atan2"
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
  link <- parts$local("link")
  odds <- parts$local("odds")
  # Python's exp() raises an error where C's overflows, so its argument is kept below 0.
  ending <- switch(model$link,
    gaussian = paste("return", parts$outputs),
    poisson = sprintf("return math.exp(%s)", parts$outputs),
    binomial = c(
      paste(link, "=", parts$outputs),
      sprintf("return math.exp(min(%1$s, 0.0)) / (1.0 + math.exp(-abs(%1$s)))", link)
    ),
    multinomial = c(
      sprintf("%s = [0.0, %s]", link, toString(parts$outputs)),
      sprintf("%s = [math.exp(value - max(%2$s)) for value in %2$s]", odds, link),
      sprintf("return [value / sum(%1$s) for value in %1$s]", odds)
    )
  )
  paste0(collapse = "", c(
    "import math", "", "",
    sprintf("# %s", describe_arguments(parts$arguments, variables, model, "python")),
    paste0("def ", call_text(name, parts$arguments), ":"),
    paste0("    ", c(sprintf("%s = %s", names(parts$steps), parts$steps), ending))
  ), "\n")
}
