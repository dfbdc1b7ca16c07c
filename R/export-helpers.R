# Small functions that give R's value where the language's own operation gives another, or raises an
# error. Each is a signature and the lines of its body, in which `@` marks another helper.

comparisons <- c(
  less = "<", at_most = "<=", greater = ">", at_least = ">=", equal = "==", unequal = "!="
)

# The helper that stands for an operator. A function's has the function's name.
helper_names <- c(
  setNames(names(comparisons), comparisons), `&` = "and", `|` = "or", `!` = "not", `^` = "pow",
  `/` = "divide", .choose = "ifelse"
)

helper_name <- function(operation) {
  if (operation %in% names(helper_names)) helper_names[[operation]] else sub("^[.]", "", operation)
}

# One helper for each of `values`, from a template with %s.
helper_family <- function(signature, template, values) {
  lapply(values, function(value) c(signature, gsub("%s", value, template, fixed = TRUE)))
}

c_helpers <- function() {
  c(
    helper_family("a, b", "return isnan(a) || isnan(b) ? NAN : a %s b ? 1.0 : 0.0;", comparisons),
    helper_family("a, b", "return isnan(b) || b %s a ? b : a;", c(min = "<", max = ">")),
    list(
      and = c("a, b", "return a == 0 || b == 0 ? 0.0 : isnan(a) || isnan(b) ? NAN : 1.0;"),
      or = c("a, b", "return fabs(a) > 0 || fabs(b) > 0 ? 1.0 : isnan(a + b) ? NAN : 0.0;"),
      not = c("a", "return isnan(a) ? NAN : a == 0 ? 1.0 : 0.0;"),
      ifelse = c("test, yes, no", "return isnan(test) ? NAN : test != 0 ? yes : no;"),
      sign = c("x", "return x > 0 ? 1.0 : x < 0 ? -1.0 : fabs(x);"),
      pow = c(
        "x, y", "if (x < 0 && (isinf(y) || y != floor(y))) return NAN;",
        "const double power = pow(x == 0 ? 0.0 : x, y);",
        "return isinf(x) && y < 0 ? 0.0 : power;"
      ),
      gamma = c("x", "return x == 0 ? NAN : tgamma(x);"),
      sinpi = c(
        "x", "const double turn = remainder(x, 2);",
        "return turn == floor(turn) ? 0.0 : sin(3.141592653589793 * turn);"
      ),
      cospi = c(
        "x", "const double turn = fmod(fabs(x), 2);",
        "return fmod(turn, 1) == 0.5 ? 0.0 : cos(3.141592653589793 * turn);"
      ),
      mod = c(
        "x, y", "/* As in R, a first remainder in long double is reduced once more. */",
        "if (fabs(y) > 0x1p63 && isfinite(x) && fabs(x) < fabs(y)) {",
        "  return x != 0 && (x < 0) != (y < 0) ? x + y : x;", "}",
        "const long double rest = x - (long double) y * floor(x / y);",
        "return (double) (rest - y * floorl(rest / y));"
      ),
      div = c(
        "x, y", "/* As in R, the remainder in long double corrects the rounded quotient. */",
        "const double whole = floor(x / y);", "if (!(fabs(whole) <= 0x1p63)) return whole;",
        "if (fabs(x / y) < 1) return x != 0 && (x < 0) != (y < 0) ? -1.0 : 0.0;",
        "return (double) (whole + floorl((x - (long double) y * whole) / y));"
      ),
      round_to = c(
        "x, digits", "/* The nearer of the decimals on either side, and in a tie the even one. */",
        "const double size = fabs(x), scale = pow(10, digits), below = floor(size * scale);",
        "if (!(digits + (logb(x) + 0.5) * log10(2) <= 15)) return x;",
        "const double low = below / scale, high = ceil(size * scale) / scale;",
        "const double lean = (size - low) - (high - size);",
        "return copysign(lean < 0 || (lean == 0 && fmod(below, 2) == 0) ? low : high, x);"
      ),
      positive = c("x", "return x > 0 ? x : NAN;"),
      z_score = c(
        "gap, sd", "if (isnan(gap) || !(sd >= 0)) return NAN;",
        "return sd == 0 || isinf(gap) ? (gap < 0 ? -INFINITY : INFINITY) : gap / sd;"
      ),
      log1pexp = c("x", "return fmax(x, 0) + log1p(exp(-fabs(x)));"),
      log_pnorm = c(
        "z", "if (z > 0) return log1p(-erfc(z / sqrt(2)) / 2);",
        "if (z > -35) return log(erfc(-z / sqrt(2)) / 2);", "const double u = 1 / (z * z);",
        "const double series = u * (-1 + u * (3 + u * (-15 + u * 105)));",
        "return -z / 2 * z - log(-z) - 0.9189385332046728 + log1p(series);"
      ),
      log_dnorm = c(
        "x, mean, sd", "const double gap = x - mean;",
        "if (sd == 0 && !isnan(gap)) return gap == 0 ? INFINITY : -INFINITY;",
        "if (sd == INFINITY && !isnan(x) && !isnan(mean)) return -INFINITY;",
        "return -(gap / sd) / 2 * (gap / sd) - log(sd) - 0.9189385332046728;"
      )
    )
  )
}

python_helpers <- function() {
  own <- function(...) setNames(nm = c(...))
  within <- function(name, test) {
    c("x", sprintf("return math.%s(x) if %s else math.nan", name, test))
  }
  catching <- function(value, errors, otherwise) {
    c("try:", paste("    return", value), paste0("except ", errors, ":"),
      paste("    return", otherwise))
  }
  c(
    helper_family(
      "a, b", "return math.nan if math.isnan(a) or math.isnan(b) else float(a %s b)", comparisons
    ),
    helper_family("a, b", "return b if math.isnan(b) or b %s a else a", c(min = "<", max = ">")),
    helper_family(
      "x", "return math.%s(x) if x > 0 else -math.inf if x == 0 else math.nan",
      own("log", "log2", "log10")
    ),
    helper_family(
      "x", "return math.copysign(%s(x), x) if math.isfinite(x) else x",
      c(floor = "math.floor", ceiling = "math.ceil", trunc = "math.trunc", round = "round")
    ),
    helper_family(
      "x", catching("math.%s(x)", "OverflowError", "math.inf"), own("exp", "expm1", "cosh")
    ),
    lapply(own("sin", "cos", "tan"), within, "math.isfinite(x)"),
    lapply(own("asin", "acos"), within, "abs(x) <= 1"),
    list(
      sqrt = within("sqrt", "x >= 0"), acosh = within("acosh", "x >= 1"),
      log1p = c("x", "return math.log1p(x) if x > -1 else -math.inf if x == -1 else math.nan"),
      atanh = c(
        "x", "return math.atanh(x) if abs(x) < 1 else x * math.inf if abs(x) == 1 else math.nan"
      ),
      sinh = c("x", catching("math.sinh(x)", "OverflowError", "math.copysign(math.inf, x)")),
      gamma = c(
        "x", catching("math.gamma(x)", "OverflowError", "math.copysign(math.inf, x)"),
        "except ValueError:", "    return math.nan"
      ),
      lgamma = c("x", catching("math.lgamma(x)", "(OverflowError, ValueError)", "math.inf")),
      divide = c("a, b", "return a / b if b != 0 else a * math.copysign(math.inf, b)"),
      pow = c(
        "x, y", "if x < 0 and y % 1 != 0:", "    return math.nan",
        "if (x == 0 or math.isinf(x)) and y < 0:", "    return math.inf if x == 0 else 0.0",
        catching(
          "math.pow(x + 0.0, y)", "OverflowError", "-math.inf if x < 0 and y % 2 == 1 else math.inf"
        )
      ),
      and = c(
        "a, b",
        "return 0.0 if a == 0 or b == 0 else math.nan if math.isnan(a) or math.isnan(b) else 1.0"
      ),
      or = c(
        "a, b", "return 1.0 if abs(a) > 0 or abs(b) > 0 else math.nan if math.isnan(a + b) else 0.0"
      ),
      not = c("a", "return math.nan if math.isnan(a) else float(a == 0)"),
      ifelse = c("test, yes, no", "return math.nan if math.isnan(test) else yes if test else no"),
      sign = c("x", "return 1.0 if x > 0 else -1.0 if x < 0 else abs(x)"),
      lookup = c("table, key", "return math.nan if math.isnan(key) else table[key]"),
      sinpi = c(
        "x", "turn = math.remainder(x, 2) if math.isfinite(x) else math.nan",
        "return 0.0 if turn % 1 == 0 else math.sin(math.pi * turn)"
      ),
      cospi = c(
        "x", "turn = abs(x) % 2", "return 0.0 if turn % 1 == 0.5 else math.cos(math.pi * turn)"
      ),
      extended = c(
        "x", "# A fraction rounded to the 64 bits in which R takes remainders.",
        "unit = Fraction(2) ** (x.numerator.bit_length() - x.denominator.bit_length() - 64)",
        "unit *= 2 if abs(x) >= unit * 2**64 else 1", "return round(x / unit) * unit"
      ),
      reduce = c(
        "x, y, whole", "x, y = Fraction(x), Fraction(y)",
        "rest = @extended(x - @extended(y * whole))", "return rest, math.floor(@extended(rest / y))"
      ),
      mod = c(
        "x, y", "x, y = float(x), float(y)",
        "if abs(y) > 2**63 and math.isfinite(x) and abs(x) < abs(y):",
        "    return x + y if x != 0 and (x < 0) != (y < 0) else x",
        "if y == 0 or not math.isfinite(x / y):", "    return math.nan",
        "rest, more = @reduce(x, y, math.floor(x / y))", "return float(@reduce(rest, y, more)[0])"
      ),
      div = c(
        "x, y", "x, y = float(x), float(y)", "ratio = @divide(x, y)",
        "if not abs(ratio) <= 2**63:", "    return ratio", "if abs(ratio) < 1:",
        "    return -1.0 if x != 0 and (x < 0) != (y < 0) else 0.0",
        "return float(math.floor(ratio) + @reduce(x, y, math.floor(ratio))[1])"
      ),
      round_to = c(
        "x, digits", "# The nearer of the decimals on either side, and in a tie the even one.",
        "if not math.isfinite(x) or digits + (math.frexp(x)[1] - 0.5) * math.log10(2) > 15:",
        "    return x", "size, scale = abs(x), 10.0 ** digits", "below = math.floor(size * scale)",
        "low, high = below / scale, math.ceil(size * scale) / scale",
        "lean = (size - low) - (high - size)",
        "return math.copysign(low if lean < 0 or (lean == 0 and below % 2 == 0) else high, x)"
      ),
      positive = c("x", "return x if x > 0 else math.nan"),
      z_score = c(
        "gap, sd", "if math.isnan(gap) or not sd >= 0:", "    return math.nan",
        "return (-math.inf if gap < 0 else math.inf) if sd == 0 or math.isinf(gap) else gap / sd"
      ),
      log1pexp = c("x", "return max(x, 0.0) + math.log1p(math.exp(-abs(x)))"),
      log_pnorm = c(
        "z", "if z > 0:", "    return math.log1p(-math.erfc(z / math.sqrt(2)) / 2)", "if z > -35:",
        "    return math.log(math.erfc(-z / math.sqrt(2)) / 2)", "u = 1 / (z * z)",
        "series = u * (-1 + u * (3 + u * (-15 + u * 105)))",
        "return -z / 2 * z - math.log(-z) - 0.9189385332046728 + math.log1p(series)"
      ),
      log_dnorm = c(
        "x, mean, sd", "if sd == math.inf and not (math.isnan(x) or math.isnan(mean)):",
        "    return -math.inf", "gap = x - mean", "if math.isnan(gap) or not sd >= 0:",
        "    return math.nan", "if sd == 0:", "    return math.inf if gap == 0 else -math.inf",
        "return -(gap / sd) / 2 * (gap / sd) - math.log(sd) - 0.9189385332046728"
      )
    )
  )
}

# Whether an operation's constants already rule out every case in which it needs its helper.
is_safe <- function(call, language) {
  constant <- function(part) if (is.numeric(part) && is.finite(part)) part else NA
  above_zero <- function(part) {
    isTRUE(constant(part) > 0) ||
      rlang::is_call(part, "+", n = 2) && above_zero(part[[2]]) && rlang::is_call(part[[3]], "exp")
  }
  isTRUE(switch(as.character(call[[1]]),
    `/` = above_zero(call[[3]]) || constant(call[[3]]) < 0,
    `^` = language == "C" && (above_zero(call[[2]]) || constant(call[[3]]) %in% seq(2, 100, 2)),
    .lookup = is.character(call[[3]])
  ))
}

# The model with .helper(name, ...) for each operation that needs one of the `helpers`. Its own
# `helpers` are then those and the ones that they call, under the names that `rename` gives.
with_helpers <- function(model, helpers, language, rename) {
  used <- model$link$helpers[[language]]
  guard <- function(expr) {
    replace_calls(expr, function(call) {
      name <- if (is.call(call)) helper_name(as.character(call[[1]]))
      if (isTRUE(name %in% names(helpers)) && !is_safe(call, language)) {
        used <<- union(used, name)
        parts <- lapply(as.list(call)[-1], guard)
        as.call(c(if (name == "lookup") call[[1]] else c(quote(.helper), rename(name)), parts))
      }
    })
  }
  model$terms <- lapply(model$terms, guard)
  called <- function(name) {
    lines <- helpers[[name]]
    others <- unlist(regmatches(lines, gregexpr("(?<=@)\\w+", lines, perl = TRUE)))
    c(unlist(lapply(others, called)), name)
  }
  used <- unique(unlist(lapply(used, called)))
  model$helpers <- lapply(helpers[used], gsub, pattern = "@", replacement = rename(""))
  names(model$helpers) <- vapply(used, rename, "")
  model
}
