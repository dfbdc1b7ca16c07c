# How the variance follows the mean, under quasi()'s names. Each has
#   variance, deviance   of a response of weight 1, from the mean and its rest 1 - mean
#   range                of the mean, and whether a response may lie on its `edge`
#   counted              whether it is that of counts, which have no units
#   steady, unsteady     the way to a scale on which the variance is about 1, and back
#   core                 what the core is told

# y log(y / mean) - (y - mean), which is second order in the gap and must not cancel there.
divergence <- function(y, mean) {
  mean[which(mean < 0)] <- NaN
  gap <- y - mean
  excess <- gap / mean
  logs <- log(y / mean)
  near <- which(abs(excess) < 0.1)
  logs[near] <- log1p(excess[near])
  logs[which(y == 0 & !is.na(gap))] <- 0
  y * logs - gap
}

power_variance <- function(power, deviance) {
  shape <- 1 - power / 2
  list(
    variance = function(mean, rest) mean^power, deviance = deviance,
    range = c(if (power == 0) -Inf else 0, Inf), edge = power < 2, counted = power == 1,
    steady = if (shape == 0) log else function(mean) mean^shape / shape,
    unsteady = if (shape == 0) exp else function(value) pmax(shape * value, 0)^(1 / shape),
    core = list(kind = "power", power = power)
  )
}

variances <- list(
  constant = replace(power_variance(0, function(y, mean, rest) (y - mean)^2), "unsteady", c(c)),
  mu = power_variance(1, function(y, mean, rest) 2 * divergence(y, mean)),
  `mu^2` = power_variance(2, function(y, mean, rest) {
    2 * divergence(abs(mean), y) / replace(mean, mean < 0, NaN)
  }),
  `mu^3` = power_variance(3, function(y, mean, rest) {
    (y - mean)^2 / (y * replace(mean, mean < 0, NaN)^2)
  }),
  `mu(1-mu)` = list(
    variance = function(mean, rest) mean * rest, range = c(0, 1), edge = TRUE, counted = TRUE,
    deviance = function(y, mean, rest) 2 * (divergence(y, mean) + divergence(1 - y, rest)),
    steady = function(mean) 2 * asin(sqrt(mean)),
    unsteady = function(value) sin(pmin(pmax(value, 0), pi) / 2)^2, core = list(kind = "binomial")
  )
)

negative_binomial_variance <- function(theta) {
  list(
    variance = function(mean, rest) mean + mean^2 / theta, range = c(0, Inf), edge = TRUE,
    counted = TRUE,
    deviance = function(y, mean, rest) {
      mean <- replace(mean, mean < 0, NaN)
      2 * (ifelse(y > 0, y * log(y / mean), 0) + (y + theta) * log1p((mean - y) / (y + theta)))
    },
    steady = function(mean) 2 * sqrt(theta) * asinh(sqrt(mean / theta)),
    unsteady = function(value) theta * sinh(pmax(value, 0) / (2 * sqrt(theta)))^2,
    core = list(kind = "negbin", theta = theta)
  )
}

within_range <- function(means, range) pmin(pmax(means, range[1]), range[2])
