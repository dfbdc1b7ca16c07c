mixed_data <- function(n = 90, seed = 1) {
  set.seed(seed)
  data <- data.frame(
    x = runif(n, 1, 9), z = rnorm(n, 100, 20), g = sample(c("a", "b", "c"), n, TRUE),
    grade = ordered(sample(c("low", "mid", "top"), n, TRUE)), cyl = sample(c(4, 6, 8), n, TRUE),
    on = runif(n) < 0.5, day = as.Date("2020-01-01") + sample(400, n)
  )
  data$y <- sin(data$x) + (data$g == "b") + data$z / 50 + rnorm(n, 0, 0.1)
  data
}

quick_net <- function(formula, data = mixed_data(), size = 2, ...) {
  seeded(levnet(formula, data, size = size, decay = 0.1, n_starts = 2, ...))
}

test_that("exported code agrees with predict() on factors, dates and interactions", {
  new <- mixed_data(12, 2)
  expect_exported(quick_net(y ~ .), new)
  expect_exported(quick_net(y ~ x * g + grade:z + factor(cyl) + g:on, skip = TRUE), new)
  expect_exported(quick_net(y ~ x + g, contrasts = list(g = "contr.sum")), new)
  expect_exported(quick_net(y ~ 0 + x + g + on + x:grade, size = 0), new)
  expect_exported(
    quick_net(y ~ relevel(factor(g), "c") + factor(cyl, labels = 3:1) + x),
    mixed_data()
  )
  expect_exported(quick_net(y ~ 1, size = 0), new)
  aliased <- suppressWarnings(levnet(y ~ x + I(2 * x) + g, mixed_data(), size = 0))
  expect_exported(aliased, new)
})

test_that("exported code agrees with predict() on transformed terms", {
  new <- mixed_data(12, 2)
  k <- 3
  shift <- -2
  formulas <- c(
    y ~ log(x) + sqrt(z) + I(x^2) + I(1 / (x + z)) + log(z, base = 3),
    y ~ poly(x, 6) + scale(z) + poly(z, 2, raw = TRUE):x,
    y ~ I(x > k) + I(g == "b" & z < 100) + I(g %in% c("a", "c") | !on) + I(cyl %in% 4:6),
    y ~ pmin(x, 5) + pmax(z - 100, 0) + ifelse(g != "a", x, -x) + abs(x - 4) + sign(z - 90),
    y ~ I(z %% 7) + I((-z) %/% k) + sin(2 * pi * x / k) + round(z) + ceiling(x) + I(shift^cyl),
    y ~ I(x - (z - x) / -k) + I(-x^2) + I(z / (x * x) / 2) + plogis(x, scale = k) + pnorm(z, 90, 9),
    y ~ atan2(x, z) + gamma(x / 3) + as.numeric(day) + offset(log(z)) + dnorm(x, 4)
  )
  for (formula in formulas) {
    expect_exported(quick_net(formula), new)
  }
  with_matrix <- function(data) data.frame(y = data$y, m = I(cbind(data$x, data$z)), w = data$z)
  fit <- seeded(levnet(y ~ m, with_matrix(mixed_data()), size = 1, offset = w / 100))
  expect_exported(fit, with_matrix(new))
})

test_that("random expressions keep their brackets", {
  draw <- function(depth) {
    if (depth == 0) {
      return(sample(expression(x, cyl, 0.7, -2), 1)[[1]])
    }
    operator <- sample(c("+", "-", "*", "/", "negate", "square"), 1)
    switch(operator,
      negate = call("-", draw(depth - 1)),
      square = call("^", draw(depth - 1), 2),
      call(operator, draw(depth - 1), draw(depth - 1))
    )
  }
  data <- mixed_data()
  terms <- replicate(60, call("atan", call("+", draw(3), quote(z / 100))))
  terms <- Filter(function(term) !anyNA(eval(term, data)), terms)
  formula <- rlang::new_formula(quote(y), Reduce(function(a, b) call("+", a, b), terms))
  expect_exported(suppressWarnings(quick_net(formula, data, size = 0)), data[1:9, ])
})

test_that("exported code agrees with predict() for committees, classes and counts", {
  new <- mixed_data(12, 2)
  expect_exported(committee(seeded(levnet(y ~ x + z + g, mixed_data(), size = 1:3))), new)
  expect_exported(quick_net(on ~ x + g), new)
  expect_exported(quick_net(cyl ~ x + offset(log(z)), family = poisson()), new)
  fit <- quick_net(g ~ x + y, skip = TRUE)
  expect_exported(fit, new)
  expect_identical(colnames(run_r(fit, new)), c("a", "b", "c"))
  far <- data.frame(x = 1, y = c(-1e5, 1e5))
  expect_exported(quick_net(g ~ x + y, size = 0), far)
  expect_exported(quick_net(on ~ x + y, size = 0), far)
})

test_that("exported code agrees with predict() for parametric models", {
  expect_exported(seeded(levnls(rate ~ top[state] * conc / (half + conc), Puromycin)), Puromycin)
  expect_exported(levnls(mpg ~ b[1] + b[2] * wt^b[3], mtcars, list(b = c(0, 40, -1))), mtcars)
  x <- seq(0.5, 8, 0.5)
  models <- alist(
    SSasymp(x, a, b, c), SSasympOff(x, a, c, b), SSasympOrig(x, a, c), SSbiexp(x, a, c, b, d),
    SSfol(2, x, c, d, b), SSfpl(x, a, c, b, d), SSgompertz(x, a, b, d), SSlogis(x, a, b, d),
    SSmicmen(x, a, b), SSweibull(x, a, b, c, d)
  )
  for (model in models) {
    start <- list(a = 5, b = 2, c = -1, d = 0.7)[setdiff(all.vars(model), "x")]
    data <- data.frame(x, y = c(eval(model, c(start, list(x = x)))) + sin(9 * x) / 1e4)
    expect_exported(levnls(rlang::new_formula(quote(y), model), data, start), data)
  }
})

test_that("quadratics, peaks and their committees are exported, also far from 0", {
  set.seed(1)
  u <- matrix(runif(240, -1, 1), 80)
  data <- data.frame(
    year = 2005L + as.integer(round(15 * u[, 1])), stamp = 1700000000L + as.integer(4e4 * u[, 2]),
    time = .POSIXct(1.7e9 + 9e6 * u[, 3], "UTC")
  )
  data$bowl <- u[, 1]^2 + u[, 1] * u[, 2] - u[, 3]^2 + rnorm(80, 0, 0.02)
  data$hill <- exp(-3 * (u[, 1]^2 + u[, 2]^2)) + rnorm(80, 0, 0.02)
  bowl <- levnet(bowl ~ year + stamp + time, data, size = 0, degree = 2)
  hill <- seeded(levnet(hill ~ year + stamp, data, n_starts = 2))
  peak <- use_candidate(hill, match("peak", hill$pool$form))
  expect_identical(fit_predictor(peak)$form, "peak")
  mixed <- committee(hill, 12)
  expect_gt(length(unique(hill$pool$form[mixed$members])), 1)
  for (fit in list(bowl, peak, mixed)) {
    expect_exported(fit, data[1:9, ], 1e-9)
    expect_lt(max(abs(run_latex(fit, data) - fitted(fit))), 0.1 * sigma(fit))
  }
  expect_exported(levnet(bowl ~ year:stamp, data, size = 0), data[1:9, ])
})

test_that("networks give predict()'s limits and missing values at extreme inputs", {
  skip_on_cran()
  new <- data.frame(x = c(NaN, Inf, -Inf, 1e300, -1e200, 0), z = 100)
  fits <- list(
    quick_net(y ~ x + z), quick_net(on ~ x + z, size = 0),
    quick_net(cyl ~ x + z, size = 0, family = poisson())
  )
  for (fit in fits) {
    # Hidden units have no prediction at an infinite input.
    rows <- if (fit$size > 0) new[!is.infinite(new$x), ] else new
    expected <- unname(predict(fit, rows))
    expect_equal(run_c(fit, rows), expected)
    expect_equal(run_python(fit, rows), expected)
  }
})

test_that("LaTeX has enough digits, and too few draw a warning", {
  data <- data.frame(year = 1990:2020)
  data$y <- (data$year - 2005)^2 / 7 + sin(data$year)
  data$count <- round(exp(6 - data$y / 10))
  fit <- levnet(y ~ year + I(year^2), data, size = 0)
  line <- lm(y ~ year + I(year^2), data)
  expect_lt(max(abs(run_latex(fit, data) - fitted(line))), 0.1 * sigma(line))
  expect_no_match(export_equation(fit, "latex"), "[0-9]{10}")
  counts <- levnet(count ~ year + I(year^2), data, size = 0, family = poisson())
  for (language in c("R", "C", "python", "latex")) {
    expect_warning(export_equation(fit, language, digits = 4), class = "levnet_warning_rounding")
    expect_warning(export_equation(counts, language, digits = 4), class = "levnet_warning_rounding")
    expect_no_warning(export_equation(fit, language, digits = 10))
  }
  exact <- levnet(I(2 * year + 1) ~ year, data, size = 0)
  expect_match(export_equation(exact, "latex"), "&= 1 + 2\\,", fixed = TRUE)

  batches <- levnet(mpg ~ factor(id), transform(mtcars, id = 123450 + cyl), size = 0)
  for (language in c("R", "C", "python", "latex")) {
    expect_match(export_equation(batches, language, digits = 3), "123456")
  }
})

test_that("an offset given as numbers becomes a variable", {
  known <- cars$speed^2 / 10
  fit <- do.call(levnet, list(dist ~ speed, cars, size = 0, offset = known))
  line <- lm(dist ~ speed, cars, offset = known)
  expect_same(run_r(fit, cbind(cars, offset = known)), unname(fitted(line)), 1e-10)
  expect_match(export_equation(fit, "C"), "predict(double speed, double offset)", fixed = TRUE)
})

test_that("a function cannot take a name from the language's library", {
  fit <- levnet(dist ~ speed, cars, size = 0)
  for (name in c("y1", "j0f", "sinf64", "lgammaf_r", "hypot", "main", "printf", "strlen", "div")) {
    expect_refusal(export_equation(fit, "C", name), "argument", "name")
  }
  expect_match(export_equation(fit, "python", "y1"), "def y1(", fixed = TRUE)
  expect_match(export_equation(fit, "C", "strength"), "double strength(", fixed = TRUE)
  data <- transform(cars, predict_greater = speed, isnan = sqrt(speed), y1 = log(speed))
  formula <- dist ~ I(predict_greater > 10) + ifelse(is.na(isnan), 0, isnan) + y1
  expect_exported(levnet(formula, data, size = 0), data[1:9, ])
})

test_that("odd names and levels stay text in every language", {
  data <- mixed_data()[c("x", "z", "cyl", "g", "y", "day", "on")]
  odd <- c("a\"); abort(); */ ??/", "back\\slash\nline'", "\u00e9t\u00e9 \u6e29 %s {x} $1")
  data$g <- odd[match(data$g, c("a", "b", "c"))]
  names(data) <- c("double", "flow (m3/h) */", "h1", "2 kinds\"", "y", "lambda", "flow.m3.h")
  expect_exported(quick_net(y ~ ., data), data[1:9, ])
  names(data)[c(1, 3, 6, 7)] <- c("link", "p", "NAN", "tanh")
  expect_exported(quick_net(`2 kinds"` ~ ., data), data[1:9, ])

  names(data)[1] <- "a_b & 50%"
  latex <- export_equation(quick_net(y ~ `a_b & 50%` + `2 kinds"`, data), "latex")
  expect_match(latex, "\\text{a\\_b \\& 50\\%}", fixed = TRUE)
  expect_match(latex, "back\\textbackslash{}slash line", fixed = TRUE)
  expect_match(latex, "\\%s \\{x\\} \\$1", fixed = TRUE)
})

test_that("a category that the fit never saw gives no number", {
  skip_on_cran()
  fit <- quick_net(y ~ x + g)
  new <- data.frame(x = 1, g = "d")
  expect_identical(run_r(fit, new), NA_real_)
  expect_true(is.na(run_c(fit, new)))
  expect_true(anyNA(suppressWarnings(run_python(fit, new))))
})

test_that("a term that a language lacks is an error that names it, and R still has it", {
  data <- mixed_data()
  ns <- splines::ns
  log <- function(x) x + 1
  formulas <- list(
    "ns\\(\\)" = y ~ ns(x, 3), "cut\\(\\)" = y ~ cut(x, c(0, 4, 10)),
    "several variables" = y ~ poly(x, z, degree = 2), "rank\\(\\)" = y ~ rank(x),
    "grade as a number" = y ~ as.numeric(grade), "pmin\\(\\) with" = y ~ pmin(x, 5, na.rm = TRUE),
    "your own log" = y ~ log(x), "NA as a category" = y ~ h
  )
  data$g[1:9] <- NA
  data$h <- addNA(data$g)
  for (reason in names(formulas)) {
    fit <- quick_net(formulas[[reason]], data)
    for (language in c("C", "python", "latex")) {
      expect_refusal(export_equation(fit, language), "unsupported", gsub(" ", "\\\\s+", reason))
    }
    expect_same(eval(str2lang(export_equation(fit)), data), predict(fit, data), 1e-10)
  }
  expect_identical(export_equation(quick_net(y ~ x), "c"), export_equation(quick_net(y ~ x), "C"))
  expect_refusal(export_equation(fit, "fortran"), "argument", "language")
  expect_refusal(export_equation(fit, "C", name = "f(); g"), "argument", "name")
})

test_that("the text is what one would write by hand", {
  line <- levnet(mpg ~ log(hp) + factor(am), mtcars, size = 0)
  curve <- levnls(rate ~ SSmicmen(conc, top, half), Puromycin)
  odds <- levnet(am ~ I(wt / 1e6), mtcars, size = 0, family = binomial())
  for (fit in list(line, curve, odds)) {
    texts <- sapply(c("R", "C", "python", "latex"), export_equation, fit = fit, digits = 3)
    expect_snapshot(writeLines(texts))
  }
  fit <- quick_net(g ~ sqrt(x) + I((x / z)^2) + pmin(abs(x), 3), size = 1)
  expect_snapshot(cat(suppressWarnings(export_equation(fit, "latex", digits = 1))))
})

test_that("a parameter or a constant is substituted inside function() and inside a block", {
  data <- data.frame(t = 1:12, y = 5 * exp(-0.3 * 1:12) + seeded(rnorm(12, 0, 0.05)))
  lag <- 0.5
  formulas <- list(
    y ~ sapply(t, function(u) a * exp(-k * (u - lag))),
    y ~ sapply(t, function(a, rate = k) exp(-rate * a)) * a,
    y ~ {
      lag <- lag + 1
      a * exp(-k * (t - lag))
    }
  )
  for (formula in formulas) {
    fit <- levnls(formula, data, c(a = 4, k = 0.2))
    expect_same(run_r(fit, data), predict(fit, data))
  }
})

test_that("an exported network holds a response that is never negative at 0, as predict() does", {
  data <- data.frame(x = seq(0, 10, length.out = 80))
  data$y <- pmax(8 - data$x, 0) * exp(seeded(rnorm(80, 0, 0.2)))
  fit <- seeded(levnet(y ~ x, data))
  beyond <- data.frame(x = c(5, seq(8, 14, 0.25)))
  expect_identical(min(predict(fit, beyond)), 0)
  expect_exported(fit, beyond)
})
