# Functions in terms of simpler ones. The arguments are R's, in R's order.
rewrites <- alist(
  `(` = function(x) x,
  I = function(x) x,
  offset = function(object) object,
  `%%` = function(x, y) x - floor(x / y) * y,
  `%/%` = function(x, y) floor(x / y),
  sign = function(x) (x > 0) - (x < 0),
  log = function(x, base) log(x) / log(base),
  ifelse = function(test, yes, no) .choose(test, yes, no),
  pmin = function(a, b) .choose(a < b, a, b),
  pmax = function(a, b) .choose(a > b, a, b),
  atan2 = function(y, x) .atan2(y, x),
  sinpi = function(x) sin(pi * x),
  cospi = function(x) cos(pi * x),
  plogis = function(q, location = 0, scale = 1) (1 + tanh((q - location) / (2 * scale))) / 2,
  qlogis = function(p) log(p / (1 - p)),
  pnorm = function(q, mean = 0, sd = 1) .erfc((mean - q) / (sd * sqrt(2))) / 2,
  dnorm = function(x, mean = 0, sd = 1) exp(-((x - mean) / sd)^2 / 2) / (sd * sqrt(2 * pi)),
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
  rule <- if (name %in% names(rewrites)) eval(rewrites[[name]])
  given <- if_possible(as.list(match.call(rule %||% stop(), expr))[-1])
  arguments <- utils::modifyList(as.list(if (!is.null(rule)) formals(rule)), as.list(given))
  if (is.null(given) || any(vapply(arguments, identical, NA, rlang::missing_arg()))) {
    inexpressible(paste0(name, "()", if (!is.null(rule)) " with these arguments"))
  }
  body <- body(rule)
  do.call(
    substitute,
    list(if (rlang::is_call(body, "{")) body[[2]] else body, c(arguments, pi = pi))
  )
}
