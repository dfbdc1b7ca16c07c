# Messages name the true cause, and accuse nothing that is right.

test_that("curvature in a factorial is no row's mistake, but a wild corner is", {
  runs <- rbind(expand.grid(a = c(-1, 1), b = c(-1, 1), c = c(-1, 1)), 0, 0, 0, 0, 0)
  for (seed in 1:5) {
    runs$y <- 30 + runs$a + 2 * runs$b - 8 * runs$a^2 + seeded(rnorm(13, 0, 0.2), seed)
    expect_no_warning(fit <- levnet(y ~ a * b * c, runs, size = 0))
    expect_identical(nrow(suspect_rows(fit)), 0L)
  }
  runs$y[3] <- 9999
  expect_caution(levnet(y ~ a * b * c, runs, size = 0), "suspect_rows", "Row 3")
})

test_that("positive values among zeros are no mistakes, but a code among them is", {
  for (count in c(3, 6, 25)) {
    data <- seeded(data.frame(x = runif(70), y = c(runif(count, 1, 6), numeric(70 - count))))
    expect_no_warning(fit <- levnet(y ~ x, data, size = 0))
    expect_identical(nrow(suspect_rows(fit)), 0L)
  }
  data$y[2] <- 9999
  expect_caution(levnet(y ~ x, data, size = 0), "suspect_rows", "Row 2")
})

test_that("a bug in the search for mistakes is not read as a clean bill", {
  fit <- levnet(dist ~ speed, cars, size = 0)
  local_replaced("judge_rows", function(...) stop("a bug"))
  expect_error(suspect_rows(fit), "a bug")
})

test_that("levnls() says how a file may have been misread", {
  text <- capture.output(write.csv2(Puromycin[1:2], row.names = FALSE))
  model <- rate ~ top * conc / (half + conc)
  expect_refusal(levnls(model, read.delim(text = text)), "formula", "`sep`")
  expect_refusal(levnls(model, read.csv2(text = text, header = FALSE)), "formula", "`header`")
  expect_refusal(levnls(model, setNames(Puromycin, toupper(names(Puromycin)))), "formula", "case")
  renamed <- function(name) {
    capture_warnings(levnls(model, setNames(Puromycin[1:2], c(name, "rate"))))
  }
  expect_match(renamed("CONC")[1], "`conc`.* in neither.*`CONC`")
  expect_match(renamed("conc..uM.")[1], "none of the columns conc..uM.")
})

test_that("amounts and dates as text are not taken for categories in silence", {
  fit <- function(values) levnet(y ~ v, data.frame(v = values, y = sin(1:12)), size = 0)
  amounts <- list(c("1 mg", "5 mg", "25 mg"), c("10nM", "1uM", "5uM", "control"))
  dates <- list(c("2024-01-05", "2024-02-05", "2024-03-05"), c("1/5/24", "2/5/24", "3/5/24"))
  for (values in c(amounts, dates, list(c("5 Jan 2024", "6 Jan 2024", "9 Feb 2024")))) {
    expect_caution(fit(values), "labels", "seems to hold")
    expect_no_warning(fit(factor(values)))
  }
  for (values in list(c("1st", "2nd", "3rd"), c("1a", "1b", "2a"), c("A1", "A2", "B1"))) {
    expect_no_warning(fit(values))
  }
})

test_that("numbers that label groups are not taken for positions", {
  data <- transform(Puromycin, run = c(101, 0)[state])
  model <- rate ~ top[run] * conc / (half + conc)
  oracle <- nls(rate ~ top[state] * conc / (half + conc), data, list(top = c(200, 160), half = 0.1))
  for (start in list(NULL, list(top = c(160, 200), half = 0.1))) {
    fit <- levnls(model, data, start)
    expect_same(coef(fit), coef(oracle)[c(2, 1, 3)], 1e-5)
    expect_identical(head(tidy(fit)$level, 2), c("0", "101"))
    expect_exported(fit, data)
    expect_refusal(predict(fit, data.frame(conc = 1, run = 2)), "new_level", "`run`")
  }
  top <- cars
  expect_same(fitted(levnls(model, data)), fitted(oracle), 1e-5)
})

test_that("errors blame the right thing", {
  deaths <- data.frame(dose = c(0, 1, 2, 4, 8), share = c(0.1, 0.2, 0.4, 0.7, 0.9), n = 20)
  for (start in list(NULL, c(half = 2))) {
    expect_refusal(
      levnls(share ~ dose / (half + dose), deaths, start, weights = n, family = binomial()),
      "all_failed", "exactly 0 in row 1"
    )
  }
  for (by in list(NULL, ~state)) {
    expect_refusal(
      levnls(rate ~ a * conc, Puromycin, weights = nlme::varPower(), by = by), "argument", "`noise`"
    )
  }
  expect_refusal(levnet(rate ~ conc, Puromycin, weights = ~conc), "argument", "`noise`")
  expect_refusal(autoplot(levnet(dist ~ speed, cars, size = 0), "efects"), "argument", "^`type`")
})

test_that("a formula's summary speaks of formulas", {
  run <- DNase[DNase$Run == 1, ]
  checks <- summary(levnls(density ~ a * conc / (b + conc), run))$checks
  expect_match(checks[["lack_of_fit"]], "Revise the formula")
  implicit <- summary(levnls(~ density * (b + conc) - a * conc, run, c(a = 2, b = 2)))
  expect_true(is.na(implicit$r.squared))
  expect_no_match(capture.output(print(implicit)), "R-squared|the mean")
})
