rows <- seeded(plant_log(120))
clean <- arx_fit(rows)

# lm() on lags that are looked up by time, within each record.
lm_by_time <- function(data, record = 1) {
  back <- function(x, by) x[match(paste(record, data$t - by), paste(record, data$t))]
  lm(data$y ~ back(data$y, 1) + back(data$y, 2) + back(data$u, 1))
}

test_that("rows out of order, or logged twice, give the same fit, in the order of the data", {
  mixed <- rows[seeded(sample(c(1:120, 5:9))), ]
  fit <- arx_fit(mixed, time = ~t)
  expect_equal(coef(fit), coef(clean))
  expect_same(predict(fit, horizon = Inf), predict(clean, horizon = Inf)[mixed$t])
  expect_named(predict(fit, mixed), row.names(mixed))
  spaced <- arx_fit(rows[c(1:50, NA, 51:120, NA), ], time = ~t)
  coming <- data.frame(u = 1:2 / 4)
  expect_equal(forecast(spaced, newdata = coming), forecast(clean, newdata = coming))
  expect_output(print(fit), "5\\s+repeated\\s+rows")
})

test_that("a lag never crosses a gap, a record or a missing input", {
  gapped <- rows[-c(30:34, 80), ]
  expect_same(coef(arx_fit(gapped, time = ~t)), coef(lm_by_time(gapped)))
  records <- transform(rows, run = rep(c("b", "a", "c"), each = 40), t = rep(1:40, 3))
  reference <- coef(lm_by_time(records, records$run))
  expect_same(coef(arx_fit(records, groups = ~run)), reference)
  expect_same(coef(arx_fit(records[order(records$t), ], groups = ~run, time = ~t)), reference)
  patchy <- transform(rows, u = replace(u, c(20, 70), NA))
  expect_same(coef(arx_fit(patchy)), coef(lm_by_time(patchy)))
  expect_caution(run <- predict(clean, patchy, Inf), "no_state", "rows\\s+21")
  expect_identical(unname(which(is.na(run))), c(1L, 2L, 21L, 71L))
})

test_that("the model's own value stands in for a missing response", {
  patchy <- transform(rows, y = replace(y, c(15, 50:54), NA))
  filled <- function(theta) {
    y <- patchy$y
    outputs <- rep(NA, 120)
    for (t in 3:120) {
      outputs[t] <- sum(theta * c(1, y[t - 1:2], patchy$u[t - 1]))
      y[t] <- if (is.na(y[t])) outputs[t] else y[t]
    }
    outputs
  }
  fit <- arx_fit(patchy)
  expect_same(fitted(fit), filled(coef(fit)))
  best <- optim(coef(clean), method = "BFGS", control = list(reltol = 1e-14), function(theta) {
    sum((patchy$y - filled(theta))^2, na.rm = TRUE)
  })
  expect_same(coef(fit), best$par, 1e-4)
  expect_identical(nobs(fit), 112L)
})

test_that("times may be months, jitter, or pass a change of the clocks", {
  instants <- as.POSIXct("2025-10-24", tz = "Europe/Berlin") + 3600 * rows$t
  stamps <- list(
    instants, seq(as.Date("2000-01-01"), by = "month", length.out = 120),
    rows$t + seeded(runif(120, -0.1, 0.1))
  )
  for (own in stamps) expect_equal(coef(arx_fit(transform(rows, t = own), time = ~t)), coef(clean))
  on_the_wall <- transform(rows, t = as.POSIXct(format(instants), tz = "UTC"))
  expect_refusal(arx_fit(on_the_wall, time = ~t), "repeated_times", "rows\\s+50,\\s+51")
})

test_that("a ts gives the fit of its columns", {
  expect_equal(coef(arx_fit(ts(rows))), coef(clean))
  y <- ts(rows$y)
  u <- ts(rows$u, start = 3)
  expect_refusal(levdyn(y ~ u), "time_shift", "ts.intersect")
})

test_that("factors, transformed terms and odd names have their lags", {
  more <- data.frame(
    `level %` = exp(rows$y), flow = rows$u, valve = seeded(sample(c("on", "off"), 120, TRUE)),
    check.names = FALSE
  )
  lags <- list(`level %` = 1, flow = 1, valve = 0)
  fit <- levdyn(log(`level %`) ~ poly(flow, 2) + valve, more, lags, size = 0, horizon = 1)
  reference <- lm(rows$y[-1] ~ rows$y[-120] + poly(rows$u, 2)[-120, ] + more$valve[-1])
  expect_same(coef(fit), coef(reference))
  expect_same(predict(fit, more[1:10, ])[-1], fitted(reference)[1:9])
  impulse <- levdyn(y ~ u, rows, list(y = integer(), u = 0:1), size = 0)
  expect_same(coef(impulse), coef(lm(y ~ u + shifted(u, 1), rows)))
})

test_that("a forecast goes on from the right record and time", {
  records <- transform(rows, run = rep(c("a", "b"), each = 60), t = rep(1:60, 2))
  fit <- arx_fit(records, groups = ~run, time = ~t)
  after <- function(last) sum(coef(fit) * c(1, rows$y[last - 0:1], rows$u[last]))
  expect_equal(forecast(fit, newdata = data.frame(u = 0, run = "a", t = 61))$fit, after(60))
  expect_equal(forecast(fit, newdata = data.frame(u = 0))$fit, after(120))
  expect_refusal(forecast(fit, newdata = data.frame(u = 0, t = 70)), "new_data", "one step after")
  expect_refusal(forecast(fit, newdata = data.frame(u = 0, run = "c")), "new_data", "never saw")
  expect_refusal(forecast(fit, 3, data.frame(u = 0)), "new_data", "3 rows")
  expect_refusal(forecast(fit), "new_data", "coming values")
  series <- function(...) forecast(levdyn(y ~ 1, rows, list(y = 1:2), size = 0, ...), 3)
  expect_equal(series(time = ~t), series())
})

test_that("a log or an argument that cannot be used is named", {
  timed <- function(t) arx_fit(`$<-`(rows, "t", t), time = ~t)
  expect_refusal(timed(replace(rows$t, 9, 8.5)), "uneven_times", "row\\s+9")
  expect_refusal(timed(replace(rows$t, 9, NA)), "missing_values", "row\\s+9")
  expect_refusal(arx_fit(rows[1:15, ]), "no_rows", "20 rows")
  expect_refusal(arx_fit(transform(rows, y = 1)), "data", "never changes")
  expect_refusal(arx_fit(transform(rows, y = y > 0)), "unsupported", "numeric response")
  expect_refusal(levdyn(y ~ lag(u), rows), "formula", "makes the lags")
  expect_refusal(levdyn(y ~ u, rows, list(v = 1)), "argument", "does not have")
  expect_refusal(levdyn(y ~ u, rows, list(y = 0:1)), "argument", "from 1")
  expect_refusal(levdyn(y ~ u, rows, horizon = 0.5), "argument", "horizon")
  expect_refusal(levdyn(y ~ u, plant_log(600), list(u = 0:500)), "too_large", "lagged columns")
  expect_refusal(predict(clean, rows["u"]), "new_data", "No row")
  expect_refusal(prediction_error(clean, horizon = 500), "argument", "as long as")
})
