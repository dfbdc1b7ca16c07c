# Curves compared between groups, detection limits, and a plate's readings.

one <- levnls(rate ~ top * conc / (half + conc), Puromycin)
each <- levnls(rate ~ top[state] * conc / (half[state] + conc), Puromycin)
apart <- update(one, by = ~state)

test_that("an element is found and shown by its level", {
  expect_identical(tidy(each)$level, rep(c("treated", "untreated"), 2))
  expect_identical(confint(each, c('half["untreated"]', "top")), confint(each, c(4, 1, 2)))
  expect_output(print(each), "half2 (untreated)", fixed = TRUE)
  ratios <- derived(each, ratio = half / half["treated"])
  expect_identical(ratios$level, c("treated", "untreated"))
  direct <- levnls(
    rate ~ top[state] * conc / (half * r^(state == "untreated") + conc), Puromycin,
    start = list(top = c(200, 160), half = 0.06, r = 1)
  )
  expect_equal(
    c(ratios$conf.low[2], ratios$conf.high[2]), c(confint(direct, "r")), tolerance = 1e-3
  )
  expect_error(derived(each, half["other"]), "treated, untreated")
})

test_that("separate fits are compared as indexed ones are, or as by Welch's test", {
  expect_equal(anova(one, apart)$F, anova(one, each)$F, tolerance = 1e-6)
  expect_error(anova(update(one, subset = -1), apart), class = "levnet_error_not_comparable")
  means <- levnls(extra ~ mu, sleep, by = ~group)
  welch <- t.test(extra ~ group, sleep)
  gap <- derived(means, mu["1"] - mu["2"])
  expect_equal(c(gap$conf.low, gap$conf.high), c(welch$conf.int), tolerance = 1e-4)
  skip_if_not_installed("emmeans")
  contrast <- summary(pairs(emmeans::emmeans(means, ~group, param = "mu")))
  expect_equal(contrast$p.value, welch$p.value)
  indexed <- summary(emmeans::emmeans(each, ~state, param = "half"))
  expect_equal(indexed$SE, tidy(each)$std.error[3:4])
})

test_that("a formula's summary starts with its parameters and their intervals", {
  summary <- summary(each, level = 0.9)
  expect_equal(summary$intervals$conf.high, unname(confint(each, level = 0.9)[, 2]))
  expect_output(print(summary), "Parameters:.* 5% +95%.*top1 [(]treated[)] +212.7.*Error on new")
})

# The example of DIN 32645.
line <- data.frame(
  x = 1:10 / 20, y = c(3060, 3522, 3707, 4280, 5058, 5510, 5703, 6205, 7156, 7178)
)

test_that("a straight line has the limits of ISO 11843-2", {
  peer <- lm(y ~ x, line)
  spread <- function(x, k) {
    sigma(peer) / coef(peer)[[2]] * sqrt(1 / k + 1 / 10 + (x - 0.275)^2 / sum((line$x - 0.275)^2))
  }
  delta <- uniroot(function(ncp) pt(qt(0.95, 8), 8, ncp) - 0.05, c(3, 4), tol = 1e-12)$root
  for (k in 1:2) {
    limits <- detection_limits(levnet(y ~ x, line, size = 0), replicates = k)
    expect_equal(limits$decision, qt(0.95, 8) * spread(0, k), tolerance = 1e-6)
    expect_equal(limits$detection, delta * spread(0, k), tolerance = 1e-6)
    expect_equal(spread(limits$lower, k) / limits$lower, 0.2, tolerance = 1e-5)
  }
  falling <- detection_limits(levnet(I(-y) ~ x, line, size = 0), replicates = 2)
  expect_equal(unlist(falling), unlist(limits), tolerance = 1e-6)
  expect_s3_class(ggplot2::ggplot_build(autoplot(limits))$plot, "ggplot")
})

test_that("counts have the limits of the Poisson distribution", {
  counted <- data.frame(x = rep(c(0, 1, 2, 4, 8, 16, 32), each = 30))
  counted$y <- 5 + 10 * counted$x
  limits <- detection_limits(levnls(y ~ a + b * x, counted, family = poisson()))
  critical <- qpois(0.95, 5)
  expect_equal(5 + 10 * limits$decision, critical, tolerance = 0.1)
  expect_lt(abs(ppois(critical, 5 + 10 * limits$detection) - 0.05), 0.025)
})

test_that("the working range ends before a hook", {
  hooked <- data.frame(x = rep(c(0, 1, 2, 4, 8, 16, 32), each = 3))
  hooked$y <- hooked$x * exp(-hooked$x / 10) + seeded(rnorm(21, 0, 0.05))
  limits <- detection_limits(levnls(y ~ a * x * exp(-x / b), hooked))
  expect_lt(limits$lower, 0.5)
  expect_lt(limits$upper, 10)
})

test_that("a limit that does not exist is NA, and says why", {
  logs <- levnet(log(y) ~ log(x), line, size = 0)
  expect_warning(limits <- detection_limits(logs, cv = 0.5), class = "levnet_warning_no_blank")
  expect_identical(is.na(unname(unlist(limits))), c(TRUE, TRUE, FALSE, FALSE))
  expect_warning(detection_limits(levnet(y ~ x, line, size = 0), cv = 0.01), "best is")
  expect_error(detection_limits(levnet(am ~ wt, mtcars, size = 0, family = binomial)), "class")
})

test_that("readings keep their names, and get a status and their own weights", {
  fit <- levnet(y ~ x, line, size = 0)
  readings <- c(low = 2700, mid = 5000, high = 7500, far = 20000, lost = NA)
  expect_warning(found <- inverse_predict(fit, readings, weights = c(1, 4, 1, 1, 1)), "20000")
  expect_identical(rownames(found), names(readings))
  expect_identical(found$status, c("below", "ok", "above", "above", NA))
  exact <- unname(readings[1:3] - coef(fit)[1]) / coef(fit)[[2]]
  expect_equal(found$estimate, c(exact, NA, NA))
  expect_equal(found$upper[2], inverse_predict(fit, 5000, replicates = 4)$upper)
  ends <- predict(
    fit, data.frame(x = c(found$lower[3], found$upper[3])), interval = "prediction"
  ) |>
    suppressWarnings()
  expect_equal(c(ends[1, "upr"], ends[2, "lwr"]), c(7500, 7500), tolerance = 1e-6)
})

test_that("a concentration in time gets semi-logarithmic axes, unless others are asked for", {
  fit <- levnls(conc ~ SSbiexp(time, a, b, d, e), subset(Indometh, Subject == 1))
  logged <- function(...) {
    labels <- autoplot(fit, ...)$labels
    grepl("log scale", c(labels$x, labels$y))
  }
  expect_identical(logged(), c(FALSE, TRUE))
  expect_identical(logged(log = "x"), c(TRUE, FALSE))
  expect_identical(logged(log = ""), c(FALSE, FALSE))
  expect_error(autoplot(fit, log = TRUE), class = "levnet_error_argument")
})
