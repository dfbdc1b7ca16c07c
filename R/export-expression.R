# A lowered expression as text, in a dialect: a list of functions that write a `variable`, a
# `number`, a `string`, a `call` of written arguments and a `lookup`, with the `operators` that the
# dialect writes between their operands, and its `brackets`.

# How tightly an expression holds together.
binding <- c(sum = 1, signed = 2, product = 3, whole = 4)

precedence <- function(expr, dialect) {
  name <- if (is.call(expr)) as.character(expr[[1]]) else ""
  kind <- if (is.numeric(expr)) {
    # LaTeX writes a power of ten as a product.
    if (grepl("^-|times", dialect$number(expr))) "signed" else "whole"
  } else if (name == ".text" && length(expr) == 3) {
    # Written text may say how tightly it holds.
    expr[[3]]
  } else if (name %in% c(".sum", "+", "-")) {
    "sum"
  } else if (name %in% names(dialect$operators)) {
    "product"
  } else {
    "whole"
  }
  binding[[kind]]
}

write_expression <- function(expr, dialect) {
  # In brackets, unless it binds more tightly than `level`.
  operand <- function(part, level) {
    text <- write_expression(part, dialect)
    bare <- is.null(level) || precedence(part, dialect) > binding[[level]]
    if (bare) text else paste0(dialect$brackets[1], text, dialect$brackets[2])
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
  } else if (name == ".helper") {
    call_text(parts[[1]], vapply(parts[-1], write_expression, "", dialect))
  } else if (name == ".is") {
    texts <- c(operand(parts[[1]], NULL), write_key(parts[[2]], dialect))
    dialect$call(name, texts, is.character(parts[[2]]))
  } else if (name == ".lookup") {
    keys <- vapply(parts[[2]], write_key, "", dialect, USE.NAMES = FALSE)
    key <- operand(parts[[1]], "sum")
    dialect$lookup(key, keys, parts[[3]], is.character(parts[[2]]), dialect$number)
  } else if (name == ".sum") {
    texts <- vapply(
      parts[-1], function(part) if (identical(part, 1)) "" else operand(part, "signed"), ""
    )
    write_sum(parts[[1]], texts, dialect$number, dialect$times)
  } else if (name %in% c("+", "-") && length(parts) == 1) {
    paste0(name, operand(parts[[1]], "product"))
  } else if (name %in% names(dialect$operators)) {
    is_sum <- name %in% c("+", "-")
    paste0(
      operand(parts[[1]], if (!is_sum) "sum"), dialect$operators[[name]],
      operand(parts[[2]], if (is_sum) "signed" else "product")
    )
  } else {
    texts <- vapply(parts, write_expression, "", dialect)
    if (name == "^" && isTRUE(dialect$superscripts)) {
      texts[1] <- operand(parts[[1]], if (is.call(parts[[1]])) "whole" else "product")
    }
    dialect$call(name, texts, FALSE)
  }
}

write_key <- function(key, dialect) {
  if (is.character(key)) dialect$string(key) else dialect$number(key, 17)
}

# An empty text stands for the constant. A parser nests a sum as deep as it is long, and gives up
# at a few thousand, so a longer one than `most` goes in bracketed parts.
write_sum <- function(weights, texts, number, times, most = 500) {
  if (length(weights) > most) {
    parts <- vapply(in_batches(seq_along(weights), most), function(part) {
      write_sum(weights[part], texts[part], number, times)
    }, "")
    return(paste0("(", parts, ")", collapse = " + "))
  }
  sizes <- vapply(abs(weights), number, "")
  products <- ifelse(
    texts == "", sizes, ifelse(abs(weights) == 1, texts, paste0(sizes, times, texts))
  )
  signs <- ifelse(weights < 0, " - ", " + ")
  signs[1] <- if (weights[1] < 0) "-" else ""
  paste0(signs, products, collapse = "")
}

# The fewest digits, up to `digits`, that read back as the same number. `not_finite` spells infinity
# and an undefined value.
write_number <- function(value, digits, not_finite = c("Inf", "NaN")) {
  if (!is.finite(value)) {
    return(if (is.na(value)) not_finite[2] else paste0(if (value < 0) "-", not_finite[1]))
  }
  text <- sprintf("%.*g", min(digits, 15), value)
  if (isTRUE(as.numeric(text) == value)) text else sprintf("%.*g", digits, value)
}
