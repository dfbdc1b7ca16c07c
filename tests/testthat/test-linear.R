# A random linear model with factors, interactions, weights, offsets, subsets and missing values.
random_linear_call <- function() {
  n <- sample(60:300, 1)
  data <- data.frame(
    a = rnorm(n, 10, 3), b = runif(n), f = factor(sample(c("p", "q", "r"), n, TRUE)),
    s = sample(c("u", "v"), n, TRUE), l = runif(n) > 0.5, o = ordered(sample(3, n, TRUE)),
    w = runif(n, 0.2, 3), shift = rnorm(n), gaps = replace(rnorm(n), sample(n, 3), NA)
  )
  data$y <- data$a * data$b + as.integer(data$f) + rnorm(n)
  terms <- c("a", "log(b)", "f", "s", "l", "o", "a:f", "b * s", "poly(a, 2)", "gaps", "offset(b)")
  optional <- list(
    weights = quote(w), offset = quote(shift), subset = quote(b > 0.1), na.action = "na.exclude"
  )
  formula <- reformulate(sample(terms, sample(2:5, 1)), "y", intercept = runif(1) > 0.2)
  c(list(formula = formula, data = data), optional[runif(4) < 0.5])
}

test_that("size = 0 equals lm in every generic", {
  set.seed(1)
  generics <- list(
    coef = coef, vcov = vcov, fitted = fitted, residuals = residuals, weights = weights,
    pearson = function(fit) residuals(fit, "pearson"), sigma = sigma, deviance = deviance,
    df.residual = df.residual, nobs = nobs, logLik = logLik, AIC = AIC, BIC = BIC,
    model.matrix = model.matrix, hatvalues = hatvalues, rstandard = rstandard, rstudent = rstudent,
    predictive = function(fit) rstandard(fit, type = "predictive"), dfbeta = dfbeta,
    # lm's lose the names of excluded rows.
    cooks.distance = function(fit) unname(cooks.distance(fit)),
    dfbetas = dfbetas,
    influence = influence,
    predict = predict,
    table = function(fit) coef(summary(fit)), confint = confint,
    model.frame = function(fit) c(model.frame(fit)), formula = function(fit) deparse(formula(fit)),
    anova = function(fit) as.matrix(anova(fit)),
    terms = function(fit) predict(fit, type = "terms")
  )
  for (trial in 1:30) {
    arguments <- random_linear_call()
    reference <- do.call(lm, arguments)
    fit <- suppressWarnings(
      do.call(levnet, c(arguments, size = 0)),
      classes = "levnet_warning_aliased"
    )
    for (name in names(generics)) {
      expect_equal(
        generics[[name]](fit), suppressWarnings(generics[[name]](reference)),
        tolerance = 1e-8, info = paste(name, "in trial", trial)
      )
    }
    expect_equal(virtual_loo(fit)$residuals, rstandard(reference, type = "predictive"))
    new <- arguments$data[1:9, ]
    for (interval in c("none", "confidence", "prediction")) {
      options <- list(new, se.fit = TRUE, interval = interval, level = 0.9, weights = ~w)
      expect_equal(
        do.call(predict, c(list(fit), options)),
        suppressWarnings(do.call(predict, c(list(reference), options))),
        tolerance = 1e-8
      )
    }
  }
})

test_that("predict() takes the rest of predict.lm's arguments", {
  formula <- mpg ~ wt + factor(cyl) + hp
  fit <- levnet(formula, mtcars, size = 0)
  reference <- lm(formula, mtcars)
  new <- replace(mtcars[1:5, ], cbind(2, 6), NA)
  variations <- list(
    list(se.fit = TRUE, scale = 2, df = 7, interval = "conf"),
    list(interval = "prediction", pred.var = 9),
    list(interval = "prediction", weights = 1:5),
    list(na.action = na.omit),
    list(type = "terms", se.fit = TRUE),
    list(type = "terms", terms = "hp", interval = "confidence")
  )
  for (options in variations) {
    expect_same(
      do.call(predict, c(list(fit, new), options)),
      do.call(predict, c(list(reference, new), options))
    )
  }
})

test_that("a zero weight drops out as it does in lm", {
  data <- transform(wave_data(), w = replace(1 + z, c(3, 17), 0))
  fit <- levnet(y ~ x + g, data, weights = w, size = 0)
  reference <- lm(y ~ x + g, data, weights = w)
  for (generic in c(vcov, residuals, nobs, hatvalues, rstudent, dfbeta, cooks.distance, BIC)) {
    expect_equal(generic(fit), generic(reference), tolerance = 1e-8)
  }
  expect_equal(summary(fit)$adj.r.squared, summary(reference)$adj.r.squared)
})

test_that("rows stay aligned with weights, a zero weight and na.exclude together", {
  data <- transform(wave_data(), w = replace(1 + z, 9, 0), x = replace(x, 4, NA))
  fit <- levnet(y ~ x, data, weights = w, size = 0, na.action = na.exclude)
  complete <- lm(y ~ x, data[-c(4, 9), ], weights = w)
  rows <- names(hatvalues(complete))
  expect_named(hatvalues(fit), as.character((1:40)[-9]))
  expect_equal(hatvalues(fit)[rows], hatvalues(complete))
  limits <- predict(fit, interval = "prediction")
  expect_identical(nrow(limits), 40L)
  expect_equal(limits[rows, ], suppressWarnings(predict(complete, interval = "prediction")))
})

test_that("a numeric decay on the linear model is ridge regression on standardised data", {
  x <- cbind(1, scale(mtcars[c("wt", "hp")]))
  ridge <- solve(crossprod(x) + diag(3, 3), crossprod(x, scale(mtcars$mpg)))
  fit <- levnet(mpg ~ wt + hp, mtcars, size = 0, decay = 3)
  expect_same(fitted(fit), drop(x %*% ridge) * sd(mtcars$mpg) + mean(mtcars$mpg))
})
