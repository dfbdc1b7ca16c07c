#' Estimate the error of a whole procedure
#'
#' Fits the model again without each fold, and scores its predictions on that fold. Everything that
#' the original call chose is chosen again: scaling, decay, size and minimum, or the model itself
#' for a [select_model()]. It serves any model that has a call and a `predict()` method.
#'
#' A fold that fails, or rows that cannot be predicted (a factor level that the fold's fit never
#' saw, say), draw a warning and show in `folds`; the risk is then over the other rows.
#'
#' Where the rows of a fit [belong together][levnet-dependence], [k_fold()] holds out whole groups
#' or stretches of time, unless it has `groups` of its own. The other schemes split rows.
#'
#' A term that looks at other rows, such as a lag, is computed once on all the rows and then split
#' with them. An input that holds its own row's response, such as `ave(y, g)`, is refused.
#'
#' The AUC compares only rows of the same fold, since pooling the predictions of different fits
#' makes it too low. Where most rows lie in folds that lack a class, as under [leave_one_out()],
#' each is scored by its rank among its fit's training rows, and all are compared. The Brier score
#' is the risk under `loss = "squared"`, except that it counts each trial of a proportion.
#'
#' A time limit or an interrupt stops the whole run. Folds run under your [future::plan()], with
#' levnet's options, and report to [progressr::with_progress()]. [set.seed()] fixes the result under
#' every plan.
#'
#' @param fit A fit, a [committee()] or a [select_model()].
#' @param scheme See [schemes].
#' @param data The data to run on. By default those of the fit; models from other packages keep only
#'   the name of theirs, so pass them if they are out of reach.
#' @param loss `"squared"` or `"absolute"` error, on the scale of the formula's left side; for
#'   classes `"misclassification"`, `"log"` or `"squared"`. The first is the default. Or a function
#'   of the observed and predicted values. It sees two classes as 0 and 1 with the probability of 1,
#'   and more as a factor with a matrix of probabilities.
#'
#' @return A list of class `levnet_cv`:
#'
#' | field | meaning |
#' | --- | --- |
#' | `risk` | The mean loss on held-out rows, weighted by any case weights. |
#' | `se` | Its standard error, from the spread between folds. Repeats do not shrink it. |
#' | `rmse` | For a regression, the root of the mean squared error. |
#' | `auc`, `brier` | For classes, whatever the `loss`: see [prediction_error()]. |
#' | `folds` | A row per fold, with its `risk`, the `size` or `model` chosen, and its `status`. |
#' | `predictions` | For each row, its out-of-fold prediction or class, averaged over repeats. |
#' | `pointwise` | A row for each time a row was held out, with its `loss`. |
#' | `n_failed` | How many of those have no prediction. |
#' | `nobs` | The number of observations that were split. |
#' @examples
#' set.seed(1)
#' cross_validate(levnet(accel ~ times, MASS::mcycle), k_fold(5))
#' cross_validate(glm(am ~ wt, binomial, mtcars), leave_one_out(), loss = "log")
#' @export
cross_validate <- function(fit, scheme = k_fold(10), data = NULL, loss = NULL) {
  env <- parent.frame()
  validate <- function(one) validate_on_folds(one, scheme, data, loss, env)
  require_one_group(fit)
  if (has_responses(fit)) each_response(fit, validate) else validate(fit)
}

validate_on_folds <- function(fit, scheme, data, loss, env) {
  sample <- risk_sample(fit, data, env)
  scheme <- resolve_scheme(as_scheme(scheme), sample, column_finder(fit, env))
  loss <- as_loss(loss, sample)
  if (is.null(sample$labels) && !knows_weights(chosen_fit(fit))) {
    note_counts(sample$weights, sample$observed, family_name(chosen_fit(fit)))
  }
  splits <- draw_splits(scheme, sample)
  folds <- run_folds(list(refit_recipe(fit, env, names(sample$data))), sample, splits)[[1]]
  result <- summarise_folds(folds, splits, sample, loss)
  if (all(is.na(result$pointwise$loss))) {
    reason <- c(setdiff(result$folds$status, "ok"), "No held-out row has a loss.")[1]
    levnet_abort("fold_failed", c("Every fold failed.", x = "{reason}"))
  }
  warn_about_folds(result)
  result$scheme <- scheme
  result$response <- deparse1(rlang::f_lhs(chosen_formula(fit)) %||% quote(residual))
  result
}

# For each recipe, a list over the splits of what fit_fold() returns. No fit is kept.
run_folds <- function(recipes, sample, splits) {
  results <- map_replicates(
    splits, fit_folds, recipes = recipes, sample = sample,
    ranked = needs_standings(sample, splits), packages = recipe_packages(recipes)
  )
  lapply(seq_along(recipes), function(k) lapply(results, `[[`, k))
}

fit_folds <- function(split, recipes, sample, ranked = FALSE) {
  train <- part_of_sample(sample, split$train %||% -split$test)
  test <- sample$data[split$test, , drop = FALSE]
  lapply(recipes, fit_fold, train = train, test = test, ranked = ranked)
}

# The value of `expr`, NULL after an error, with the messages of its warnings and errors.
collect_conditions <- function(expr) {
  notes <- character()
  note <- function(condition) notes <<- c(notes, gsub("\\s+", " ", conditionMessage(condition)))
  value <- if_possible(withCallingHandlers(expr, error = note, warning = function(warning) {
    note(warning)
    invokeRestart("muffleWarning")
  }))
  list(value = value, notes = notes)
}

fit_fold <- function(recipe, train, test, ranked = FALSE) {
  fitted <- collect_conditions(refit_on(recipe, train))
  fit <- fitted$value
  predict_rows <- function(rows) {
    collect_conditions(risk_predictions(fit, test[rows, , drop = FALSE], train$levels))
  }
  width <- if (length(train$levels) > 2) length(train$levels) else 1
  predicted <- matrix(NA_real_, nrow(test), width)
  notes <- fitted$notes
  if (!is.null(fit)) {
    attempts <- list(predict_rows(TRUE))
    # One row with an unseen level should not cost the others.
    if (is.null(attempts[[1]]$value)) {
      attempts <- lapply(seq_len(nrow(test)), predict_rows)
    }
    rows <- lapply(attempts, function(one) as.matrix(one$value %||% t(predicted[1, ])))
    predicted[] <- do.call(rbind, rows)
    notes <- c(notes, unlist(lapply(attempts, `[[`, "notes")))
  }
  list(
    predicted = predicted, standings = if (ranked) fold_standings(fit, train, predicted),
    size = model_size(chosen_fit(fit)) %||% NA_real_,
    model = if (inherits(fit, "levnet_selection")) fit$name else NA_character_,
    status = if (length(notes) > 0) paste(unique(notes), collapse = " ") else "ok"
  )
}

# What the procedure chose in a fold: hidden units, or a tree's leaves.
model_size <- function(fit) {
  if (inherits(fit, "levmodel")) mean(fit$size) else if (inherits(fit, "rpart")) model_df(fit)
}

warn_about_folds <- function(result) {
  status <- result$folds$status
  troubled <- which(status != "ok")
  first <- if (length(troubled) > 0) paste0("Fold ", troubled[1], ": ", status[troubled[1]])
  if (result$n_failed > 0) {
    rows <- unique(result$pointwise$row[is.na(result$pointwise$loss)])
    levnet_warn("fold_failed", c(
      "There is no prediction for {name_rows(rows)}, so the risk leaves {result$n_failed} of
       {nrow(result$pointwise)} out.",
      x = if (!is.null(first)) "{first}", i = "See {.field folds} in the result."
    ))
  } else if (length(troubled) > 0) {
    levnet_warn("fold_warning", c(
      "{length(troubled)} of {length(status)} folds gave a warning.",
      x = "{first}", i = "See {.field folds} in the result."
    ))
  }
}
