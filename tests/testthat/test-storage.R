fits_from_a_function <- function() {
  ballast <- runif(1e6)
  power <- 2
  bend <- function(x) x^power
  data <- cbind(wave_data(), unused = matrix(runif(4e5), 40))
  formula <- y ~ bend(x) + poly(z, power)
  list(
    levnet(formula, data, size = 1, offset = bend(z) / 100),
    do.call(levnet, list(y ~ x + g, quote(data), size = 2, noise = ~x)),
    levnls(y ~ a * sin(b * x) + c * bend(z) * power, data, list(a = 1, b = 1, c = 0))
  )
}

test_that("a fit made in a function is small, and works in a new R process", {
  fits <- fits_from_a_function()
  for (fit in fits) {
    expect_lt(length(serialize(fit, NULL)), 1e5)
  }
  expect_identical(getCall(fits[[2]])[[1]], quote(levnet::levnet))
  file <- withr::local_tempfile()
  saveRDS(fits, file)
  new <- wave_data(5)
  elsewhere <- callr::r(args = list(file, new), function(file, new) {
    library(levnet)
    lapply(readRDS(file), function(fit) {
      print(summary(fit))
      predict(fit, new, interval = "prediction")
    })
  })
  expect_equal(elsewhere, lapply(fits, predict, new, interval = "prediction"))
})
