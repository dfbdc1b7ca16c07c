test_that("an interrupt stops a fit that would run for hours, and R carries on", {
  skip_on_cran()
  skip_on_os("windows")
  started <- withr::local_tempfile()
  process <- callr::r_bg(args = list(started), function(started) {
    x <- matrix(rnorm(2e5), ncol = 20)
    y <- rnorm(nrow(x))
    file.create(started)
    outcome <- tryCatch(
      levnet::levnet(y ~ x, size = 100, n_starts = 100),
      interrupt = function(condition) "interrupted"
    )
    list(outcome, unname(coef(levnet::levnet(dist ~ speed, cars, size = 0))))
  })
  withr::defer(process$kill())
  while (process$is_alive() && !file.exists(started)) Sys.sleep(0.05)
  Sys.sleep(1.5)
  process$interrupt()
  process$wait(60000)
  expect_equal(process$get_result(), list("interrupted", unname(coef(lm(dist ~ speed, cars)))))
})

test_that("long work shows a progress bar, if asked", {
  withr::local_options(cli.progress_show_after = 0, cli.progress_handlers_only = "cli")
  data <- teacher_data(2000)
  fit <- function(n_starts, progress) {
    levnet(y ~ ., data, size = 6, n_starts = n_starts, control = list(progress = progress))
  }
  # Leaves the fit once it has come that far.
  shown <- callCC(function(leave) {
    withCallingHandlers(fit(10000, TRUE), message = function(said) {
      if (grepl("size", conditionMessage(said))) leave(conditionMessage(said))
      tryInvokeRestart("muffleMessage")
    })
  })
  expect_match(shown, "Fitting size 6 .*/10000")
  expect_silent(fit(20, FALSE))
})

test_that("a fit works in a forked process, after threads have run in the parent", {
  skip_on_os("windows")
  fit <- function(index) coef(seeded(levnet(accel ~ times, MASS::mcycle, size = 3)))
  here <- fit(0)
  expect_identical(parallel::mclapply(1:2, fit, mc.cores = 2), list(here, here))
})

test_that("a failed allocation is an R error", {
  skip_on_cran()
  skip_on_os(c("windows", "mac", "solaris"))
  # One matrix of 60,000 parameters needs 29 GB, and the process may have 8.
  code <- paste(
    "control <- list(max_parameters = 1e5)",
    "result <- try(levnet::levnet(dist ~ speed, cars, 2e4, n_starts = 2, control = control), TRUE)",
    "cat(class(result), length(coef(levnet::levnet(dist ~ speed, cars, 1))))",
    sep = "; "
  )
  command <- paste(
    "ulimit -v 8000000;", shQuote(file.path(R.home("bin"), "Rscript")), "-e", shQuote(code)
  )
  withr::local_envvar(R_LIBS = paste(.libPaths(), collapse = ":"))
  expect_identical(system(command, intern = TRUE), "try-error 4")
})

test_that("a fit runs on threads whose stacks hold 128 KiB, as on musl", {
  skip_on_cran()
  skip_on_os(c("windows", "mac", "solaris"))
  skip_if(Sys.which("gcc") == "", "gcc is absent")
  library <- withr::local_tempfile(fileext = ".so")
  # glibc takes thread-local storage out of the stack. OpenBLAS's alone needs a second 128 KiB.
  source <- withr::local_tempfile(fileext = ".c", lines = c(
    "#define _GNU_SOURCE", "#include <pthread.h>", "static void *idle(void *x) { return x; }",
    "void shrink(void) {", "pthread_attr_t small;", "pthread_t trial;",
    "pthread_attr_init(&small);", "pthread_attr_setstacksize(&small, 128 * 1024);",
    "if (pthread_create(&trial, &small, idle, 0) == 0) pthread_join(trial, 0);",
    "else pthread_attr_setstacksize(&small, 256 * 1024);",
    "pthread_setattr_default_np(&small);", "}"
  ))
  system2("gcc", c("-shared", "-fPIC", "-pthread", source, "-o", library))
  rank <- callr::r(args = list(library), function(library) {
    .C(getNativeSymbolInfo("shrink", dyn.load(library)))
    set.seed(1)
    x <- matrix(rnorm(36000), 600)
    y <- tanh(x[, 1]) + rnorm(600, 0, 0.1)
    fit <- levnet::levnet(y ~ x, size = 2, decay = 1, n_starts = 2, control = list(refits = 0))
    levnet::virtual_loo(fit, "curvature")
    fit$rank
  })
  expect_identical(rank, 125L)
})

test_that("a search that runs out of time gives its best fit so far, and says so", {
  data <- teacher_data(3000)
  # The linear model is always finished, and no time is left for any other.
  expect_caution(
    fit <- levnet(y ~ ., data, control = list(max_seconds = 1e-9)), "time_limit", "1 start so far"
  )
  expect_same(coef(fit), coef(lm(y ~ ., data)))
  expect_named(summary(committee(fit))$checks, "time")

  endless <- list(max_seconds = 0.2, threads = 1)
  expect_caution(
    fit <- seeded(levnet(y ~ ., data, size = 3:9, n_starts = 2e4, control = endless)), "time_limit"
  )
  table <- candidates(fit)
  expect_lt(nrow(table), 2e4)
  expect_true(all(table$size == 3 & is.finite(table$rss)))
  expect_identical(prediction_error(fit)$method, "virtual")
  expect_same(deviance(fit), table$rss[table$chosen])

  # Time runs out among the first networks, which have already beaten the linear model.
  expect_no_warning(suppressWarnings(
    levnet(y ~ ., data, n_starts = 2e4, control = endless), classes = "levnet_warning"
  ))

  in_time <- function(...) coef(seeded(levnet(y ~ ., data[1:60, ], size = 1:2, ...)))
  expect_identical(in_time(control = list(max_seconds = 1e4)), in_time())
  expect_refusal(levnet_control(max_seconds = 0), "argument", "max_seconds")
  expect_refusal(levnls(y ~ a * x1, data, control = endless), "unsupported", "max_seconds")
})

test_that("one limit of time serves all the searches of a call", {
  data <- transform(teacher_data(300), z = y^2)
  none <- list(max_seconds = 1e-9)
  expect_caution(
    fit <- levnet(y ~ . - z, data, noise = ~x1, control = none), "time_limit", "1 start so far"
  )
  expect_false(is.null(fit$noise_model))
  expect_caution(
    fit <- levnet(y ~ . - z, data, size = 0:3, select = k_fold(5), control = none), "time_limit"
  )
  expect_null(fit$resampling)
  fits <- suppressWarnings(levnet(cbind(y, z) ~ ., data, control = none))
  expect_same(coef(fits$responses$z), coef(lm(z ~ . - y, data)))
})

test_that("a size whose diagnostics would outlast the limit gives way to a smaller one", {
  limit <- list(max_seconds = 2)
  expect_caution(
    fit <- levnet(y ~ ., teacher_data(100), size = 900, n_starts = 1, control = limit),
    "time_limit", "no time for the size"
  )
  expect_true(fit$size %in% policy$size_ladder)
  # Separated grades are searched again, with a decay.
  sorted <- data.frame(x = 1:12, grade = gl(3, 4, ordered = TRUE))
  expect_caution(
    levnet(grade ~ x, sorted, size = c(0, 1500), family = "ordinal", control = limit), "time_limit"
  )
})

test_that("what follows a fit shows its progress too, and leaves no bar behind", {
  fit <- seeded(levnet(y ~ ., teacher_data(60), size = 2))
  withr::local_options(
    cli.progress_show_after = 0, cli.progress_handlers_only = "cli", levnet.progress = TRUE
  )
  first_message <- function(expr) tryCatch(expr, message = conditionMessage)
  expect_match(first_message(select_inputs(fit)), "Selecting inputs")
  expect_match(first_message(cross_validate(lm(dist ~ speed, cars), k_fold(7))), "1/7")
  expect_length(ls(waiting), 0)
  withr::local_options(levnet.progress = FALSE)
  expect_silent(cross_validate(fit, k_fold(3)))
})
