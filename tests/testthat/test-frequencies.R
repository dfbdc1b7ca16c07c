expand <- function(table) table[rep(seq_len(nrow(table)), table$n), ]

count_table <- function() {
  table <- wave_data(16, noise = 0.2)
  table$n <- c(3, 1, 0, 4, 2, 6, 1, 2, 5, 0, 3, 1, 2, 4, 1, 3)
  table$w <- runif(16, 0.5, 2)
  table$count <- rpois(16, 4)
  table$class <- factor(rep_len(c("u", "v", "w"), 16))
  `row.names<-`(table, LETTERS[1:16])
}

seeded <- function(expr) withr::with_seed(1, expr)

# The values of the expansion, at the first observation of each row that has one.
expect_by_row <- function(found, expected, table) {
  expect_identical(rownames(as.matrix(found)), row.names(table))
  observed <- row.names(table)[table$n > 0]
  expect_equal(take(found, observed), take(expected, observed))
}

test_that("a table of classes gives glm's fit to the people", {
  table <- as.data.frame(Titanic, responseName = "n")
  fit <- expect_silent(levnet(Survived ~ ., table, size = 0, frequencies = n))
  reference <- glm(Survived ~ Class + Sex + Age, binomial, expand(table), epsilon = 1e-13)
  for (total in list(coef, vcov, nobs, deviance, df.residual, BIC)) {
    expect_equal(total(fit), total(reference), tolerance = 1e-6)
  }
  expect_equal(fitted(fit), predict(reference, table, type = "response"), tolerance = 1e-6)
  expect_by_row(residuals(fit), residuals(reference), table)
  expect_false(anyNA(predict(fit, type = "class")))
  expect_equal(drop1(fit)$Deviance, drop1(reference)$Deviance)
  expect_output(print(fit), "2201 observations in 24 rows")
  expect_output(print(summary(fit)), "2201 observations in 24 rows")
})

test_that("terms are learnt from the observations, and results come by row", {
  table <- count_table()
  formula <- y ~ splines::ns(x, 3) + scale(z) + g
  fit <- levnet(formula, table, size = 0, weights = w, offset = z - mean(z), frequencies = n)
  reference <- lm(formula, expand(table), weights = w, offset = z - mean(z))
  expect_equal(coef(fit), coef(reference))
  expect_equal(c(logLik(fit)), c(logLik(reference)))
  for (measure in list(fitted, residuals, hatvalues, cooks.distance, rstudent, dfbetas)) {
    expect_by_row(measure(fit), measure(reference), table)
  }
  withdrawn <- rstandard(reference, type = "predictive")
  expect_by_row(virtual_loo(fit)$residuals, withdrawn, table)
  expect_equal(virtual_loo(fit)$press, sum(withdrawn^2))
  expect_named(prediction_error(fit)$residuals, row.names(table))
  expect_equal(unname(weights(fit)), replace(table$w, table$n == 0, NA))
  expect_equal(nrow(simulate(fit)), sum(table$n))
})

test_that("empty rows are predicted, unless their level was never observed", {
  table <- count_table()
  table$g[3] <- "unseen"
  fit <- levnet(y ~ x + g, table, size = 0, weights = w, frequencies = n)
  reference <- lm(y ~ x + g, expand(table), weights = w)
  expected <- predict(reference, table[-3, ], interval = "prediction", weights = table$w[-3])
  found <- predict(fit, interval = "prediction", method = "delta", se.fit = TRUE)
  expect_equal(found$fit[-3, ], expected)
  expect_identical(names(which(is.na(found$se.fit))), "C")
  expect_equal(
    predict(fit, interval = "prediction", method = "delta", weights = 1:16)[-3, ],
    predict(reference, table[-3, ], interval = "prediction", weights = (1:16)[-3])
  )
  for (augmented in list(augment(fit), augment(fit, table))) {
    expect_equal(augmented$.fitted[-3], unname(expected[, "fit"]))
    expect_equal(augmented$.hat, unname(hatvalues(fit)))
  }
})

test_that("seeded networks of every family are those of the expansion", {
  table <- count_table()
  requests <- list(
    list(y ~ x), list(y ~ x, noise = ~x), list(y ~ x, early_stop = 0.3),
    list(count ~ x, family = poisson), list(class ~ x), list(cbind(count, 2) ~ x, family = binomial)
  )
  for (request in requests) {
    fit_to <- function(...) {
      seeded(suppressWarnings(do.call(levnet, c(request, list(size = 1, n_starts = 2, ...)))))
    }
    fit <- fit_to(data = table, frequencies = table$n)
    reference <- fit_to(data = expand(table))
    expect_identical(coef(fit), coef(reference))
    expect_identical(candidates(fit)$log_evidence, candidates(reference)$log_evidence)
    expect_equal(virtual_loo(fit)$press, virtual_loo(reference)$press)
    expect_equal(fitted(committee(fit)), predict(committee(reference), table))
    expect_named(hatvalues(fit), row.names(table))
    expect_equal(nrow(augment(fit)), 16)
    expect_output(print(summary(fit), details = TRUE), "observations in")
  }
})

test_that("levnls() gives nls's fit to the expansion", {
  table <- transform(Puromycin, n = rep_len(c(2, 0, 3, 1), 23))
  formula <- rate ~ top[state] * conc / (half + conc)
  start <- list(top = c(200, 160), half = 0.05)
  fit <- levnls(formula, table, start, frequencies = n)
  reference <- nls(formula, expand(table), start)
  expect_equal(unname(vcov(fit)), unname(vcov(reference)), tolerance = 1e-4)
  expect_equal(unname(fitted(fit)), predict(reference, table), tolerance = 1e-5)
  residual <- levnls(~ rate - top[state] * conc / (half + conc), table, start, frequencies = n)
  expect_equal(coef(residual), coef(fit), tolerance = 1e-6)
})

test_that("variables and arguments may come from anywhere", {
  table <- count_table()
  expected <- unname(coef(lm(y ~ x, expand(table[-(1:2), ]), weights = w, offset = z)))
  same <- function(fit) {
    expect_equal(unname(coef(fit)), expected)
    expect_equal(unname(fitted(fit))[-c(1, 8)], with(
      table[-c(1:3, 10), ], expected[1] + expected[2] * x + z
    ))
  }
  for (subset in list(3:16, -(1:2), LETTERS[3:16], 1:16 > 2)) {
    same(do.call(levnet, list(
      y ~ x, table, size = 0, subset = subset, weights = table$w, offset = table$z,
      frequencies = table$n
    )))
  }
  with(table, {
    same(levnet(y ~ x, size = 0, subset = 3:16, weights = w, offset = z, frequencies = n))
  })
  for (d in list(table, as.list(table))) {
    same(levnet(d$y ~ d$x, size = 0, subset = 3:16, weights = d$w, offset = d$z, frequencies = d$n))
  }
  twice <- c(1, 1, 2:16)
  fit <- levnet(y ~ x, table, size = 0, subset = twice, frequencies = n)
  expect_equal(coef(fit), coef(lm(y ~ x, expand(table[twice, ]))))
  expect_equal(nobs(update(fit, subset = NULL, frequencies = NULL)), 16)
  skip_if_not_installed("bit64")
  expect_equal(coef(update(fit, frequencies = bit64::as.integer64(n))), coef(fit))
})

test_that("a constant as long as the table is not repeated with its rows", {
  table <- data.frame(x = c(0, 1, 2, 4), y = c(1, 3, 2, 5), n = c(3, 2, 4, 2))
  breaks <- c(-1, 0.5, 3, 5)
  fit <- levnet(y ~ cut(x, breaks), table, size = 0, frequencies = n)
  expect_equal(coef(fit), coef(lm(y ~ cut(x, breaks), expand(table))))
  product <- levnet(y ~ I(x * breaks), table, size = 0, frequencies = n)
  expect_equal(coef(product), coef(lm(y ~ I(x * breaks), expand(cbind(table, breaks)))))
})

test_that("missing values drop a row of the table", {
  table <- count_table()
  table$n[2] <- table$x[4] <- NA
  fit <- levnet(y ~ x, table, size = 0, frequencies = n)
  expect_equal(coef(fit), coef(lm(y ~ x, expand(table[-2, ]))))
  expect_named(residuals(fit), LETTERS[1:16][-c(2, 4)])
  expect_output(print(fit), "2 rows of the table dropped")
  padded <- update(fit, na.action = na.exclude)
  expect_identical(names(which(is.na(fitted(padded)))), c("B", "D"))
  expect_equal(augment(fit, table)$.fitted, unname(fitted(padded)))
  expect_error(
    update(fit, . ~ z, na.action = na.fail), "row B", class = "levnet_error_missing_values"
  )
})

test_that("folds split the observations, and schemes speak of the table's rows", {
  table <- count_table()
  rows <- rep(1:16, table$n)
  fit <- levnet(y ~ poly(x, 2), table, size = 0, weights = w, frequencies = n)
  reference <- lm(y ~ poly(x, 2), expand(table), weights = w)
  site <- rep(1:4, 4)
  pairs <- list(
    list(k_fold(3), k_fold(3)), list(k_fold(2, groups = site), k_fold(2, groups = site[rows])),
    list(k_fold(3, strata = "g"), k_fold(3, strata = "g")),
    list(list(1:5, 6:9), list(which(rows <= 5), which(rows %in% 6:9)))
  )
  for (pair in pairs) {
    expected <- seeded(cross_validate(reference, pair[[2]]))
    for (data in list(NULL, table)) {
      found <- seeded(cross_validate(fit, pair[[1]], data))
      expect_equal(found[c("risk", "se")], expected[c("risk", "se")])
      means <- tapply(expected$predictions, factor(rows, 1:16, LETTERS[1:16]), mean)
      expect_equal(found$predictions, c(means))
    }
  }
  expect_output(print(found), "38 observations")
  expect_error(cross_validate(fit, k_fold(2, groups = 1:38)), class = "levnet_error_argument")
  literal <- do.call(levnet, list(y ~ x, table, size = 0, offset = table$z, frequencies = table$n))
  expected <- seeded(cross_validate(lm(y ~ x, expand(table), offset = z), k_fold(3)))$risk
  expect_equal(seeded(cross_validate(literal, k_fold(3)))$risk, expected)
  expect_equal(seeded(cross_validate(literal, k_fold(3), table))$risk, expected)
  expect_equal(
    seeded(select_model(list(fit, update(fit, . ~ x)), by = k_fold(3)))$table$risk,
    seeded(select_model(list(reference, update(reference, . ~ x)), by = k_fold(3)))$table$risk
  )
  stopped <- levnet(y ~ x, table, size = 1, n_starts = 1, early_stop = c(4, 9), frequencies = n)
  expect_identical(stopped$held_out, rows %in% c(4, 9))
})

test_that("declared repeats are not taken for copies", {
  table <- transform(count_table(), x = rep(1:8, 2), n = 3)
  fit <- levnet(y ~ x, table, size = 0, frequencies = n)
  reference <- lm(y ~ x, expand(table))
  expect_no_match(c(summary(fit)$checks, virtual_loo(fit)$reason, ""), "duplicates|copies")
  expect_equal(
    unname(lack_of_fit(fit)$statistic), anova(reference, update(reference, . ~ factor(x)))$F[2]
  )
  scattered <- update(fit, . ~ z)
  expect_error(lack_of_fit(scattered, "pure_error"), class = "levnet_error_untestable")
  errors <- rstandard(update(reference, . ~ z), type = "predictive")
  expect_equal(prediction_error(scattered)$risk, mean(errors^2))
  network <- seeded(update(scattered, size = 1, n_starts = 2))
  expect_equal(network$refits$groups, 1:48)
})

test_that("messages name each row of the table once", {
  table <- count_table()
  fit_with <- function(...) levnet(y ~ x, transform(table, ...), size = 0, frequencies = n)
  expect_error(fit_with(n = replace(n, 2, 1.5)), "fractional in row B")
  expect_error(fit_with(n = replace(n, 4:5, -1)), "negative in rows D, E")
  expect_error(fit_with(n = 0), class = "levnet_error_frequencies")
  expect_error(fit_with(n = "3"), class = "levnet_error_argument")
  expect_error(fit_with(n = 1e9), "cbind", class = "levnet_error_too_large")
  expect_error(fit_with(x = replace(x, 6, Inf)), "in row F.", fixed = TRUE)
  expect_error(levnet(y ~ X, table, frequencies = n), "case-sensitive")
  expect_error(levnet(y ~ gl(2, 8), table, frequencies = n), "Make it a column")
  typed <- transform(cars, n = 2, dist = replace(dist, 20, 2600))
  expect_warning(fit <- levnet(dist ~ speed, typed, size = 0, frequencies = n), "Row 20: ")
  expect_equal(suspect_rows(fit)$row, 20)
  expect_identical(row.names(summary(fit)$influential)[1], "20")
})

test_that("other packages see the observations", {
  table <- count_table()
  long <- expand(table)
  fit <- levnet(y ~ x + g, table, size = 0, frequencies = n)
  reference <- lm(y ~ x + g, long)
  expect_equal(add1(fit, ~ . + z)$RSS, add1(reference, ~ . + z)$RSS)
  expect_equal(anova(fit)$`F value`, anova(reference)$`F value`)
  for (package in c("sandwich", "emmeans", "performance", "MASS")) skip_if_not_installed(package)
  expect_equal(sandwich::vcovHC(fit), sandwich::vcovHC(reference))
  expect_equal(sandwich::sandwich(fit), sandwich::sandwich(reference))
  expect_equal(
    sandwich::vcovCL(fit, long$class, type = "HC1"), sandwich::vcovCL(reference, long$class)
  )
  means <- function(model) summary(emmeans::emmeans(model, "g"))$emmean
  expect_equal(means(fit), means(reference))
  expect_equal(performance::rmse(fit), performance::rmse(reference))
  expect_equal(
    MASS::boxcox(update(fit, exp(y) ~ .), plotit = FALSE),
    MASS::boxcox(lm(exp(y) ~ x + g, long, y = TRUE), plotit = FALSE)
  )
  skip_if_not_installed("marginaleffects")
  expect_equal(
    marginaleffects::get_vcov(fit, ~class), sandwich::vcovCL(reference, long$class, type = "HC0")
  )
})

test_that("a misread table of counts is refused with its cause", {
  fit_lines <- function(lines) {
    levnet(y ~ x, read.csv(text = lines), size = 0, frequencies = tally)
  }
  rows <- paste(1:8, c(2, 1, 4, 3, 6, 7, 5, 9), 1:2, sep = ",")
  expect_equal(nobs(fit_lines(c("x,y,tally", rows))), 12)
  expect_error(fit_lines(chartr(",", ";", c("x,y,tally", rows))), "`sep`")
  expect_error(fit_lines(c("x,y,Tally", rows)), "case-sensitive")
  expect_error(fit_lines(c("x,y,tally", rows, "9,8,n/a")), class = "levnet_error_numbers_as_text")
  expect_error(fit_lines("x,y,tally"), class = "levnet_error_no_rows")
})
