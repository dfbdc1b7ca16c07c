# The compiled formula against R's own evaluation.

tape_values <- function(inputs, theta) c(engine_formula_values(inputs, cbind(as.double(theta))))

compiled <- function(rhs, parameters, data, env = parent.frame()) {
  formula_functions(rlang::new_formula(NULL, rhs, env), parameters, data)
}

# Missing where R's are, infinite where they are, and otherwise equal.
same_values <- function(found, expected, tolerance = 1e-10) {
  close <- found == expected | abs(found - expected) <= tolerance * pmax(abs(expected), 1e-280)
  ifelse(is.na(expected), is.na(found), close %in% TRUE)
}

smooth_calls <- alist(
  A + B, A - B, A * B, A / B, -A, +A, (A), A^2, A^3, abs(A)^B, exp(A), expm1(A), log(abs(A)),
  log1p(abs(A)), log2(A^2), log10(A^2), log(abs(A), abs(B) + 2), sqrt(abs(A)), sin(A), cos(A),
  tan(A), sinpi(A), cospi(A), atan(A), asin(tanh(A)), acos(tanh(A)), sinh(A), cosh(A), tanh(A),
  asinh(A), acosh(1 + A^2), atanh(sin(A) / 2), gamma(A), lgamma(A), atan2(A, B), plogis(A),
  plogis(A, B, 2, lower.tail = FALSE), plogis(A, log.p = TRUE), qlogis(plogis(A)),
  pnorm(A, B, 1 + A^2), pnorm(A, log.p = TRUE), dnorm(A, B), dnorm(x, A, exp(B), log = TRUE),
  SSlogis(x, A, B, 2), SSasymp(x, A, B, 0.1), SSfpl(x, A, 1, B, 2), SSmicmen(x, A, B)
)
rough_calls <- alist(
  pmin(A, B), pmax(A, B, 0), ifelse(x + A > B, A, B), (A >= B) * A, (x < A | B != 1) + B,
  (!(A <= B) & x == 1) + A, A %% 3, A %/% 3, floor(A), ceiling(A), trunc(A), round(A), sign(A),
  A^B, sqrt(A), log(A), as.numeric(x > A)
)

random_call <- function(depth, calls) {
  if (depth == 0 || runif(1) < 0.15) {
    return(sample(alist(a, b, k[g], x, x, z, 0.5, 2L), 1)[[1]])
  }
  parts <- list(A = random_call(depth - 1, calls), B = random_call(depth - 1, calls))
  do.call(substitute, list(sample(calls, 1)[[1]], parts))
}

test_that("random formulas have R's values, and the slopes of differences", {
  set.seed(1)
  data <- data.frame(x = runif(20, -2, 2), z = runif(20, 0.5, 2), g = rep(1:2, 10))
  parameters <- list(a = 0.7, b = -1.3, k = c(0.4, 1.9))
  theta <- unlist(parameters)
  agreed <- lapply(1:300, function(trial) {
    inputs <- compiled(random_call(3, c(smooth_calls, rough_calls)), parameters, data)
    values <- function(theta) suppressWarnings(inputs$values(theta))
    slopes <- finite_jacobian(values, theta)
    # A formula that magnifies rounding, or has a kink nearby, shows nothing.
    calm <- which(abs(values(theta * (1 + 1e-14)) - values(theta)) < 1e-11 * abs(values(theta)))
    smooth <- which(abs(finite_jacobian(values, theta * (1 + 1e-4)) - slopes) < 1e-2 * abs(slopes) &
                      abs(slopes) > 1e-3 * abs(values(theta)) & abs(slopes) < 1e4)
    list(
      values = same_values(tape_values(inputs, theta), values(theta))[calm],
      slopes = same_values(inputs$jacobian(theta), slopes, 1e-4)[smooth],
      compiled = !is.null(inputs$tape)
    )
  })
  for (what in c("values", "slopes", "compiled")) {
    outcomes <- unlist(lapply(agreed, `[[`, what))
    expect_gte(length(outcomes), c(values = 4000, slopes = 2000, compiled = 300)[[what]])
    expect_true(all(outcomes), label = what)
  }
})

for (kernel in supported_kernels()) {
  test_that(paste("every operation has R's values at the edges:", kernel), {
    withr::local_options(levnet.kernel = kernel)
    edges <- c(-1e300, -800, -40, -2, -1, -0.5, 0, 1e-310, 0.5, 1, 2, 2.5, 200, 1e300)
    edges <- c(edges, -Inf, Inf, NA)
    data <- expand.grid(x = edges, z = edges)
    calls <- c(
      lapply(c(setdiff(native_functions, ".erfc"), "sign", "is.na", "!", "-", "plogis", "pnorm"),
             function(name) call(name, quote(a * x))),
      lapply(c(binary_operators, "pmin", "pmax", "atan2"), function(name) {
        call(name, quote(a * x), quote(z))
      }),
      alist(
        z^(a * x), (a * x)^2, ifelse(a * x, z, 3), dnorm(a * x), pnorm(a * x, log.p = TRUE),
        plogis(a * x, log.p = TRUE), (a * x) %% 2.5, 7 %% (a * x), (a * x) %/% -2
      )
    )
    for (rhs in calls) {
      # R itself warns that a remainder of such numbers is lost.
      lost <- any(c("%%", "%/%") %in% all.names(rhs)) & abs(log10(abs(data$x))) > 200
      inputs <- compiled(rhs, list(a = 1), data[!lost %in% TRUE, ])
      agree <- same_values(tape_values(inputs, 1), suppressWarnings(inputs$values(1)), 1e-12)
      expect_false(is.null(inputs$tape))
      expect_true(all(agree), label = deparse1(rhs))
    }
  })
}

test_that("a branch that is not taken, or a term that has died out, spoils no slope", {
  data <- data.frame(x = c(0, 1, 4, 1e4, NA))
  slopes <- function(rhs, ...) compiled(rhs, list(...), data)$jacobian(c(...))
  expect_identical(slopes(quote(a * x^b), a = 2, b = 0.5)[1, ], c(0, 0))
  expect_identical(slopes(quote(1 / (1 + (a / x)^b)), a = 2, b = 0.5)[1, ], c(0, 0))
  expect_identical(slopes(quote(1 / (1 + exp(a * x))), a = 1)[4:5, ], c(0, NaN))
  expect_same(slopes(quote(ifelse(x > a, log(x - a), 0)), a = 2)[1:3, ], c(0, 0, -0.5))
  expect_same(slopes(quote(sqrt(b * pmax(x - a, 0))), a = 1, b = 3)[1:3, ], cbind(
    c(0, 0, -0.5), c(0, 0, 0.5)
  ))
})

test_that("users' functions are compiled as R would run them", {
  data <- data.frame(x = 1:6, g = factor(rep(c("p", "q"), 3)))
  unit <- 10
  decay <- function(t, size, rate = size / unit, kind = "single") {
    t <- t - mean(t)
    if (kind == "double") {
      return(size * (exp(-rate * t) + exp(-t)))
    }
    size * exp(-rate * t)
  }
  series <- function(x, p) {
    total <- 0
    for (j in 1:3) total <- total + p[j] * x^j
    total
  }
  maker <- function(power) function(x, a) a * x^power
  cube <- maker(3)
  models <- alist(
    decay(x, a), decay(rate = p[2], x, a, kind = "double"), series(x, p), cube(x, a),
    maker(2)(x, a), (function(u) 2 * u)(a * x), stats::plogis(a * x), p[g] * x + p[[3]],
    if (a > 1) a * x else x / a, max(a, p[1]) * x, a * scale(x), {
      left <- exp(-a * x)
      left * left + p[1]
    }
  )
  theta <- c(0.7, 0.2, -0.3, 1.1)
  for (rhs in models) {
    inputs <- compiled(rhs, list(a = 1, p = numeric(3)), data)
    expect_false(is.null(inputs$tape), label = deparse1(rhs))
    expect_same(tape_values(inputs, theta), inputs$values(theta), 1e-13)
    expect_same(inputs$jacobian(theta), finite_jacobian(inputs$values, theta), 1e-6)
  }
})

test_that("whatever a tape cannot follow is left to R", {
  data <- data.frame(x = 1:6)
  a <- 99
  peeking <- function(x, b) x * b * get("a", parent.frame())
  late <- function(x, a, twice = 2 * a) {
    a <- a + 1
    twice * x
  }
  early <- function(x, a) {
    if (a < 0) {
      return(0 * x)
    }
    a * x
  }
  generic <- function(x, a) UseMethod("generic")
  generic.default <- function(x, a) a * x # nolint: object_name_linter.
  models <- alist(
    cumsum(a * x), max(a * x) + x, ifelse(a > 0, a * x, -x), pgamma(x, a), peeking(x, a),
    late(x, a), early(x, a), generic(x, a), a * x * c(1, 2), sapply(x, function(u) a * u),
    a * x * get("a"), pmin(a * x, 2, na.rm = TRUE)
  )
  for (rhs in models) {
    inputs <- compiled(rhs, list(a = 1), data)
    expect_null(inputs$tape, label = deparse1(rhs))
    expect_same(inputs$jacobian(0.7), finite_jacobian(inputs$values, 0.7), 1e-6)
  }
})

test_that("a long sum is compiled, a deep formula is left to R, and a deeper one is refused", {
  data <- data.frame(x = 1:10, y = 3 * (1:10) + sin(1:10))
  slope <- coef(lm(y ~ 0 + x, data))
  nested <- function(depth, step) {
    eval(call("~", quote(y), Reduce(step, seq_len(depth - 2), quote(a * x))))
  }
  sum <- function(inner, k) call("+", inner, quote(0 * a))
  product <- function(inner, k) call("*", 1, inner)
  own <- function(inner, k) call("identity", inner)
  deepest <- deepest_formula - 1
  cases <- list(
    list(deepest[[1]], sum, TRUE), list(40, product, TRUE), list(deepest[[1]], product, FALSE),
    list(deepest[[2]], own, FALSE)
  )
  for (case in cases) {
    fit <- levnls(nested(case[[1]], case[[2]]), data)
    expect_same(coef(fit), slope, 1e-7)
    expect_identical(!is.null(model_inputs(fit)$tape), case[[3]])
  }
  expect_output(print(summary(fit)), "Parameters")
  expect_refusal(levnls(nested(4000, sum), data, c(a = 1)), "too_large", "nested")
  expect_refusal(levnls(nested(500, own), data, c(a = 1)), "too_large", "nested")
  endless <- function(x, a) if (length(x) > 0) endless(x, a)
  expect_null(compiled(quote(endless(x, a)), list(a = 1), data)$tape)
})

test_that("the number of threads changes no bit of a long fit", {
  set.seed(1)
  data <- data.frame(x = runif(30000, 0, 5))
  data$y <- 1 + 3 * exp(-0.7 * data$x) + rnorm(30000, 0, 0.3)
  model <- y ~ b + a * exp(-k * x)
  start <- c(a = 1, k = 1, b = 0)
  fits <- lapply(1:2, function(count) levnls(model, data, start, control = list(threads = count)))
  expect_identical(coef(fits[[1]]), coef(fits[[2]]))
  reference <- nls(model, data, start, control = list(tol = 1e-8))
  expect_same(coef(summary(fits[[1]]))[, 1:2], coef(summary(reference))[, 1:2], 1e-5)
  expect_same(coef(seeded(levnls(model, data)))[names(start)], coef(reference), 1e-5)
})

test_that("a fit is of the model that R evaluates, whatever tracing makes of it", {
  data <- data.frame(x = 1:12, y = 3 * (1:12)^2 + sin(1:12))
  expected <- coef(lm(y ~ 0 + I(x^2), data))
  power <- 1
  models <- list(
    function(x, a, power) if (methods::hasArg(power)) a * x^power else a * x,
    function(x, a, power, scaled = a * x) {
      x <- x^power
      scaled
    },
    function(x, a, power) a * x^if (exists("power", inherits = FALSE)) 2 else 1
  )
  for (curve in models) {
    fit <- levnls(y ~ curve(x, a, 2), data, c(a = 1))
    expect_same(coef(fit), coef(nls(y ~ curve(x, a, 2), data, c(a = 1))), 1e-6)
    expect_same(jacobian_matrix(fit), finite_jacobian(model_inputs(fit)$values, coef(fit)), 1e-6)
  }
  expect_same(coef(fit), expected, 1e-6)
})

test_that("a tape that parts from R only at the estimates gives way too", {
  data <- data.frame(x = 1:12, y = 3 * (1:12) + sin(1:12))
  real <- compile_tape
  local_replaced("compile_tape", function(rhs, ...) real(quote(a * x + pmax(a - 2, 0) * x), ...))
  fit <- levnls(y ~ a * x, data, c(a = 1))
  expect_same(coef(fit), coef(lm(y ~ 0 + x, data)), 1e-8)
  expect_same(jacobian_matrix(fit), data$x, 1e-8)
})

test_that("a name may be a function and a variable, and a function may change between fits", {
  data <- data.frame(mean = 1:12, y = 2 * sqrt(1:12) + sin(1:12) / 10)
  model <- y ~ shape * shape(mean - mean(mean) + 7)
  for (shape in c(function(u) u, function(u) sqrt(u))) {
    fit <- levnls(model, data, c(shape = 1))
    expect_same(coef(fit), coef(nls(model, data, c(shape = 1))), 1e-6)
    expect_same(predict(fit, data[1:2, ]), fitted(fit)[1:2])
  }
})
