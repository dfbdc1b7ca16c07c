caption_of <- function(figure) gsub("[\n\u00a0]", " ", figure$labels$caption)

economy <- levnet(mpg ~ wt * hp + qsec + factor(cyl), mtcars, size = 0)
economy_lm <- lm(mpg ~ wt * hp + qsec + factor(cyl), mtcars)

test_that("a surface is the prediction, and is grey outside the domain", {
  figure <- autoplot(economy, "surface", inputs = c("hp", "wt"), at = c(qsec = 19, cyl = 6))
  cells <- figure$data
  rows <- data.frame(hp = cells$x, wt = cells$y, qsec = 19, cyl = 6)
  expect_same(cells$fit, predict(economy_lm, rows))
  expect_identical(cells$outside, !in_domain(economy, rows))
  expect_setequal(cells$outside, c(TRUE, FALSE))
  # The outline of the grey runs between cells, so each corner of it touches a grey one.
  grey <- drawn(figure, "GeomPolygon", 2)
  gaps <- pmax(
    abs(outer(grey$x, cells$x[cells$outside], `-`)) / diff(range(cells$x)),
    abs(outer(grey$y, cells$y[cells$outside], `-`)) / diff(range(cells$y))
  )
  expect_lt(max(apply(gaps, 1, min)), 1 / 80)
  expect_same(drawn(figure, "GeomPoint")[c("x", "y")], mtcars[c("hp", "wt")])
  expect_match(caption_of(figure), "Held at qsec = 19, cyl = 6.", fixed = TRUE)
  expect_match(caption_of(autoplot(economy, "surface", at = list(qsec = 60))), "All is grey")
  expect_identical(autoplot(economy, "surface", at = c(wt = 3))$labels$y, "qsec")
  withr::local_pdf(NULL)
  plot(economy, "surface", at = mtcars[1, c("wt", "hp", "qsec")])
  expect_identical(ggplot2::last_plot()$labels$title, "Predicted mpg")
})

test_that("a surface of classes has their probabilities", {
  fit <- seeded(levnet(Species ~ Sepal.Length + Sepal.Width, iris, size = 0))
  figure <- autoplot(fit, "surface")
  cells <- figure$data[figure$data$class == "virginica", ]
  rows <- data.frame(Sepal.Length = cells$x, Sepal.Width = cells$y)
  expect_same(cells$fit, predict(fit, rows)[, "virginica"])
  expect_draws(figure)
  cells <- autoplot(levnet(type ~ glu + bmi, MASS::Pima.tr, size = 0), "surface")$data
  reference <- glm(type ~ glu + bmi, binomial, MASS::Pima.tr)
  rows <- data.frame(glu = cells$x, bmi = cells$y)
  expect_same(cells$fit, predict(reference, rows, type = "response"), 1e-4)
})

test_that("dates and flat surfaces are drawn", {
  data <- transform(trees, day = as.Date("2020-01-01") + Height)
  cells <- autoplot(levnet(Volume ~ Girth + day, data, size = 0), "surface")$data
  expect_identical(range(cells$y), range(data$day))
  rows <- data.frame(Girth = cells$x, day = cells$y)
  expect_same(cells$fit, predict(lm(Volume ~ Girth + day, data), rows))
  expect_draws(autoplot(levnls(Volume ~ a + 0 * Girth * Height, trees, list(a = 1)), "surface"))
})

test_that("`at` moves the curves of effects as it moves the prediction", {
  setting <- data.frame(wt = 2.5, hp = 400, qsec = 17, cyl = 4)
  figure <- autoplot(economy, "effects", inputs = c("wt", "hp"), at = setting)
  curves <- split(drawn(figure, "GeomLine"), ~PANEL)
  expect_same(curves[[1]]$y, predict(economy_lm, data.frame(wt = curves[[1]]$x, setting[-1])))
  rows <- data.frame(hp = curves[[2]]$x, setting[-2])
  expect_same(curves[[2]]$y, predict(economy_lm, rows))
  expect_same(drawn(figure, "GeomVline")$xintercept, c(2.5, 400))
  grey <- subset(drawn(figure, "GeomRect"), PANEL == 2)
  covered <- rowSums(outer(rows$hp, grey$xmin, `>=`) & outer(rows$hp, grey$xmax, `<=`)) > 0
  expect_identical(covered, !in_domain(economy, rows))
  expect_match(caption_of(figure), "wt = 2.5, hp = 400, qsec = 17, cyl = 4", fixed = TRUE)
})

test_that("the parts of a mixture keep their sum", {
  blends <- subset(expand.grid(a = 0:5 / 5, b = 0:5 / 5), a + b < 1.01)
  blends$c <- pmax(1 - blends$a - blends$b, 0)
  blends$y <- seeded(with(blends, a + 2 * b + 4 * c + 3 * a * b + rnorm(21, 0, 0.1)))
  formula <- y ~ 0 + a + b + c + a:b
  fit <- levnet(formula, blends, size = 0)
  reference <- lm(formula, blends)
  cells <- autoplot(fit, "surface", inputs = c("a", "b"))$data
  expect_same(max(cells$x + cells$y), 1)
  expect_same(cells$fit, predict(reference, with(cells, data.frame(a = x, b = y, c = 1 - x - y))))
  expect_false(any(cells$outside))
  figure <- autoplot(fit, "effects", inputs = "a", at = c(a = 0.2, b = 0.2, c = 0.6))
  curve <- drawn(figure, "GeomLine")
  rows <- with(curve, data.frame(a = x, b = (1 - x) / 4, c = 3 * (1 - x) / 4))
  expect_same(curve$y, predict(reference, rows))
  expect_match(caption_of(figure), "The sum of a, b, c is 1")
  expect_refusal(autoplot(fit, "effects", inputs = "a", at = c(b = 2)), "argument", "no room")
  expect_null(find_mixture(mtcars))
})

test_that("an axis is logarithmic if the formula or the data call for it", {
  label <- function(formula, data) autoplot(levnet(formula, data, size = 0))$labels$x
  expect_identical(label(dist ~ log(speed), cars), "speed (log scale)")
  expect_identical(label(log(dist) ~ speed, cars), "speed")
  expect_identical(label(log(brain) ~ body, MASS::mammals), "body (log scale)")
  expect_identical(label(y ~ x, data.frame(x = 0:200, y = sin(0:200))), "x")

  doses <- data.frame(dose = c(0, 10^(-2:2)), y = c(0.1, 0, 1, 5, 9.2, 9.8))
  fit <- levnls(y ~ top * dose / (half + dose), doses, list(top = 10, half = 1))
  figure <- autoplot(fit)
  # The control is on the axis, and the decades are evenly spaced.
  expect_true(all(abs(diff(drawn(figure, "GeomPoint")$x) - 0.8) < 0.25))
  curve <- drawn(figure, "GeomLine")
  dose <- ggplot2::layer_scales(figure)$x$trans$inverse(curve$x)
  expect_same(curve$y, coef(fit)[["top"]] * dose / (coef(fit)[["half"]] + dose))
  expect_draws(figure)
})

test_that("bad inputs and settings are refused by name", {
  for (inputs in list("wt", c("wt", "wt"), c("wt", "cyl"), c("wt", "disp"), 1:2)) {
    expect_refusal(autoplot(economy, "surface", inputs = inputs), "argument", "inputs")
  }
  bad <- list(3, c(disp = 1), list(wt = 1:2), c(wt = NA), c(wt = Inf), c(wt = "3"), mtcars["wt"])
  for (at in bad) {
    expect_refusal(autoplot(economy, "surface", at = at), "argument", "`at")
  }
  fit <- levnet(Sepal.Length ~ log(Sepal.Width) + Species, iris, size = 0)
  expect_refusal(autoplot(fit, "effects", at = c(Species = "rose")), "argument", "setosa")
  expect_refusal(autoplot(fit, "effects", at = c(Sepal.Width = -1)), "argument", "no prediction")
  expect_refusal(autoplot(fit, "surface"), "unsupported", "two inputs")
})
