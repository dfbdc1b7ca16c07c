# The two figures of Poursat's lecture, redrawn. vignette("risk") shows them, and the tests check
# what each is meant to show.

## ---- setup
library(levnet)
library(ggplot2)
set.seed(1)

## ---- complexity
measure <- function(n) {
  x <- seq(0, 10, length.out = n)
  data.frame(x, y = tanh(x - 3) - 0.7 * tanh(x - 7) + rnorm(n, 0, 0.3))
}
test <- measure(2000)
errors <- do.call(rbind, lapply(1:100, function(sample) {
  training <- measure(50)
  do.call(rbind, lapply(c(0:3, 5, 8), function(size) {
    fit <- levnet(y ~ x, training, size = size, decay = 1e-4, n_starts = 1, select = "rss")
    error <- c(mean(residuals(fit)^2), mean((test$y - predict(fit, test))^2))
    data.frame(sample, size, rows = c("Training rows", "New rows"), error)
  }))
}))
complexity <- ggplot(errors, aes(size, error, colour = rows)) +
  geom_line(aes(group = paste(sample, rows)), alpha = 0.1) +
  stat_summary(fun = mean, geom = "line", linewidth = 1.2) +
  scale_colour_manual(NULL, values = c("#D55E00", "#0072B2")) +
  scale_y_log10() +
  labs(x = "Hidden units", y = "Mean squared error")
complexity

## ---- birthwt
births <- transform(MASS::birthwt, low = NULL, race = factor(race))
columns <- model.matrix(bwt ~ ., births)[, -1]
births <- data.frame(bwt = births$bwt, columns)
best_subsets <- lapply(setNames(nm = 1:9), function(count) {
  subsets <- combn(colnames(columns), count, simplify = FALSE)
  rss <- sapply(subsets, function(kept) {
    sum(lm.fit(cbind(1, columns[, kept]), births$bwt)$residuals^2)
  })
  levnet(reformulate(subsets[[which.min(rss)]], "bwt"), births, size = 0)
})
panels <- autoplot(criteria(best_subsets), columns = c("train_mse", "cp", "bic", "adj_r_squared"))
panels
