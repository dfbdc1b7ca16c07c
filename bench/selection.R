# How near the lowest Ep a minimum must be for select = "loo" to count it as tied.
source("bench/common.R")

shares <- c(0, 0.01, 0.02, 0.05, 0.1, 0.2)
truths <- list(
  sinc = function(x) sin(x$V1) / x$V1,
  ridges = function(x) tanh(x$V1 / 2 - x$V2 / 4 - 2) / 2 + sin(x$V2 / 3) / 4
)
show_table("Error against the truth, over that of the lowest Ep", Map(function(name, truth) {
  errors <- rowMeans(vapply(1:100, function(seed) {
    set.seed(seed)
    draw <- function(n) as.data.frame(matrix(runif(n * (1 + (name == "ridges")), 0, 15), n))
    train <- draw(60)
    train$y <- truth(train) + rnorm(60, 0, 0.05)
    test <- draw(500)
    fit <- quietly(levnet(y ~ ., train, size = 1:6, decay = 0, select = "loo", n_starts = 10))
    table <- candidates(fit)
    accepted <- which(table$status == "ok")
    vapply(shares, function(share) {
      tied <- accepted[table$loo_rmse[accepted] <= (1 + share) * min(table$loo_rmse[accepted])]
      log(rmse(
        predict(quietly(use_candidate(fit, tied[which.max(table$mu[tied])])), test) - truth(test)
      ))
    }, numeric(1))
  }, shares))
  data.frame(problem = name, t(setNames(exp(errors - errors[1]), shares)), check.names = FALSE)
}, names(truths), truths))
