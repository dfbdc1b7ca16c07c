treated <- Puromycin[Puromycin$state == "treated", ]
michaelis <- rate ~ top * conc / (half + conc)
tight_nls <- function(...) eval.parent(substitute(nls(..., control = list(tol = 2e-7))))

test_that("levnls() agrees with nls(), with weights, a subset and missing values", {
  data <- transform(Puromycin, w = 1 / sqrt(rate), conc = replace(conc, 3, NA))
  arguments <- list(
    michaelis, data, list(top = 200, half = 0.1),
    subset = quote(state == "treated"), weights = quote(w), na.action = na.exclude
  )
  fit <- do.call(levnls, arguments)
  reference <- do.call(nls, c(arguments, list(control = list(tol = 1e-7))))
  generics <- c(coef, vcov, fitted, residuals, deviance, sigma, df.residual, nobs, logLik, AIC, BIC)
  for (generic in generics) {
    expect_same(generic(fit), c(generic(reference)), 1e-6)
  }
  expect_same(coef(summary(fit)), coef(summary(reference)), 1e-6)
  new <- data.frame(conc = c(0.1, NA, 1))
  expect_same(predict(fit, new), predict(reference, new), 1e-6)
  expect_length(hatvalues(fit), 12)
  expect_false(inherits(fit, c("lm", "nls")))
})

test_that("a model that is linear in its parameters equals lm", {
  fit <- levnls(mpg ~ a + b * wt + c * log(hp), mtcars, c(a = 0, b = 0, c = 0))
  reference <- lm(mpg ~ wt + log(hp), mtcars)
  for (generic in c(coef, vcov, hatvalues, rstudent, cooks.distance, dfbetas, model.matrix)) {
    expect_same(generic(fit), generic(reference))
  }
  expect_same(confint(fit), confint(reference), 1e-7)
  expect_same(
    predict(fit, mtcars[1:3, ], interval = "prediction"),
    predict(reference, mtcars[1:3, ], interval = "prediction")
  )
  expect_true(check_rank(fit)$tests[["lower_bound"]])
})

test_that("numerical gradients match exact ones, at any scale", {
  peak <- function(x, height, place, width, base) c(base + height * exp(-((x - place) / width)^2))
  set.seed(1)
  for (shift in c(0, 1e6)) {
    for (base in c(0, 1e-12, 50)) {
      data <- data.frame(x = shift + seq(-3, 3, 0.2))
      theta <- c(height = 2, place = shift + 1e-9, width = 0.8, base = base)
      skeleton <- as.list(theta)
      opaque <- formula_functions(y ~ peak(x, height, place, width, base), skeleton, data)
      clear <- formula_functions(y ~ base + height * exp(-((x - place) / width)^2), skeleton, data)
      expect_null(opaque$tape)
      expect_false(is.null(clear$tape))
      expect_same(opaque$jacobian(theta), clear$jacobian(theta), 1e-8)
    }
  }
})

test_that("gradients are right in a distribution's mean, and at a power of 0", {
  set.seed(1)
  data <- data.frame(x = 0:20)
  data$y <- pnorm(data$x, 9, 3) + rnorm(21, 0, 0.02)
  fit <- levnls(y ~ pnorm(x, centre, spread), data, list(centre = 8, spread = 2))
  by_hand <- finite_jacobian(function(theta) pnorm(data$x, theta[1], theta[2]), coef(fit))
  expect_same(jacobian_matrix(fit), by_hand)

  power <- levnls(y ~ a * x^b, data, list(a = 1, b = 1))
  expect_same(jacobian_matrix(power)[1, ], c(0, 0))
  expect_lt(relative_gradient(power), 1e-7)
  # Functions of the data alone do not stop the compiler.
  inputs <- model_inputs(levnls(y ~ a * pmin(abs(x), 12) + b, data))
  expect_false(is.null(inputs$tape))
})

test_that("self-starting models work, alone and inside an expression", {
  data <- DNase[DNase$Run == 1, ]
  formula <- density ~ SSlogis(log(conc), Asym, xmid, scal)
  fit <- levnls(formula, data)
  expect_identical(nrow(candidates(fit)), 1L)
  expect_equal(coef(fit), coef(nls(formula, data)), tolerance = 1e-5)
  expect_equal(vcov(fit), vcov(nls(formula, data)), tolerance = 1e-4)
  doubled <- levnls(density ~ 2 * SSlogis(log(conc), Asym, xmid, scal), data, coef(fit))
  expect_equal(coef(doubled), coef(fit) / c(2, 1, 1), tolerance = 1e-7)
})

test_that("indexed and vector parameters work, with or without a start", {
  formula <- rate ~ top[state] * conc / (half + conc)
  start <- list(top = c(200, 160), half = 0.05)
  reference <- tight_nls(formula, Puromycin, start)
  fit <- levnls(formula, Puromycin, start)
  expect_equal(vcov(fit), vcov(reference), tolerance = 1e-5)
  expect_equal(coef(seeded(levnls(formula, Puromycin))), coef(reference), tolerance = 1e-6)
  new <- data.frame(conc = 1, state = "untreated")
  expect_same(predict(fit, new), coef(fit)[["top2"]] / (coef(fit)[["half"]] + 1))
  expect_refusal(predict(fit, data.frame(conc = 1, state = "boiled")), "new_level", "state")

  text <- transform(Puromycin, state = as.character(state))
  expect_equal(coef(levnls(formula, text, start)), coef(fit))
  named <- levnls(formula, text, list(top = c(untreated = 160, treated = 200), half = 0.05))
  expect_same(coef(named)[c("top.treated", "top.untreated")], coef(fit)[1:2])

  curve <- function(x, p) p[1] * x / (p[2] + x)
  plain <- coef(levnls(michaelis, treated, list(top = 200, half = 0.1)))
  expect_same(coef(levnls(rate ~ curve(conc, p), treated, list(p = c(200, 0.1)))), plain, 1e-7)
  by_element <- levnls(rate ~ p[1] * conc / (p[2] + conc), treated, list(p = c(200, 0.1)))
  expect_same(coef(by_element), plain, 1e-7)
  expect_refusal(levnls(formula, Puromycin, list(top = 1, half = 1)), "start", "needs 2")
})

test_that("a one-sided formula is a residual", {
  fit <- levnls(~ rate - top * conc / (half + conc), treated, list(top = 200, half = 0.1))
  expect_equal(coef(fit), coef(seeded(levnls(michaelis, treated))), tolerance = 1e-7)
})

test_that("bounds give the constrained minimum", {
  start <- list(top = 150, half = 0.03)
  fit <- levnls(michaelis, treated, start, upper = c(half = 0.05))
  expect_same(coef(fit), c(coef(lm(rate ~ 0 + I(conc / (0.05 + conc)), treated)), 0.05))
  expect_match(virtual_loo(fit)$reason, "bound holds half")
  expect_identical(confint(fit)["half", 2], 0.05)
  free <- levnls(michaelis, treated, start)
  expect_equal(coef(levnls(michaelis, treated, start, lower = c(150, 0))), coef(free))

  set.seed(1)
  for (trial in 1:20) {
    data <- as.data.frame(matrix(rnorm(120), 30) + rnorm(30))
    found <- levnls(
      V4 ~ a * V1 + b * V2 + c * V3, data, c(a = 0, b = 0, c = 0), lower = 0, upper = 0.4
    )
    loss <- function(theta) sum((data$V4 - as.matrix(data[1:3]) %*% theta)^2)
    expect_lte(deviance(found), nlminb(rep(0.2, 3), loss, lower = 0, upper = 0.4)$objective + 1e-10)
    expect_true(all(coef(found) >= 0 & coef(found) <= 0.4))
  }
  expect_refusal(levnls(michaelis, treated, start, lower = 1), "bounds", "half")
  expect_refusal(levnls(michaelis, treated, start, lower = 2, upper = 1), "bounds", "above")
  expect_refusal(levnls(michaelis, treated, start, lower = c(hlaf = 0)), "argument", "hlaf")
})

test_that("ranges, or no start at all, escape a local minimum", {
  set.seed(1)
  data <- data.frame(t = seq(0, 10, 0.1))
  data$y <- 2 * sin(2.3 * data$t) + rnorm(101, 0, 0.2)
  formula <- y ~ a * sin(omega * t)
  expect_gt(sigma(levnls(formula, data, list(a = 1, omega = 0.5), n_starts = 1)), 1)
  fit <- levnls(formula, data, list(a = 1, omega = c(0.1, 5)), n_starts = 40)
  expect_equal(coef(fit)[["omega"]], 2.3, tolerance = 0.01)
  expect_identical(nrow(candidates(fit)), 40L)
  expect_gt(sigma(use_candidate(fit, which.max(candidates(fit)$rss))), 1)
  table <- data.frame(a = c(1, 3), omega = c(2, 2.5))
  expect_equal(coef(levnls(formula, data, table)), coef(fit), tolerance = 1e-7)
  expect_equal(deviance(levnls(formula, data)), deviance(fit))
  expect_caution(levnls(formula, data, list(omega = 2.3)), "guessed_parameters", "`a`")
})

test_that("a trial point where the model is not finite is a rejected step", {
  data <- data.frame(x = 1:20, y = 2 * (1:20))
  visits <- 0
  # The first step lands in the hole.
  holed <- function(a) {
    visits <<- visits + (a > 1.9 && a < 1.999)
    a + 0 * sqrt((a - 1.9) * (a - 1.999))
  }
  expect_silent(fit <- levnls(y ~ holed(a) * x, data, list(a = 1)))
  expect_same(coef(fit), 2)
  expect_gt(get("visits", environment(environment(formula(fit))$holed)), 0)
  expect_refusal(
    levnls(y ~ log(x - shift), data, list(shift = 5), n_starts = 1), "all_failed", "5 rows"
  )
  expect_refusal(levnls(y ~ log(-x - a^2), data), "all_failed", "any start")
})

test_that("an error inside the model unwinds cleanly", {
  fragile <- function(x, rate) if (rate > 0.5) stop("the rig caught {fire}") else exp(-rate * x)
  data <- data.frame(x = 1:10, y = exp(-(1:10)))
  expect_refusal(levnls(y ~ fragile(x, k), data, list(k = 0.1)), "model", "caught \\{fire\\}")
  expect_refusal(levnls(y ~ fragile(x, k), data, list(k = c(1, 2))), "model", "fire")
  data$y <- exp(-0.2 * data$x) + sin(1:10) / 100
  some <- seeded(levnls(y ~ fragile(x, k), data, list(k = c(0.1, 1))))
  expect_setequal(candidates(some)$status, c("ok", "failed"))
  expect_equal(coef(some)[["k"]], 0.2, tolerance = 0.02)
})

test_that("noise-free data converge, where nls() cannot", {
  data <- data.frame(x = 1:10, y = 3 * exp(-0.3 * (1:10)))
  fit <- levnls(y ~ a * exp(-b * x), data, list(a = 1, b = 1))
  expect_true(fit$converged)
  expect_same(coef(fit), c(3, 0.3), 1e-13)
  expect_same(confint(fit), cbind(c(3, 0.3), c(3, 0.3)))
})

test_that("profile intervals are MASS's, and sit where the F test says", {
  fit <- seeded(levnls(michaelis, treated))
  limits <- confint(fit)
  reference <- nls(michaelis, treated, as.list(coef(fit)))
  expect_same(limits, suppressMessages(confint(reference)), 1e-3)
  held <- lm(rate ~ 0 + I(conc / (limits["half", 2] + conc)), treated)
  expect_equal((deviance(held) - deviance(fit)) / sigma(fit)^2, qf(0.95, 1, 10), tolerance = 1e-6)
  expect_identical(confint(fit, "half"), limits["half", , drop = FALSE])

  flat <- data.frame(x = 1:6, y = c(9, 10.5, 9.4, 10.6, 9.8, 10.2))
  open <- levnls(y ~ a * (1 - exp(-b * x)), flat, list(a = 10, b = 2))
  expect_caution(limits <- confint(open), "profile", "`b`")
  expect_identical(limits["b", 2], NA_real_)
})

test_that("faulty models and starts are explained", {
  expect_refusal(levnls(michaelis, treated, list(1, 2)), "argument", "start")
  expect_refusal(levnls(michaelis, treated, list(top = 1, half = NA)), "argument", "start")
  expect_refusal(levnls(michaelis, treated, list(top = 1, half = 1, k = 1)), "start", "`k`")
  expect_refusal(levnls(michaelis, treated, list(top = 1, conc = 1)), "start", "both")
  expect_refusal(levnls(rate ~ conc, treated), "start", "no parameter")
  expect_refusal(levnls(rate ~ a * conc[1:5], treated, list(a = 1)), "model", "5 values")
  text <- transform(treated, conc = chartr(".", ",", conc))
  expect_refusal(levnls(michaelis, text), "numbers_as_text", "conc")
  expect_refusal(
    levnls(rate ~ a[state], Puromycin, control = list(max_parameters = 1)), "too_large", "`a`"
  )
  expect_caution(
    levnls(rate ~ a * b * conc, treated, c(a = 1, b = 2)),
    "rank_deficient",
    "`a` and `b`"
  )
  expect_caution(
    levnls(michaelis, treated, c(top = 1, half = 1), control = list(max_iterations = 2)),
    "convergence"
  )
})

test_that("a parametric fit prints and plots", {
  fit <- seeded(levnls(michaelis, treated))
  expect_output(print(fit), "Nonlinear model rate ~ top")
  expect_output(print(summary(fit)), "Std. Error.*Error on new data")
  withr::with_pdf(NULL, expect_silent(plot(fit)))
  expect_length(predict(fit, treated[0, ]), 0)
  expect_refusal(predict(fit, data.frame(dose = 1)), "new_data", "conc")
})

test_that("the direct way to a profile's ends agrees with the walk, and with nls()", {
  runs <- data.frame(g = gl(4, 8), x = 1:8)
  runs$y <- seeded(c(5, 6, 4, 7)[runs$g] * runs$x / (2 + runs$x) + rnorm(32, sd = 0.2))
  start <- list(top = rep(5, 4), half = 2)
  fit <- levnls(y ~ top[g] * x / (half + x), runs, start)
  problem <- new_problem(fit)
  errors <- sqrt(diag(vcov(fit)))
  for (j in c(1, 5)) {
    direct <- nearby_limit(fit, problem, j, 2, tcrossprod(fit$roots[[1]]))
    expect_same(direct, unname(profile_limit(fit, problem, j, errors[[j]], 2)), 1e-6)
  }
  limit <- confint(fit, "half", method = "profile")[2]
  held <- nls(y ~ top[g] * x / (limit + x), runs, start["top"])
  expect_same((deviance(held) - deviance(fit)) / sigma(fit)^2, qt(0.975, 27)^2, 1e-6)
})
