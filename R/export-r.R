# The equation as one R expression.

write_r <- function(model, digits) {
  number <- function(value) write_number(value, digits)
  terms <- vapply(model$terms, function(term) {
    text <- deparse_term(term, digits)
    operator <- is.call(term) && is.name(term[[1]]) &&
      !grepl("^(?!if$)[[:alpha:].[]", term[[1]], perl = TRUE)
    alone <- identical(model$outputs, list(quote(.term(1))))
    if (operator && !alone) paste0("(", text, ")") else text
  }, "")
  blend <- vapply(sprintf(".m%d", seq_along(model$blend)), free_name, "", names(model$variables))
  # A unit that feeds others is computed once.
  shared <- sort(steps_used(model$units, ".unit"))
  units <- vapply(sprintf(".h%d", seq_along(model$units)), free_name, "", names(model$variables))
  write <- function(expr) {
    if (!is.call(expr)) {
      return(if (identical(expr, 1)) "" else number(expr))
    }
    name <- as.character(expr[[1]])
    arguments <- as.list(expr)[-1]
    switch(name,
      .term = terms[expr[[2]]],
      .unit = if (expr[[2]] %in% shared) units[[expr[[2]]]] else write(model$units[[expr[[2]]]]),
      .blend = blend[[expr[[2]]]],
      .sum = write_sum(expr[[2]], vapply(arguments[-1], write, ""), number, " * "),
      `-` = paste(c(if (length(expr) == 2) "", vapply(arguments, write, "")), collapse = " - "),
      call_text(name, vapply(arguments, write, ""))
    )
  }
  outputs <- model$link$R(vapply(model$outputs, write, ""))
  # The steps are a function's default arguments, so that they leave nothing in the caller's frame.
  steps <- sprintf(
    "%s = %s", c(units[shared], blend), vapply(c(model$units[shared], model$blend), write, "")
  )
  if (length(steps) > 0) sprintf("(function(%s) %s)()", toString(steps), outputs) else outputs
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
    # deparse() would write a negative base with no brackets.
    if (length(part) == 1 && isTRUE(part < 0)) call("(", part) else part
  }
  deparse1(
    spell(round_numbers(expr, digits)), if ("{" %in% all.names(expr)) "\n" else " ",
    backtick = TRUE,
    control = c("keepNA", "keepInteger", "niceNames", "showAttributes", if (digits > 15) "digits17")
  )
}
