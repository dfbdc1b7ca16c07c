# The figures of chapter 2 of Monari's thesis, redrawn from simulated data. vignette("overfitting")
# shows them, and the tests check what each is meant to show.

## ---- setup
library(levnet)
library(ggplot2)
set.seed(1)
measure <- function(x, truth, sd) data.frame(x, y = truth(x) + rnorm(length(x), 0, sd))

## ---- families
hill <- function(x) tanh(x - 3) - 0.7 * tanh(x - 7)
grid <- data.frame(x = seq(0, 10, 0.05))
sizes <- c("Too rigid: no unit" = 0, "About right: 2 units" = 2, "Too supple: 6 units" = 6)
curves <- do.call(rbind, lapply(1:12, function(sample) {
  data <- measure(seq(0, 10, length.out = 25), hill, 0.15)
  do.call(rbind, lapply(names(sizes), function(family) {
    fit <- levnet(y ~ x, data, size = sizes[[family]], decay = 1e-5, select = "rss")
    data.frame(grid, y = predict(fit, grid), sample, family = factor(family, names(sizes)))
  }))
}))
families <- ggplot(curves, aes(x, y)) +
  geom_line(aes(group = sample), colour = "#0072B2", alpha = 0.4) +
  geom_function(fun = hill, linetype = 2) +
  scale_x_continuous(breaks = c(0, 4, 8)) +
  facet_wrap(~family)
families

## ---- folds
folds <- autoplot(k_fold(5), n = 30)
folds

## ---- early-stop
sinc <- function(x) sin(x) / x
noisy <- measure(runif(60, 0.1, 15), sinc, 0.15)
stopped <- levnet(y ~ x, noisy, size = 12, early_stop = 0.5)
autoplot(stopped, "training")

## ---- rank-deficient
few <- measure(seq(0.5, 15, length.out = 30), sinc, 0.1)
search <- levnet(y ~ x, few, size = 6, decay = 0, select = "rss", n_starts = 90)
minima <- lapply(order(candidates(search)$rss), use_candidate, fit = search)
overfitted <- Find(function(fit) {
  fit$converged && !check_rank(fit)$full_rank && max(hatvalues(fit)) > 0.9999
}, minima)
autoplot(overfitted) + coord_cartesian(ylim = c(-0.6, 1.2))
check_rank(overfitted)

## ---- band
sparse <- measure(c(runif(25, 0, 5), runif(6, 5, 10)), hill, 0.12)
fit <- levnet(y ~ x, sparse, size = 2)
autoplot(fit)

## ---- perpendicular
row <- data.frame(
  measurement = measurement_interval(fit),
  model = predict(fit, interval = "confidence", method = "delta")
)[1, ]
perpendicular <- ggplot(row, aes(measurement.measured, model.fit)) +
  geom_abline(colour = "grey55") +
  geom_linerange(aes(xmin = measurement.lwr, xmax = measurement.upr), colour = "#D55E00") +
  geom_linerange(aes(ymin = model.lwr, ymax = model.upr), colour = "#0072B2") +
  geom_point() +
  coord_equal(ylim = row$model.fit + c(-0.2, 0.2)) +
  labs(
    x = "Measured y, with the interval of the measurement",
    y = "Fitted y, with that of the model"
  )
perpendicular

## ---- observed
autoplot(fit, "observed")

## ---- two-groups
apart <- measure(c(runif(12, 0, 3), runif(12, 7, 10)), function(x) 0.3 * x, 0.5)
line <- levnet(y ~ x, apart, size = 0)
autoplot(line)

## ---- gap
set.seed(1)
step <- function(x) 0.3 * x + tanh(2 * (x - 5))
holed <- measure(c(seq(0, 4, length.out = 20), seq(6, 10, length.out = 20)), step, 0.05)
gap <- levnet(y ~ x, holed, size = 1, skip = TRUE, decay = 0)
autoplot(gap) + coord_cartesian(ylim = c(-1.5, 4.5))

## ---- repair
wanted <- suggest_points(gap, grid, n = 2)
repaired <- update(gap, data = rbind(holed, measure(wanted$x, step, 0.05)))
autoplot(repaired) + coord_cartesian(ylim = c(-1.5, 4.5))
