skip_if_not_installed("nlme")

test_that("with no start, the estimates are within a quarter of a standard error of nlme()'s", {
  models <- list(
    list(circumference ~ Asym / (1 + exp((xmid - age) / scal)), Orange, Asym ~ 1 | Tree),
    list(uptake ~ SSasympOff(conc, Asym, lrc, c0), CO2, Asym + lrc ~ 1 | Plant),
    list(conc ~ SSfol(Dose, Time, lKe, lKa, lCl), Theoph, lKa + lCl ~ 1 | Subject)
  )
  for (model in models) {
    set.seed(1)
    fit <- levnls(model[[1]], model[[2]], random = model[[3]])
    fixed <- reformulate("1", str2lang(paste(names(coef(fit)), collapse = "+")))
    random <- nlme::pdDiag(reformulate("1", model[[3]][[2]]))
    peer <- do.call(nlme::nlme, list(model[[1]], model[[2]], fixed, random, start = coef(fit)))
    errors <- sqrt(diag(vcov(peer)))
    expect_lt(max(abs(nlme::fixef(fit) - nlme::fixef(peer)) / errors), 0.25)
    expect_equal(sqrt(diag(vcov(fit))), errors, tolerance = 0.15)
    expect_equal(c(logLik(fit)), c(logLik(peer)), tolerance = 0.005)
  }
})

test_that("a formula that is linear gives lme()'s random slopes, compiled or not", {
  data <- as.data.frame(nlme::Orthodont)
  peer <- nlme::lme(distance ~ age, data, list(Subject = nlme::pdDiag(~age)))
  line <- function(a, b, x) vapply(x, function(one) a + b * one, 0)
  for (formula in c(distance ~ a + b * age, distance ~ line(a, b, age))) {
    fit <- levnls(formula, data, c(a = 10, b = 1), groups = ~Subject)
    expect_equal(vcov(fit), vcov(peer), tolerance = 1e-3, ignore_attr = TRUE)
    effects <- nlme::ranef(peer)
    own <- nlme::ranef(fit)[rownames(effects), ]
    expect_equal(own, effects, tolerance = 1e-3, ignore_attr = TRUE)
    expect_equal(predict(fit, data), c(predict(peer, data)), tolerance = 1e-4, ignore_attr = TRUE)
  }
})

test_that("a parameter that does not vary gets next to no variance, and intervals cover", {
  set.seed(2)
  studies <- replicate(30, {
    data <- expand.grid(time = c(0, 0.5, 1, 2, 4), subject = 1:10)
    data$y <- rnorm(10, 10, 2)[data$subject] * exp(-0.6 * data$time) + rnorm(50, 0, 0.1)
    fit <- levnls(y ~ top * exp(-k * time), data, c(top = 8, k = 1), groups = ~subject)
    limits <- rbind(confint(fit), unlist(derived(fit, log(2) / k)[c("conf.low", "conf.high")]))
    truth <- c(10, 0.6, log(2) / 0.6)
    c(variance_components(fit)$sd[1:2], limits[, 1] < truth & truth < limits[, 2])
  })
  expect_equal(mean(studies[1, ]), 2, tolerance = 0.15)
  expect_lt(median(studies[2, ]), 0.005)
  expect_gt(mean(studies[3:5, ]), 0.88)
})

test_that("an input of the group is tested between groups, and a reading is for a new one", {
  fit <- levnls(uptake ~ A[Type] * (1 - exp(-exp(lrc) * (conc - c0))), CO2, random = A ~ 1 | Plant)
  expect_equal(derived(fit, A[1] - A[2])$std.error, 3.07, tolerance = 0.15)
  expect_equal(anova(fit)["A", "Den Df"], 10, tolerance = 0.1)
  trees <- levnls(circumference ~ SSlogis(age, top, mid, width), Orange, random = top ~ 1 | Tree)
  reading <- inverse_predict(trees, 100)
  upper <- predict(trees, data.frame(age = reading$lower), interval = "prediction")[, "upr"]
  expect_equal(upper, 100, tolerance = 1e-4)
  expect_length(unique(ggplot2::layer_data(autoplot(trees))$PANEL), 5)
})

test_that("what `random` cannot mean is refused", {
  fit <- function(...) levnls(circumference ~ SSlogis(age, top, mid, width), Orange, ...)
  expect_error(fit(random = rate ~ 1 | Tree), "rate")
  expect_error(fit(random = top ~ 1), "needs groups")
  expect_error(fit(random = top ~ age | Tree), "slope")
  expect_error(fit(random = top ~ 1 | Tree, groups = ~Tree), "both")
  expect_equal(coef(fit(random = top ~ 1, groups = ~Tree)), coef(fit(random = top ~ 1 | Tree)))
})

test_that("the default figure draws each subject's own curve", {
  fit <- levnls(conc ~ SSfol(Dose, Time, lKe, lKa, lCl), Theoph, groups = ~Subject)
  curves <- autoplot(fit)$layers[[1]]$data
  own <- curves[curves$group == "5" & curves$kind == "The group's own curve", ]
  rows <- data.frame(Subject = "5", Dose = 5.86, Time = own$input)
  expect_equal(own$observed, unname(predict(fit, rows)))
  expect_length(unique(curves$group), 12)
})
