test_that("the fit plot draws the data, the curve and both bands", {
  data <- MASS::mcycle
  fit <- seeded(levnet(accel ~ times, data))
  figure <- autoplot(fit, "fit")
  expect_identical(c(figure$labels$x, figure$labels$y), c("times", "accel"))
  bands <- drawn(figure, "GeomRibbon")
  outer <- bands[bands$group == 1, ]
  limits <- predict(fit, data.frame(times = outer$x), interval = "prediction")
  expect_same(outer$ymax, limits[, "upr"])
  expect_same(drawn(figure, "GeomPoint")$y, data$accel)
  expect_same(drawn(figure, "GeomLine")$y, limits[, "fit"])
  expect_identical(drawn(figure, "GeomLabel")$label, names(sort(-cooks.distance(fit)))[1:3])
})

test_that("the fit plot has a curve for each group or class", {
  fit <- seeded(levnls(rate ~ top[state] * conc / (half + conc), Puromycin))
  curves <- drawn(autoplot(fit), "GeomLine")
  conc <- 10^curves$x
  expect_same(curves$y, coef(fit)[curves$group] * conc / (coef(fit)[["half"]] + conc))
  curves <- drawn(autoplot(seeded(levnet(Species ~ Petal.Width, iris, size = 1))), "GeomLine")
  expect_same(c(tapply(curves$y, curves$x, sum)), rep(1, 300))
})

test_that("the diagnostic plots draw lm's numbers", {
  fit <- levnet(mpg ~ wt + hp, mtcars, size = 0)
  reference <- lm(mpg ~ wt + hp, mtcars)
  leverage <- autoplot(fit, "leverage")
  expect_same(drawn(leverage, "GeomPoint")$y, hatvalues(reference))
  expect_identical(drawn(leverage, "GeomLabel")$label, names(sort(-hatvalues(reference)))[1:3])
  tails <- drawn(autoplot(fit, "residuals"), "GeomSegment")
  expect_same(tails[c("x", "y")], list(fitted(reference), residuals(reference)))
  expect_same(tails$yend, rstandard(reference, type = "predictive"))
  values <- svd(cbind(1, scale(mtcars[c("wt", "hp")])))$d
  expect_same(10^drawn(autoplot(fit, "singular_values"), "GeomPoint")$y, values / values[1])
  expect_refusal(autoplot(fit, "pie"), "argument", "type")
})

test_that("the plots of the search ring the chosen start", {
  fit <- seeded(levnet(y ~ x, sinc_data(), size = 1:4, decay = 0, select = "loo"))
  loo <- virtual_loo(fit)
  ringed <- drawn(autoplot(fit, "selection"), "GeomPoint", 2)
  expect_same(c(round(ringed$x), 10^ringed$y), c(fit$size, loo$rmse), 1e-6)
  minima <- autoplot(fit, "minima")
  expect_same(10^drawn(minima, "GeomPoint", 2)$x, loo$rmse, 1e-6)
  expect_same(drawn(minima, "GeomPoint", 2)$y, loo$mu, 1e-6)
  expect_identical(sum(drawn(minima, "GeomPoint")$shape == 4), sum(candidates(fit)$status != "ok"))
  expect_refusal(autoplot(fit, "training"), "unsupported", "early_stop")
})

test_that("effect curves hold the other inputs at typical values", {
  data <- transform(mtcars[-1, ], day = as.Date("2020-01-01") + round(qsec * 10))
  formula <- mpg ~ log(wt) * hp + factor(cyl) + day
  fit <- levnet(formula, data, size = 0)
  reference <- lm(formula, data)
  typical <- data.frame(wt = median(data$wt), hp = median(data$hp), cyl = 8, day = median(data$day))

  band <- drawn(autoplot(fit, "effects", inputs = "wt", level = 0.8), "GeomRibbon")
  grid <- data.frame(typical[-1], wt = 10^band$x)
  expect_same(range(grid$wt), range(data$wt))
  expect_same(band$ymax, predict(reference, grid, interval = "confidence", level = 0.8)[, "upr"])

  figure <- autoplot(fit, "effects")
  expect_same(
    drawn(figure, "GeomPoint")$y,
    predict(reference, data.frame(typical[-3], cyl = c(4, 6, 8)))
  )
  axis <- ggplot2::layer_scales(figure)$x
  expect_identical(axis$labels[match(drawn(figure, "GeomPoint")$x, axis$breaks)], c("4", "6", "8"))
  expect_refusal(autoplot(fit, "effects", inputs = "disp"), "argument", "inputs")
  expect_refusal(autoplot(levnet(mpg ~ 1, data), "effects"), "unsupported", "no input")
})

test_that("the network's diagram has an edge for each standardised weight", {
  data <- as.data.frame(scale(teacher_data()))
  fit <- seeded(levnet(y ~ ., data, size = 2, skip = TRUE))
  figure <- autoplot(fit, "network")
  edges <- rbind(figure$layers[[1]]$data, figure$layers[[2]]$data)
  expect_same(sort(ifelse(edges$sign == "Positive", 1, -1) * edges$weight), sort(coef(fit)))
  expect_identical(drawn(figure, "GeomLabel")$label, c("bias", "x1", "x2", "h1", "h2", "y"))
  expect_refusal(autoplot(levnls(y ~ a * x1, data, list(a = 1)), "network"), "unsupported")
})

test_that("the types draw for every kind of fit, and all of them for a degenerate one", {
  skip_on_cran()
  data <- transform(wave_data(60), w = replace(1 + z, 9, 0), x = replace(x, 4, NA))
  data$`odd name` <- as.difftime(data$z, units = "hours")
  data$class <- cut(data$y + data$z, 3)
  data$count <- round(3 * exp(data$y))
  several <- seeded(levnet(y ~ x + g + `odd name`, data, size = 1:2, early_stop = 0.3))
  fits <- seeded(list(
    levnet(y ~ x, data, size = 0, weights = w, na.action = na.exclude),
    levnet(y ~ x + g, data, size = 1, skip = TRUE, weights = w, na.action = na.exclude),
    several, committee(several),
    levnet(class ~ x + z, data, size = 1), committee(levnet(z > 0.5 ~ x, data, size = 1:2)),
    levnet(cbind(count, 12 - count) ~ x, data, size = 1, family = binomial()),
    levnet(count ~ x + offset(z), data, size = 1, family = poisson(), early_stop = 0.3),
    levnls(y ~ a * sin(b * x) + d * z, data, list(a = 1, b = 1, d = 0)),
    levnet(y ~ x, data[1:2, ], size = 0),
    suppressWarnings(levnls(y ~ a * b * x, data, list(a = 1, b = 1)))
  ))
  types <- c(
    "fit", "observed", "leverage", "residuals", "singular_values", "selection", "minima",
    "effects", "importance"
  )
  for (k in seq_along(fits)) {
    fit <- fits[[k]]
    for (type in c(
      types[(seq_along(types) + k) %% 2 == 0 | k > 9],
      if (!inherits(fit, "levnls")) "network",
      if (any(fit$held_out)) "training",
      if (any(c("z", "odd name") %in% all.vars(formula(fit)[[3]]))) "surface"
    )) {
      expect_draws(autoplot(fit, type))
    }
  }
})

test_that("plot() draws the useful set, and leaves the random numbers alone", {
  pages <- function(...) {
    folder <- withr::local_tempdir()
    withr::with_pdf(file.path(folder, "%d.pdf"), onefile = FALSE, plot(...))
    length(list.files(folder))
  }
  fit <- seeded(levnet(y ~ ., teacher_data(), size = 1:2))
  set.seed(1)
  before <- .Random.seed
  expect_identical(pages(fit), 5L)
  expect_identical(.Random.seed, before)
  expect_identical(pages(fit, "leverage"), 1L)
  expect_identical(pages(levnet(dist ~ speed, cars, size = 0)), 3L)
  expect_identical(pages(k_fold(3), n = 9), 1L)
})

test_that("a scheme's figure tests each row once, and keeps groups whole", {
  cells <- seeded(autoplot(k_fold(3, groups = "cyl"), data = mtcars))$data
  tested <- cells[cells$role == "Test", ]
  expect_setequal(tested$row, 1:32)
  expect_identical(nrow(unique(cbind(tested$split, mtcars$cyl[tested$row]))), 3L)
  for (scheme in list(
    leave_one_out(), leave_q_out(2), holdout(strata = iris$Species), k_fold(40)
  )) {
    expect_draws(autoplot(scheme))
  }
  expect_refusal(autoplot(k_fold(strata = TRUE)), "argument", "strata")
})

test_that("the figures of risk draw their results", {
  set.seed(1)
  models <- lapply(1:3, function(size) levnet(accel ~ times, MASS::mcycle, size = size))
  result <- cross_validate(models[[2]], k_fold(4))
  expect_same(drawn(autoplot(result), "GeomPoint")$y, result$folds$risk)
  expect_same(drawn(autoplot(result, "predictions"), "GeomPoint")$y, result$pointwise$predicted)
  classes <- cross_validate(levnet(Species ~ Sepal.Width, iris, size = 0), k_fold(3))
  counts <- drawn(autoplot(classes, "predictions"), "GeomText")
  expect_same(sum(counts$label[counts$x != counts$y]) / 150, classes$risk)

  choice <- select_model(models, k_fold(4), rule = "one_se")
  expect_same(drawn(autoplot(choice), "GeomPoint", 2)$x, choice$table$risk[choice$table$chosen])
  table <- criteria(models)
  best <- drawn(autoplot(table, columns = c("bic", "adj_r_squared")), "GeomPoint", 2)
  expect_same(best$y, c(min(table$bic), max(table$adj_r_squared)))
  expect_refusal(autoplot(table, columns = "dic"), "argument", "columns")

  simulate <- function(formula) {
    bias_variance(lm(formula, wave_data()), function(data) sin(data$x), 0.1, n_sims = 20)
  }
  simulated <- simulate(y ~ x)
  parts <- drawn(autoplot(simulated, "risk"), "GeomLine")
  expect_same(c(tapply(parts$y, parts$x, sum)), simulated$pointwise$risk)
  two_classes <- cross_validate(glm(am ~ qsec, binomial, mtcars), holdout())
  figures <- list(
    autoplot(result), autoplot(choice), autoplot(table), autoplot(simulated),
    autoplot(simulate(y ~ x + z)), autoplot(two_classes), autoplot(two_classes, "predictions"),
    autoplot(select_model(models, "aic")),
    autoplot(criteria(lm(mpg ~ wt, mtcars), lm(mpg ~ hp, mtcars)))
  )
  for (figure in figures) {
    expect_draws(figure)
  }
})

test_that("a model that is no function of single rows gets no curve", {
  withr::local_pdf(NULL)
  fits <- list(
    levnet(trees$Volume ~ trees$Girth, size = 0), levnet(Volume ~ rank(Girth), trees, size = 0),
    levnet(Nile ~ time(Nile), size = 0)
  )
  for (fit in fits) {
    expect_match(autoplot(fit)$labels$x, "^Measured")
    expect_refusal(autoplot(fit, "effects"), "unsupported", "single columns")
    expect_silent(plot(fit))
  }
})
