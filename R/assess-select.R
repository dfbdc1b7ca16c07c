#' Choose among fitted models
#'
#' Scores each model by resampling, on the same splits, or by a criterion, and keeps the best. The
#' result predicts like that model.
#'
#' The winner's own score is too low, because it was chosen for being low. [cross_validate()] on the
#' selection repeats the choice inside each fold, and gives an honest estimate.
#'
#' @param models A named list of fits to the same rows and response.
#' @param by A scheme (see [schemes]), or one of the [criteria()]: `"cp"`, `"aic"`, `"bic"`,
#'   `"adj_r_squared"`, `"gcv"`, `"loo"` or `"vc"`.
#' @param rule `"one_se"` takes the model with the fewest degrees of freedom whose risk is within a
#'   standard error of the lowest. It needs a scheme.
#' @inheritParams cross_validate
#' @param object A selection.
#' @param ... Passed to the best model's method.
#'
#' @return A list of class `levnet_selection`: the `best` fit, its `name`, and a `table` with a row
#'   for each model.
#' @examples
#' models <- lapply(1:5, function(degree) lm(dist ~ poly(speed, degree), cars))
#' names(models) <- paste("degree", 1:5)
#' set.seed(1)
#' select_model(models, k_fold(10), rule = "one_se")
#'
#' # Train on a third, validate on a third, refit on both, and test once on the last third.
#' cross_validate(select_model(models, holdout(1 / 2)), holdout(1 / 3))
#' @export
select_model <- function(models, by = k_fold(10), rule = c("best", "one_se"), data = NULL,
                         loss = NULL) {
  local_progress("Comparing the models")
  env <- parent.frame()
  if (!is.list(models) || is.object(models) || length(models) == 0) {
    abort_argument("models", "a list of fits", models)
  }
  names(models) <- model_names(models)
  by <- if (is.character(by)) check_choice(by, names(criterion_columns)) else as_scheme(by, "by")
  rule <- check_rule(rule, by)
  selection <- list(
    models = models, by = by, rule = rule, df = vapply(models, model_df, numeric(1))
  )
  if (is.character(by)) {
    if (!is.null(loss)) {
      levnet_abort("argument", "{.arg loss} needs a scheme in {.arg by}, not a criterion.")
    }
    selection <- c(selection, list(data = own_copy(data)))
    return(finish_selection(selection, criterion_table(models, by), models))
  }
  sample <- common_sample(models, data, env)
  note_counts(sample$weights, sample$observed, family_name(models[[1]]))
  selection$sample <- sample
  selection$by <- resolve_scheme(by, sample, column_finder(models[[1]], env))
  selection$loss <- as_loss(loss, sample)
  recipes <- lapply(models, refit_recipe, env, names(sample$data))
  finish_selection(selection, risk_table(recipes, sample, selection), models)
}

check_rule <- function(rule, by) {
  rule <- check_choice(rule, c("best", "one_se"))
  if (rule == "one_se" && is.character(by)) {
    levnet_abort(
      "argument",
      "{.code rule = \"one_se\"} needs a resampling scheme: a criterion has no standard error."
    )
  }
  rule
}

model_names <- function(models, fallback = paste0("model", seq_along(models))) {
  make.unique(ifelse(rlang::names2(models) == "", fallback, rlang::names2(models)))
}

# One sample, with the variables of all the models.
common_sample <- function(models, data, env) {
  samples <- lapply(models, risk_sample, data, env)
  check_same_outcomes(lapply(samples, `[`, c("observed", "importance")), names(models))
  sample <- samples[[1]]
  for (other in samples[-1]) {
    for (name in names(other$data)) {
      if (name %in% names(sample$data) && !identical(sample$data[[name]], other$data[[name]])) {
        levnet_abort(
          "not_comparable", "The models were fitted to different versions of {.var {name}}."
        )
      }
      sample$data[[name]] <- other$data[[name]]
    }
  }
  sample
}

# `selection` holds the scheme `by`, the `loss` and the models' `df`.
risk_table <- function(recipes, sample, selection) {
  splits <- draw_splits(selection$by, sample)
  folds <- run_folds(recipes, sample, splits)
  known <- lapply(folds, function(model) {
    unlist(lapply(model, function(fold) complete.cases(fold$predicted)))
  })
  working <- vapply(known, any, NA)
  counted <- Reduce(`&`, known[working], any(working))
  failures <- vapply(known, function(predicted) sum(!predicted), integer(1))
  results <- lapply(folds, summarise_folds, splits, sample, selection$loss, counted)
  if (any(failures > 0)) {
    status <- results[[which.max(failures)]]$folds$status
    report <- if (any(counted)) levnet_warn else levnet_abort
    report("fold_failed", c(
      "{.val {names(recipes)[failures > 0]}} could not predict some held-out rows.",
      x = "{c(status[status != 'ok'], 'The prediction is NA.')[1]}",
      i = "The models are compared on the {sum(counted)} of {length(counted)} that all predicted."
    ))
  }
  column <- function(name) vapply(results, `[[`, numeric(1), name)
  data.frame(
    model = names(recipes), df = unname(selection$df), risk = column("risk"), se = column("se"),
    rmse = column("rmse"), n_failed = failures
  )
}

criterion_table <- function(models, by) {
  table <- as.data.frame(criteria(models))[c("model", "df", criterion_columns[[by]])]
  if (anyNA(table[[3]])) {
    levnet_abort(
      "unsupported", "{.val {by}} is not defined for {.val {table$model[is.na(table[[3]])]}}."
    )
  }
  table
}

# The third column holds the scores.
chosen_model <- function(table, rule) {
  scores <- if (names(table)[3] == "adj_r_squared") -table[[3]] else table[[3]]
  best <- which.min(scores)
  if (rule == "best") {
    return(best)
  }
  tied <- union(which(scores <= scores[best] + table$se[best]), best)
  tied[order(table$df[tied])[1]]
}

finish_selection <- function(selection, table, models) {
  chosen <- chosen_model(table, selection$rule)
  table$chosen <- seq_len(nrow(table)) == chosen
  structure(
    c(list(best = models[[chosen]], name = table$model[chosen], table = table), selection),
    class = "levnet_selection"
  )
}

risk_sample.levnet_selection <- function(fit, data, env) {
  if (is.null(data) && !is.null(fit$sample)) {
    fit$sample
  } else {
    common_sample(fit$models, data %||% fit[["data"]], env)
  }
}

refit_recipe.levnet_selection <- function(fit, env, columns) {
  structure(class = "levnet_selection_recipe", list(
    recipes = lapply(fit$models, refit_recipe, env, columns),
    selection = unclass(fit)[intersect(c("by", "rule", "loss", "df"), names(fit))]
  ))
}

# The choice made again, on a part of the sample.
refit_on.levnet_selection_recipe <- function(recipe, sample) {
  selection <- recipe$selection
  models <- vector("list", length(recipe$recipes))
  if (is.character(selection$by)) {
    models <- lapply(recipe$recipes, refit_on, sample)
    table <- criterion_table(models, selection$by)
  } else {
    table <- risk_table(recipe$recipes, sample, selection)
    chosen <- chosen_model(table, selection$rule)
    models[[chosen]] <- refit_on(recipe$recipes[[chosen]], sample)
  }
  finish_selection(selection, table, models)
}

#' @rdname select_model
#' @export
predict.levnet_selection <- function(object, ...) predict(object$best, ...)

#' @export
getCall.levnet_selection <- function(x, ...) getCall(x$best)

#' @export
print.levnet_selection <- function(x, digits = max(3, getOption("digits") - 3), ...) {
  by <- if (is.character(x$by)) x$by else tolower(describe_scheme(x$by))
  rule <- if (x$rule == "one_se") ", within one standard error"
  writeLines(paste0("Selected by ", by, rule, ": ", x$name))
  table <- x$table[vapply(x$table, function(column) !all(is.na(column) | column %in% 0), NA)]
  table$chosen <- ifelse(table$chosen, "<-", "")
  print(table, digits = digits, row.names = FALSE)
  invisible(x)
}
