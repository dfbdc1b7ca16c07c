some_fits <- seeded(list(
  network = levnet(y ~ x + z, wave_data(), size = 1:2, n_starts = 3, weights = 1 + z),
  counts = overdispersed(
    levnet(breaks ~ tension, warpbreaks, size = 1, family = poisson(), n_starts = 2)
  ),
  formula = levnls(y ~ a * sin(b * x), wave_data(), list(a = 1, b = 1))
))
some_fits$committee <- committee(some_fits$network)

test_that("a fit holds only the fields of the schema, and no table or problem beside them", {
  for (fit in some_fits) {
    expect_true(all(names(fit) %in% fit_schema$field))
    expect_false(any(c("decay", "chosen") %in% names(fit$pool)))
  }
})

test_that("no field's name begins another's, which `$` would give in its absence", {
  fields <- fit_schema$field
  begun <- vapply(fields, function(field) sum(startsWith(fields, field)), 0)
  expect_identical(fields[begun > 1], character())
})

test_that("a field with a value per row is refused by name at any other length or type", {
  edits <- list(function(x) take(x, 1:5), function(x) take(x, rep(1, 1000)), function(x) "text")
  for (fit in some_fits) {
    for (field in intersect(c("y", "weights", "data", "residuals", "rows"), names(fit))) {
      for (edit in edits) {
        damaged <- replace(fit, field, list(edit(fit[[field]])))
        expect_refusal(use_candidate(damaged, 1), "damaged_fit", field)
        expect_refusal(predict(damaged), "damaged_fit", field)
      }
    }
  }
})

test_that("parts that do not belong together are refused", {
  fit <- some_fits$network
  edited <- function(...) utils::modifyList(fit, list(...))
  expect_refusal(committee(edited(scaling = list(y_scale = 1:3))), "damaged_fit", "scaling")
  expect_refusal(committee(edited(pool = list(rss = 1))), "damaged_fit", "pool")
  expect_refusal(print(edited(members = 99)), "damaged_fit", "members")
  expect_refusal(print(edited(tangent = NULL)), "damaged_fit", "tangent")
  # What the schema does not look into, the core does.
  fit$pool$decays[[1]] <- 1
  fit$pool$polished[1] <- FALSE
  expect_error(use_candidate(fit, 1), "decay")
})
