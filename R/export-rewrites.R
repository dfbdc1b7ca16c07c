# Functions in terms of simpler ones. The arguments are R's, in R's order.
rewrites <- alist(
  `(` = function(x) x,
  I = function(x) x,
  offset = function(object) object,
  `%%` = function(x, y) .mod(x, y),
  `%/%` = function(x, y) .div(x, y),
  xor = function(x, y) (x != 0) != (y != 0),
  log = function(x, base) .log_base(x, base),
  round = function(x, digits) .round_to(x, digits),
  ifelse = function(test, yes, no) .choose(test, yes, no),
  atan2 = function(y, x) .atan2(y, x),
  # Each tail is computed by itself, since 1 - p loses the digits of a small one.
  plogis = function(q, location = 0, scale = 1, lower.tail = TRUE, log.p = FALSE) {
    .plogis((q - location) / .positive(scale), lower.tail, log.p)
  },
  .plogis = function(z, lower, log.p) {
    if (log.p) -.log1pexp(if (lower) -z else z) else 1 / (1 + exp(if (lower) -z else z))
  },
  qlogis = function(p) log(p / (1 - p)),
  pnorm = function(q, mean = 0, sd = 1, lower.tail = TRUE, log.p = FALSE) {
    .pnorm(if (lower.tail) .z_score(q - mean, sd) else -.z_score(q - mean, sd), log.p)
  },
  .pnorm = function(z, log.p) if (log.p) .log_pnorm(z) else .erfc(-z / sqrt(2)) / 2,
  dnorm = function(x, mean = 0, sd = 1, log = FALSE) {
    if (log) .log_dnorm(x, mean, sd) else exp(.log_dnorm(x, mean, sd))
  },
  SSasymp = function(input, Asym, R0, lrc) Asym + (R0 - Asym) * exp(-exp(lrc) * input),
  SSasympOff = function(input, Asym, lrc, c0) Asym * (1 - exp(-exp(lrc) * (input - c0))),
  SSasympOrig = function(input, Asym, lrc) Asym * (1 - exp(-exp(lrc) * input)),
  SSbiexp = function(input, A1, lrc1, A2, lrc2) {
    A1 * exp(-exp(lrc1) * input) + A2 * exp(-exp(lrc2) * input)
  },
  SSfol = function(Dose, input, lKe, lKa, lCl) {
    Dose * exp(lKe + lKa - lCl) * (exp(-exp(lKe) * input) - exp(-exp(lKa) * input)) /
      (exp(lKa) - exp(lKe))
  },
  SSfpl = function(input, A, B, xmid, scal) A + (B - A) / (1 + exp((xmid - input) / scal)),
  SSgompertz = function(x, Asym, b2, b3) Asym * exp(-b2 * b3^x),
  SSlogis = function(input, Asym, xmid, scal) Asym / (1 + exp((xmid - input) / scal)),
  SSmicmen = function(input, Vm, K) Vm * input / (K + input),
  SSweibull = function(x, Asym, Drop, lrc, pwr) Asym - Drop * exp(-exp(lrc) * x^pwr)
)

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
