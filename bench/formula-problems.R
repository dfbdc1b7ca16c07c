# Thirty everyday models. Each has a `design` of x and a `truth`, both in natural units. Its `units`
# take the truth to data whose x is multiplied by X and whose y is multiplied by Y.

everyday <- function(formula, design, truth, units) {
  environment(formula) <- as.environment("package:stats")
  list(
    formula = formula, design = substitute(design), truth = substitute(truth),
    units = substitute(units)
  )
}

u <- function(from, to) runif(1, from, to)
evenly <- function(from, to, n) seq(from, to, length.out = n)
dilutions <- function(from, to, n, each = 1) rep(10^evenly(from, to, n), each)

# nolint start: object_name_linter.
everyday_models <- list(
  # Growth
  exponential = everyday(
    y ~ a * exp(r * x), evenly(0, 10, 20), c(a = u(0.5, 2), r = u(0.1, 0.4)), c(a * Y, r / X)
  ),
  logistic = everyday(
    y ~ K / (1 + (K / n0 - 1) * exp(-r * x)), evenly(0, 20, 25),
    c(K = u(5, 10), n0 = u(0.1, 0.5), r = u(0.3, 0.8)), c(K * Y, n0 * Y, r / X)
  ),
  gompertz = everyday(
    y ~ A * exp(-exp(mu * exp(1) / A * (lag - x) + 1)), evenly(0, 24, 30),
    c(A = u(2, 5), mu = u(0.4, 1), lag = u(2, 8)), c(A * Y, mu * Y / X, lag * X)
  ),
  richards = everyday(
    y ~ A / (1 + nu * exp(-k * (x - m)))^(1 / nu), evenly(0, 30, 50),
    c(A = u(5, 10), nu = u(0.5, 2), k = u(0.3, 0.6), m = u(10, 18)), c(A * Y, nu, k / X, m * X)
  ),
  bertalanffy = everyday(
    y ~ L * (1 - exp(-k * (x - t0))), rep(1:12, 3),
    c(L = u(50, 100), k = u(0.15, 0.5), t0 = u(-1, 0.5)), c(L * Y, k / X, t0 * X)
  ),
  weibull = everyday(
    y ~ a - b * exp(-(x / s)^p), evenly(0, 10, 30),
    c(a = u(8, 10), b = u(5, 8), s = u(3, 6), p = u(1.2, 3.5)), c(a * Y, b * Y, s * X, p)
  ),
  # Decay
  cooling = everyday(
    y ~ end + drop * exp(-x / tau), evenly(0, 60, 20),
    c(end = u(15, 25), drop = u(40, 70), tau = u(8, 25)), c(end * Y, drop * Y, tau * X)
  ),
  biexponential = everyday(
    y ~ a * exp(-k1 * x) + b * exp(-k2 * x), dilutions(-1.3, 1.4, 30),
    c(a = u(3, 8), k1 = u(1, 3), b = u(2, 5), k2 = u(0.08, 0.25)), c(a * Y, k1 / X, b * Y, k2 / X)
  ),
  stretched = everyday(
    y ~ a * exp(-(x / tau)^beta), dilutions(-2, 1.5, 30),
    c(a = u(1, 3), tau = u(0.5, 4), beta = u(0.4, 0.9)), c(a * Y, tau * X, beta)
  ),
  power_law = everyday(
    y ~ a * x^b + c, evenly(1, 30, 25), c(a = u(2, 5), b = u(-1.2, -0.4), c = u(0, 1)),
    c(a * Y / X^b, b, c * Y)
  ),
  damped_wave = everyday(
    y ~ a * exp(-k * x) * cos(w * x + p) + c, evenly(0, 10, 100),
    c(a = u(1, 3), k = u(0.1, 0.4), w = u(1.5, 8), p = u(-3, 3), c = u(-1, 1)),
    c(a * Y, k / X, w / X, p, c * Y)
  ),
  # Binding
  langmuir = everyday(
    y ~ q * K * x / (1 + K * x), dilutions(-1, 1.5, 8, 2), c(q = u(2, 8), K = u(0.3, 3)),
    c(q * Y, K / X)
  ),
  nonspecific = everyday(
    y ~ top * x / (kd + x) + ns * x, dilutions(-1, 1.5, 10, 2),
    c(top = u(5, 10), kd = u(0.5, 2), ns = u(0.05, 0.2)), c(top * Y, kd * X, ns * Y / X)
  ),
  two_sites = everyday(
    y ~ b1 * x / (k1 + x) + b2 * x / (k2 + x), dilutions(-2, 3, 20, 2),
    c(b1 = u(3, 6), k1 = u(0.1, 0.4), b2 = u(3, 6), k2 = u(15, 60)),
    c(b1 * Y, k1 * X, b2 * Y, k2 * X)
  ),
  tight_binding = everyday(
    y ~ f * (P + x + kd - sqrt((P + x + kd)^2 - 4 * P * x)) / (2 * P), evenly(0, 20, 30),
    c(f = u(1, 3), P = u(3, 8), kd = u(0.2, 1)), c(f * Y, P * X, kd * X)
  ),
  # Dose and response
  hill = everyday(
    y ~ e0 + emax * x^h / (ec50^h + x^h), c(0, 0, dilutions(-1.5, 1.5, 8, 3)),
    c(e0 = u(0, 20), emax = u(50, 100), h = u(0.7, 2.5), ec50 = u(0.3, 3)),
    c(e0 * Y, emax * Y, h, ec50 * X)
  ),
  four_parameters = everyday(
    y ~ lo + (hi - lo) / (1 + 10^((centre - log10(x)) * h)), dilutions(-2, 2, 8, 3),
    c(lo = u(0, 10), hi = u(80, 110), centre = u(-0.7, 0.7), h = u(-2, -0.7)),
    c(lo * Y, hi * Y, centre + log10(X), h)
  ),
  five_parameters = everyday(
    y ~ d + (a - d) / (1 + (x / c)^b)^g, dilutions(-2, 2.5, 12, 3),
    c(d = u(2, 3), a = u(0, 0.2), c = u(0.5, 2), b = u(1, 2), g = u(0.4, 1.2)),
    c(d * Y, a * Y, c * X, b, g)
  ),
  hormesis = everyday(
    y ~ lo + (hi - lo + f * x) / (1 + exp(b * (log(x) - log(e)))), dilutions(-2, 2, 12, 3),
    c(lo = u(0, 1), hi = u(8, 10), f = u(4, 10), b = u(2, 3), e = u(0.7, 2)),
    c(lo * Y, hi * Y, f * Y / X, b, e * X)
  ),
  plateau = everyday(
    y ~ a + b * pmin(x, knee), rep(evenly(0, 10, 11), 3),
    c(a = u(1, 3), b = u(0.5, 1.5), knee = u(3, 7)), c(a * Y, b * Y / X, knee * X)
  ),
  # Peaks
  gaussian = everyday(
    y ~ base + h * exp(-(x - m)^2 / (2 * s^2)), evenly(500, 520, 80),
    c(base = u(0, 1), h = u(2, 6), m = u(504, 516), s = u(0.4, 2)),
    c(base * Y, h * Y, m * X, s * X)
  ),
  lorentzian = everyday(
    y ~ a + b * x + h / (1 + ((x - m) / w)^2), evenly(0, 100, 120),
    c(a = u(0, 1), b = u(-0.01, 0.01), h = u(2, 6), m = u(20, 80), w = u(1, 6)),
    c(a * Y, b * Y / X, h * Y, m * X, w * X)
  ),
  two_peaks = everyday(
    y ~ h1 * exp(-((x - m1) / s1)^2) + h2 * exp(-((x - m2) / s2)^2) + base, evenly(0, 20, 120),
    c(h1 = u(2, 6), m1 = u(5, 9), s1 = u(0.7, 2), h2 = u(1, 4), m2 = u(11, 15), s2 = u(0.7, 2),
      base = u(0, 1)),
    c(h1 * Y, m1 * X, s1 * X, h2 * Y, m2 * X, s2 * X, base * Y)
  ),
  three_peaks = everyday(
    y ~ a1 * dnorm(x, m1, s1) + a2 * dnorm(x, m2, s2) + a3 * dnorm(x, m3, s3), evenly(0, 30, 200),
    c(a1 = u(3, 8), m1 = u(4, 8), s1 = u(0.5, 1.5), a2 = u(3, 8), m2 = u(12, 16), s2 = u(0.5, 1.5),
      a3 = u(3, 8), m3 = u(19, 25), s3 = u(0.5, 1.5)),
    c(a1 * X * Y, m1 * X, s1 * X, a2 * X * Y, m2 * X, s2 * X, a3 * X * Y, m3 * X, s3 * X)
  ),
  resonance = everyday(
    y ~ a / sqrt((w0^2 - x^2)^2 + (g * x)^2), evenly(1, 20, 80),
    c(a = u(10, 50), w0 = u(6, 14), g = u(0.7, 3)), c(a * Y * X^2, w0 * X, g * X)
  ),
  # Kinetics
  substrate_inhibition = everyday(
    y ~ vmax * x / (km + x * (1 + x / ki)), dilutions(-1, 2, 12, 2),
    c(vmax = u(5, 10), km = u(0.5, 2), ki = u(10, 40)), c(vmax * Y, km * X, ki * X)
  ),
  arrhenius = everyday(
    y ~ A * exp(-E / (8.314 * x)), evenly(290, 350, 15), c(A = 10^u(6, 10), E = u(4e4, 7e4)),
    c(A * Y, E * X)
  ),
  oral_dose = everyday(
    y ~ 100 * ka / (V * (ka - ke)) * (exp(-ke * x) - exp(-ka * x)),
    c(0.25, 0.5, 1, 1.5, 2, 3, 4, 6, 8, 12, 16, 24),
    c(ka = u(1, 2.5), V = u(8, 30), ke = u(0.08, 0.3)), c(ka / X, V / Y, ke / X)
  ),
  delayed_step = everyday(
    y ~ y0 + gain * (1 - exp(-pmax(x - delay, 0) / tau)), evenly(0, 50, 60),
    c(y0 = u(0, 2), gain = u(2, 6), delay = u(4, 15), tau = u(3, 10)),
    c(y0 * Y, gain * Y, delay * X, tau * X)
  ),
  viscosity = everyday(
    y ~ a + B / (x - T0), evenly(280, 400, 25), c(a = u(-4, -2), B = u(500, 900), T0 = u(150, 230)),
    c(a * Y, B * X * Y, T0 * X)
  )
)
# nolint end

# Data from a model, in units drawn over twelve decades, with noise of 1% to 4% of its range.
simulate_everyday <- function(model) {
  scales <- list(X = 10^u(-6, 6), Y = 10^u(-6, 6))
  natural <- eval(model$truth)
  truth <- setNames(eval(model$units, c(as.list(natural), scales)), names(natural))
  data <- data.frame(x = eval(model$design) * scales$X)
  means <- eval(model$formula[[3]], c(as.list(truth), data))
  data$y <- means + rnorm(nrow(data), 0, u(0.01, 0.04) * diff(range(means)))
  list(data = data, truth = truth)
}
