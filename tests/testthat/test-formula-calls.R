# levnls() on calls as people write them.

falling <- withr::with_seed(1, data.frame(x = 0:39, y = 3 * exp(-0.1 * 0:39) + rnorm(40, 0, 0.05)))
falling_nls <- nls(y ~ a * exp(-k * x), falling, c(a = 3, k = 0.1), control = list(tol = 1e-8))

test_that("a fixed parameter costs nothing, however it is held", {
  model <- y ~ a * exp(-k * x) + b
  fits <- list(
    levnls(model, falling, fixed = c(b = 0)),
    levnls(model, falling, c(a = 1, k = 1), fixed = list(b = 0)),
    levnls(model, falling, c(a = 1, k = 1, b = 5), fixed = c(b = 0)),
    levnls(model, falling, c(a = 1, k = 1, b = 0), lower = c(b = 0), upper = c(b = 0)),
    levnls(y ~ c(a * exp(-k * x) + b), falling, fixed = c(b = 0))
  )
  plain <- levnls(formula(falling_nls), falling, coef(falling_nls))
  new <- data.frame(x = c(3, 30))
  for (fit in fits) {
    expect_same(coef(summary(fit))[1:2, ], coef(summary(falling_nls)), 1e-6)
    expect_identical(unname(coef(summary(fit))["b", ]), c(0, 0, NA, NA))
    for (generic in c(df.residual, AIC, sigma)) expect_same(generic(fit), generic(falling_nls))
    expect_same(hatvalues(fit), hatvalues(plain), 1e-6)
    expect_same(confint(fit), rbind(confint(plain), 0), 1e-6)
    expect_same(predict(fit, new, interval = "pred"), predict(plain, new, interval = "pred"), 1e-6)
    expect_same(virtual_loo(fit, "curvature")$rmse, virtual_loo(plain, "curvature")$rmse, 1e-5)
    expect_true(all(check_rank(fit)$tests, na.rm = TRUE))
    expect_length(summary(fit)$checks, 0)
  }
  expect_output(print(summary(fit)), "1 fixed.*Held fixed: b")
  expect_same(anova(fits[[1]], levnls(model, falling))[2, "Df"], 1)

  by_state <- rate ~ top[state] * conc / (half + conc)
  expect_identical(coef(levnls(by_state, Puromycin, fixed = c(top2 = 160)))[["top2"]], 160)
  expect_identical(df.residual(levnls(by_state, Puromycin, fixed = list(top = c(200, 160)))), 22L)
  expect_refusal(levnls(model, falling, fixed = c(d = 0)), "argument", "`fixed` has `d`")
  expect_refusal(levnls(model, falling, fixed = 0), "argument", "fixed")
})

test_that("a name from the workspace is reported, unless it cannot be a constant", {
  k <- 3
  model <- y ~ a * exp(-k * x)
  expect_message(fit <- levnls(model, falling) |> suppressWarnings(), "not fitted: k = 3")
  expect_output(print(summary(fit)), "Taken as constant: k = 3")
  expect_silent(levnls(y ~ a * exp(-r * pi * x), falling))

  table <- falling
  t0 <- Sys.time()
  label <- "text"
  # nolint start: T_and_F_symbol_linter.
  for (model in c(y ~ F * exp(-x * T), y ~ table * exp(-x * t0), y ~ label * exp(-r * x))) {
    expect_same(coef(expect_silent(levnls(model, falling))), coef(falling_nls), 1e-6)
  }
  expect_named(coef(levnls(y ~ a * pnorm(x, m, s, lower.tail = F), falling)), c("a", "m", "s"))
  decay <- function(x, a, tau) a * exp(-x / tau)
  expect_message(levnls(y ~ decay(x, a, T), falling) |> suppressWarnings(), "T = 1")
  # nolint end
  expect_refusal(levnls(y ~ decay(x, table, tau), falling), "formula", "`table` is a data frame")
  top <- 20
  model <- density ~ SSlogis(log(conc), top, mid, width)
  expect_same(coef(levnls(model, DNase)), coef(nls(model, DNase)), 1e-5)
})

test_that("a refit has the fit's parameters, whatever the workspace has gained", {
  model <- y ~ a * exp(-later_rate * x)
  environment(model) <- globalenv()
  fit <- levnls(model, falling)
  assign("later_rate", 5, globalenv())
  withr::defer(rm("later_rate", envir = globalenv()))
  expect_lt(cross_validate(fit, k_fold(4))$rmse, 0.06)
})

test_that("local names are no parameters", {
  settings <- list(unit = 1)
  models <- c(
    y ~ sapply(x, function(u, v = k) a * exp(-v * u)), y ~ a * base::exp(-k * x * settings$unit),
    y ~ {
      x <- -x
      left <- exp(k * x)
      a * left
    }
  )
  for (model in models) {
    expect_same(coef(levnls(model, falling))[c("a", "k")], coef(falling_nls), 1e-6)
    expect_silent(levnls(model, falling, c(a = 1, k = 0.2)))
  }
})

test_that("columns may be written with $ or brackets, and new data still count", {
  d <- falling
  for (model in c(d$y ~ a * exp(-k * d$x), d[["y"]] ~ a * exp(-k * d[, 1]))) {
    for (fit in list(levnls(model), levnls(model, d, c(a = 1, k = 1)))) {
      expect_same(coef(fit), coef(falling_nls), 1e-6)
      expect_same(predict(fit, data.frame(x = 2)), predict(falling_nls, data.frame(x = 2)), 1e-6)
    }
  }
  other <- data.frame(x = d$x * 2)
  expect_same(coef(levnls(y ~ a * exp(-k * other$x), d)), coef(falling_nls) / 1:2, 1e-6)
})

test_that("dates and durations are numbers in units that new data keep", {
  opened <- as.POSIXct("2024-03-01", "UTC")
  d <- transform(falling, day = as.Date("2024-03-01") + x, time = opened + 3600 * x)
  d$lapse <- as.difftime(d$x, units = "mins")
  models <- c(
    y ~ a * exp(-k * (day - min(day))), y ~ a * exp(-k * lapse), y ~ exp(k * (onset - day)),
    y ~ a * exp(-k * as.numeric(time - opened)), y ~ a * exp(-k * difftime(time, opened)),
    y ~ exp(-(time - onset) / width)
  )
  for (model in models) {
    fit <- suppressMessages(levnls(model, d))
    expect_same(fitted(fit), fitted(falling_nls), 1e-6)
    expect_same(predict(fit, d[c(10, 30), ]), fitted(fit)[c(10, 30)], 1e-9)
    expect_lt(cross_validate(fit, k_fold(3))$rmse, 0.06)
  }
  fit <- levnls(models[[3]], d, list(k = 0.2, onset = as.Date("2024-03-05")))
  expect_output(print(summary(fit)), "counts day in days since 1970")
  shifted <- function(day, onset) c(onset - day)
  expect_refusal(levnls(y ~ shifted(day, onset), d), "model", "as.numeric\\(day\\)")
})

test_that("a call pasted from nls() runs, and means the same", {
  model <- formula(falling_nls)
  pasted <- list(
    list(algorithm = "port", lower = 0, control = list(iter.max = 200, rel.tol = 1e-9)),
    list(trace = FALSE, model = TRUE), list(control = nls.control(maxiter = 200, warnOnly = TRUE))
  )
  for (more in pasted) {
    fit <- do.call(levnls, c(list(model, falling, start = c(a = 2, k = 0.2)), more))
    expect_same(coef(fit), coef(falling_nls), 1e-6)
  }
  expect_silent(levnls(model, falling, c(a = 2, k = 0.2), nls.control(maxiter = 99)))
  expect_output(levnls(model, falling, c(a = 2, k = 0.2), trace = TRUE), "par = \\(2.99")
  hasty <- list(maxiter = 2)
  expect_caution(levnls(model, falling, c(a = 1, k = 2), control = hasty), "convergence")
  expect_refusal(levnls(model, falling, algorithm = "fast"), "argument", "algorithm")

  columns <- function(x, k) cbind(level = 1, drop = exp(-k * x))
  for (model in c(y ~ cbind(1, x, exp(-k * x)), y ~ exp(-k * x), y ~ columns(x, k))) {
    arguments <- list(model, falling, c(k = 0.2), algorithm = "plinear")
    fit <- expect_silent(do.call(levnls, arguments))
    expect_equal(coef(summary(fit)), coef(summary(do.call(nls, arguments))), tolerance = 1e-3)
  }
})

test_that("starts keep their meaning: borrowed names, vectors of two, and a fit's own coef()", {
  line <- coef(lm(log(y) ~ x, falling[1:15, ]))
  for (start in list(list(a = exp(line[1]), k = line[2]), c(a = exp(line[1]), k = line[2]))) {
    expect_named(coef(levnls(y ~ a * exp(k * x), falling, start)), c("a", "k"))
  }
  d <- data.frame(x = 1:80, y = exp(-0.2 * 1:80) + 2 * exp(-0.01 * 1:80) + sin(1:80 * 2) / 200)
  model <- y ~ drop(exp(-outer(x, k)) %*% size)
  start <- list(k = c(0.3, 0.02), size = c(1, 1))
  expect_equal(coef(levnls(model, d, start)), coef(nls(model, d, start)), tolerance = 1e-5)

  fit <- levnls(rate ~ top[state] * conc / (half + conc), Puromycin)
  expect_equal(coef(levnls(formula(fit), Puromycin, coef(fit))), coef(fit))
  expect_output(print(summary(fit)), "top1 [(]treated[)].*top2 [(]untreated[)]")
})

test_that("a model that is never finite names the cause", {
  expect_refusal(levnls(y ~ a + b * log(x), falling), "all_failed", "row 1")
  expect_refusal(levnls(rate ~ a * conc + b * state, Puromycin), "model", "a\\[state\\]")
})

test_that("a numbered group that the fit never saw has no prediction", {
  d <- transform(falling, g = c(1, rep(2:3, length.out = 39)))
  d$y <- d$y * d$g
  fit <- levnls(y ~ a[g] * exp(-k * x), d, list(a = c(9, 9, 9), k = 1))
  expect_warning(risk <- seeded(cross_validate(fit, k_fold(5))), "row 1,")
  expect_lt(risk$rmse, 0.2)
  expect_caution(fit <- update(fit, subset = g > 1), "rank_deficient", "a1")
  expect_refusal(predict(fit, d[1:2, ]), "new_level", "`g`")
})

test_that("profiles are those of nls(), and cross each level at confint()'s limits", {
  fit <- levnls(demand ~ top * (1 - exp(-rate * Time)), BOD, c(top = 20, rate = 0.5))
  profiles <- profile(fit)
  reference <- profile(nls(formula(fit), BOD, coef(fit)), alphamax = 0.05)
  for (name in names(profiles)) {
    tau <- splinefun(profiles[[name]]$par.vals[, name], profiles[[name]]$tau)
    known <- reference[[name]][abs(reference[[name]]$tau) < 2.8, ]
    expect_same(tau(known$par.vals[, name]), known$tau, 0.01)
    expect_same(tau(confint(profiles)[name, ]), qt(c(0.025, 0.975), 4), 0.01)
  }
  expect_named(profile(update(fit, fixed = c(top = 20))), "rate")
  expect_lte(max(profile(update(fit, upper = c(top = 22)), "top")$top$par.vals[, "top"]), 22)
  expect_named(tidy(profiles), c("term", "value", "tau"))
  expect_output(print(profiles), "97.5 %")
  withr::with_pdf(NULL, expect_silent(plot(profiles)))
  expect_refusal(profile(fit, "slope"), "argument", "which")
  expect_refusal(profile(levnet(dist ~ speed, cars, size = 0)), "unsupported", "levnls")
})
