# Applying the `rewrites` to an expression, and tidying what they give.

rewrite <- function(name, expr) {
  if (name %in% c("pmin", "pmax") && !"na.rm" %in% names(expr)) {
    return(Reduce(function(a, b) call(sub("p", ".", name), a, b), as.list(expr)[-1]))
  }
  rule <- if (name %in% names(rewrites)) eval(rewrites[[name]])
  given <- if_possible(as.list(match.call(rule %||% stop(), expr))[-1])
  arguments <- utils::modifyList(as.list(if (!is.null(rule)) formals(rule)), as.list(given))
  if (is.null(given) || any(vapply(arguments, identical, NA, rlang::missing_arg()))) {
    known <- !is.null(rule) || name %in% c("pmin", "pmax")
    inexpressible(paste0(name, "()", if (known) " with these arguments"))
  }
  body <- body(rule)
  do.call(substitute, list(if (rlang::is_call(body, "{")) body[[2]] else body, arguments))
}

# A lowered call in a plainer form, where its constants allow one.
simplify <- function(call) {
  a <- call[[2]]
  b <- if (length(call) > 2) call[[3]]
  sd <- call[[length(call)]]
  is_spread <- is_number(sd) && sd > 0 && sd < Inf
  scaled <- function(gap) simplify(call("/", gap, sd))
  plainer <- switch(as.character(call[[1]]),
    `-` = if (identical(b, 0, num.eq = FALSE)) {
      a
    } else if (is.null(b) && rlang::is_call(a, "-", n = 1)) {
      a[[2]]
    },
    `/` = if (identical(b, 1)) a,
    .z_score = if (is_spread) scaled(a),
    .log_dnorm = if (is_spread) {
      bquote(.(-0.5) * .(scaled(simplify(call("-", a, b))))^2 - .(log(sd * sqrt(2 * pi))))
    },
    .log_base = log_in_base(a, b),
    .round_to = if (!is.numeric(b) || !b %in% -22:22) {
      inexpressible("round() with these arguments")
    } else if (b == 0) {
      call("round", a)
    },
    .lookup = if (is_test(a) && identical(b, c(0, 1)) && identical(call[[4]], b)) a
  )
  plainer %||% call
}

log_in_base <- function(x, base) {
  if (identical(base, 2) || identical(base, 10)) {
    return(call(paste0("log", base), x))
  }
  ln <- function(part) if (is.numeric(part)) suppressWarnings(log(part)) else call("log", part)
  call("/", ln(x), ln(base))
}

is_test <- function(expr) rlang::is_call(expr, c(comparisons, "&", "|", "!", ".is", "is.na"))
