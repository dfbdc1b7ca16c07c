test_that("results are identical on real worker processes", {
  skip_on_cran()
  # In a fresh R, so that the models lean on a workspace and on attached packages that workers lack.
  script <- withr::local_tempfile(fileext = ".R")
  output <- withr::local_tempfile()
  writeLines(con = script, deparse(width.cutoff = 500, bquote({
    library(levnet)
    library(rpart)
    power <- 2
    bend <- function(x) x^power
    network <- levnet(dist ~ bend(speed), cars, size = 0:2)
    models <- list(
      lm(dist ~ bend(speed), cars),
      rpart(dist ~ speed, cars, minsplit = 5 * power),
      network
    )
    run <- function() {
      set.seed(1)
      list(
        cross_validate(network, k_fold(4)),
        cross_validate(select_model(models, k_fold(3)), k_fold(3)),
        predict(
          network, cars[1:3, ], interval = "prediction", method = "bootstrap", n_resamples = 10
        ),
        predict(network, cars[1:3, ], interval = "prediction", method = "cv+", n_resamples = 3),
        bias_variance(network, function(data) data$speed, 1, n_sims = 4), runif(1)
      )
    }
    here <- run()
    future::plan(future::multisession, workers = 2)
    workers <- unlist(levnet:::map_replicates(1:4, function(item) Sys.getpid()))
    results <- list(here = here, there = run(), workers = setdiff(workers, Sys.getpid()))
    options(levnet.kernel = "portable")
    results$kernels <- levnet:::map_replicates(1:2, function(item) levnet:::runtime()$kernel)
    saveRDS(results, .(output))
  })))
  callr::rscript(script, show = FALSE)
  results <- readRDS(output)
  expect_length(results$workers, 2)
  expect_identical(results$there, results$here)
  expect_identical(results$kernels, list("portable", "portable"))
  expect_identical(results$there[[2]]$n_failed, 0L)
})

test_that("each fold reports its progress", {
  withr::local_options(progressr.enable = TRUE)
  updates <- 0
  progressr::with_progress(handlers = progressr::handler_void(), withCallingHandlers(
    cross_validate(lm(dist ~ speed, cars), k_fold(7)),
    progression = function(signal) updates <<- updates + identical(signal$type, "update")
  ))
  expect_identical(updates, 7)
})
