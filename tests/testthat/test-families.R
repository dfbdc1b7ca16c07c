precise <- glm.control(epsilon = 1e-14, maxit = 100)

test_that("size = 0 equals glm in every generic, however the response is given", {
  births <- transform(
    MASS::birthwt, race = factor(race), lwt = replace(lwt, 3, NA), w = rep_len(1:3, 189)
  )
  cancer <- transform(esoph, trials = ncases + ncontrols)
  cases <- list(
    list(low ~ lwt + race * smoke, data = births, family = "binomial", na.action = na.exclude),
    list(factor(low, labels = c("no", "yes")) ~ poly(age, 2), data = births, family = binomial),
    list(bwt < 2500 ~ 0 + age + ui, data = births, family = binomial(), weights = quote(w)),
    list(cbind(ncases, ncontrols) ~ alcgp + tobgp, data = cancer, family = binomial()),
    list(ncases / trials ~ alcgp, data = cancer, family = binomial(), weights = quote(trials)),
    list(
      Claims ~ District + Age + offset(log(Holders)),
      data = MASS::Insurance,
      family = poisson()
    ),
    list(I(breaks * 1e4) ~ wool * tension, data = warpbreaks, family = poisson())
  )
  generics <- list(
    coef = coef, vcov = vcov, AIC = AIC, BIC = BIC, deviance = deviance, df.residual = df.residual,
    nobs = nobs, fitted = fitted, hatvalues = hatvalues, rstandard = rstandard, rstudent = rstudent,
    cooks.distance = cooks.distance, weights = weights, table = function(fit) coef(summary(fit)),
    residuals = function(fit) {
      sapply(c("deviance", "pearson", "working", "response"), residuals, object = fit)
    },
    link = function(fit) predict(fit, type = "link", se.fit = TRUE),
    response = function(fit) predict(fit, type = "response", se.fit = TRUE),
    loo = function(fit) virtual_loo(fit)[c("deviance", "residuals", "confusion")],
    refit = function(fit) virtual_loo(fit, "refit")$deviance,
    rank = function(fit) check_rank(fit)$rank,
    criteria = function(fit) criteria(fit)[-1]
  )
  for (case in cases) {
    fit <- overdispersed(do.call(levnet, c(case, size = 0)))
    reference <- do.call(glm, c(case, list(control = precise)))
    for (name in names(generics)) {
      expect_same(
        generics[[name]](fit), generics[[name]](reference), 1e-6,
        info = paste(name, deparse(case[[1]]))
      )
    }
    expect_same(confint(fit), confint.default(reference), 1e-6)
  }
})

test_that("anova() and simulate() follow glm", {
  formulas <- c(breaks ~ wool, breaks ~ wool + tension)
  fits <- overdispersed(lapply(formulas, levnet, warpbreaks, size = 0, family = poisson()))
  references <- lapply(formulas, glm, poisson(), warpbreaks)
  expect_same(do.call(anova, fits), do.call(anova, c(references, test = "Chisq")), 1e-6)
  expect_same(anova(fits[[1]])$Deviance, anova(references[[1]])$Deviance, 1e-6)
  expect_same(simulate(fits[[2]], 2, seed = 1), simulate(references[[2]], 2, seed = 1))
  expect_output(print(summary(fits[[2]])), "overdispersed")

  classes <- simulate(levnet(Species ~ Sepal.Width, iris, size = 0), 40, seed = 1)
  expect_equal(mean(unlist(classes[1:50, ]) == "setosa"), 0.6, tolerance = 0.1)
  tabled <- overdispersed(levnet(cbind(ncases, ncontrols) ~ agegp, esoph, 0, family = binomial()))
  draw <- simulate(tabled, seed = 1)$sim_1
  expect_same(rowSums(draw), esoph$ncases + esoph$ncontrols)
  expect_equal(sum(draw[, 1]), sum(esoph$ncases), tolerance = 0.15)
})

test_that("size = 0 equals multinom, and its leverages are the traces of their blocks", {
  fit <- levnet(Sat ~ Infl + Type, MASS::housing, size = 0, weights = Freq)
  reference <- nnet::multinom(
    Sat ~ Infl + Type, MASS::housing,
    weights = Freq, trace = FALSE, reltol = 1e-15, maxit = 1000, Hess = TRUE
  )
  expect_same(logLik(fit), logLik(reference), 1e-9)
  expect_same(AIC(fit), AIC(reference))
  expect_same(coef(fit), c(t(coef(reference))), 1e-5)
  expect_equal(vcov(fit), vcov(reference), tolerance = 1e-5)
  expect_equal(
    predict(fit, MASS::housing),
    predict(reference, MASS::housing, "probs"),
    tolerance = 1e-5
  )
  expect_same(predict(fit, type = "class"), predict(reference))

  z <- jacobian_matrix(fit)[c(5, 72 + 5), ]
  p <- fitted(fit)[5, -1]
  block <- MASS::housing$Freq[5] * (diag(p) - tcrossprod(p)) %*% z %*% vcov(fit) %*% t(z)
  expect_equal(hatvalues(fit)[[5]], sum(diag(block)))
  expect_equal(sum(hatvalues(fit)), 12)
  expect_identical(check_rank(fit)$case, 3L)
})

# Known log odds, from one well-separated unit for each.
class_truth <- function(data) {
  cbind(0, 2.5 * tanh(1.5 * data$x1 - data$x2), 2 * tanh(data$x1 + 1.5 * data$x2))
}

class_data <- function(n, seed = 1) {
  data <- teacher_data(n, seed = seed)[1:2]
  link <- class_truth(data)
  data$class <- factor(apply(exp(link), 1, function(odds) sample(letters[1:3], 1, prob = odds)))
  data$event <- runif(n) < plogis(link[, 2])
  data$count <- rpois(n, exp(1 + link[, 2] / 2))
  data
}

family_fits <- function(data, ...) {
  list(
    levnet(event ~ x1 + x2, data, size = 1, ...),
    levnet(count ~ x1 + x2, data, size = 1, family = poisson(), ...),
    levnet(class ~ x1 + x2, data, size = 2, ...)
  )
}

test_that("virtual leave-one-out is close to real refits, and those to brute force", {
  data <- class_data(300)
  for (fit in family_fits(data, decay = 0.05)) {
    real <- virtual_loo(fit, "refit")
    optimism <- real$deviance - deviance(fit)
    expect_equal(virtual_loo(fit)$deviance - deviance(fit), optimism, tolerance = 0.15)
    expect_equal(virtual_loo(fit)$deviance, real$deviance, tolerance = 0.01)
    without <- levnet(
      formula(fit), data[-7, ], fit$size, 0.05, family = fit$family, start = coef(fit)
    )
    link <- predict(without, data[7, ], type = "link")
    expect_same(real$residuals[[7]], loss_residuals(fit, link, 1:300 == 7), 1e-3)
  }
})

test_that("a network of each family is stationary, with a right Jacobian, on every kernel", {
  data <- class_data(150)
  data[1:2] <- scale(data[1:2])
  for (kernel in supported_kernels()) {
    withr::local_options(levnet.kernel = kernel)
    for (fit in seeded(family_fits(
      data, decay = 0.1, skip = TRUE, control = list(scale = FALSE)
    ))) {
      link_at <- function(theta) {
        fit$coefficients <- theta
        c(predict(fit, data, type = "link"))
      }
      z <- jacobian_matrix(fit)
      expect_same(z, finite_jacobian(link_at, coef(fit)), 1e-7)
      scores <- as.matrix(residuals(fit, "response"))
      scores <- if (ncol(scores) > 1) scores[, -1] else scores
      expect_lt(max(abs(crossprod(z, c(scores)) - 0.1 * coef(fit))), 1e-6)
    }
  }
})

test_that("intervals are built on the link scale, and cover known probabilities", {
  grid <- teacher_data(30, seed = 99)[1:2] / 2
  truth <- exp(class_truth(grid)) / rowSums(exp(class_truth(grid)))
  covered <- vapply(1:10, function(seed) {
    limits <- predict(
      levnet(class ~ x1 + x2, class_data(300, seed), size = 2:3),
      grid,
      interval = "confidence"
    )
    expect_true(all(limits$lwr > 0 & limits$upr < 1))
    mean(truth > limits$lwr & truth < limits$upr)
  }, numeric(1))
  expect_gt(mean(covered), 0.88)

  fits <- seeded(family_fits(class_data(200)))
  link <- predict(fits[[1]], grid, type = "link", interval = "confidence")
  expect_equal(predict(fits[[1]], grid, interval = "confidence"), plogis(link))
  gradient <- finite_jacobian(theta = coef(fits[[3]]), function(theta) {
    fits[[3]]$coefficients <- theta
    c(predict(fits[[3]], grid))
  })
  expect_same(
    c(predict(fits[[3]], grid, se.fit = TRUE, method = "delta")$se.fit),
    sqrt(rowSums(gradient %*% vcov(fits[[3]]) * gradient)), 1e-6
  )
})

test_that("the defaults classify three standard sets well", {
  set.seed(1)
  error <- function(fit, data, observed) mean(predict(fit, data, type = "class") != observed)
  expect_lt(error(levnet(factor(yc) ~ ., MASS::synth.tr), MASS::synth.te, MASS::synth.te$yc), 0.105)
  expect_lt(
    error(committee(levnet(type ~ ., MASS::Pima.tr)), MASS::Pima.te, MASS::Pima.te$type),
    0.22
  )
  expect_lt(cross_validate(levnet(Species ~ ., iris), k_fold(5))$risk, 0.06)
})

test_that("every family prints, plots, averages, stops early and cross-validates", {
  data <- transform(class_data(120), x2 = replace(x2, 4, NA))
  withr::local_pdf(NULL)
  fits <- seeded(family_fits(data, na.action = na.exclude))
  for (fit in c(fits, lapply(fits, committee))) {
    expect_output(print(summary(fit), details = TRUE), "Leave-one-out deviance")
    expect_silent(plot(fit))
    expect_identical(NROW(predict(fit)), 120L)
    expect_identical(NROW(predict(fit, data[0, ])), 0L)
    expect_same(as.matrix(predict(fit, data[1:5, ])), as.matrix(fitted(fit))[1:5, ])
    expect_identical(sum(is.na(cooks.distance(fit))), 1L)
    expect_true(is.finite(seeded(cross_validate(fit, k_fold(2)))$risk))
    expect_true(is.finite(criteria(fit)$loo_mse))
  }
  expect_output(print(summary(fits[[3]]), details = TRUE), "confusion table")
  expect_equal(sum(virtual_loo(fits[[3]])$confusion), 119)
  stopped <- seeded(levnet(class ~ x1 + x2, data, size = 5, early_stop = 0.3))
  expect_lt(virtual_loo(stopped)$misclassification, 0.5)
  withr::with_pdf(NULL, expect_silent(plot(seeded(levnet(event ~ x1, data)))))
})

test_that("perfect separation gives finite weights by default, and a warning without a decay", {
  data <- data.frame(x = 1:40, g = rep(c("a", "b", "c", "d"), 10), y = 1:40 > 20)
  for (size in list(NULL, 0, 2)) {
    expect_no_warning(fit <- seeded(levnet(y ~ x, data, size = size)))
    expect_lt(max(abs(predict(fit, type = "link"))), 100)
    expect_same(predict(fit, type = "class"), factor(data$y))
  }
  expect_caution(fit <- levnet(y ~ x, data, size = 0, decay = 0), "separation", "`y`")
  expect_false(fit$converged)
  # One level alone is separated.
  data$y[data$g == "a"] <- FALSE
  expect_caution(levnet(y ~ g, data, size = 0, decay = 0), "separation")
  expect_caution(levnet(Species ~ ., iris, size = 0, decay = 0), "separation")
  expect_lt(max(abs(coef(levnet(y ~ g, data, size = 0)))), 10)
})

test_that("faulty responses and requests name their cause", {
  data <- data.frame(x = 1:20, count = rep(0:3, 5), class = rep(c("a", "b"), 10))
  expect_refusal(levnet(class ~ x, data[data$class == "a", ]), "one_class", "\"a\"")
  expect_refusal(levnet(x > 0 ~ count, data), "one_class", "TRUE")
  expect_caution(levnet(replace(class, 3, "c") ~ x, data, size = 0), "rare_class", "\"c\"")
  expect_refusal(levnet(count - 1 ~ x, data, family = poisson()), "counts", "negative.*rows 1, 5")
  expect_refusal(levnet(count / 2 ~ x, data, family = poisson()), "counts", "fractional")
  expect_refusal(levnet(count / 4 ~ x, data, family = binomial()), "counts", "fractional")
  expect_refusal(
    levnet(cbind(count, 2 - count) ~ x, data, family = binomial()),
    "counts",
    "negative"
  )
  expect_refusal(levnet(0 * count ~ x, data, family = poisson()), "response", "zero")
  expect_refusal(levnet(count ~ x, data, family = binomial()), "response", "between 0 and 1")
  expect_refusal(levnet(factor(count) ~ x, data, family = binomial()), "response", "multinomial")
  expect_refusal(levnet(class ~ x, data, family = gaussian()), "response", "numeric")
  expect_refusal(levnet(count ~ x, data, family = "tweedie"), "unsupported", "tweedie")
  expect_refusal(levnet(class ~ x, data, noise = ~x), "unsupported", "noise")
  fit <- levnet(count ~ x, data, size = 0, family = poisson())
  expect_refusal(predict(fit, type = "class"), "argument", "type")
  expect_refusal(predict(fit, interval = "prediction", type = "link"), "argument", "interval")
  expect_refusal(measurement_interval(fit), "unsupported", "poisson")
})
