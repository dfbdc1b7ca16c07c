test_rows <- function(scheme, fit = lm(mpg ~ wt, mtcars)) {
  pointwise <- seeded(cross_validate(fit, scheme))$pointwise
  unname(split(match(pointwise$row, rownames(model.frame(fit))), pointwise$fold))
}

test_that("k-fold partitions the rows evenly, once per repeat", {
  folds <- test_rows(k_fold(5, repeats = 2))
  expect_true(all(lengths(folds) %in% 6:7))
  expect_identical(sort(unlist(folds[1:5])), 1:32)
  expect_identical(sort(unlist(folds[6:10])), 1:32)
  expect_false(identical(folds[1:5], folds[6:10]))
})

test_that("strata are balanced and groups stay whole, however they are named", {
  for (scheme in list(
    k_fold(4, strata = "cyl"),
    k_fold(4, strata = mtcars$cyl),
    k_fold(4, strata = cyl)
  )) {
    counts <- sapply(test_rows(scheme), function(rows) table(factor(mtcars$cyl)[rows]))
    expect_true(all(apply(counts, 1, function(row) diff(range(row))) <= 1))
  }
  data <- wave_data(32)
  quarters <- ceiling(rank(data$z) / 8)
  for (rows in test_rows(k_fold(4, strata = ~z), lm(y ~ x, data))) {
    expect_identical(tabulate(quarters[rows]), rep(2L, 4))
  }
  # The column is not in the formula, so the fit does not hold it.
  for (fit in list(lm(mpg ~ wt, mtcars), levnet(mpg ~ wt, mtcars, size = 0))) {
    groups <- lapply(test_rows(k_fold(3, groups = "carb"), fit), function(rows) {
      unique(mtcars$carb[rows])
    })
    expect_identical(sort(unlist(groups)), sort(unique(mtcars$carb)))
  }
  held <- test_rows(holdout(0.5, strata = TRUE), glm(vs ~ wt, binomial, mtcars))[[1]]
  expect_identical(c(length(held), sum(mtcars$vs[held])), c(16, 7))
})

test_that("leave-q-out is exhaustive, or sampled without repeats, or refused at once", {
  small <- lm(mpg ~ wt, mtcars[1:8, ])
  expect_identical(test_rows(leave_q_out(3), small), utils::combn(8, 3, simplify = FALSE))
  expect_length(unique(test_rows(leave_q_out(3, n_splits = 50), small)), 50)
  expect_identical(lengths(test_rows(leave_q_out(16, n_splits = 4))), rep(16L, 4))
  expect_refusal(test_rows(leave_q_out(16)), "too_many_splits", "601,080,390.*n_splits")
})

risk_by_hand <- function(data, train, test) {
  mean((data$mpg[test] - predict(lm(mpg ~ wt, data[train, ]), data[test, ]))^2, na.rm = TRUE)
}

test_that("lists number the rows of the data as given", {
  data <- transform(mtcars, wt = replace(wt, 2, NA))
  for (fit in list(lm(mpg ~ wt, data), levnet(mpg ~ wt, data, size = 0))) {
    expect_equal(
      cross_validate(fit, list(1:10, 25:32))$folds$risk,
      c(risk_by_hand(data, -(1:10), 1:10), risk_by_hand(data, 1:24, 25:32))
    )
  }
})

test_that("rsample's rsets number the rows of the data as given", {
  skip_if_not_installed("rsample")
  expect_refusal(test_rows(rsample::vfold_cv(mtcars[1:20, ])), "argument", "other data")
  data <- transform(mtcars, wt = replace(wt, 2, NA))
  for (fit in list(lm(mpg ~ wt, data), levnet(mpg ~ wt, data, size = 0))) {
    for (rset in list(
      rsample::vfold_cv(data, 4),
      rsample::bootstraps(data, 3),
      rsample::rolling_origin(data, 26, 4)
    )) {
      expected <- vapply(
        rset$splits,
        function(split) risk_by_hand(data, split$in_id, rsample::complement(split)),
        0
      )
      expect_equal(cross_validate(fit, rset)$folds$risk, expected)
    }
  }
})

test_that("impossible schemes are explained", {
  expect_refusal(k_fold(1), "argument", "`k`")
  expect_refusal(holdout(30), "argument", "`test`")
  expect_refusal(test_rows(k_fold(40)), "argument", "32 rows")
  expect_refusal(test_rows(k_fold(5, groups = "cyl")), "argument", "3 groups")
  expect_refusal(test_rows(k_fold(5, strata = "absent")), "argument", "absent")
  expect_refusal(test_rows(k_fold(5, strata = 1:3)), "argument", "strata")
  expect_refusal(test_rows(leave_q_out(32)), "argument", "none")
  expect_refusal(test_rows(list(30:40)), "argument", "other data")
  expect_refusal(test_rows(10), "argument", "k_fold")
  expect_output(
    print(k_fold(5, 2, "a", "b")),
    "5-fold cross-validation, repeated 2 times, stratified, grouped"
  )
})
