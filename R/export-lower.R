# From an R expression to the few operations that every language has.

native_functions <- c(
  "exp", "log", "log10", "log2", "log1p", "expm1", "sqrt", "abs", "floor", "ceiling", "trunc",
  "round", "sin", "cos", "tan", "asin", "acos", "atan", "sinh", "cosh", "tanh", "asinh", "acosh",
  "atanh", "gamma", "lgamma", ".erfc"
)

binary_operators <- c("+", "-", "*", "/", "^", "<", "<=", ">", ">=", "==", "!=", "&", "|")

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

inexpressible <- function(what) {
  rlang::signal("", "levnet_inexpressible", what = what)
}

# `variables` are the data's columns. Functions in `env` that hide R's own are not R's.
lower <- function(expr, variables, env) {
  if (!any(all.vars(expr) %in% names(variables))) {
    return(lower_constant(eval(expr, env)))
  }
  if (is.name(expr)) {
    values <- variables[[as.character(expr)]]
    if (!(is.numeric(values) || is.logical(values)) || is.matrix(values)) {
      inexpressible(paste(as.character(expr), "as a number, which it is not"))
    }
    return(expr)
  }
  name <- function_name(expr, env)
  special <- lower_special(name, expr, variables, env)
  if (!is.null(special)) {
    return(special)
  }
  arity <- length(expr) - 1
  native <- name %in% list(
    c(native_functions, "+", "-", "!"), c(binary_operators, ".atan2"), ".choose"
  )[[min(arity, 3)]]
  if (native) {
    as.call(c(as.name(name), unname(lapply(as.list(expr)[-1], lower, variables, env))))
  } else {
    lower(rewrite(name, expr), variables, env)
  }
}

lower_constant <- function(value) {
  if (!(is.numeric(value) || is.logical(value)) || length(value) != 1 || !is.finite(value)) {
    inexpressible("a constant that is not one finite number")
  }
  as.double(value)
}

function_name <- function(expr, env) {
  name <- sub("^(base|stats)::", "", deparse1(expr[[1]], backtick = FALSE))
  own <- get0(name, asNamespace("stats"), "function")
  if (
    !identical(get0(name, env, "function") %||% own, own) ||
      identical(environment(own %||% c), globalenv())
  ) {
    inexpressible(paste0("your own ", name, "()"))
  }
  name
}

rewrite <- function(name, expr) {
  rule <- if (name %in% names(rewrites)) eval(rewrites[[name]])
  given <- tryCatch(as.list(match.call(rule %||% stop(), expr))[-1], error = function(error) NULL)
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

# Whatever involves text, dates or matrices. NULL for anything else.
lower_special <- function(name, expr, variables, env) {
  column <- function(part) if (is.name(part)) variables[[as.character(part)]]
  is_text <- function(part) is.character(column(part)) || is.factor(column(part))
  is_constant <- function(part) !any(all.vars(part) %in% names(variables))
  key <- function(part) if (is_text(part)) part else lower(part, variables, env)
  first <- expr[[2]]
  if (name == ".lookup") {
    return(call(".lookup", key(first), lower_keys(expr[[3]]), expr[[4]]))
  }
  if (name %in% c("as.numeric", "as.double")) {
    is_time <- inherits(column(first), c("Date", "POSIXct", "difftime"))
    return(if (is_time) first else lower(first, variables, env))
  }
  compares_text <- name %in% c("==", "!=") && is_text(first)
  if ((name == "%in%" || compares_text) && is_constant(expr[[3]])) {
    keys <- as.vector(eval(expr[[3]], env), if (is_text(first)) "character" else "double")
    tests <- lapply(lower_keys(keys), function(value) call("==", key(first), value))
    any_of <- Reduce(function(a, b) call("|", a, b), tests) %||% 0
    return(if (name == "!=") call("!", any_of) else any_of)
  }
  if (name == "[" && length(expr) == 4 && identical(expr[[3]], rlang::missing_arg())) {
    lower_matrix_column(first, eval(expr[[4]], env), variables, env)
  }
}

lower_keys <- function(keys) {
  if (anyNA(keys)) {
    inexpressible("NA as a category")
  }
  if (is.character(keys)) enc2utf8(keys) else as.double(keys)
}

lower_matrix_column <- function(expr, j, variables, env) {
  if (is.name(expr)) {
    return(call(
      ".element",
      expr,
      if (is.character(j)) match(j, colnames(variables[[as.character(expr)]])) else j
    ))
  }
  name <- function_name(expr, env)
  if (!name %in% c("scale", "poly")) {
    inexpressible(paste0(name, "()"))
  }
  given <- as.list(match.call(get(name, asNamespace("stats")), expr))[-1]
  settings <- given[names(given) != "x"]
  if (any(unlist(lapply(settings, all.vars)) %in% names(variables))) {
    inexpressible(paste0(name, "() of several variables"))
  }
  settings <- lapply(settings, eval, env)
  x <- lower(given$x, variables, env)
  if (name == "scale" && is.numeric(settings$center %||% settings$scale)) {
    call(
      "/",
      call("-", x, as.double(settings$center)),
      if (is.numeric(settings$scale)) as.double(settings$scale) else 1
    )
  } else if (isTRUE(settings$raw)) {
    call("^", x, j)
  } else if (!is.null(settings$coefs)) {
    orthogonal_polynomial(x, j, settings$coefs)
  } else {
    inexpressible(paste0(name, "() inside another function"))
  }
}

# poly()'s column is a product over its roots, the eigenvalues of its recurrence's Jacobi matrix.
# Unlike a sum of powers, that loses no digits.
orthogonal_polynomial <- function(x, degree, coefs) {
  jacobi <- diag(coefs$alpha[seq_len(degree)], degree)
  below <- seq_len(degree - 1)
  jacobi[cbind(below + 1, below)] <- sqrt(coefs$norm2[below + 2] / coefs$norm2[below + 1])
  roots <- eigen(jacobi, symmetric = TRUE, only.values = TRUE)$values
  factors <- lapply(roots, function(root) weighted_sum(c(1, -root), list(x, 1)))
  call("/", Reduce(function(a, b) call("*", a, b), factors), sqrt(coefs$norm2[degree + 2]))
}
