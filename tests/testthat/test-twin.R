cars_with_gaps <- transform(mtcars, cyl = factor(cyl), hp = replace(hp, 3, NA), trials = gear + 5)

test_that("the generics of a linear model equal those of lm and glm", {
  cases <- list(
    list(mpg ~ log(hp) + cyl + offset(drat), weights = quote(qsec), na.action = na.exclude),
    list(mpg ~ poly(wt, 2) + cyl, subset = quote(gear < 5), offset = quote(drat)),
    list(carb / trials ~ wt + cyl, weights = quote(trials), family = "binomial"),
    list(cbind(carb, trials) ~ wt + cyl, family = "binomial"),
    list(carb ~ hp + cyl + offset(log(drat)), family = "poisson", na.action = na.exclude)
  )
  generics <- list(
    drop1 = function(fit) drop1(fit, test = "Chisq"), effects = function(fit) c(effects(fit)),
    add1 = function(fit) add1(fit, ~ . + disp, test = "Chisq"), kappa = kappa,
    extractAIC = function(fit) extractAIC(fit, k = 3), variable.names = variable.names,
    partial = function(fit) residuals(fit, "partial"),
    working = function(fit) weights(fit, type = "working"),
    terms = function(fit) predict(fit, type = "terms", se.fit = TRUE)[c("fit", "se.fit")],
    anova = function(fit) anova(fit)[1:2], dropterm = MASS::dropterm
  )
  for (case in cases) {
    case$data <- cars_with_gaps
    fit <- do.call(levnet, c(case, size = 0))
    reference <- if (is.null(case$family)) {
      do.call(lm, case)
    } else {
      do.call(glm, c(case, epsilon = 1e-14))
    }
    for (name in names(generics)) {
      expect_same(generics[[name]](fit), generics[[name]](reference), 1e-5, info = name)
    }
  }
})

test_that("step() ends where it does for lm, on data that only the caller sees", {
  data <- mtcars
  fit <- step(levnet(mpg ~ wt + drat + qsec, data, size = 0), ~ . + am, trace = 0)
  expect_s3_class(fit, "levnet")
  expect_equal(coef(fit), coef(step(lm(mpg ~ wt + drat + qsec, data), ~ . + am, trace = 0)))
})

test_that("a quadratic's products are terms, and other fits are refused", {
  quadratic <- levnet(mpg ~ log(hp) + wt, cars_with_gaps, size = 0, degree = 2, weights = qsec)
  reference <- lm(mpg ~ log(hp) * wt + I(log(hp)^2) + I(wt^2), cars_with_gaps, weights = qsec)
  expect_same(drop1(quadratic, test = "F"), drop1(reference, test = "F"))
  expect_refusal(step(quadratic, trace = 0), "unsupported", "degree = 1")
  network <- seeded(levnet(am ~ wt, mtcars, size = 1, family = binomial()))
  curve <- levnls(rate ~ SSmicmen(conc, top, half), Puromycin)
  for (fit in list(network, curve)) {
    for (generic in c(drop1, alias, MASS::boxcox, MASS::dropterm, MASS::dose.p)) {
      expect_refusal(generic(fit), "unsupported")
    }
  }
  expect_refusal(drop1(levnet(mpg ~ wt, mtcars, size = 0, decay = 1)), "unsupported", "penalty")
  expect_same(
    c(MASS::dose.p(update(network, size = 0))), c(MASS::dose.p(glm(am ~ wt, binomial, mtcars))),
    1e-6
  )
})

test_that("anova() has glm's other tests, and none between families", {
  fits <- lapply(c(carb ~ wt, carb ~ wt + hp), levnet, mtcars, size = 0, family = poisson())
  references <- lapply(c(carb ~ wt, carb ~ wt + hp), glm, poisson, mtcars, epsilon = 1e-14)
  for (options in list(list(test = "Rao"), list(test = "Chisq", dispersion = 2))) {
    expect_same(do.call(anova, c(fits, options)), do.call(anova, c(references, options)), 1e-5)
  }
  line <- levnet(carb ~ wt, mtcars, size = 0)
  expect_refusal(anova(line, fits[[2]]), "not_comparable", "famil")
  expect_refusal(anova(fits[[2]], lm(carb ~ wt, mtcars)), "not_comparable", "famil")
  listed <- summary(fits[[2]])$influential
  expect_same(listed$residual, residuals(references[[2]])[row.names(listed)], 1e-6)
})

test_that("proportions are simulated from their trials, even if all were 0 or 1", {
  data <- data.frame(x = 1:8, share = c(0, 0, 1, 0, 1, 0, 1, 1))
  fit <- levnet(share ~ x, data, family = binomial(), weights = rep(5, 8), size = 0)
  variances <- apply(simulate(fit, 1000, seed = 1), 1, var)
  expect_equal(variances, fitted(fit) * (1 - fitted(fit)) / 5, tolerance = 0.1)
})

test_that("the curvature of a glm is a Newton step, whatever its link", {
  fit <- glm(dist ~ speed, Gamma("log"), cars, epsilon = 1e-14)
  x <- model.matrix(fit)
  ratios <- cars$dist / fitted(fit)
  means <- vapply(1:50, function(i) {
    step <- solve(crossprod(x[-i, ], ratios[-i] * x[-i, ]), crossprod(x[-i, ], ratios[-i] - 1))
    exp(sum(x[i, ] * (coef(fit) + step)))
  }, 0)
  expected <- Gamma()$dev.resids(cars$dist, means, 1)
  expect_same(virtual_loo(fit, "curvature")$residuals^2, expected, 1e-5)
})

test_that("the curve over several decades passes through the fitted values", {
  data <- data.frame(x = 10^seq(-3, 3, length.out = 40))
  data$y <- log(data$x) + sin(1:40) / 5
  fit <- levnet(y ~ log(x), data, size = 0)
  figure <- autoplot(fit)
  line <- Position(function(layer) inherits(layer$geom, "GeomLine"), figure$layers)
  drawn <- approx(ggplot2::layer_data(figure, line)[c("x", "y")], xout = log10(data$x), rule = 2)$y
  expect_lt(max(abs(drawn - fitted(fit))), 0.1)
})
