# The equation as one R expression.

write_r <- function(model, digits) {
  number <- function(value) write_number(value, digits)
  terms <- vapply(model$terms, function(term) {
    text <- deparse_term(term, digits)
    operator <- is.call(term) && is.name(term[[1]]) && !grepl("^[[:alpha:].[]", term[[1]])
    alone <- identical(model$outputs, list(quote(.term(1))))
    if (operator && !alone) paste0("(", text, ")") else text
  }, "")
  write <- function(expr) {
    if (!is.call(expr)) {
      return(if (identical(expr, 1)) "" else number(expr))
    }
    switch(as.character(expr[[1]]),
      .term = terms[expr[[2]]],
      .unit = write(model$units[[expr[[2]]]]),
      tanh = paste0("tanh(", write(expr[[2]]), ")"),
      .sum = write_sum(expr[[2]], vapply(as.list(expr)[-(1:2)], write, ""), number, " * ")
    )
  }
  model$link$R(vapply(model$outputs, write, ""))
}

deparse_term <- function(expr, digits) {
  spell <- function(part) {
    if (rlang::is_call(part, ".lookup")) {
      return(bquote(.(spell(part[[4]]))[match(.(spell(part[[2]])), .(part[[3]]))]))
    }
    if (is.call(part)) {
      return(as.call(c(part[[1]], lapply(as.list(part)[-1], spell))))
    }
    if (!is.double(part) || is.object(part)) {
      return(part)
    }
    part <- if (digits < 15) signif(part, digits) else part
    # deparse() would write a negative base with no brackets.
    if (length(part) == 1 && isTRUE(part < 0)) call("(", part) else part
  }
  deparse1(
    spell(expr), backtick = TRUE,
    control = c("keepNA", "keepInteger", "niceNames", "showAttributes", if (digits > 15) "digits17")
  )
}
