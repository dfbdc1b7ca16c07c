# Whatever is done to a fit, a method gives a result or an R error. A crash ends the test's process.
# LEVNET_EDIT_ROUNDS repeats the test with other draws.

cases <- readRDS(test_path("fixtures", sprintf("format-%d-kinds.rds", format_version)))
cases <- Filter(function(case) inherits(case$fit, "levmodel"), cases)

edits <- list(
  shorter = function(x) x[seq_len(length(x) %/% 2)],
  longer = function(x) rep(x, 50),
  text = function(x) `mode<-`(x, "character"),
  listed = function(x) as.list(x),
  absent = function(x) list(),
  missing = function(x) replace(x, sample(length(x), 1), NA),
  negative = function(x) replace(x, sample(length(x), 1), -7L),
  larger = function(x) replace(x, sample(length(x), 1), 40L)
)

# The way to a part of a field, or to the field itself.
random_path <- function(x, path) {
  part <- x[[path]]
  deeper <- is.list(part) && length(part) > 0 && runif(1) < 0.9
  if (deeper) random_path(x, c(path, sample(length(part), 1))) else path
}

edit_field <- function(fit, field) {
  fields <- unclass(fit)
  path <- random_path(fields, match(field, names(fields)))
  # An edit that makes no sense for the part, as for a function, makes it a number.
  fields[[path]] <- tryCatch(
    suppressWarnings(sample(edits, 1)[[1]](fields[[path]])),
    error = function(error) 1
  )
  `class<-`(fields, class(fit))
}

# Those that reach the core.
calls <- c(
  fit_questions[c(
    "predict_new", "confidence", "prediction", "vcov_frequentist", "loo_curvature",
    "jacobian_matrix", "use_other_candidate", "committee_of_3", "dfbeta", "suggest_points"
  )],
  alist(
    domain = in_domain(fit, new), lack = lack_of_fit(fit), print = utils::capture.output(fit),
    bootstrap = predict(fit, new, interval = "confidence", method = "bootstrap", n_resamples = 2)
  )
)

test_that("no edit of a field of any kind of fit crashes a method", {
  skip_on_cran()
  withr::local_options(levnet.threads = 1)
  set.seed(1)
  outcomes <- character()
  for (case in rep(cases, as.integer(Sys.getenv("LEVNET_EDIT_ROUNDS", "1")))) {
    for (field in sample(names(case$fit), length(case$fit) / 2)) {
      edited <- replace(case, "fit", list(edit_field(case$fit, field)))
      call <- sample(calls, 1)[[1]]
      outcome <- tryCatch(ask(call, edited), error = identity)
      outcomes <- c(outcomes, if (inherits(outcome, "error")) class(outcome)[1] else "result")
    }
  }
  # Many edits must have passed the door, or the core was never put to the test.
  expect_gt(mean(outcomes != "levnet_error_damaged_fit"), 0.4)
  expect_gt(mean(outcomes == "result"), 0.2)
  expect_gt(mean(outcomes == "levnet_error_damaged_fit"), 0.1)
})
