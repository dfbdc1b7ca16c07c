# Does it pay for several responses to share hidden units? nnet can do both, so it settles that on
# equal terms, with the best of its settings for each. levnet() fits each response by itself.
source("bench/common.R")
options(levnet.threads = 1)
sets <- list(
  `slump-three` = list(responses = c("slump", "flow", "strength"), sizes = c(3, 6, 10)),
  `energy-two` = list(responses = c("heating_load", "cooling_load"), sizes = c(10, 20))
)

# The RMSE of each response over five folds, in its standard deviations.
held_out <- function(x, y, predictor) {
  set.seed(1)
  folds <- sample(rep_len(1:5, nrow(x)))
  errors <- parallel::mclapply(1:5, mc.cores = 2, function(fold) {
    set.seed(fold)
    predictor(x[folds != fold, ], y[folds != fold, ], x[folds == fold, ]) - y[folds == fold, ]
  })
  apply(do.call(rbind, errors), 2, rmse)
}

show_table("Held-out RMSE over the response's sd", Map(function(name, set) {
  data <- scale(reference_csv("experiments", paste0(name, ".csv")))
  x <- data[, !colnames(data) %in% set$responses]
  y <- data[, set$responses]
  best_of <- function(shared) {
    grid <- expand.grid(size = set$sizes, decay = c(0.003, 0.03, 0.3))
    errors <- mapply(grid$size, grid$decay, FUN = function(size, decay) {
      network <- function(x, y, new) {
        fit <- nnet::nnet(
          x, y, size = size, decay = decay, linout = TRUE, maxit = 500, trace = FALSE
        )
        predict(fit, new)
      }
      apart <- function(x, y, new) apply(y, 2, function(one) network(x, one, new))
      held_out(x, y, if (shared) network else apart)
    })
    if (shared) errors[, which.min(colMeans(log(errors)))] else apply(errors, 1, min)
  }
  own <- held_out(x, y, function(x, y, new) {
    predict(suppressMessages(quietly(levnet(y ~ ., data.frame(x)))), data.frame(new))
  })
  data.frame(
    set = name, response = set$responses, shared = best_of(TRUE), apart = best_of(FALSE),
    levnet = own
  )
}, names(sets), sets))
