#' Use levnet in caret
#'
#' A method for `caret::train()`, for regression and classification. It tunes `size` and `decay`.
#' Other arguments of `train()` go on to [levnet()].
#'
#' @return A list, to pass as `method`.
#' @examplesIf requireNamespace("caret", quietly = TRUE)
#' \donttest{
#' set.seed(1)
#' caret::train(
#'   accel ~ times, MASS::mcycle,
#'   method = levnet_caret(), trControl = caret::trainControl("cv", 5)
#' )
#' }
#' @export
levnet_caret <- function() {
  list(
    label = "Neural Network with Leverage Diagnostics", library = "levnet",
    type = c("Regression", "Classification"),
    parameters = data.frame(
      parameter = c("size", "decay"), class = "numeric", label = c("Hidden Units", "Weight Decay")
    ),
    grid = caret_grid, fit = caret_fit,
    predict = function(modelFit, newdata, ...) {
      as.vector(predict(modelFit, as.data.frame(newdata), type = fit_words(modelFit)$guess))
    },
    prob = function(modelFit, newdata, ...) {
      class_table(
        predict(modelFit, as.data.frame(newdata)), modelFit, as.vector(modelFit$obsLevels)
      )
    },
    varImp = function(object, ...) {
      terms <- input_importance(object)
      data.frame(Overall = terms$importance, row.names = terms$term)
    },
    levels = function(x) x[["levels"]],
    # The simplest first.
    sort = function(x) x[order(x$size, -x$decay), ]
  )
}

caret_grid <- function(x, y, len = 3, search = "grid") {
  if (search == "grid") {
    decays <- if (len == 1) 0.1 else 10^seq(-2, 0, length.out = len)
    expand.grid(size = 2 * seq_len(len) - 1, decay = decays)
  } else {
    data.frame(size = sample.int(10, len, replace = TRUE), decay = 10^runif(len, -3, 1))
  }
}

caret_fit <- function(x, y, wts, param, lev, last, classProbs, ...) {
  data <- as.data.frame(x)
  data$.outcome <- y
  .weights <- wts
  # Only the last fit has all the rows, so it alone speaks of mistakes.
  suppressWarnings(
    levnet(.outcome ~ ., data, size = param$size, decay = param$decay, weights = .weights, ...),
    classes = if (last) character() else "levnet_warning_suspect_rows"
  )
}
