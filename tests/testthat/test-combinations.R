# Pairs and triples of features, with every method called on each fit. LEVNET_COMBINATIONS sets how
# many are drawn.

test_that("features work together, or are refused in levnet's own words", {
  skip_on_cran()
  withr::local_pdf(NULL)
  withr::local_preserve_seed()
  # These two meet a mean that is impossible, and glm()'s warning of zero weights.
  seeds <- c(155, 356, seq_len(as.integer(Sys.getenv("LEVNET_COMBINATIONS", "20"))))
  results <- lapply(seeds, combination_faults)
  expect_identical(unlist(results), character())
  expect_gt(mean(vapply(results, attr, NA, "fitted")), 0.7)
})

test_that("a foreign error, a foreign warning and faulty limits would each be noticed", {
  expect_null(answer_or_refusal(levnet(dist ~ speed, cars, size = -1)))
  expect_error(answer_or_refusal(stop("other")), "other")
  expect_error(answer_or_refusal(log(-1)), "It warns")
  new <- data.frame(speed = c(10, 20, NA))
  fit <- levnet(dist ~ speed, cars, size = 0)
  expect_match(limits_fault(fit, new, interval_requests[[1]]), "not finite")
  ranked <- levnet(dist ~ rank(speed), cars, size = 0)
  expect_match(other_rows_fault(ranked, cars[c(30, 2), ], interval_requests[[1]]), "other rows")
})
