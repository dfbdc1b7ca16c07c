# The lowered operations in the functions that both Excel and LibreOffice have.

sheet_functions <- c(
  exp = "EXP", log = "LN", log10 = "LOG10", sqrt = "SQRT", abs = "ABS", floor = "INT",
  trunc = "TRUNC", sign = "SIGN", sin = "SIN", cos = "COS", tan = "TAN", asin = "ASIN",
  acos = "ACOS", atan = "ATAN", sinh = "SINH", cosh = "COSH", tanh = "TANH", asinh = "ASINH",
  acosh = "ACOSH", atanh = "ATANH", .erfc = "ERFC", .min = "MIN", pmin = "MIN",
  .max = "MAX", pmax = "MAX", .mod = "MOD", .choose = "IF"
)

# The operations that have no function of the same meaning. NaN is written as an error value.
sheet_rules <- alist(
  `!` = function(x) x == 0,
  # As in R, one side can decide when the other is missing.
  `&` = function(a, b) IF(IFERROR(a, 1), IF(b, a != 0, 0), 0),
  `|` = function(a, b) IF(IFERROR(a, 0), 1, IF(b, 1, a != 0)),
  is.na = function(x) IF(ISERROR(x), 1, 0),
  # A spreadsheet has odd roots of negative numbers, and Excel has no 0^0.
  `^` = function(x, y) IF(y, IF(AND(x < 0, y != INT(y)), NaN, POWER(x, y)), 1),
  # LibreOffice's POWER() is an error where it underflows.
  .growth = function(base, x) IF(x * LN(base) < -700, 0, POWER(base, x)),
  log2 = function(x) LOG(x, 2),
  log1p = function(x) IF(ABS(x) < 1e-4, x * (1 - x * (0.5 - x / 3)), LN(1 + x)),
  expm1 = function(x) IF(ABS(x) < 1e-4, x * (1 + x * (0.5 + x / 6)), EXP(x) - 1),
  # GAMMA() has another name in Excel's files, and GAMMALN() takes no negative number.
  gamma = function(x) EXP(lgamma(x)) * IF(x > 0, 1, SIGN(sinpi(x))),
  lgamma = function(x) IF(x > 0, GAMMALN(x), LN(PI() / ABS(sinpi(x))) - GAMMALN(1 - x)),
  sinpi = function(x) IF(MOD(x, 1), SIN(PI() * x), 0),
  cospi = function(x) sinpi(x + 0.5),
  .atan2 = function(y, x) IF(OR(x, y), ATAN2(x, y), 0),
  ceiling = function(x) -INT(-x),
  .div = function(x, y) INT(x / y),
  # ROUND() takes a tie away from 0, and R takes it to the even number.
  round = function(x) IF(MOD(x, 1) == 0.5, 2 * ROUND(x / 2, 0), ROUND(x, 0)),
  .round_to = function(x, digits) SIGN(x) * .round_size(ABS(x), POWER(10, digits)),
  .round_size = function(x, scale) .nearer(x, INT(x * scale), scale, 0.4999 / scale),
  # A spreadsheet takes numbers that share 15 digits for equal, so both distances lose `most` first.
  .nearer = function(x, below, scale, most) {
    (below + .rounds_up((x - below / scale - most) - ((below + 1) / scale - x - most), below)) /
      scale
  },
  .rounds_up = function(lean, below) IF(lean, lean > 0, MOD(below, 2)),
  .positive = function(x) IF(x > 0, x, NaN),
  .z_score = function(gap, sd) gap / .positive(sd),
  .log1pexp = function(x) MAX(x, 0) + log1p(EXP(-ABS(x))),
  .log_pnorm = function(z) {
    IF(z > -35, LN(ERFC(-z / SQRT(2)) / 2), .log_dnorm(z, 0, 1) + LN(.mills(1 / (z * z)) / -z))
  },
  .mills = function(u) 1 - u * (1 - u * (3 - u * (15 - u * 105))),
  .log_dnorm = function(x, mean, sd) -POWER((x - mean) / sd, 2) / 2 - LN(sd * SQRT(2 * PI()))
)

# The operation `name` of written `parts` in plainer ones, or NULL if the dialect can write it.
sheet_operation <- function(name, parts) {
  if (name == "^" && is_number(parts[[2]]) && parts[[2]] != 0 && parts[[2]] %% 1 == 0) {
    as.call(c(quote(POWER), parts))
  } else if (name == "^" && is_number(parts[[1]]) && parts[[1]] > 0) {
    as.call(c(quote(.growth), parts))
  } else if (name %in% names(sheet_rules)) {
    rule <- eval(sheet_rules[[name]])
    body <- if (rlang::is_call(body(rule), "{")) body(rule)[[2]] else body(rule)
    do.call(substitute, list(body, setNames(parts, names(formals(rule)))))
  }
}

# Where a function takes a condition, a comparison need not become a number first.
bare_conditions <- function(call, parts) {
  conditions <- switch(as.character(call[[1]]), IF = , .choose = 1, AND = , OR = seq_along(parts))
  for (k in conditions) {
    if (rlang::is_call(call[[k + 1]], c(comparisons, ".is"))) {
      parts[[k]] <- written(sub("^IF\\((.*), 1, 0\\)$", "\\1", parts[[k]][[2]]))
    }
  }
  parts
}

# EXP() is an error where R's is infinite. In a / (b + exp(x)) and exp(-exp(x)), R's value is then
# 0, and a bound on x gives the same.
without_overflow <- function(call) {
  bounded <- function(part) {
    if (rlang::is_call(part, "exp")) call("EXP", call("MIN", part[[2]], 709)) else part
  }
  last <- length(call)
  is_sum_below <- rlang::is_call(call, "/") && rlang::is_call(call[[3]], "+", n = 2)
  if (is_sum_below || rlang::is_call(call, "exp") && rlang::is_call(call[[2]], "-", n = 1)) {
    call[[last]] <- as.call(lapply(call[[last]], bounded))
  }
  call
}

# There is no ^ among the operators: a spreadsheet's -x^2 and x^y^z are not R's.
sheet_dialect <- function(digits) {
  signs <- c(`<` = "<", `<=` = "<=", `>` = ">", `>=` = ">=", `==` = "=", `!=` = "<>", .is = "=")
  list(
    number = function(value, shown = digits) sheet_number(value, shown), string = sheet_string,
    operators = c(`+` = " + ", `-` = " - ", `*` = "*", `/` = "/"), times = "*",
    brackets = c("(", ")"),
    call = function(name, x, text) {
      if (name %in% names(signs)) {
        # = ignores the case of text. A test gives a number, since TRUE is not 1 in Excel.
        test <- if (text) call_text("EXACT", x) else paste(x[1], signs[[name]], x[2])
        call_text("IF", c(test, 1, 0))
      } else {
        call_text(if (name %in% names(sheet_functions)) sheet_functions[[name]] else name, x)
      }
    }
  )
}

# Excel drops a number's digits after the 15th, so the rest are added to it.
sheet_number <- function(value, digits) {
  if (is.na(value)) {
    return("NA()")
  }
  if (abs(value) >= 1e308) {
    refuse_sheet("it uses an infinite number")
  }
  literal <- function(x) {
    if (abs(x) < 1e-307) "0" else toupper(write_number(x, min(digits, 15)))
  }
  first <- literal(value)
  rest <- if (digits > 15) signif(value - as.numeric(first), 3) else 0
  if (literal(rest) == "0") {
    return(first)
  }
  paste0("(", first, if (rest < 0) " - " else " + ", literal(abs(rest)), ")")
}

# A literal holds 255 characters of UTF-16, and a line break or a tab would end a pasted cell.
sheet_string <- function(text) {
  pattern <- "[\\x01-\\x1f]|[^\\x01-\\x1f]{1,127}"
  pieces <- regmatches(text, gregexpr(pattern, text, perl = TRUE))[[1]]
  literals <- vapply(pieces, function(piece) {
    code <- utf8ToInt(piece)[1]
    if (code < 32) call_text("CHAR", code) else paste0("\"", gsub("\"", "\"\"", piece), "\"")
  }, "")
  if (nzchar(text)) paste(literals, collapse = " & ") else "\"\""
}
