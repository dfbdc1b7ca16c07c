runs <- transform(as.data.frame(DNase), Run = as.character(Run), w = 1 / (1 + conc))
logistic <- density ~ top / (1 + (half / conc)^slope)
run_start <- c(top = 2, half = 4, slope = 1)

each_alone <- function(data, fit) {
  t(vapply(split(data, data$Run), function(one) coef(fit(one)), run_start))
}

test_that("each group gets the fit of nls(), with a start or none", {
  expected <- each_alone(runs, function(one) nls(logistic, one, run_start, weights = w))
  mixed <- seeded(runs[sample(nrow(runs)), ])
  fits <- list(
    levnls(logistic, mixed, run_start, weights = w, by = ~Run),
    levnls(logistic, mixed, weights = 1 / (1 + conc), by = "Run"),
    levnls(density ~ top / (1 + (half / conc)^slope) | Run, mixed, weights = w),
    levnls(density ~ c(top / (1 + (half / conc)^slope)) | Run, mixed, run_start, weights = w)
  )
  for (one in fits) {
    expect_equal(as.matrix(coef(one)), expected, tolerance = 1e-4)
  }
  self_started <- density ~ SSlogis(log(conc), top, mid, width) | Run
  expect_same(
    as.matrix(coef(levnls(self_started, DNase))),
    as.matrix(coef(nlme::nlsList(self_started, DNase))), 1e-4
  )
})

test_that("a group's fit is the one that its rows alone give", {
  data <- transform(runs, density = replace(density, c(3, 35), NA))
  fits <- levnls(
    logistic, data, run_start, conc > 0.1, w, na.exclude, fixed = c(slope = 1), by = ~Run
  )
  alone <- levnls(
    logistic, data, run_start, conc > 0.1 & Run == "3", w, na.exclude, fixed = c(slope = 1)
  )
  for (generic in c(coef, vcov, residuals, hatvalues, AIC, confint)) {
    expect_equal(generic(fits[["3"]]), generic(alone), tolerance = 1e-6)
  }
  expect_identical(fits$`3`$rows, alone$rows)
  expect_equal(coef(update(fits[["3"]])), coef(alone))
  expect_equal(residuals(fits)[names(residuals(alone))], residuals(alone), tolerance = 1e-6)
  expect_named(fitted(fits), rownames(data)[data$conc > 0.1])
  expect_identical(sapply(fits[c("3", "5")], nobs), c(`3` = 13L, `5` = 14L))
  expect_equal(coef(update(fits, fixed = NULL))["5", "slope"], 1, tolerance = 0.1)
})

test_that("families, noise, summaries and counts are each group's own", {
  runs$count <- round(runs$density * 50)
  runs$w <- runs$w * as.numeric(runs$Run)
  counted <- count ~ top / (1 + (half / conc)^slope)
  calls <- alist(
    levnls(counted, data, family = poisson()), levnls(logistic, data, known_sd = 0.02),
    levnls(logistic, data, noise = ~.fitted), levnls(logistic, data, frequencies = 1 + (conc > 1)),
    levnls(density ~ top / (1 + (half * mean(w) / conc)^slope), data),
    levnls(density / max(density) ~ top / (1 + (half / conc)^slope), data)
  )
  for (call in calls) {
    fit <- function(data, ...) suppressWarnings(eval(as.call(c(as.list(call), ...))))
    fits <- fit(runs[1:48, ], by = ~Run)
    expect_equal(as.matrix(coef(fits)), each_alone(runs[1:48, ], fit), tolerance = 1e-4)
    expect_equal(vcov(fits[[2]]), vcov(fit(runs[17:32, ])), tolerance = 1e-3)
  }
})

test_that("a group that fails or is in doubt is named, and the rest go on", {
  data <- runs[runs$Run != "4" | runs$conc < 0.1, ]
  data$density[data$Run == "2"] <- NA
  data$Run[data$Run == "9"] <- NA
  for (broken in c(FALSE, TRUE)) {
    data$density[data$Run %in% "6"][1] <- if (broken) Inf else 0.05
    said <- capture_warnings(fits <- levnls(logistic, data, by = ~Run))
    expect_match(said[1], if (broken) "Group 6: `density` is Inf" else "Group 2: Every value")
    expect_match(said[2], "Group 4: the data do not determine")
    expect_null(fits[["2"]])
    expect_same(unlist(coef(fits)["1", ]), coef(nls(logistic, runs[1:16, ], run_start)), 1e-5)
    expect_identical(sum(glance(fits)$status == "ok"), 8L - broken)
    expect_identical(is.na(tidy(fits)$estimate), tidy(fits)$Run %in% c("2", if (broken) "6"))
    expect_output(print(fits), "! Group 4")
    new <- data.frame(Run = c("1", "2", "4", NA), conc = 0.04882812)
    expect_warning(limits <- predict(fits, new, interval = "confidence"), "In group 4")
    expect_identical(unname(is.na(limits[, "lwr"])), c(FALSE, TRUE, TRUE, TRUE))
  }
  expect_refusal(levnls(logistic, runs, c(run_start, z = 1), by = ~Run), "start", "`z`")
  expect_refusal(levnls(logistic, runs, lower = c(z = 1), by = ~Run), "argument", "`z`")
  expect_refusal(levnls(logistic, runs, by = ~plate), "groups", "plate")
  expect_refusal(levnls(logistic, runs, by = 3), "argument", "by")
  expect_refusal(levnls(density ~ a * conc | Run, runs, by = ~Run), "argument", "both")
  expect_refusal(fits[["12"]], "argument", "among the groups")
})

test_that("groups in quite different units are all found, on any number of threads", {
  set.seed(1)
  data <- data.frame(g = rep(1:40, each = 25), x = 1:25 * rep(10^runif(40, -5, 5), each = 25))
  places <- rep(runif(40, 6, 20), each = 25)
  data$y <- exp(-((1:25 - places) / 2)^2) + rnorm(1000, 0, 0.02)
  model <- y ~ a * exp(-((x - m) / s)^2)
  fits <- lapply(1:2, function(threads) {
    seeded(levnls(model, data, by = ~g, control = list(threads = threads)))
  })
  expect_identical(coef(fits[[1]]), coef(fits[[2]]))
  first <- !duplicated(data$g)
  expect_lt(max(abs(coef(fits[[1]])$m / data$x[first] - places[first])), 0.2)
  start <- c(a = 1, m = 9, s = 2)
  expect_message(rescued <- levnls(model, data, start, by = ~g), "in [0-9]+ groups")
  expect_equal(coef(rescued), coef(fits[[1]]), tolerance = 1e-4)
})

test_that("several variables make groups, which predict, tidy, plot and survive saving", {
  fits <- levnls(uptake ~ SSasympOff(conc, top, rate, onset), CO2, by = ~ Type + Treatment)
  file <- withr::local_tempfile()
  saveRDS(fits, file)
  fits <- readRDS(file)
  expect_identical(names(fits)[2], "Quebec/chilled")
  rows <- CO2[c(80, 1, 30), ]
  expect_equal(predict(fits, rows), fitted(fits)[rownames(rows)])
  expect_equal(
    predict(fits, rows, interval = "prediction")[3, ],
    predict(fits[[2]], rows[3, ], interval = "prediction")[1, ]
  )
  expect_identical(dim(predict(fits, data.frame(conc = c(200, 400)), se.fit = TRUE)), c(8L, 5L))
  expect_refusal(predict(fits[1:2], rows), "new_level", "Mississippi/chilled")
  expect_equal(tidy(fits, conf.int = TRUE)[4:6, -(1:2)], tidy(fits[[2]], conf.int = TRUE))
  expect_identical(as.character(glance(fits)$Treatment), rep(c("nonchilled", "chilled"), 2))
  withr::with_pdf(NULL, for (type in c("fit", "coefficients")) expect_silent(plot(fits, type)))
})

test_that("the groups' noise pools as in one fit with parameters for each", {
  fits <- levnls(rate ~ top * conc / (half + conc) | state, Puromycin)
  start <- list(top = c(200, 160), half = c(0.06, 0.05))
  joint <- nls(rate ~ top[state] * conc / (half[state] + conc), Puromycin, start)
  for (measure in c(sigma, nobs, deviance, df.residual)) {
    expect_equal(measure(fits), measure(joint), tolerance = 1e-6)
  }
  expect_identical(confint(fits, level = 0.9)$treated, confint(fits$treated, level = 0.9))
  expect_identical(vcov(fits)$untreated, vcov(fits$untreated))
})
