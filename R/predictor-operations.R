# The few operations to which a formula is lowered, both to compile it and to export it.

native_functions <- c(
  "exp", "log", "log10", "log2", "log1p", "expm1", "sqrt", "abs", "floor", "ceiling", "trunc",
  "round", "sin", "cos", "tan", "asin", "acos", "atan", "sinh", "cosh", "tanh", "asinh", "acosh",
  "atanh", "gamma", "lgamma", ".erfc"
)

binary_operators <- c("+", "-", "*", "/", "^", "<", "<=", ">", ">=", "==", "!=", "&", "|")

# What the calls that are our own mean in R.
own_operations <- list(
  .sum = function(weights, ...) Reduce(`+`, Map(`*`, weights, list(...))),
  .lookup = function(key, keys, values) values[match(key, keys)],
  .element = function(array, j) array[, j], .is = `%in%`, .min = pmin, .max = pmax, .mod = `%%`,
  .div = `%/%`, .round_to = round, .atan2 = atan2,
  .choose = function(test, yes, no) ifelse(test + numeric(max(length(yes), length(no))), yes, no),
  .erfc = function(x) 2 * stats::pnorm(-sqrt(2) * x),
  .positive = function(x) ifelse(x > 0, x, NaN),
  .z_score = function(gap, sd) ifelse(sd < 0, NaN, ifelse(gap == 0 & sd == 0, Inf, gap / sd)),
  .log1pexp = function(x) -stats::plogis(-x, log.p = TRUE),
  .log_pnorm = function(z) stats::pnorm(z, log.p = TRUE),
  .log_dnorm = function(x, mean, sd) stats::dnorm(x, mean, sd, log = TRUE)
)

# The operations that lowering leaves, by their number of arguments.
lowered_operations <- list(
  c(
    native_functions, "+", "-", "!", "sign", "sinpi", "cospi", "is.na", ".positive", ".log1pexp",
    ".log_pnorm"
  ),
  c(
    binary_operators, ".atan2", ".min", ".max", ".mod", ".div", ".round_to", ".log_base", ".z_score"
  ),
  c(".choose", ".log_dnorm")
)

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
