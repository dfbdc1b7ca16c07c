# A seeded data set with a response for every family, and the likelihoods that go with them.

family_data <- withr::with_seed(15, {
  n <- 70
  data <- data.frame(x = runif(n, 0, 3), z = rnorm(n), trials = sample(8:20, n, TRUE))
  data$truth <- 2 + 6 * data$x / (0.6 + data$x)
  data$sd <- 0.2 + 0.1 * data$x
  data$level <- data$truth + rnorm(n, sd = data$sd)
  data$wild <- data$level + replace(numeric(n), c(5, 31, 58), c(9, -7, 12))
  data$amount <- rgamma(n, 30, 30 / data$truth)
  data$count <- rpois(n, 3 * data$truth)
  data$clumped <- rnbinom(n, 5, mu = 3 * data$truth)
  data$hits <- rbinom(n, data$trials, data$truth / 10)
  data
})

# Each has a `response`, the `arguments` of the fit, and the `top` of a saturation curve.
family_cases <- local({
  case <- function(response, top, ...) {
    list(response = substitute(response), top = top, arguments = as.list(substitute(list(...)))[-1])
  }
  list(
    known_sd = case(level, 6, known_sd = sd),
    noise = case(amount, 6, noise = ~.fitted),
    gaussian_log = case(level, 6, family = gaussian("log")),
    gamma = case(amount, 6, family = Gamma()),
    inverse_gaussian = case(amount, 6, family = inverse.gaussian("log")),
    quasi = case(amount, 6, family = quasi("sqrt", "mu^2")),
    poisson = case(count, 18, family = poisson("identity")),
    quasipoisson = case(clumped, 18, family = quasipoisson()),
    fixed_theta = case(clumped, 18, family = MASS::negative.binomial(5)),
    negbin = case(clumped, 18, family = "negbin"),
    probit = case(cbind(hits, trials - hits), 0.6, family = binomial("probit")),
    quasibinomial = case(hits / trials, 0.6, family = quasibinomial("cloglog"), weights = trials),
    student = case(wild, 6, family = "student")
  )
})

fit_family_case <- function(case, predictor, data = family_data) {
  quick <- levnet_control(threads = 1, refits = if (predictor != "formula") 3)
  call <- if (predictor == "formula") {
    bquote(levnls(
      .(case$response) ~ top * (1 / 3 + x / (half + x)), data,
      start = list(top = .(case$top), half = 1)
    ))
  } else if (predictor == "linear") {
    bquote(levnet(.(case$response) ~ I(x / (0.6 + x)) + I((x / (0.6 + x))^2), data, size = 0))
  } else {
    bquote(levnet(.(case$response) ~ x, data, size = 1:2, n_starts = 2))
  }
  fit <- withr::with_seed(1, suppressMessages(eval(as.call(c(
    as.list(call), case$arguments, list(control = quick)
  )))))
  if (predictor == "committee") committee(fit) else fit
}
