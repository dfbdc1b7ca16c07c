# The domain depends on the inputs alone, so any response will do.
linear_fit <- function(inputs, formula = y ~ .) {
  data <- cbind(inputs, y = sin(seq_len(nrow(inputs))))
  suppressWarnings(levnet(formula, data, size = 0), classes = "levnet_warning")
}

cars_asked <- data.frame(
  wt = c(1.7, 5, 1.7, 9, NA), disp = c(80, 450, 450, 300, 200),
  row.names = c("small", "large", "odd", "heavy", "unknown")
)
car_network <- seeded(levnet(mpg ~ wt + disp, mtcars, size = 2))

test_that("every kind of fit accepts its rows, and refuses a light car with a large engine", {
  fits <- seeded(list(
    car_network, committee(car_network), levnet(mpg ~ wt + disp, mtcars, size = 0),
    levnls(mpg ~ a * wt^b * disp^c, mtcars, c(a = 50, b = 0, c = 0)),
    levnet(vs ~ wt + disp, mtcars, family = binomial(), size = 1, decay = 1),
    levnet(carb ~ wt + disp, mtcars, family = poisson(), size = 0),
    levnet(factor(gear) ~ wt + disp, mtcars, size = 1, decay = 1)
  ))
  for (fit in fits) {
    expect_identical(in_domain(fit), rep(TRUE, 32))
    expect_identical(in_domain(fit, cars_asked), c(TRUE, TRUE, FALSE, FALSE, NA))
    expect_identical(in_domain(fit, cars_asked[0, ]), logical())
    expect_caution(predict(fit, cars_asked[1:3, ], se.fit = TRUE), "extrapolation", "row odd are")
  }
})

test_that("the inside of a small design is accepted, and what is off a mixture's plane is not", {
  cube <- expand.grid(a = -1:1, b = -1:1, c = -1:1)
  moved <- rowSums(cube != 0)
  designs <- list(
    composite = rbind(cube[moved %in% c(0, 3), ], 1.68 * cube[moved == 1, ]),
    box_behnken = cube[moved %in% c(0, 2), ],
    factorial = rbind(cube[moved == 3, ], 0, 0, 0),
    mixture = (cube[rowSums(cube) == -1, ] + 1) / 2
  )
  set.seed(1)
  for (design in designs) {
    fit <- linear_fit(design)
    shares <- proportions(matrix(rexp(200 * nrow(design))^4, 200), 1)
    blends <- as.data.frame(shares %*% as.matrix(design))
    expect_true(all(in_domain(fit, rbind(design, blends))))
  }
  expect_false(any(in_domain(linear_fit(designs$mixture), 1.1 * blends)))
})

test_that("a hole is refused, though its leverage is the least of all", {
  # More rows than there are anchors, too.
  for (n in c(60, 2500)) {
    angles <- 2 * pi * seq_len(n) / n
    fit <- linear_fit(data.frame(a = cos(angles), b = sin(angles)) * seeded(runif(n, 0.8, 1.2)))
    expect_identical(in_domain(fit, data.frame(a = c(0, 0.7), b = c(0, 0.7))), c(FALSE, TRUE))
    expect_true(all(in_domain(fit)))
  }
})

test_that("the distances are those of brute force", {
  set.seed(1)
  cover <- list(anchors = matrix(rnorm(60), 20), reaches = runif(20), slack = c(0, 0.2, 0.5))
  points <- matrix(rnorm(90, 0, 2), 30)
  nearest <- apply(as.matrix(dist(cover$anchors)), 1, sort)
  expect_same(engine_neighbour_distances(cover$anchors, 3), nearest[4, ])
  expect_same(engine_reach_ratios(points, cover), apply(points, 1, function(point) {
    gaps <- pmax(abs(t(cover$anchors) - point) - cover$slack, 0)
    max(min(sqrt(colSums(gaps^2)) / cover$reaches), 1)
  }))
})

test_that("a row is held to its own category, and to the combinations that occurred", {
  fit <- levnet(Sepal.Length ~ Petal.Length + Species, iris, size = 0)
  new <- data.frame(Petal.Length = c(1.5, 6, 6, 6), Species = c("setosa", "setosa", "rose", NA))
  expect_identical(in_domain(fit, new), c(TRUE, FALSE, FALSE, NA))

  cells <- expand.grid(f = c("a", "b"), g = c("u", "v"))
  three <- cells[rep(1:3, 3), ]
  expect_true(all(in_domain(linear_fit(three, y ~ f + g), cells)))
  expect_identical(in_domain(linear_fit(three, y ~ f * g), cells), c(TRUE, TRUE, TRUE, FALSE))
  coded <- levnet(mpg ~ factor(cyl), mtcars, size = 0)
  expect_identical(in_domain(coded, data.frame(cyl = 4:6)), c(TRUE, FALSE, TRUE))
})

test_that("an input counts on the formula's scale, and its powers add nothing", {
  doses <- data.frame(x = rep(10^(0:3), 2))
  new <- data.frame(x = c(30, 0.01, 2000, -1, NA))
  logged <- expect_silent(in_domain(linear_fit(doses, y ~ log(x)), new))
  expect_identical(logged, c(TRUE, FALSE, TRUE, FALSE, NA))
  for (formula in c(y ~ x, y ~ x + I(x^2), y ~ poly(x, 2), y ~ splines::ns(x, 2))) {
    expect_identical(in_domain(linear_fit(doses, formula), new), c(TRUE, TRUE, FALSE, TRUE, NA))
  }
})

test_that("rows that were not fitted are no part of the domain", {
  data <- data.frame(x = c(1:8, NA, 50), y = sin(1:10), w = c(rep(1, 9), 0))
  fit <- levnet(y ~ x, data, weights = w, size = 0, na.action = na.exclude)
  expect_identical(in_domain(fit), c(rep(TRUE, 8), NA, FALSE))
})

test_that("bad input is refused", {
  expect_refusal(in_domain(car_network, cars_asked["wt"]), "new_data", "disp")
  expect_refusal(in_domain(car_network, data.frame(wt = "2", disp = 100)), "new_data", "wt")
  expect_refusal(in_domain(car_network, list(wt = 1:2, disp = 1:3)), "new_data", "wt")
  expect_error(in_domain(mtcars), class = "levnet_error")
  expect_identical(in_domain(car_network, data.frame(wt = Inf, disp = 100)), FALSE)
})

test_that("intervals warn once, naming the rows, and plots and folds do not", {
  warnings <- capture_warnings(
    predict(car_network, cars_asked[5:1, ], interval = "prediction", na.action = na.omit)
  )
  expect_length(warnings, 1)
  expect_match(warnings, "wt.*row heavy\\..*row odd are, taken together")
  expect_silent(predict(car_network, cars_asked))
  expect_silent(predict(car_network, cars_asked[c(1, 2, 5), ], interval = "prediction"))
  expect_no_warning(autoplot(car_network, "effects"))
  expect_no_warning(
    seeded(cross_validate(car_network, k_fold(2))), class = "levnet_warning_extrapolation"
  )
})

band_widths <- function(fit, new, interval = "confidence", ...) {
  limits <- suppressWarnings(
    predict(fit, new, interval = interval, ...), classes = "levnet_warning_extrapolation"
  )
  unname(limits[, "upr"] - limits[, "lwr"])
}

test_that("the default band does not narrow away from the data, where the model's own does", {
  decay <- transform(wave_data(), y = exp(-x / 2) + (y - sin(x)) / 3)
  fits <- seeded(list(
    levnls(y ~ a * exp(-k * x), decay, c(a = 1, k = 1)), levnet(y ~ x, wave_data(), size = 2)
  ))
  ray <- data.frame(x = 6 + c(0, 2^(-2:10)))
  for (fit in fits) {
    for (interval in c("confidence", "prediction")) {
      expect_gte(min(diff(band_widths(fit, ray, interval))), -1e-9)
    }
  }
  expect_lt(max(diff(band_widths(fits[[1]], ray[1:6, , drop = FALSE], method = "delta"))), 0)

  # No input leaves its range here.
  across <- data.frame(wt = seq(3, 1.6, length.out = 30), disp = seq(230, 470, length.out = 30))
  across <- across[!in_domain(car_network, across), ]
  widths <- band_widths(car_network, across)
  expect_gt(min(diff(widths)), 0)
  expect_true(all(widths > band_widths(car_network, across, method = "minima")))
  expect_same(band_widths(car_network, across[5, ]), widths[5])
})

test_that("the band is unchanged among the data, and for a linear model", {
  expect_same(band_widths(car_network, mtcars), band_widths(car_network, NULL))
  linear <- levnet(mpg ~ wt + disp, mtcars, size = 0)
  expect_same(band_widths(linear, cars_asked), band_widths(lm(mpg ~ wt + disp, mtcars), cars_asked))
})
