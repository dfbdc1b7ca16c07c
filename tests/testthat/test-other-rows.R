series <- function() {
  withr::local_seed(1)
  data <- data.frame(x = runif(40, 1, 3), g = c("a", "b"))
  transform(data, y = 2 * c(0, head(x, -1)) + x + rnorm(40, sd = 0.3))
}
fourths <- unname(split(1:40, 1:40 %% 4))
previous <- function(x) c(NA, head(x, -1))

test_that("a term that looks at other rows is cross-validated as its column would be", {
  data <- series()
  terms <- expression(
    previous(x), cumsum(x), rank(x), I((x - mean(x))^2), c(0, diff(x)), seq_along(x), ave(x, g),
    cut(x, 3), previous(y), I(1:40)
  )
  for (term in terms) {
    data$column <- eval(term, data)
    expected <- cross_validate(lm(y ~ column, data), fourths)$risk
    formula <- eval(bquote(y ~ .(term)))
    fit <- levnet(formula, data, size = 0)
    risks <- c(
      cross_validate(fit, fourths)$risk, cross_validate(fit, fourths, data)$risk,
      cross_validate(lm(formula, data), fourths)$risk
    )
    expect_equal(risks, rep(expected, 3), label = deparse1(term))
  }
})

test_that("so are a response and an offset", {
  data <- transform(series(), total = cumsum(y), before = previous(x))
  expected <- cross_validate(lm(total ~ x + offset(before), data), fourths)$risk
  fits <- list(
    levnet(cumsum(y) ~ x + offset(previous(x)), data, size = 0),
    do.call(levnet, list(total ~ x, data, size = 0, offset = data$before)),
    do.call(lm, list(total ~ x, data, offset = data$before))
  )
  for (fit in fits) {
    expect_equal(cross_validate(fit, fourths)$risk, expected)
  }
  expect_refusal(predict(fits[[2]], data[1:3, ]), "other_rows", "offset")
})

test_that("summaries are learnt once, and bases are left as they are", {
  data <- series()
  for (formula in c(y ~ I(x - mean(x)), y ~ I(scale(x)^2), y ~ poly(x / max(x), 2))) {
    fit <- levnet(formula, data, size = 0)
    expect_equal(predict(fit, data[3:5, ]), fitted(lm(formula, data))[3:5])
    expect_true(all(in_domain(fit, data[3:5, ])))
  }
  fit <- levnls(y ~ a + b * (x - mean(x)), data, list(a = 1, b = 1))
  expect_equal(predict(fit, data[3:5, ]), fitted(lm(y ~ x, data))[3:5])
  bases <- y ~ poly(x, 2) + scale(log(x)) + splines::ns(exp(x), 2) + relevel(factor(g), "b")
  expect_null(attr(levnet(bases, data, size = 0)$terms, "reach"))
})

test_that("new data get a lag or a rank with a warning", {
  data <- series()
  lagged <- levnet(y ~ previous(x), data, size = 0)
  expect_warning(values <- predict(lagged, data[5:9, ]), class = "levnet_warning_other_rows")
  expect_equal(unname(values), c(NA, unname(fitted(lagged)[as.character(6:9)])))
  expect_equal(expect_silent(predict(lagged, data))[-1], fitted(lagged))
  expect_equal(predict(lagged, data[-1, ]), fitted(lagged))
  expect_true(all(in_domain(lagged)))
  ranked <- levnet(y ~ rank(x), data, size = 0)
  expect_caution(predict(ranked, data[1:3, ]), "other_rows", "rank")
  expect_equal(predict(ranked, data), fitted(ranked))
  noisy <- levnet(y ~ x, data, size = 0, noise = ~ rank(x))
  expect_refusal(predict(noisy, data[1:3, ], interval = "prediction"), "other_rows", "noise")
})

test_that("intervals, selection and importance equal those of the column", {
  data <- transform(series(), before = previous(x))
  answers <- function(formula) {
    withr::local_seed(1)
    fit <- levnet(formula, data, size = 0:1, n_starts = 2, select = k_fold(3))
    limits <- function(...) predict(fit, ..., interval = "prediction", n_resamples = 4, level = 0.8)
    list(
      fit$resampling, input_importance(fit)$importance, limits(weights = 1, method = "cv+"),
      limits(data, method = "cv+"), limits(data, method = "bootstrap"), limits(data)
    )
  }
  expect_equal(answers(y ~ previous(x)), answers(y ~ before))
})

test_that("a nonlinear model always runs on all its rows", {
  data <- transform(series(), total = cumsum(x), w = c(1, 0, 1, 1))
  start <- list(a = 1, b = 1)
  fit <- levnls(y ~ a + cumsum(b * x), data, start, weights = w)
  line <- lm(y ~ total, data, weights = w)
  expect_equal(unname(coef(fit)), unname(coef(line)), tolerance = 1e-6)
  risks <- lapply(list(fit, line), function(fit) cross_validate(fit, fourths)$risk)
  expect_equal(risks[[1]], risks[[2]], tolerance = 1e-6)
  expect_warning(predict(fit, data[3:9, ]), class = "levnet_warning_other_rows")
  expect_refusal(input_importance(fit), "other_rows", "the model")
  expect_refusal(cross_validate(fit, fourths, data), "other_rows", "the model")
  expect_refusal(cross_validate(nls(y ~ a + cumsum(b * x), data, start)), "other_rows", "model")
})

test_that("an input that holds its row's response cannot be held out", {
  fit <- levnet(y ~ ave(y, g), series(), size = 0)
  expect_refusal(cross_validate(fit), "other_rows", "ave")
})

test_that("a shift of a series' times is not taken for a lag", {
  z <- ts(series()$y, start = 1990)
  shifted <- stats::lag(z, -1)
  for (formula in c(z ~ stats::lag(z, -1), z ~ shifted)) {
    expect_warning(levnet(formula, size = 0), class = "levnet_warning_time_shift")
  }
  expect_caution(levnls(c(shifted) ~ a * stats::lag(z, -1), start = list(a = 0.5)), "time_shift")
  expect_silent(levnet(z ~ time(z), size = 0))
})

test_that("an exported equation keeps the summaries that were learnt", {
  data <- series()
  fits <- list(
    levnet(y ~ I(x - mean(x)), data, size = 0, offset = x / max(x)),
    levnls(y ~ a + b * (x - mean(x)), data, list(a = 0, b = 1))
  )
  for (fit in fits) {
    expect_same(eval(str2lang(export_equation(fit)), data[1:3, ]), fitted(fit)[1:3])
  }
})
