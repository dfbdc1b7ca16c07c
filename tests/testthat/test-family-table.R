# Every likelihood, with every predictor, under every method. The truth of `family_data` is known.

table_rows <- family_data[c(3, 20, 41), ]

true_means <- function(case, data = family_data) data$truth * case$top / 6

observed <- function(fit) unname(fit$y)

inside <- function(values, limits) mean(values >= limits[, "lwr"] & values <= limits[, "upr"])

table_methods <- list(
  fit = function(fit, case) {
    expect_true(fit$converged)
    error <- function(values) median(abs(values - true_means(case)))
    expect_lt(error(fitted(fit)), 0.5 * error(observed(fit)))
    expect_same(predict(fit, table_rows), fitted(fit)[c(3, 20, 41)])
    expect_same(sum(hatvalues(fit)), fit$edf, 1e-6)
    expect_output(print(summary(fit), details = TRUE), "Error on new data")
    expect_identical(nrow(augment(fit)), nobs(fit))
  },
  error = function(fit, case) {
    stated <- prediction_error(fit)
    folds <- seeded(suppressWarnings(cross_validate(fit, k_fold(3))))
    expect_same(stated$risk, folds$risk, 0.35)
    expect_gt(virtual_loo(fit)$press, deviance(fit))
  },
  intervals = function(fit, case) {
    mean <- predict(fit, interval = "confidence")
    new <- predict(fit, interval = "prediction")
    expect_true(all(mean[, "lwr"] < mean[, "fit"] & mean[, "fit"] < mean[, "upr"]))
    expect_true(all(new[, "lwr"] < mean[, "lwr"] & mean[, "upr"] < new[, "upr"]))
    expect_gte(inside(observed(fit), new), 0.9)
    expect_lt(inside(observed(fit), predict(fit, interval = "prediction", level = 0.4)), 0.75)
    if (case$top == 18) {
      expect_identical(new[, -1], round(new[, -1]))
    }
  },
  resampling = function(fit, case) {
    usual <- predict(fit, interval = "prediction", level = 0.7)
    for (method in c("bootstrap", "cv+")) {
      limits <- seeded(suppressWarnings(predict(
        fit, interval = "prediction", level = 0.7, method = method,
        n_resamples = if (method == "cv+") 3 else 8
      )))
      # Limits for a count hold more than their level, and the bootstrap's are of that kind.
      expected <- if (method == "cv+") 0.74 else inside(observed(fit), usual)
      expect_lt(abs(inside(observed(fit), limits) - expected), 0.1)
    }
  },
  suggest_points = function(fit, case) {
    # A curve is least sure at the ends of the data.
    offered <- data.frame(x = c(1.2, 1.5, 3.1, 0.01))
    expect_gt(abs(suggest_points(fit, offered)$x - 1.4), 1)
  },
  simulate = function(fit, case) {
    draws <- simulate(fit, 30, seed = 1)
    draws <- vapply(draws, function(y) if (is.matrix(y)) y[, 1] / rowSums(y) else y, observed(fit))
    expect_same(mean(draws), mean(fitted(fit)), 0.03)
    expect_same(mad(draws - fitted(fit)), mad(observed(fit) - fitted(fit)), 0.4)
  },
  plots = function(fit, case) {
    plot <- autoplot(fit, "fit")
    lines <- vapply(plot$layers, function(layer) inherits(layer$geom, "GeomLine"), NA)
    curve <- ggplot2::layer_data(plot, which(lines))
    expect_same(curve$y, predict(fit, data.frame(x = curve$x)))
    if (!likelihood_of(fit)$plain) {
      bins <- autoplot(fit, "calibration")$data
      expect_lt(median(abs(bins$seen / bins$stated - 1)), 0.15)
    }
  },
  export = function(fit, case) {
    expect_same(run_r(fit, table_rows), predict(fit, table_rows))
  }
)

for (name in names(family_cases)) {
  test_that(paste("every method works with every predictor under", name), {
    for (predictor in c("linear", "network", "committee", "formula")) {
      fit <- fit_family_case(family_cases[[name]], predictor)
      for (method in names(table_methods)) {
        withCallingHandlers(
          table_methods[[method]](fit, family_cases[[name]]),
          expectation_failure = function(failure) message(name, ", ", predictor, ", ", method)
        )
      }
    }
  })
}

test_that("other packages read every likelihood", {
  skip_if_not_installed("emmeans")
  skip_if_not_installed("sandwich")
  for (case in family_cases) {
    for (predictor in c("linear", "committee", "formula")) {
      fit <- fit_family_case(case, predictor)
      means <- emmeans::emmeans(fit, ~x, at = list(x = 1), type = "response", data = family_data)
      expect_same(summary(means)[[2]], predict(fit, data.frame(x = 1)), 1e-6)
      if (predictor != "committee") {
        # The scores add up to 0 at a maximum of the likelihood.
        scores <- sandwich::estfun(fit)
        expect_lt(max(abs(colSums(scores)) / sqrt(colSums(scores^2))), 1e-4)
      }
    }
  }
})

test_that("every link is exported to C and Python, and has its side in LaTeX", {
  skip_if(Sys.which("python3") == "", "python3 is missing")
  sides <- c(
    probit = "\\Phi^{-1}", cauchit = "\\tan", cloglog = "\\ln\\left(-", sqrt = "^{0.5}",
    inverse = "^{-1}", `1/mu^2` = "^{-2}"
  )
  for (link in names(sides)) {
    family <- do.call(quasi, list(link, "mu(1-mu)"))
    fit <- levnet(hits / trials ~ x, family_data, size = 0, family = family)
    expect_same(run_c(fit, table_rows), predict(fit, table_rows), 1e-12)
    expect_same(run_python(fit, table_rows), predict(fit, table_rows), 1e-12)
    expect_match(export_equation(fit, "latex"), sides[[link]], fixed = TRUE)
  }
})
