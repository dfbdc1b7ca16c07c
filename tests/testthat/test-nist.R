correct_digits <- function(found, certified) {
  min(15, -log10(abs(found - certified) / ifelse(certified == 0, 1, abs(certified))))
}

test_that("all 54 nonlinear runs reach six digits, and four in the standard errors", {
  problems <- reference_csv("nist-nls", "problems.csv")
  parameters <- reference_csv("nist-nls", "parameters.csv")
  expect_identical(nrow(problems), 27L)
  for (i in seq_len(nrow(problems))) {
    name <- problems$name[i]
    truth <- parameters[parameters$name == name, ]
    data <- reference_csv("nist-nls", paste0(name, ".csv"))
    for (start in truth[c("start1", "start2")]) {
      fit <- levnls(problems$formula[i], data, setNames(start, truth$parameter))
      expect_gte(correct_digits(coef(fit), truth$certified), 6, label = name)
      # Lanczos1's residuals are rounding errors.
      if (name != "Lanczos1") {
        expect_gte(correct_digits(sqrt(diag(vcov(fit))), truth$certified_sd), 4, label = name)
      }
    }
  }
})

test_that("all 27 nonlinear problems reach their minimum with no start", {
  problems <- reference_csv("nist-nls", "problems.csv")
  set.seed(1)
  for (i in seq_len(nrow(problems))) {
    data <- reference_csv("nist-nls", paste0(problems$name[i], ".csv"))
    found <- deviance(levnls(problems$formula[i], data))
    expect_lt(found, problems$rss[i] * (1 + 1e-6) + 1e-20, label = problems$name[i])
  }
})

test_that("each linear problem has lm's digits, and Filip has seven and full rank", {
  problems <- reference_csv("nist-lls", "problems.csv")
  parameters <- reference_csv("nist-lls", "parameters.csv")
  # Rational arithmetic on the stored doubles gets no more digits. lm() may, by the luck of a BLAS.
  attainable <- c(Filip = 7.6, Wampler2 = 13.2)
  for (i in seq_len(nrow(problems))) {
    name <- problems$name[i]
    truth <- parameters[parameters$name == name, ]
    data <- reference_csv("nist-lls", paste0(name, ".csv"))
    fit <- levnet(problems$lm_formula[i], data, size = 0)
    reference <- lm(problems$lm_formula[i], data, tol = 1e-12)
    needed <- max(7, correct_digits(coef(reference), truth$certified) - 0.5)
    needed <- min(needed, attainable[name], na.rm = TRUE)
    expect_gte(correct_digits(coef(fit), truth$certified), needed, label = name)
    expect_gte(correct_digits(sqrt(diag(vcov(fit))), truth$certified_sd), 6, label = name)
    expect_true(check_rank(fit)$full_rank, label = name)
    expect_true(check_rank(reference)$full_rank, label = name)
  }
})
