# tools/write-fixtures.R writes these files. None is ever changed or removed.
kind_files <- list.files(test_path("fixtures"), "^format-[0-9]+-kinds.*rds$", full.names = TRUE)
saved <- do.call(c, lapply(kind_files, function(file) {
  cases <- readRDS(file)
  setNames(cases, paste(sub("-kinds.*", "", basename(file)), names(cases)))
}))
saved_models <- Filter(function(case) !is.null(case$adapters), saved)

current_format <- function() levnet(dist ~ speed, cars, size = 0)$format_version

# Answers that run the solver or take finite differences carry more than rounding. A start that was
# not chosen has yet to be polished, and where that ends along a flat valley varies the most.
answer_tolerance <- function(name) {
  solved <- "^(bootstrap|loo_|use_candidate|committee|confint|tidy_limits|prediction[s_]|summary)"
  if (name == "use_other_candidate") 5e-3 else if (grepl(solved, name)) 1e-4 else 1e-6
}

# These take a default interval, the stated error or a new choice of members.
by_present_rules <- c(
  "confidence", "confidence_training", "confidence_frequentist", "prediction", "predict_link",
  "prediction_weighted", "prediction_error", "augment_new", "emmeans", "suggest_points",
  "committee", "committee_of_3"
)

expect_stored_answers <- function(kind, answers, questions) {
  # Which start stands for a size that was not chosen goes by the present scores.
  if (!is.null(answers$summary$sizes)) {
    answers$summary$sizes <- answers$summary$sizes[c("size", "starts", "accepted", "chosen")]
  }
  # Version 0.1.0 differed from glm() in these, and test-twin.R holds them to glm's answers.
  fit <- saved[[kind]]$fit
  if (inherits(fit, "levnet_glm")) {
    answers$weights_working <- NULL
    if (!is.null(answers$summary$influential)) {
      answers$summary$influential[c("residual", "loo_residual")] <- NULL
    }
    if (identical(fit$size, 0L)) answers$anova <- NULL
  }
  # NEWS.md has these corrections, and other tests hold them to independent answers.
  if (inherits(fit, "levmodel") && fit$format_version < 3) {
    if (inherits(fit, "levnls") && !inherits(fit, "levnet_glm")) {
      questions$residuals_pearson <- quote(residuals(fit, "deviance"))
    }
    if (inherits(fit, "levnls")) {
      questions$confint <- quote(confint(fit, level = 0.9, method = "profile"))
      answers$tidy_limits <- NULL
    }
    if (!is.null(fit[["noise_model"]] %||% fit[["noise"]])) {
      answers[c("logLik", "AIC", "criteria", "glance")] <- NULL
    }
    if (!is.null(fit$predictor[["wide"]])) answers$anova <- NULL
    answers[names(answers) %in% by_present_rules] <- NULL
    answers$glance[c("prediction.error", "error.low", "error.high")] <- NULL
  }
  if (inherits(fit, "levnet_selection") && fit$best$format_version == 1) answers$confidence <- NULL
  # Python's text gains a helper wherever it could raise an error, and keeps its numbers.
  if (!is.null(answers$export_python)) {
    answers$export_python$text <- NULL
  }
  # A fit of the present format must answer without its pool, unless the question is of its search.
  case_for <- function(name) {
    case <- saved[[kind]]
    if (identical(.subset2(fit, "format_version"), format_version) &&
          !grepl("candidate|committee", name)) {
      case$fit$pool <- NULL
    }
    case
  }
  changes <- unlist(lapply(names(answers), function(name) {
    tryCatch(
      answer_changes(
        answers[[name]], plain_answer(ask(questions[[name]], case_for(name))), name,
        answer_tolerance(name)
      ),
      error = function(error) paste0(name, ": ", conditionMessage(error))
    )
  }))
  expect(length(changes) == 0, paste0(kind, ", ", changes, collapse = "\n"))
}

test_that("every format up to the current one has its fixtures", {
  formats <- sub("-kinds.*", "", basename(kind_files))
  expect_setequal(formats, paste0("format-", seq_len(current_format())))
})

test_that("the comparison notices a changed answer, and allows an added field", {
  changes <- function(present) {
    stored <- data.frame(a = c(1e6, 1, 1, NA), b = "text")
    answer_changes(plain_answer(stored), plain_answer(present(stored)), "answer", 1e-6)
  }
  expect_length(changes(function(x) transform(x, a = a * (1 + 1e-9), added = 1)), 0)
  expect_match(changes(function(x) transform(x, a = a + 1e-4)), "answer\\$a: element 2")
  expect_match(changes(function(x) transform(x, a = replace(a, 4, 0))), "element 4")
  expect_match(changes(function(x) transform(x, a = replace(a, 1, NA))), "element 1")
  expect_match(changes(function(x) transform(x, b = "other")), "answer\\$b")
  expect_match(changes(function(x) x["a"]), "answer\\$b: it is missing")
  expect_match(changes(function(x) NULL), "missing")
})

for (kind in names(saved)) {
  case <- saved[[kind]]

  test_that(paste("a saved fit gives its stored answers:", kind), {
    expect_stored_answers(kind, case$answers, questions_for(case$fit))
  })

  is_present <- identical(.subset2(case$fit, "format_version"), format_version)
  if (is_present || inherits(case$fit, c("levnls_list", "levnet_responses"))) next

  # A later version may search better, so these are held only to the quality of the saved fit.
  test_that(paste("a saved fit can be fitted again:", kind), {
    skip_on_cran()
    risk <- ask(quote(cross_validate(fit, k_fold(2))), case)
    expect_identical(risk$n_failed, 0L)
    expect_identical(nrow(risk$folds), 2L)
    if (is.numeric(risk$predictions) && is.null(dim(risk$predictions))) {
      own <- ask(quote(predict(fit, rows)), case)[names(risk$predictions)]
      expect_gt(cor(risk$predictions, own, use = "complete.obs"), 0.7)
    } else {
      # Better than a guess among the classes.
      expect_lt(risk$risk, 1 - 1 / nlevels(risk$predictions))
    }
    if (inherits(case$fit, "levmodel")) {
      again <- ask(quote(update(fit)), case)
      expect_s3_class(again, case$answers$class$.class[1])
      expect_identical(again$format_version, current_format())
      expect_identical(nobs(again), case$answers$nobs)
      expect_lt(deviance(again), 2 * case$answers$deviance)
    }
    if (!is.null(case$answers[["prediction"]])) {
      limits <- ask(case = case, quote(
        predict(fit, new, interval = "prediction", method = "cv+", n_resamples = 2, level = 0.9)
      ))
      expect_same(limits[, "fit"], case$answers$predict_new, 1e-6)
      expect_true(all(is.finite(limits)))
      expect_true(all(limits[, "lwr"] < limits[, "fit"] & limits[, "fit"] < limits[, "upr"]))
    }
  })
}

for (package in names(adapter_questions)) {
  test_that(paste("saved fits give their stored answers to", package), {
    skip_on_cran()
    skip_if_not_installed(package, if (package == "marginaleffects") "0.25.0")
    for (kind in names(saved_models)) {
      expect_stored_answers(kind, saved[[kind]]$adapters[[package]], adapter_questions[[package]])
    }
  })
}

test_that("saved fits print their own figures", {
  shows <- function(object, value, kind) {
    text <- capture.output(print(object))
    numbers <- as.numeric(unlist(regmatches(text, gregexpr("[0-9]+\\.?[0-9]*", text))))
    expect(any(abs(numbers / value - 1) < 1e-3), paste(kind, "does not print", value))
  }
  for (kind in names(saved)) {
    fit <- saved[[kind]]$fit
    answers <- saved[[kind]]$answers
    if (inherits(fit, "levnet_selection")) {
      for (name in answers$fields$table$model) expect_output(print(fit), name, info = kind)
    } else if (inherits(fit, "levnls_list")) {
      shows(fit, answers$coef$top[1], kind)
    } else if (inherits(fit, "levnls_system")) {
      shows(fit, answers$coef[[1]], kind)
    } else if (inherits(fit, "levdyn")) {
      expect_output(print(summary(fit)), "RMSE on held-out stretches", info = kind)
    } else if (inherits(fit, "levnet_responses")) {
      shows(summary(fit), answers$sigma[[2]], kind)
    } else {
      figure <- if (inherits(fit, "levnet_glm")) answers$deviance else answers$sigma
      shows(fit, figure, kind)
      if (fit$format_version < format_version) shows(summary(fit), figure, kind)
    }
  }
})

test_that("saved fits have every type of plot", {
  skip_on_cran()
  withr::local_pdf(NULL)
  numbers_in <- function(figure) {
    tables <- c(list(figure$data), lapply(figure$layers, function(layer) layer$data))
    numbers <- unlist(lapply(Filter(is.data.frame, tables), Filter, f = is.numeric))
    numbers[is.finite(numbers)]
  }
  printed <- character()
  for (k in seq_along(saved)) {
    fit <- saved[[k]]$fit
    figures <- if (inherits(fit, "levnet_selection")) {
      list(selection = autoplot(fit))
    } else if (inherits(fit, c("levnls_list", "levdyn", "levnls_system"))) {
      list(fit = autoplot(fit))
    } else if (inherits(fit, "levnet_responses")) {
      list(fit = autoplot(fit)[[2]])
    } else {
      draw <- function(type) suppressWarnings(autoplot(fit, type), "levnet_warning_aliased")
      types <- c(
        "fit", "observed", "residuals", "singular_values", "selection", "minima", "effects",
        "importance", "calibration", if (!inherits(fit, "levnls")) "network"
      )
      # The fits take the types in turn.
      own <- c("leverage", types[k %% length(types) + 1], if (any(fit$held_out)) "training")
      sapply(own, draw, simplify = FALSE)
    }
    for (type in names(figures)) {
      found <- length(numbers_in(figures[[type]])) > 0
      expect(found, paste0(names(saved)[k], ", ", type, ": the figure has no data"))
    }
    if (!is.null(figures$leverage)) {
      leverages <- saved[[k]]$answers$hatvalues
      drawn <- numbers_in(figures$leverage)
      gaps <- vapply(leverages[leverages > 0], function(value) min(abs(drawn - value)), 0)
      expect_lt(max(gaps), 1e-6, label = paste(names(saved)[k], "gap to the drawn leverages"))
    }
    # Drawing is slow and reads only the figure, so each type is drawn once.
    for (type in utils::head(setdiff(rev(names(figures)), printed), 1)) {
      expect_silent(print(figures[[type]]))
      printed <- c(printed, type)
    }
  }
  expect_length(printed, 12)
})

test_that("the first four fits of format 1 still open, whole", {
  withr::local_pdf(NULL)
  for (case in readRDS(test_path("fixtures", "format-1.rds"))) {
    fit <- case$fit
    expect_equal(
      predict(fit, case$newdata, interval = "prediction", method = "minima"), case$prediction
    )
    expect_equal(hatvalues(fit), case$hatvalues)
    expect_equal(virtual_loo(fit)$rmse, case$loo_rmse)
    expect_output(print(fit), "Call")
    expect_silent(plot(fit, "fit"))
    expect_output(print(summary(fit)), "Error on new data")
    # The answer comes from the saved search, so it is held to the stored numbers.
    again <- use_candidate(fit, which(candidates(fit)$chosen))
    expect_equal(predict(again, case$newdata), case$prediction[, "fit"], tolerance = 1e-6)
    expect_equal(hatvalues(again), case$hatvalues, tolerance = 1e-5)
  }
})

test_that("a fit from a newer format gets a clear error", {
  fit <- levnet(y ~ x, wave_data(), size = 0)
  fit$format_version <- fit$format_version + 1L
  for (method in c(
    print, summary, predict, coef, hatvalues, check_rank, candidates, plot, update
  )) {
    expect_refusal(method(fit), "format_version", "Update levnet")
  }
})

test_that("a subset of saved groups is a list of their fits", {
  for (case in Filter(function(case) inherits(case$fit, "levnls_list"), saved)) {
    tops <- numeric()
    for (fit in case$fit[]) tops <- c(tops, coef(fit)[["top"]])
    expect_same(tops, case$answers$coef$top, 1e-6)
  }
})
