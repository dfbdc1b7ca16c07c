oral <- conc ~ Dose * ke * ka / (cl * (ka - ke)) * (exp(-ke * Time) - exp(-ka * Time))

doses <- withr::with_seed(1, {
  data <- expand.grid(dose = 10^seq(-2, 2, 0.5), well = 1:2, plate = 1:4)
  data$slope <- c(-1.2, -1.2, 1.2, 1.2)[data$plate]
  transform(data, y = 5 + 95 / (1 + (1 / dose)^slope) + rnorm(nrow(data), 0, 2), slope = NULL)
})

test_that("absorption is the faster rate, as in SSfol(), on any seed", {
  expected <- exp(coef(nls(conc ~ SSfol(Dose, Time, lKe, lKa, lCl), Theoph)))
  for (seed in 1:5) {
    expect_same(coef(seeded(levnls(oral, Theoph), seed)), expected, 1e-4)
  }
})

test_that("names come before signs, and signs serve where the names say nothing", {
  falling <- doses[doses$plate == 1, ]
  opaque <- function(x, lo, hi, s) vapply(x, function(u) lo + (hi - lo) / (1 + u^-s), 0)
  named <- list(
    y ~ bottom + (top - bottom) / (1 + dose^-s),
    y ~ Emin + (Emax - Emin) / (1 + exp(-s * log(dose))),
    y ~ opaque(dose, lo, hi, s)
  )
  for (model in named) {
    expect_same(coef(seeded(levnls(model, falling))), c(5, 100, -1.2), 0.05)
  }
  expect_same(coef(seeded(levnls(y ~ a + (b - a) / (1 + dose^-s), falling))), c(100, 5, 1.2), 0.05)
})

test_that("a start or a bound chooses the branch", {
  expect_gt(coef(levnls(oral, Theoph, c(ke = 2, ka = 0.1, cl = 0.04)))[["ke"]], 1)
  expect_gt(coef(seeded(levnls(oral, Theoph, lower = c(ke = 0.5))))[["ke"]], 1)
})

test_that("all groups are on one branch, fitted apart or with indexed parameters", {
  model <- y ~ bottom + (top - bottom) / (1 + dose^-slope)
  apart <- coef(seeded(levnls(model, doses, by = ~plate)))
  expect_true(all(apart$top > apart$bottom))
  indexed <- y ~ bottom[plate] + (top[plate] - bottom[plate]) / (1 + dose^-slope[plate])
  expect_same(coef(seeded(levnls(indexed, doses))), unlist(apart), 1e-5)
  unnamed <- conc ~ Dose * p / (volume * (p - q)) * (exp(-q * Time) - exp(-p * Time))
  rates <- coef(suppressWarnings(seeded(levnls(unnamed, Theoph, by = ~Subject))))
  expect_true(all(rates$p > rates$q))
})

test_that("summary() and derived() name the twin where it changes an answer", {
  fit <- seeded(levnls(oral, Theoph))
  expect_match(summary(fit)$notes, "change places.*ke = 1.49, ka = 0.0801", all = FALSE)
  expect_message(
    derived(fit, life = log(2) / ke), "life\\s+is\\s+0.465", class = "levnet_message_twin"
  )
  expect_no_message(derived(fit, area = 4 / cl))
  peak <- data.frame(x = -5:5, y = exp(-(-5:5)^2 / 8) + cos(-5:5 * 2) / 20)
  width <- seeded(levnls(y ~ a * exp(-(x / s)^2), peak))
  expect_no_match(c("", summary(width)$notes), "change places")
  expect_no_message(derived(width, 2 * s))
})
