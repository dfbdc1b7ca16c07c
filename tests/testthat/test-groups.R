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

test_that("the result is a list of fits, whose status is what each would warn of", {
  data <- runs[1:48, ]
  data$density[20] <- 9999
  data$density[33:48] <- 0.05 * data$conc[33:48] + 1e-3 * data$conc[33:48]^2
  expect_caution(
    fits <- levnls(density ~ top * conc / (half + conc), data, by = ~Run, lower = 0),
    "group_doubtful", "2 of 3"
  )
  for (fit in fits) expect_s3_class(fit, "levnls")
  expect_identical(glance(fits)$status[1], "ok")
  expect_match(glance(fits)$status[2], "mistake")
  expect_match(glance(fits)$status[3], "runs off|do not determine")
  expect_identical(suspect_rows(fits[[2]])$row, 20L)
})

test_that("keys never collide, and no row goes missing", {
  data <- data.frame(
    a = c("1/2", "1", "NA", NA), b = c("3", "2/3", "3", "3"), x = rep(1:6, each = 4)
  )
  data$y <- data$x * 1:4 + sin(1:24) / 100
  fits <- levnls(y ~ k * x, data, c(k = 1), by = ~ a + b, na.action = na.exclude)
  expect_same(predict(fits, data[1:3, ]), 1:3, 0.01)
  expect_identical(unname(is.na(residuals(fits))), is.na(data$a))
  expect_length(residuals(update(fits, na.action = na.omit)), 18)
  expect_identical(anyDuplicated(names(fits)), 0L)
  data$when <- as.POSIXct("2024-01-01", "UTC") + 3600 * 0:3
  expect_same(predict(levnls(y ~ k * x, data, c(k = 1), by = ~when), data[1, ]), 1, 0.01)
})

test_that("what goes with a row reaches its group", {
  data <- transform(runs[1:32, ], n = 10 + round(conc))
  data$share <- round(data$n * data$density / 2) / data$n
  new <- transform(data[c(30, 5), ], n = c(7, 400))
  fits <- levnls(
    share ~ conc / (half + conc), data, c(half = 3), weights = n, family = binomial, by = ~Run
  )
  alone <- update(fits, by = NULL, subset = Run == "1")
  ask <- function(fit, ...) predict(fit, ..., interval = "prediction")
  expect_equal(ask(fits, new)[2, ], ask(alone, new)[2, ])
  expect_equal(ask(fits, new, weights = c(9, 50))[2, ], ask(alone, new, weights = 50)[2, ])
  expect_equal(ask(fits, weights = 1:32)[1:16, ], ask(alone, weights = 1:16))
  expect_equal(hatvalues(fits)[1:16], hatvalues(alone))
  expect_equal(AIC(fits), AIC(fits[[1]]) + AIC(fits[[2]]))
  expect_refusal(ask(fits, new, weights = 1:3), "argument", "each row")
  expect_refusal(simulate(fits), "unsupported", "one group at a time")
})

test_that("saved groups hold each row once, and nothing of the frame that made them", {
  make <- function(count) {
    unrelated <- numeric(1e6)
    data <- data.frame(g = rep(seq_len(count), each = 20), x = 1:20, y = 1:20 + sin(1:20))
    fits <- do.call(levnls, list(y ~ a * x, data, c(a = 1), by = ~g, na.action = quote(na.omit)))
    length(serialize(fits, NULL))
  }
  expect_lt(make(2), 1e5)
  expect_lt(make(80), 2.1 * make(40))
})

test_that("where every group fails, the error is that of most", {
  units <- rbind(c("ppm", "counts", ""), transform(Puromycin, state = as.character(state)))
  expect_refusal(levnls(rate ~ top * conc / (half + conc), units, by = ~state), "numbers_as_text")
})
