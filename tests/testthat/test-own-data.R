test_that("nothing that is changed in place reaches a fit", {
  skip_if_not_installed("data.table")
  data <- data.table::as.data.table(transform(cars, w = speed / 7, o = speed / 3))
  settings <- data.table::data.table(start = c(1, 2), power = c(1, 2))
  power <- settings$power
  fits <- list(
    levnet(dist ~ I(speed^power[2]), data, size = 0, weights = w, offset = o),
    do.call(levnet, list(dist ~ speed, c(data), size = 0, weights = data$w, start = power)),
    levnls(dist ~ a * speed^b, data, list(a = settings$start, b = 1), weights = data$w)
  )
  selection <- select_model(list(lm(dist ~ speed, data, model = FALSE)), k_fold(2))
  before <- serialize(list(fits, selection$sample), NULL)
  data.table::setorder(data, -dist)
  data.table::setnames(data, "speed", "pace")
  data.table::setorder(settings, -start)
  expect_true(all.equal(list(fits, selection$sample), unserialize(before)))
})

test_that("integer64 is read as its numbers", {
  skip_if_not_installed("bit64")
  data <- transform(cars, speed = speed * 1e9, w = 1:50, o = -25:24)
  big <- data.frame(lapply(data, bit64::as.integer64))
  line <- lm(dist ~ I(speed / 3), data, weights = w, offset = o)
  fits <- list(
    levnet(dist ~ I(speed / 3), big, size = 0, weights = w, offset = o),
    with(big, levnet(dist ~ I(speed / 3), size = 0, weights = w, offset = o)),
    with(big, levnls(dist ~ a + b * speed + o, start = list(a = w[1], b = 0), weights = w))
  )
  for (fit in fits) {
    expect_equal(predict(fit, big), fitted(line))
    expect_equal(cross_validate(fit, list(1:9))$risk, cross_validate(line, list(1:9))$risk)
  }
  big$id <- bit64::as.integer64("9007199254740992") + 0:49 %/% 10
  expect_silent(fit <- levnet(dist ~ speed, big, size = 0))
  expect_identical(cross_validate(fit, k_fold(5, groups = "id"))$folds$n_test, rep(10L, 5))
  expect_warning(
    suppressWarnings(levnet(dist ~ id, big, size = 0), classes = "levnet_warning_aliased"),
    class = "levnet_warning_precision"
  )
})

test_that("refits follow no option that was changed since", {
  data <- transform(warpbreaks, x = replace(1:54, 3, NA))
  fit <- levnet(breaks ~ tension + x, data, size = 1, decay = 0.5, n_starts = 2)
  risk <- function() withr::with_seed(1, cross_validate(fit, k_fold(3))$risk)
  before <- risk()
  withr::local_options(contrasts = c("contr.helmert", "contr.sum"), na.action = "na.fail")
  expect_identical(risk(), before)
})

test_that("a worker takes our options, and gives its own back", {
  settings <- withr::with_options(list(levnet.kernel = "portable"), worker_options())
  withr::local_options(levnet.kernel = NULL)
  expect_identical(run_replicate("levnet.kernel", getOption, list(), list, settings), "portable")
  expect_null(getOption("levnet.kernel"))
})

test_that("a time limit is no failed fold, start or replicate, in any language", {
  withr::local_language("de")
  limited <- function(x) {
    if (getOption("time_is_up", FALSE)) {
      setTimeLimit(elapsed = 0.001, transient = TRUE)
      repeat Sys.sleep(0.002)
    }
    x
  }
  run <- function() levnls(dist ~ limited(c(a * speed)), cars, list(a = 1), n_starts = 3)
  fit <- run()
  resample <- function() bootstrap_coefficients(fit, "pairs", 2)
  withr::local_options(time_is_up = TRUE)
  expected <- gettext("reached elapsed time limit", domain = "R")
  for (call in expression(run(), cross_validate(fit), resample(), confint(fit))) {
    error <- tryCatch(eval(call), error = identity)
    expect_identical(conditionMessage(error), expected)
  }
})

test_that("labels of ranges are categories, and limits of detection are not", {
  data <- data.frame(y = sin(1:60))
  bands <- list(cut(1:60, 15), c("<10", "10-20", ">20"), c("0", "1", "2", "3+"))
  for (band in bands) {
    data$band <- band
    expect_equal(fitted(levnet(y ~ band, data, size = 0)), fitted(lm(y ~ band, data)))
  }
  data$band <- c("<0.5", 1:29 / 2)
  expect_refusal(levnet(y ~ band, data), "numbers_as_text", "<0.5")
})

test_that("dropped rows and counts given as weights are mentioned", {
  expect_output(print(levnet(Ozone ~ Wind, airquality, size = 0)), "37 of 153 rows")
  table <- as.data.frame(Titanic)
  counts <- "levnet_message_counts"
  expect_message(fit <- levnet(Survived ~ Sex, table, weights = Freq, size = 0), class = counts)
  expect_message(virtual_loo(fit), class = counts)
  expect_message(cross_validate(fit, k_fold(2)), class = counts)
  expect_silent(levnet(
    Menarche / Total ~ Age, MASS::menarche, size = 0, family = binomial, weights = Total
  ))
})

test_that("each component of a mixture has an importance, whichever is dropped", {
  withr::local_seed(1)
  data <- as.data.frame(prop.table(matrix(rexp(90), 30), 1))
  data$y <- 10 * data$V3
  last <- input_importance(levnet(y ~ V1 + V2 + V3, data, size = 0))
  expect_equal(last$importance[last$term == "V3"], 10 * sd(data$V3))
  expect_equal(input_importance(levnet(y ~ V3 + V2 + V1, data, size = 0)), last)
  twice <- suppressWarnings(levnet(y ~ V3 + I(2 * V3), data, size = 0))
  expect_warning(input_importance(twice), class = "levnet_warning_aliased")
})

test_that("files as people save them are fitted, or refused with the remedy", {
  fit_lines <- function(header, rows) {
    levnet(y ~ g, utils::read.csv(text = c(header, paste0(1:8, ",", rows))), size = 0)
  }
  expect_equal(unname(coef(fit_lines("y,g", c("05.01.2024", "14.01.2024")))), c(4, 1))
  expect_refusal(fit_lines("Y,G", 1:2), "formula", "case-sensitive")
  expect_refusal(fit_lines(c("Report,", "y,g"), 1:2), "formula", "skip")
  expect_refusal(levnet(y ~ g, utils::read.csv(text = c("y;g", "1;2"))), "formula", "sep")
  expect_refusal(fit_lines(c("y,g", ",kg"), 1:2), "numbers_as_text", "kg")
  latin <- data.frame(y = 1:8, g = c("Bern", "Z\xfcrich"))
  expect_equal(unname(coef(levnet(y ~ g, latin, size = 0))), c(4, 1))
})
