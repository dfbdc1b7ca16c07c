# A lowered expression as text, in a dialect: a list of functions that write a `variable`, a
# `number`, a `string`, a `call` of written arguments and a `lookup`, with the `operators` that the
# dialect writes between their operands, and its `brackets`.

precedence <- function(expr, dialect) {
  if (is.numeric(expr)) {
    return(if (expr < 0 || grepl("times", dialect$number(expr))) 1.5 else Inf)
  }
  name <- if (is.call(expr)) as.character(expr[[1]]) else ""
  if (name == ".sum" || (name %in% c("+", "-") && length(expr) == 2)) {
    1
  } else if (name %in% names(dialect$operators)) {
    if (name %in% c("*", "/")) 2 else 1
  } else {
    Inf
  }
}

write_expression <- function(expr, dialect) {
  # In brackets, unless it binds more tightly than `level`.
  operand <- function(part, level) {
    text <- write_expression(part, dialect)
    if (precedence(part, dialect) > level) {
      text
    } else {
      paste0(dialect$brackets[1], text, dialect$brackets[2])
    }
  }
  if (!is.call(expr)) {
    write <- if (is.name(expr)) "variable" else if (is.character(expr)) "string" else "number"
    return(dialect[[write]](expr))
  }
  name <- as.character(expr[[1]])
  parts <- as.list(expr)[-1]
  if (name == ".text") {
    parts[[1]]
  } else if (name == ".element") {
    dialect$element(dialect$variable(parts[[1]]), parts[[2]])
  } else if (name == ".lookup") {
    keys <- vapply(parts[[2]], write_expression, "", dialect, USE.NAMES = FALSE)
    dialect$lookup(operand(parts[[1]], 1), keys, parts[[3]], is.character(parts[[2]]))
  } else if (name == ".sum") {
    texts <- vapply(
      parts[-1],
      function(part) if (identical(part, 1)) "" else operand(part, 1.5),
      ""
    )
    write_sum(parts[[1]], texts, dialect$number, dialect$times)
  } else if (name %in% c("+", "-") && length(parts) == 1) {
    paste0(name, operand(parts[[1]], 2))
  } else if (name %in% names(dialect$operators)) {
    level <- precedence(expr, dialect)
    paste0(
      operand(parts[[1]], level - 0.75),
      dialect$operators[[name]],
      operand(parts[[2]], max(level, 1.5))
    )
  } else {
    texts <- vapply(parts, write_expression, "", dialect)
    if (name == "^" && isTRUE(dialect$superscripts)) {
      texts[1] <- operand(parts[[1]], if (is.call(parts[[1]])) Inf else 3)
    }
    dialect$call(name, texts, any(vapply(parts, is.character, NA)))
  }
}

# An empty text stands for the constant.
write_sum <- function(weights, texts, number, times) {
  sizes <- vapply(abs(weights), number, "")
  products <- ifelse(
    texts == "",
    sizes,
    ifelse(abs(weights) == 1, texts, paste0(sizes, times, texts))
  )
  signs <- ifelse(weights < 0, " - ", " + ")
  signs[1] <- if (weights[1] < 0) "-" else ""
  paste0(signs, products, collapse = "")
}

# The fewest digits, up to `digits`, that read back as the same number.
write_number <- function(value, digits) {
  text <- sprintf("%.*g", min(digits, 15), value)
  if (isTRUE(as.numeric(text) == value)) text else sprintf("%.*g", digits, value)
}
